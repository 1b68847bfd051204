package roll

import "math"

// WeightDigits bounds the digits that weights can add to a value, before the point and
// after it. Links of weight 12 and then 0.25 add at most two before and two after.
func WeightDigits(axes []Axis) (whole, places int) {
	for _, axis := range axes {
		if axis.Graph.Weighted() {
			most := axis.Graph.MostGain()
			whole += int(math.Ceil(math.Log10(min(max(1, most.Factor), math.MaxFloat64))))
			places += most.Places
		}
	}
	return whole, places
}

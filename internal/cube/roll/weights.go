package roll

import (
	"math"

	"github.com/marrow-olap/marrow/internal/graph"
)

// WeightDigits bounds the digits that weights can add to a value, before the point and
// after it. Links of weight 12 and then 0.25 add at most two before and two after.
func WeightDigits(axes []Axis) (whole, places int) {
	for _, axis := range axes {
		if !axis.Graph.Weighted() {
			continue
		}
		var most gain
		gains := make([]gain, axis.Graph.Len())
		for code := range gains {
			g := gainOf(axis.Graph, uint32(code), gains)
			most = gain{max(most.factor, g.factor), max(most.places, g.places)}
		}
		whole += int(math.Ceil(math.Log10(min(max(1, most.factor), math.MaxFloat64))))
		places += most.places
	}
	return whole, places
}

// A gain bounds a member's weight in each member above it. The factor is at least 1.
type gain struct {
	factor float64
	places int
}

func gainOf(g *graph.Graph, code uint32, known []gain) gain {
	if known[code].factor > 0 {
		return known[code]
	}
	var all gain
	for _, parent := range g.Parents(code) {
		above := gainOf(g, parent.Member, known)
		all.factor += min(above.factor, math.MaxFloat64) * parent.Weight.Abs().Float64()
		all.places = max(all.places, above.places+parent.Weight.Trim(0).Scale())
	}
	known[code] = gain{max(1, all.factor), all.places}
	return known[code]
}

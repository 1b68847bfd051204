package state

import (
	"math"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// mergeFloats merges floats without weights, and returns how far it got.
func (n *Numbers) mergeFloats(into []uint32, source *Numbers, from []uint32) int {
	values := source.Values.Floats
	if !n.isSum() {
		for i, cell := range into {
			n.keepFloat(int(cell), values[from[i]])
		}
		return len(into)
	}
	n.fillLow()
	if len(source.low) == 0 {
		return addFloats(n.Values.Floats, n.low, into, values, from)
	}
	return addPairs(n.Values.Floats, n.low, into, values, source.low, from)
}

// addFloats adds for as long as two floats hold each sum exactly, and returns how far it got.
func addFloats(highs, lows []float64, into []uint32, values []float64, from []uint32) int {
	from = from[:len(into)]
	lows = lows[:len(highs)]
	for i, cell := range into {
		value := values[from[i]]
		if math.IsNaN(highs[cell]) {
			highs[cell] = value
			continue
		}
		high, lost := twoSum(highs[cell], value)
		low := lows[cell] + lost
		switch {
		case isSumOf(low, lows[cell], lost):
			highs[cell], lows[cell] = high, low
		case !math.IsNaN(value):
			return i
		}
	}
	return len(into)
}

// addPairs is addFloats for values that are sums themselves.
func addPairs(highs, lows []float64, into []uint32, values, valueLows []float64, from []uint32) int {
	from = from[:len(into)]
	lows, valueLows = lows[:len(highs)], valueLows[:len(values)]
	for i, cell := range into {
		value, valueLow := values[from[i]], valueLows[from[i]]
		if math.IsNaN(highs[cell]) {
			highs[cell], lows[cell] = value, valueLow
			continue
		}
		high, lost := twoSum(highs[cell], value)
		both := lows[cell] + valueLow
		low := both + lost
		switch {
		case isSumOf(low, both, lost) && isSumOf(both, lows[cell], valueLow):
			highs[cell], lows[cell] = high, low
		case !math.IsNaN(value):
			return i
		}
	}
	return len(into)
}

// twoSum returns a + b rounded, and exactly what the rounding lost (Knuth). That is
// NaN if either is empty, or the sum infinite.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	added := sum - a
	return sum, (a - (sum - added)) + (b - added)
}

// isSumOf reports whether a + b came to sum without rounding. Taking away the larger
// of the two is always exact (Dekker), so one of the tests would show the loss.
func isSumOf(sum, a, b float64) bool { return sum-a == b && sum-b == a }

// addWeighted adds a sum of floats times a weight that is a float too. It declines all else.
func (n *Numbers) addWeighted(cell int, source *Numbers, from int, weight decimal.Decimal) (added bool) {
	if _, isExact := source.Values.Exact(from); isExact {
		return false
	}
	high, low := source.Values.Floats[from], source.lowOf(from)
	if math.IsInf(high, 0) {
		n.Values.Floats[cell] = high
		return true
	}
	factor, isFloat := asFloat(weight)
	if !isFloat || !isModerate(high) || !isModerate(low) || source.rest.of(from) != nil {
		return false
	}
	n.fillLow()
	n.addProduct(cell, high, factor)
	if low != 0 {
		n.addProduct(cell, low, factor)
	}
	return true
}

// asFloat returns a weight that a float holds exactly, such as -1, 12 or 0.25, but not 0.3.
func asFloat(weight decimal.Decimal) (float64, bool) {
	const binaryPlaces = 10
	scaled := weight.Float64() * (1 << binaryPlaces)
	// Within these digits, no other decimal has the same nearest float.
	const mostDigits = 15
	isShort := weight.Scale() <= binaryPlaces && weight.WholeDigits()+binaryPlaces <= mostDigits
	isWhole := weight.Scale() == 0 && weight.WholeDigits() <= mostDigits
	return scaled / (1 << binaryPlaces), isWhole || isShort && scaled == math.Trunc(scaled)
}

// isModerate reports whether a value times such a weight can neither overflow nor underflow.
func isModerate(value float64) bool {
	size := math.Abs(value)
	return size == 0 || 0x1p-900 < size && size < 0x1p900
}

func (n *Numbers) addProduct(cell int, value, factor float64) {
	product := float64(value * factor) // the conversion forbids fusing
	n.addFloat(cell, product)
	if lost := math.FMA(value, factor, -product); lost != 0 {
		n.addFloat(cell, lost)
	}
}

// addFloat adds a finite value. What the cell's two floats cannot hold goes to its rest.
func (n *Numbers) addFloat(cell int, value float64) {
	if n.Values.IsEmpty(cell) {
		n.Values.Floats[cell] = value
		return
	}
	high, lost := twoSum(n.Values.Floats[cell], value)
	low, left := twoSum(n.low[cell], lost)
	if left != 0 { // low may have grown into the bits of high, which can take those over
		high, low = twoSum(high, low)
		low, left = twoSum(low, left)
	}
	if math.IsNaN(left) { // past the largest float, but later values may bring the sum back
		left = value
	} else {
		n.Values.Floats[cell], n.low[cell] = high, low
	}
	if left != 0 {
		n.addRest(cell, n.term().setFloat(left))
	}
}

// keepFloat merges into a minimum or a maximum.
func (n *Numbers) keepFloat(cell int, value float64) {
	if held := n.Values.Floats[cell]; math.IsNaN(held) || n.Op == Min && value < held || n.Op == Max && value > held {
		n.Values.Floats[cell] = value + 0 // -0 becomes 0, or the first of the two would stay
	}
}

// fillLow gives low an element for every cell.
func (n *Numbers) fillLow() {
	if missing := len(n.Values.Floats) - len(n.low); missing > 0 {
		var added []float64
		n.low, added = mem.Extend(n.low, missing)
		clear(added)
	}
}

func (n *Numbers) lowOf(cell int) float64 {
	if len(n.low) == 0 {
		return 0
	}
	return n.low[cell]
}

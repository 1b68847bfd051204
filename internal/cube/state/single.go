package state

import "github.com/marrow-olap/marrow/decimal"

var firstCell = []uint32{0}

// AddFact is [Numbers.Merge] for one cell of a sum, from the one cell of a fact.
// It skips what only pays for many cells.
func (n *Numbers) AddFact(cell uint32, fact *Numbers) {
	n.current = false
	values, value := &n.Values, &fact.Values
	if values.Form == decimal.Narrow && value.Form == decimal.Narrow && values.Scale == value.Scale {
		if sum, ok := add(values.Ints[cell], value.Ints[0]); ok {
			values.Ints[cell] = sum
			return
		}
	}
	into := []uint32{cell}
	if len(n.low) > int(cell) && value.Form == decimal.Float && !value.IsMixed() && addFloats(values.Floats, n.low, into, value.Floats, firstCell) == 1 {
		return
	}
	n.merge(into, fact, firstCell, nil)
}

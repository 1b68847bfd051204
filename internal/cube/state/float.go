package state

import (
	"math"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

func (n *Numbers) mergeFloats(into []uint32, source *Numbers, from []uint32) int {
	cells, values := n.Values.Floats, source.Values.Floats
	if n.Op == Min || n.Op == Max {
		for i, cell := range into {
			n.keepFloat(int(cell), values[from[i]])
		}
		return len(into)
	}
	lost := n.losses()
	for i, cell := range into {
		cells[cell], lost[cell] = addFloat(cells[cell], lost[cell], values[from[i]])
	}
	for i := 0; i < len(into) && len(source.lost) > 0; i++ { // in the same order, since source may be n
		if int(from[i]) < len(source.lost) {
			lost[into[i]] += source.lost[from[i]]
		}
	}
	return len(into)
}

// addFloat adds to a sum, and to what rounding has taken from that. Either may be empty.
func addFloat(sum, lost, value float64) (newSum, newLost float64) {
	total := sum + value
	if added := total - sum; added-added == 0 { // no infinity, and nothing empty
		return total, lost + ((sum - (total - added)) + (value - added))
	}
	switch {
	case math.IsNaN(sum):
		return value, lost
	case math.IsNaN(total):
		return sum, lost
	}
	return total, lost
}

// keepFloat merges into a minimum or a maximum.
func (n *Numbers) keepFloat(cell int, value float64) {
	if held := n.Values.Floats[cell]; math.IsNaN(held) || n.Op == Min && value < held || n.Op == Max && value > held {
		n.Values.Floats[cell] = value
	}
}

// losses returns lost, with an element for every cell.
func (n *Numbers) losses() []float64 {
	if had := len(n.lost); had < len(n.Values.Floats) {
		n.lost = mem.Reserve(n.lost, len(n.Values.Floats))[:len(n.Values.Floats)]
		clear(n.lost[had:])
	}
	return n.lost
}

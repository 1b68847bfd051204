package state

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// rests are the parts of sums that their cells cannot hold. A cell that has one is
// not empty. Nil has none.
type rests struct {
	// places has for each of the first cells 0, or the index of its rest plus 1.
	places []uint32
	longs  []long
	// These are for working in, and are never read from another state.
	term, part long
}

func (r *rests) isEmpty() bool { return r == nil || len(r.places) == 0 }

// of returns a cell's rest, or nil.
func (r *rests) of(cell int) *long {
	if r == nil || cell >= len(r.places) || r.places[cell] == 0 {
		return nil
	}
	return &r.longs[r.places[cell]-1]
}

// leadingWithout counts some of the first cells that have no rest. It does not look
// far, since it is asked again after each slow merge.
func (r *rests) leadingWithout(cells []uint32) int {
	if r.isEmpty() {
		return len(cells)
	}
	const farthest = 32
	for i, cell := range cells {
		if i == farthest || r.of(int(cell)) != nil {
			return i
		}
	}
	return len(cells)
}

// cut keeps the rests of that many cells.
func (r *rests) cut(cells int) {
	if r == nil {
		return
	}
	r.places = r.places[:min(cells, len(r.places))]
	if cells == 0 {
		r.longs = r.longs[:0]
	}
}

// width is about how many bytes the rests take for each of so many cells.
func (r *rests) width(cells int) int {
	if r.isEmpty() {
		return 0
	}
	const perLong = 80 + 2*48 // the struct, and the least that math/big allots for two numbers
	return 4 + perLong*len(r.longs)/cells
}

// term returns a long to work in.
func (n *Numbers) term() *long {
	if n.rest == nil {
		n.rest = new(rests)
	}
	return &n.rest.term
}

// addRest adds what [Numbers.term] returned to a cell's rest.
func (n *Numbers) addRest(cell int, term *long) {
	r := n.rest
	if held := r.of(cell); held != nil {
		held.add(term)
		return
	}
	if missing := cell + 1 - len(r.places); missing > 0 {
		var added []uint32
		r.places, added = mem.Extend(r.places, missing)
		clear(added)
	}
	r.longs = slices.Grow(r.longs, 1)[:len(r.longs)+1]
	r.places[cell] = uint32(len(r.longs))
	r.of(cell).set(term)
}

// addLong adds a weighted cell of any kind, the slow way.
func (n *Numbers) addLong(cell int, source *Numbers, from int, weight decimal.Decimal) {
	term := n.total(source, from)
	if weight != one {
		term.multiply(n.rest.part.setDecimal(weight))
	}
	n.addRest(cell, term)
	switch {
	case !n.Values.IsEmpty(cell):
	case n.Values.Form == decimal.Float:
		n.Values.Floats[cell] = 0
	default:
		n.Values.Set(cell, decimal.Decimal{})
	}
}

// total adds up the parts of a finite cell of source, in the memory of n.
func (n *Numbers) total(source *Numbers, cell int) *long {
	total := n.term()
	part := &n.rest.part
	if value, ok := source.Values.Exact(cell); ok {
		total.setDecimal(value)
	} else {
		total.setFloat(source.Values.Floats[cell])
	}
	if low := source.lowOf(cell); low != 0 {
		total.add(part.setFloat(low))
	}
	if rest := source.rest.of(cell); rest != nil {
		total.add(part.set(rest))
	}
	return total
}

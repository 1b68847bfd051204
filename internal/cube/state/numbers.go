// Package state has the partial aggregates of numbers: sums, counts, minima and maxima.
//
// A sum is never rounded while it is added up, so it cannot depend on the order
// or the grouping of its terms. A cell's sum is the total of up to three parts:
//
//	Values  an int64, a decimal of 38 digits, or a float   every cell
//	low     a second float, for what the first rounds off  every cell of floats
//	rest    a number of any length                         the few cells that need one
//
// Adding the floats 1e17 and 1 leaves 1e17 in Values and 1 in low. Adding 1e-30 to
// that puts it in rest. Only reading rounds, and just once.
package state

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

var one = decimal.New(1, 0)

// Op is how two numbers merge.
type Op uint8

// The built-in aggregates.
const (
	Sum      Op = iota
	PlainSum    // ignores weights
	Count       // a plain sum of whole numbers that is 0, never empty
	Min
	Max
	Weight // has no numbers, but [Weights]
)

// Numbers is the [cube.State] of the built-in aggregates.
type Numbers struct {
	Op Op
	// Values is for facts to come in by. Read results with [Numbers.Vector].
	Values decimal.Vector
	// low is empty, or has an element for each float of Values.
	low  []float64
	rest *rests

	// result holds what was last read, if that is not just Values. It is current
	// while it is what Vector would give.
	result  *decimal.Vector
	current bool
}

func (n *Numbers) isSum() bool { return n.Op == Sum || n.Op == PlainSum }

// Blank implements [cube.State]. It keeps the form and scale, which are costly to change later.
func (n *Numbers) Blank() cube.State {
	return &Numbers{Op: n.Op, Values: decimal.Vector{Form: n.Values.Form, Scale: n.Values.Scale}}
}

// Width implements [cube.State].
func (n *Numbers) Width() int {
	return [...]int{decimal.Narrow: 8, decimal.Wide: 24, decimal.Float: 16}[n.Values.Form] + n.rest.width(n.Values.Len())
}

// Resize implements [cube.State].
func (n *Numbers) Resize(cells int) {
	values := &n.Values
	switch values.Form {
	case decimal.Narrow:
		values.Ints = mem.Reserve(values.Ints, cells)
	case decimal.Wide:
		values.Decimals = mem.Reserve(values.Decimals, cells)
	case decimal.Float:
		values.Floats = mem.Reserve(values.Floats, cells)
	}
	if had := values.Len(); n.Op == Count && cells > had {
		values.Ints = values.Ints[:cells]
		clear(values.Ints[had:])
	}
	values.Resize(cells)
	n.low = n.low[:min(cells, len(n.low))]
	if len(n.low) > 0 {
		n.fillLow()
	}
	n.rest.cut(cells)
	n.current = false
}

// Merge implements [cube.State].
func (n *Numbers) Merge(into []uint32, other cube.State, from []uint32, weights []decimal.Decimal) {
	source := other.(*Numbers)
	values := &n.Values
	n.current = false
	fetchesAhead := intsFetchAhead && n.isLike(source) && (weights == nil || n.Op != Sum)
	for !fetchesAhead && len(into) > 0 && max(values.Len(), source.Values.Len())*n.Width() > mem.CacheBytes {
		count := min(len(into), mem.Stretch)
		mem.Prefetch(values.Ints, into[:count], 1) // those of the other forms are empty
		mem.Prefetch(values.Decimals, into[:count], 1)
		mem.Prefetch(values.Floats, into[:count], 1)
		mem.Prefetch(n.low, into[:count], 1)
		mem.Prefetch(source.Values.Ints, from[:count], 1)
		n.merge(into[:count], source, from, weights)
		into, from, weights = into[count:], from[count:], weights[min(count, len(weights)):]
	}
	n.merge(into, source, from, weights)
}

// isLike reports whether both states are nothing but 64-bit integers, at one scale.
func (n *Numbers) isLike(other *Numbers) bool {
	return n.Values.Form == decimal.Narrow && other.Values.Form == decimal.Narrow && n.Values.Scale == other.Values.Scale && other.rest.isEmpty()
}

// Append implements [cube.Appender].
func (n *Numbers) Append(other cube.State, from []uint32) bool {
	source, ok := other.(*Numbers) // a type that embeds Numbers has this method too
	if !ok || !n.isLike(source) {
		return false
	}
	var added []int64
	n.Values.Ints, added = mem.Extend(n.Values.Ints, len(from))
	mem.Gather(added, source.Values.Ints, from)
	n.current = false
	return true
}

func (n *Numbers) merge(into []uint32, source *Numbers, from []uint32, weights []decimal.Decimal) {
	if n.Op == Count {
		mergeInts(Count, n.Values.Ints, into, source.Values.Ints, from)
		return
	}
	if n.Op != Sum {
		weights = nil
	}
	n.widen(source.Values.Form)
	n.Values.Rescale(source.Values.Scale)
	for len(into) > 0 {
		plain := source.rest.leadingWithout(from[:len(into)])
		done := n.mergeQuickly(into[:plain], source, from, weights)
		if done < len(into) {
			weight := one
			if weights != nil {
				weight, weights = weights[done], weights[done+1:]
			}
			n.mergeOne(int(into[done]), source, int(from[done]), weight)
			done++
		}
		into, from = into[done:], from[done:]
	}
}

// widen moves Values down to a form. Exact sums would be rounded as floats, so they go to the rest.
func (n *Numbers) widen(form decimal.Form) {
	if form <= n.Values.Form {
		return
	}
	if form == decimal.Float && n.isSum() {
		for cell := range n.Values.Len() {
			if value, ok := n.Values.Exact(cell); ok {
				n.addRest(cell, n.term().setDecimal(value))
				n.Values.Set(cell, decimal.Decimal{})
			}
		}
	}
	n.Values.Widen(form)
}

// mergeQuickly merges for as long as a tight loop can, and returns how far it got.
func (n *Numbers) mergeQuickly(into []uint32, source *Numbers, from []uint32, weights []decimal.Decimal) int {
	switch form, values := n.Values.Form, &source.Values; {
	case form == decimal.Narrow:
		return n.mergeNarrow(into, values, from, weights)
	case weights != nil:
		return 0
	case form == decimal.Wide && n.isSum():
		return n.addWide(into, values, from)
	case values.Form == decimal.Float && !values.IsMixed():
		return n.mergeFloats(into, source, from)
	}
	return 0
}

// mergeOne merges one value of any form.
func (n *Numbers) mergeOne(cell int, source *Numbers, from int, weight decimal.Decimal) {
	switch {
	case source.Values.IsEmpty(from):
	case n.Values.Form != decimal.Float:
		if source.rest.of(from) != nil || n.mergeExact(cell, source.Values.Decimal(from), weight) != nil {
			n.addLong(cell, source, from, weight)
		}
	case !n.isSum():
		n.keepFloat(cell, source.Values.Float64(from))
	case !n.addWeighted(cell, source, from, weight):
		n.addLong(cell, source, from, weight)
	}
}

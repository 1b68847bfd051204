package graph

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

var one = decimal.New(1, 0)

// Weights has a trimmed weight for each of some links. Few differ as a rule, so a link
// holds only a number. In the zero value all are 1.
type Weights struct {
	Values []decimal.Decimal
	// Of says which value each link has.
	Of []uint32
}

// At returns a link's weight.
func (w *Weights) At(link uint32) decimal.Decimal {
	if w.Of == nil {
		return one
	}
	return w.Values[w.Of[link]]
}

// append adds the weights of so many more links to those of the links so far.
func (w *Weights) append(had int, more Weights, added int) {
	if w.Of == nil && !slices.ContainsFunc(more.Values, func(weight decimal.Decimal) bool { return weight != one }) {
		return
	}
	if w.Of == nil {
		*w = Weights{Values: []decimal.Decimal{one}, Of: make([]uint32, had)}
	}
	_, numbers := mem.Lengthen(&w.Of, added)
	clear(numbers) // the first value is 1
	for i, number := range more.Of {
		numbers[i] = number + uint32(len(w.Values))
	}
	w.Values = append(w.Values, more.Values...)
}

// add is append for one link.
func (w *Weights) add(had int, weight decimal.Decimal) {
	if weight == one {
		w.append(had, Weights{}, 1)
	} else {
		w.append(had, Weights{[]decimal.Decimal{weight}, []uint32{0}}, 1)
	}
}

// gather returns the weights of some links.
func (w *Weights) gather(links []uint32) Weights {
	if w.Of == nil {
		return Weights{}
	}
	return Weights{slices.Clip(w.Values), mem.Gather(make([]uint32, 0, len(links)), w.Of, links)}
}

// Times multiplies two trimmed weights, and trims the product.
func Times(a, b decimal.Decimal) (decimal.Decimal, error) {
	if a == one {
		return b, nil
	}
	if b == one {
		return a, nil
	}
	product, err := a.Mul(b)
	return product.Trim(0), err
}

// Plus adds two weights, and trims the sum.
func Plus(a, b decimal.Decimal) (decimal.Decimal, error) {
	sum, err := a.Add(b)
	return sum.Trim(0), err
}

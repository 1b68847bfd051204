package state

import (
	"math"
	"math/big"

	"github.com/marrow-olap/marrow/decimal"
)

// IsWhole reports whether Values holds the cells in full.
func (n *Numbers) IsWhole() bool { return len(n.low) == 0 && n.rest.isEmpty() }

// Vector returns the cells, which stay the state's own. A cell is exact if the state
// has only met exact numbers, and it fits 38 digits. Any other is the nearest float.
func (n *Numbers) Vector() *decimal.Vector {
	switch {
	case n.IsWhole():
		return &n.Values
	case n.current:
		return n.result
	case n.Values.Form == decimal.Float:
		return n.Floats()
	}
	result := n.newResult(decimal.Wide, 0)
	result.Resize(n.Values.Len())
	n.current = true
	for cell := range n.Values.Len() {
		if n.Values.IsEmpty(cell) {
			continue
		}
		if value, err := n.Decimal(cell); err == nil {
			result.Set(cell, value)
		} else {
			result.Set(cell, decimal.Decimal{}) // so that it is mixed, even without another cell
			result.SetFloat(cell, n.Float64(cell))
		}
	}
	return result
}

// Floats returns the float nearest to each cell, which is infinite if it is too large.
// They stay the state's own.
func (n *Numbers) Floats() *decimal.Vector {
	result := n.newResult(decimal.Float, n.Values.Len())
	n.current = n.Values.Form == decimal.Float
	if n.current && n.rest.isEmpty() && len(n.low) > 0 {
		for cell, high := range n.Values.Floats {
			result.Floats[cell] = high + n.low[cell]
		}
		return result
	}
	for cell := range result.Floats {
		result.Floats[cell] = n.Float64(cell)
	}
	return result
}

func (n *Numbers) newResult(form decimal.Form, cells int) *decimal.Vector {
	if n.result == nil {
		n.result = new(decimal.Vector)
	}
	n.result.Shape(form, n.Values.Scale, cells)
	return n.result
}

// Float64 returns the float nearest to a cell, or NaN if it is empty.
func (n *Numbers) Float64(cell int) float64 {
	value := n.Values.Float64(cell)
	if n.rest.of(cell) == nil || math.IsInf(value, 0) {
		return value + n.lowOf(cell)
	}
	return n.total(n, cell).float64()
}

// Decimal returns a cell that is made of exact numbers and is not empty, or
// [decimal.ErrOverflow]. Only the whole sum counts: 9e37 + 9e37 - 9e37 is 9e37.
func (n *Numbers) Decimal(cell int) (decimal.Decimal, error) {
	if n.rest.of(cell) == nil {
		return n.Values.Decimal(cell), nil
	}
	return n.total(n, cell).decimal()
}

// Mean returns the float nearest to a cell that is made of exact numbers, divided by
// a count. That is NaN if it is empty.
func (n *Numbers) Mean(cell int, count int64) float64 {
	if n.Values.IsEmpty(cell) || count <= 0 {
		return math.NaN()
	}
	sum := n.total(n, cell)
	return sum.over(new(big.Int).Mul(powerOfTen(sum.tens), big.NewInt(count)))
}

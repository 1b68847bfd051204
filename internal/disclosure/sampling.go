package disclosure

import (
	"errors"

	"github.com/marrow-olap/marrow/decimal"
)

// ErrWeight reports a fact with a value whose sampling weight is missing or negative.
var ErrWeight = errors.New("is no sampling weight, which must be a number and not negative")

// GrossUp sets Grossed to each fact's plain value times its sampling weight. It
// tells refuse of each row that has no such product.
func (a Amounts) GrossUp(weights *decimal.Vector, refuse func(row int, err error)) {
	a.Grossed.Reset(a.Plain.Len())
	a.Grossed.Scale = a.Plain.Scale + weights.Scale
	for row := range a.Plain.Len() {
		switch {
		case a.lacks(row):
		case weights.IsEmpty(row), weights.Float64(row) < 0:
			refuse(row, ErrWeight)
		default:
			if err := multiply(a.Grossed, a.Plain, weights, row); err != nil {
				refuse(row, err)
			}
		}
	}
}

// multiply stores the product of a row, which is exact if both sides are and it fits 38 digits.
func multiply(products, a, b *decimal.Vector, row int) error {
	x, exactX := a.Exact(row)
	y, exactY := b.Exact(row)
	if !exactX || !exactY {
		products.SetFloat(row, a.Float64(row)*b.Float64(row))
		return nil
	}
	product, err := x.Mul(y)
	if err != nil { // perhaps only through the zeros that pad a batch
		product, err = x.Trim(0).Mul(y.Trim(0))
	}
	products.Set(row, product)
	return err
}

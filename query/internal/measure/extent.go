package measure

import (
	"errors"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
)

// An Extent is what a column's values need, to be printed and added exactly. It is
// known before any row is written, so that 1.5 and 2.25 print as 1.50 and 2.25.
type Extent struct {
	Scale int
	Float bool

	wholeDigits int
}

// Extent covers all the values that were read.
func (r *Reader) Extent() (all Extent) {
	for i := range r.workers {
		e := r.workers[i].extent
		all = Extent{max(all.Scale, e.Scale), all.Float || e.Float, max(all.wholeDigits, e.wholeDigits)}
	}
	if r.Func == formula.Sum && all.Scale+all.wholeDigits > decimal.MaxDigits {
		all.Float = true
	}
	return all
}

// cover widens the extent to hold more values.
func (e *Extent) cover(values *decimal.Vector) {
	e.Scale = max(e.Scale, values.Scale)
	switch values.Form {
	case decimal.Narrow:
		for !fitDigits(values.Ints, values.Scale+e.wholeDigits) {
			e.wholeDigits++
		}
	case decimal.Wide:
		for row, value := range values.Decimals {
			if !values.IsEmpty(row) {
				e.wholeDigits = max(e.wholeDigits, value.WholeDigits())
			}
		}
	case decimal.Float:
		e.Float = true
	}
}

// fitDigits reports whether no value that is not empty has more than that many digits.
func fitDigits(values []int64, digits int) bool {
	bound, ok := decimal.New(1, 0).Scaled(digits)
	if !ok {
		return true
	}
	shift, width := uint64(bound-1), uint64(2*bound-1)
	for _, value := range values {
		if uint64(value)+shift >= width && value != decimal.EmptyInt {
			return false
		}
	}
	return true
}

var errFloatOverflow = errors.New("the number outgrows what a float can hold")

// Settle brings rolled-up values to the form and scale of their column.
func (e Extent) Settle(values *decimal.Vector) error {
	switch {
	case e.Float:
		values.Widen(decimal.Float)
		if slices.ContainsFunc(values.Floats, func(value float64) bool { return math.IsInf(value, 0) }) {
			return errFloatOverflow
		}
	case values.Form == decimal.Float:
		return decimal.ErrOverflow
	}
	values.Rescale(e.Scale)
	return nil
}

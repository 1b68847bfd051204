package measure

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/ints"
)

// narrowDigits always fit 64 bits.
const narrowDigits = 18

// An Extent is what a column's values need, to be printed and added exactly. It is
// known before any row is written, so that 1.5 and 2.25 print as 1.50 and 2.25.
type Extent struct {
	Scale int
	Float bool

	// Sums are bounded by the digits of the largest value, and the number of values.
	wholeDigits, values int
	// floatIfEmpty keeps the type of a column of floats from which no row was picked.
	floatIfEmpty bool
}

// Extent covers all the values that were read.
func (r *Reader) Extent() (all Extent) {
	for i := range r.workers {
		e := r.workers[i].extent
		all.Scale = max(all.Scale, e.Scale)
		all.Float = all.Float || e.Float
		all.wholeDigits = max(all.wholeDigits, e.wholeDigits)
		all.values += e.values
		all.floatIfEmpty = all.floatIfEmpty || e.floatIfEmpty
	}
	all.Float = all.Float || all.floatIfEmpty && all.values == 0
	return all
}

// Digits bounds each value.
func (e Extent) Digits() formula.Digits {
	return formula.Digits{Whole: e.wholeDigits, Places: e.Scale, Float: e.Float}
}

// SumDigits bounds any sum of the values: 500 values below 1,000 stay below 1,000,000.
func (e Extent) SumDigits() formula.Digits {
	digits := e.Digits()
	digits.Whole += len(strconv.Itoa(e.values))
	return digits
}

// coverSums is cover for sums that a source hands on unrounded.
func (e *Extent) coverSums(sums *state.Numbers) {
	e.cover(&sums.Values)
	if !sums.IsWhole() {
		e.wholeDigits = decimal.MaxDigits
	}
}

// cover widens the extent to hold more values.
func (e *Extent) cover(values *decimal.Vector) {
	e.Scale = max(e.Scale, values.Scale)
	e.values += values.Len()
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
	if !ok || ints.Size(values) < uint64(bound) {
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

// Settle reads rolled-up values at the scale of their column. If any fact is a float,
// all are. Otherwise only a sum that passes 38 digits through its fraction is one.
func (e Extent) Settle(cells *state.Numbers) (*decimal.Vector, error) {
	if e.Float {
		values := cells.Floats()
		if slices.ContainsFunc(values.Floats, func(value float64) bool { return math.IsInf(value, 0) }) {
			return nil, errFloatOverflow
		}
		return values, nil
	}
	values := cells.Vector()
	for row := 0; values.Form == decimal.Float && row < values.Len(); row++ {
		if _, exact := values.Exact(row); !exact && math.Abs(values.Floats[row]) >= 1e38 {
			return nil, decimal.ErrOverflow
		}
	}
	values.Rescale(e.Scale)
	return values, nil
}

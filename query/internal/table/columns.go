package table

import (
	"context"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/result"
)

// columns decides the form and scale of each measure before any row is written.
//
// An exact measure is written as floats if its cells pass 38 digits through their
// fractions. Beside 5.551115123125783e-17, which has 32 places, a sum of 600,000
// stays exact, and one of 1,200,000 does not. Only the cells can tell, so where the
// digits of the facts leave a doubt, the table is rolled up once more to see.
func (r Rollup) columns(ctx context.Context) ([]result.Column, error) {
	t := r.table
	columns, err := t.plainColumns()
	if err != nil || !t.Formulas.MayOutgrow(r.digits()) {
		return columns, err
	}
	var lock sync.Mutex
	needed := make([]formula.Digits, len(columns))
	look := observer(func(block *result.Block) {
		lock.Lock()
		defer lock.Unlock()
		for i, column := range columns {
			if !column.Float && !t.isFactValue(i) {
				cover(&needed[i], block.Values[i].Numbers, column.Scale)
			}
		}
	})
	err = r.finish(ctx, func() *finisher { return r.newFinisher(nil, look) })
	for i, digits := range needed {
		if digits.Float || digits.Whole+digits.Places > decimal.MaxDigits {
			columns[i] = result.Column{Name: columns[i].Name, Float: true}
		}
	}
	return columns, err
}

// digits bounds the cells of each aggregate.
func (r Rollup) digits() []formula.Digits {
	t := r.table
	var axes []roll.Axis
	for _, a := range r.axes {
		axes = append(axes, roll.Axis{Graph: a.Graph})
	}
	whole, places := roll.WeightDigits(axes)
	digits := make([]formula.Digits, len(t.aggregates))
	for i, a := range t.aggregates {
		switch extent := t.Extent(i); a.Func {
		case formula.Count, formula.Distinct:
			digits[i].Whole = decimal.New(t.scan.Count(), 0).WholeDigits()
		case formula.Mean:
			digits[i].Float = true
		case formula.Sum:
			digits[i] = extent.SumDigits()
			digits[i].Whole += whole
			digits[i].Places += places
		default:
			digits[i] = extent.Digits()
			digits[i].Places += a.Percent.Scale() + 2 // a percentile lies between two values
		}
	}
	return digits
}

// isFactValue reports whether a measure is a plain minimum or maximum, which stays as the fact has it.
func (t *Table) isFactValue(measure int) bool {
	a, ok := t.Formulas.Direct(measure)
	return ok && (t.aggregates[a].Func == formula.Min || t.aggregates[a].Func == formula.Max)
}

// cover raises digits to those that some values need in a column of that scale.
func cover(digits *formula.Digits, values *decimal.Vector, scale int) {
	for row := 0; row < values.Len() && !digits.Float; row++ {
		if value, exact := values.Exact(row); exact {
			digits.Whole = max(digits.Whole, value.WholeDigits())
			digits.Places = max(digits.Places, scale, value.Trim(scale).Scale())
		} else {
			digits.Float = !values.IsEmpty(row)
		}
	}
}

// plainColumns learns the form and scale of each measure by working it out for no rows:
// once as it is, and once as it would be if weights and interpolation added a place.
func (t *Table) plainColumns() ([]result.Column, error) {
	plain, err := t.Formulas.NewCombiner().Combine(0, t.samples(0))
	if err != nil {
		return nil, t.Fail(err)
	}
	finer, err := t.Formulas.NewCombiner().Combine(0, t.samples(1))
	if err != nil {
		return nil, t.Fail(err)
	}
	columns := make([]result.Column, len(t.Measures))
	for i, values := range plain {
		isFloat := values.Form == decimal.Float
		columns[i] = result.Column{Name: t.Measures[i].Name, Float: isFloat, Date: t.Formulas.IsDate(i), Scale: values.Scale, Finer: !isFloat && finer[i].Scale > values.Scale}
	}
	return columns, nil
}

// samples returns a vector without rows for each aggregate.
func (t *Table) samples(extraPlaces int) []*decimal.Vector {
	samples := make([]*decimal.Vector, len(t.aggregates))
	for i, a := range t.aggregates {
		extent := t.Extent(i)
		samples[i] = &decimal.Vector{Scale: extent.Scale}
		if a.Func == formula.Percentile || a.Func == formula.Sum && t.weighted() || t.calculates() {
			samples[i].Scale += extraPlaces
		}
		if extent.Float || a.Func == formula.Mean {
			samples[i].Form = decimal.Float
		}
	}
	return samples
}

package table

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/result"
)

// columns decides the form and scale of each measure before any row is written.
//
// An exact measure is written as floats if one of its cells passes 38 digits through
// its fraction. Beside 5.551115123125783e-17, which has 32 places, a sum of 600,000
// stays exact, and one of 1,200,000 does not. Only the cells can tell, so where the
// digits of the facts leave a doubt, the table is rolled up once more to see.
func (r Rollup) columns(ctx context.Context) ([]result.Column, error) {
	t := r.table
	columns, err := t.plainColumns()
	if err != nil || !t.Formulas.MayOutgrow(r.digits()) {
		return columns, err
	}
	var lock sync.Mutex
	decided := slices.Clone(columns)
	look := observer(func(block *result.Block) {
		for i, column := range columns {
			if !column.Float && t.outgrows(i, block.Values[i].Numbers, column.Scale) {
				lock.Lock()
				decided[i] = result.Column{Name: column.Name, Float: true}
				lock.Unlock()
			}
		}
	})
	err = r.run(ctx, func() roll.Part { return r.newFinisher(nil, look) })
	return decided, err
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

// outgrows reports whether some value of a measure needs over 38 digits at the scale
// of its column. A plain minimum, maximum or percentile is kept as it is.
func (t *Table) outgrows(measure int, values *decimal.Vector, scale int) bool {
	if a, ok := t.Formulas.Direct(measure); ok && t.aggregates[a].Func != formula.Sum {
		return false
	}
	for row := range values.Len() {
		if values.IsEmpty(row) {
			continue
		}
		value, exact := values.Exact(row)
		if !exact || value.WholeDigits()+max(scale, value.Trim(scale).Scale()) > decimal.MaxDigits {
			return true
		}
	}
	return false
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
		columns[i] = result.Column{Name: t.Measures[i].Name, Float: isFloat, Scale: values.Scale, Finer: !isFloat && finer[i].Scale > values.Scale}
	}
	return columns, nil
}

// samples returns a vector without rows for each aggregate.
func (t *Table) samples(extraPlaces int) []*decimal.Vector {
	samples := make([]*decimal.Vector, len(t.aggregates))
	for i, a := range t.aggregates {
		extent := t.Extent(i)
		samples[i] = &decimal.Vector{Scale: extent.Scale}
		if a.Func == formula.Percentile || a.Func == formula.Sum && t.weighted() {
			samples[i].Scale += extraPlaces
		}
		if extent.Float || a.Func == formula.Mean {
			samples[i].Form = decimal.Float
		}
	}
	return samples
}

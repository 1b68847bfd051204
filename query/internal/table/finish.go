package table

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/measure"
)

// Extent is that of the column of one of the table's aggregates.
func (t *Table) Extent(aggregate int) measure.Extent {
	values := t.aggregates[aggregate].values
	if values == nil {
		return measure.Extent{}
	}
	return values.Reader(t.scan.Pass).Extent()
}

// columns learns the form and scale of each measure by working it out for no rows:
// once as it is, and once as it would be if weights and interpolation added a place.
func (t *Table) columns() ([]result.Column, error) {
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

// A finisher turns the states of a block into measures, for the part behind it.
type finisher struct {
	result.Part
	Rollup
	extents  []measure.Extent
	firsts   []int // by aggregate, its layer's first state
	combiner *formula.Combiner

	aggregates []*decimal.Vector
	means      []decimal.Vector
	block      result.Block
}

func (r Rollup) newFinisher(next result.Part) *finisher {
	t := r.table
	f := &finisher{
		Part: next, Rollup: r, combiner: t.Formulas.NewCombiner(),
		aggregates: make([]*decimal.Vector, len(t.aggregates)), means: make([]decimal.Vector, len(t.aggregates)),
	}
	for i, a := range t.aggregates {
		f.extents = append(f.extents, t.Extent(i))
		f.firsts = append(f.firsts, r.firstState(a.layer))
	}
	return f
}

// firstState is where a layer's states start in a block.
func (r Rollup) firstState(of *Layer) (first int) {
	for _, l := range r.layers[:slices.Index(r.layers, of)] {
		first += l.width()
	}
	return first
}

func (f *finisher) Add(cells *roll.Block) error {
	for i, a := range f.table.aggregates {
		if err := f.settle(i, cells.States[f.firsts[i]:]); err != nil {
			return f.table.Fail(fmt.Errorf("%s: %w", a, err))
		}
	}
	measures, err := f.combiner.Combine(cells.Len, f.aggregates)
	if err != nil {
		return f.table.Fail(err)
	}
	f.block = result.Block{Len: cells.Len, Members: cells.Codes[:len(f.table.By)], Values: f.block.Values[:0]}
	for _, values := range measures {
		f.block.Values = append(f.block.Values, result.Values{Numbers: values})
	}
	if f.extra != nil {
		for _, counts := range cells.States[f.firstState(f.extra):] {
			f.block.Values = append(f.block.Values, result.Values{Numbers: counts.(*state.Numbers).Vector()})
		}
	}
	return f.Part.Add(&f.block)
}

// settle works out one aggregate from the states of its layer.
func (f *finisher) settle(i int, states []cube.State) error {
	a := &f.table.aggregates[i]
	values := states[a.state].(*state.Numbers).Vector()
	if err := f.extents[i].Settle(values); err != nil {
		return err
	}
	f.aggregates[i] = values
	if a.Func != formula.Mean {
		return nil
	}
	f.aggregates[i] = &f.means[i]
	divisor := states[a.count].(*state.Numbers)
	if divisor.Op == state.Count {
		divideByCounts(&f.means[i], values, divisor.Values.Ints)
	} else {
		divideByWeights(&f.means[i], values, divisor.Vector())
	}
	return nil
}

func divideByCounts(means, sums *decimal.Vector, counts []int64) {
	means.Shape(decimal.Float, 0, len(counts))
	const exactFloat = 1 << 53
	power := math.Pow10(sums.Scale)
	for row, count := range counts {
		// One division rounds once, if both sides are exact as floats.
		switch divisor := float64(count) * power; {
		case sums.Form == decimal.Narrow && divisor < exactFloat && -exactFloat < sums.Ints[row] && sums.Ints[row] < exactFloat:
			means.Floats[row] = float64(sums.Ints[row]) / divisor
		case sums.Form == decimal.Float || sums.IsEmpty(row):
			means.Floats[row] = sums.Float64(row) / float64(count)
		default:
			sum := sums.Decimal(row).Rat()
			means.Floats[row], _ = sum.Quo(sum, new(big.Rat).SetInt64(count)).Float64()
		}
	}
}

// divideByWeights makes means of sums and the sampling weights behind them.
func divideByWeights(means, sums, weights *decimal.Vector) {
	means.Shape(decimal.Float, 0, sums.Len())
	for row := range means.Floats {
		means.Floats[row] = sums.Float64(row) / weights.Float64(row)
	}
}

// OnlyCell prints the aggregates and the measures of a table that has one cell.
func (t *Table) OnlyCell(ctx context.Context) (aggregates, measures []string, err error) {
	columns, err := t.columns()
	if err != nil {
		return nil, nil, err
	}
	r := t.Rollup()
	err = r.run(ctx, func() roll.Part {
		f := r.newFinisher(nil)
		f.Part = observer(func(block *result.Block) {
			for i, values := range f.aggregates {
				aggregates = append(aggregates, string(values.Append(nil, 0, f.extents[i].Scale)))
			}
			for i, values := range block.Values {
				measures = append(measures, string(values.Numbers.Append(nil, 0, columns[i].Scale)))
			}
		})
		return f
	})
	return aggregates, measures, err
}

// An observer is a part that only looks at its blocks.
type observer func(*result.Block)

func (o observer) Add(block *result.Block) error {
	o(block)
	return nil
}

func (observer) Flush() error { return nil }

package table

import (
	"context"
	"fmt"
	"math"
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

// Print gives a value of one of the table's aggregates as text.
func (t *Table) Print(aggregate int, values *decimal.Vector, row int) string {
	column := result.Column{Scale: t.Extent(aggregate).Scale, Date: t.Formulas.Aggregates[aggregate].IsDate()}
	return string(column.Append(nil, values, row))
}

// A finisher turns the states of a block into measures, for the part behind it.
type finisher struct {
	result.Part
	Rollup
	columns  []result.Column // nil while they are being decided
	extents  []measure.Extent
	firsts   []int // by aggregate, its layer's first state
	combiner *formula.Combiner

	aggregates []*decimal.Vector
	noSums     [][]bool
	means      []decimal.Vector
	floats     []decimal.Vector // by measure
	block      result.Block
}

func (r Rollup) newFinisher(columns []result.Column, next result.Part) *finisher {
	t := r.table
	f := &finisher{
		Part: next, Rollup: r, columns: columns, floats: make([]decimal.Vector, len(columns)),
		combiner:   t.Formulas.NewCombiner(),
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
		if a.Exists { // only a check comes this way, and it compares no function
			f.aggregates[i] = &decimal.Vector{Ints: make([]int64, cells.Len)}
			continue
		}
		if err := f.settle(i, cells.States[f.firsts[i]:]); err != nil {
			return f.table.Fail(fmt.Errorf("%s: %w", a, err))
		}
	}
	return f.combine(cells.Len, cells.Codes, cells.States)
}

// AddAggregates implements [derive.Part].
func (f *finisher) AddAggregates(rows int, members [][]uint32, aggregates []*decimal.Vector, noSums [][]bool) error {
	copy(f.aggregates, aggregates)
	f.noSums = noSums
	return f.combine(rows, members, nil)
}

// combine works the measures out from the aggregates. The states are for the extra layer.
func (f *finisher) combine(rows int, members [][]uint32, states []cube.State) error {
	measures, err := f.combiner.CombineCalculated(rows, f.aggregates, f.noSums)
	if err != nil {
		return f.table.Fail(err)
	}
	f.block = result.Block{Len: rows, Members: members[:len(f.table.By)], Values: f.block.Values[:0]}
	for i, values := range measures {
		if values, err = f.conform(i, values); err != nil {
			return f.table.Fail(err)
		}
		f.block.Values = append(f.block.Values, result.Values{Numbers: values})
	}
	if f.extra != nil {
		for _, counts := range states[f.firstState(f.extra):] {
			f.block.Values = append(f.block.Values, result.Values{Numbers: counts.(*state.Numbers).Vector()})
		}
	}
	return f.Part.Add(&f.block)
}

// conform gives a measure's values the form of their column.
func (f *finisher) conform(i int, values *decimal.Vector) (*decimal.Vector, error) {
	switch {
	case f.columns == nil:
	case f.columns[i].Float && (values.Form != decimal.Float || values.IsMixed()):
		floats := &f.floats[i]
		floats.Take(values, cube.Sequence(values.Len()))
		floats.Widen(decimal.Float)
		return floats, nil
	case !f.columns[i].Float && values.Form == decimal.Float:
		return nil, fmt.Errorf("%s: %w", f.columns[i].Name, decimal.ErrOverflow)
	}
	return values, nil
}

// settle works out one aggregate from the states of its layer.
func (f *finisher) settle(i int, states []cube.State) (err error) {
	a := &f.table.aggregates[i]
	cells, divisor := states[a.state].(*state.Numbers), states[a.count].(*state.Numbers)
	if a.Func == formula.Mean && divisor.Op == state.Count && !f.extents[i].Float {
		f.aggregates[i] = &f.means[i]
		divideExactly(&f.means[i], cells, divisor.Values.Ints)
		return nil
	}
	f.aggregates[i], err = f.extents[i].Settle(cells)
	if err == nil && a.Func == formula.Mean {
		divideFloats(&f.means[i], f.aggregates[i], divisor.Vector())
		f.aggregates[i] = &f.means[i]
	}
	return err
}

// divideExactly makes means of exact sums, each rounded once.
func divideExactly(means *decimal.Vector, sums *state.Numbers, counts []int64) {
	means.Shape(decimal.Float, 0, len(counts))
	const exactFloat = 1 << 53
	ints, power := sums.Values.Ints, math.Pow10(sums.Values.Scale)
	narrow := sums.Values.Form == decimal.Narrow && sums.IsWhole()
	for row, count := range counts {
		// One division rounds once, if both sides are exact as floats.
		if divisor := float64(count) * power; narrow && divisor < exactFloat && -exactFloat < ints[row] && ints[row] < exactFloat {
			means.Floats[row] = float64(ints[row]) / divisor
		} else {
			means.Floats[row] = sums.Mean(row, count)
		}
	}
}

// divideFloats makes means of sums and the counts or sampling weights behind them.
func divideFloats(means, sums, weights *decimal.Vector) {
	means.Shape(decimal.Float, 0, sums.Len())
	for row := range means.Floats {
		means.Floats[row] = sums.Float64(row) / weights.Float64(row)
	}
}

// OnlyCell prints the aggregates and the measures of a table that has one cell.
func (t *Table) OnlyCell(ctx context.Context) (aggregates, measures []string, err error) {
	r := t.Rollup()
	columns, err := r.columns(ctx)
	if err != nil {
		return nil, nil, err
	}
	err = r.finish(ctx, func() *finisher {
		f := r.newFinisher(columns, nil)
		f.Part = observer(func(block *result.Block) {
			for i, values := range f.aggregates {
				aggregates = append(aggregates, t.Print(i, values, 0))
			}
			for i, values := range block.Values {
				measures = append(measures, string(columns[i].Append(nil, values.Numbers, 0)))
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

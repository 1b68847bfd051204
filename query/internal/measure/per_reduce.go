package measure

import (
	"fmt"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// Reducer is the trailing key that gives a state for each of some aggregates, over the
// orders in a cell. A count is their number, and a mean their sum without weights.
// If links have weights, the layer's one state must be of [state.Weight].
func (k *Per) Reducer(p *pass.Pass, aggregates []formula.Aggregate, fail func(error) error) *roll.Trailing {
	r := k.reader(p)
	ranking := sync.OnceValue(func() *rankingReader { return rankingOf(&r.valueOf, p.Workers()) })
	ops := map[formula.Func]state.Op{formula.Sum: state.Sum, formula.Mean: state.PlainSum, formula.Count: state.Count, formula.Percentile: state.Max}
	trailing := &roll.Trailing{Size: r.valueOf.Len()}
	for _, a := range aggregates {
		trailing.Kinds = append(trailing.Kinds, state.New(ops[a.Func]))
	}
	trailing.Reduce = func(into []cube.State, runs *roll.Runs) (err error) {
		for i := 0; i < len(aggregates) && err == nil; i++ {
			switch cells := into[i].(*state.Numbers); aggregates[i].Func {
			case formula.Count:
				for cell := range cells.Values.Ints {
					cells.Values.Ints[cell] = int64(runs.Starts[cell+1] - runs.Starts[cell])
				}
			case formula.Percentile:
				err = ranking().percentileOfIDs(&cells.Values, runs, aggregates[i].Percent)
			default:
				err = r.sum(cells, runs)
			}
		}
		if err != nil {
			return fail(err)
		}
		return nil
	}
	return trailing
}

// AddsUp lets a [Per.Reducer] do without runs, if it only counts and adds values of 64 bits. No link may have a weight.
func (k *Per) AddsUp(p *pass.Pass, aggregates []formula.Aggregate, trailing *roll.Trailing) {
	values := &k.reader(p).valueOf
	digits := k.values.Reader(p).Extent().SumDigits()
	if values.Form != decimal.Narrow || digits.Whole+digits.Places > narrowDigits ||
		slices.ContainsFunc(aggregates, func(a formula.Aggregate) bool { return a.Func == formula.Percentile }) {
		return
	}
	trailing.Values = values.Ints
	trailing.Total = func(into []cube.State, cell, orders int, sum int64) {
		for i, a := range aggregates {
			if cells := &into[i].(*state.Numbers).Values; a.Func == formula.Count {
				cells.Ints[cell] = int64(orders)
			} else {
				cells.Set(cell, decimal.New(sum, values.Scale))
			}
		}
	}
}

func (r *perReader) sum(cells *state.Numbers, runs *roll.Runs) error {
	first, end := int(runs.Starts[0]), int(runs.Starts[len(runs.Starts)-1])
	into := make([]uint32, 0, end-first)
	for cell, next := range runs.Starts[1:] {
		for first+len(into) < int(next) {
			into = append(into, uint32(cell))
		}
	}
	var weights []decimal.Decimal
	for entry := first; entry < end && len(runs.States) > 0 && cells.Op == state.Sum; entry++ {
		weight, ok := runs.States[0].(*state.Weights).Of(entry)
		if !ok {
			return fmt.Errorf("one %s reaches a cell with two weights, so %s cannot count once for it; add the weighted dimension's column to per", r.name, r.values.Value)
		}
		weights = append(weights, weight)
	}
	cells.Merge(into, &state.Numbers{Values: r.valueOf}, runs.IDs[first:end], weights)
	return nil
}

// percentileOfIDs takes runs of ids that are not in the order of their values.
func (r *rankingReader) percentileOfIDs(into *decimal.Vector, runs *roll.Runs, percent decimal.Decimal) error {
	var ranks []uint32
	for cell := range len(runs.Starts) - 1 {
		ranks = ranks[:0]
		for _, id := range runs.IDs[runs.Starts[cell]:runs.Starts[cell+1]] {
			ranks = append(ranks, r.ranks[id])
		}
		if len(ranks) == 0 {
			continue
		}
		slices.Sort(ranks)
		if err := r.interpolate(into, cell, int64(len(ranks)), func(n int64) uint32 { return ranks[n] }, percent); err != nil {
			return err
		}
	}
	return nil
}

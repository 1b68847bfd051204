package measure

import (
	"cmp"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// Percentiles is the trailing key that gives a state per percentile. Its layer must
// count the facts.
func (k *Ranking) Percentiles(p *pass.Pass, percents []decimal.Decimal) *roll.Trailing {
	r := k.reader(p)
	kinds := slices.Repeat([]cube.State{&state.Numbers{Op: state.Max}}, len(percents)) // any would do: they are only copied
	return &roll.Trailing{Size: r.sorted.Len(), Kinds: kinds, Reduce: func(into []cube.State, runs *roll.Runs) error {
		counts := runs.States[0].(*state.Numbers).Values.Ints
		for cell := range len(runs.Starts) - 1 {
			start, end := runs.Starts[cell], runs.Starts[cell+1]
			for i := 0; i < len(percents) && start < end; i++ {
				if err := r.interpolate(&into[i].(*state.Numbers).Values, cell, runs.IDs[start:end], counts[start:end], percents[i]); err != nil {
					return err
				}
			}
		}
		return nil
	}}
}

// interpolate stores the percentile of values that have these ranks, each so many times.
func (r *rankingReader) interpolate(into *decimal.Vector, cell int, ranks []uint32, counts []int64, percent decimal.Decimal) error {
	total := int64(0)
	for _, count := range counts {
		total += count
	}
	position, err := decimal.New(total-1, 2).Mul(percent)
	whole, _ := position.Round(0)
	if whole.Cmp(position) > 0 {
		whole, _ = whole.Sub(decimal.New(1, 0))
	}
	share, _ := position.Sub(whole)
	skip, _ := whole.Scaled(0)
	at := 0
	for ; skip >= counts[at]; at++ {
		skip -= counts[at]
	}
	if share.Sign() == 0 || skip+1 < counts[at] {
		into.SetFrom(cell, &r.sorted, int(ranks[at]))
		return err
	}
	below, above := int(ranks[at]), int(ranks[at+1])
	if r.sorted.Form != decimal.Float {
		value, tooLong := between(r.sorted.Decimal(below), r.sorted.Decimal(above), share)
		into.Set(cell, value.Trim(r.sorted.Scale)) // also where a float follows, so that other cells stay exact
		if tooLong == nil {
			return err
		}
	}
	low, high := r.sorted.Float64(below), r.sorted.Float64(above)
	into.SetFloat(cell, low+float64((high-low)*share.Float64())) // the conversion forbids fusing
	return err
}

// between returns the number that lies a share of the way from low to high.
func between(low, high, share decimal.Decimal) (decimal.Decimal, error) {
	gap, gapErr := high.Trim(0).Sub(low.Trim(0))
	part, partErr := gap.Mul(share.Trim(0))
	value, sumErr := part.Add(low.Trim(0))
	return value, cmp.Or(gapErr, partErr, sumErr)
}

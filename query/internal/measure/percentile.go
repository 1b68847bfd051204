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
	pick := func(into []cube.State, cell int, facts int64, nth func(int64) uint32) error {
		for i, percent := range percents {
			if err := r.interpolate(&into[i].(*state.Numbers).Values, cell, facts, nth, percent); err != nil {
				return err
			}
		}
		return nil
	}
	picks := func(ns []int64, facts int64) []int64 {
		for _, percent := range percents {
			skip, _, _ := position(facts, percent) // Pick reports the error
			ns = append(ns, skip, skip+1)
		}
		return ns
	}
	return &roll.Trailing{Size: r.size(), Kinds: kinds, Pick: pick, Picks: picks, Reduce: func(into []cube.State, runs *roll.Runs) error {
		var run rankedRun
		nth := run.nth
		for cell := range len(runs.Starts) - 1 {
			start, end := runs.Starts[cell], runs.Starts[cell+1]
			run = rankedRun{ranks: runs.IDs[start:end], counts: runs.States[0].(*state.Numbers).Values.Ints[start:end]}
			if start == end {
				continue
			}
			if err := pick(into, cell, run.total(), nth); err != nil {
				return err
			}
		}
		return nil
	}}
}

// A rankedRun is values that have these ranks, each so many times.
type rankedRun struct {
	ranks  []uint32
	counts []int64
	// at is where the last search ended, and before the count of the values before that.
	at     int
	before int64
}

func (r *rankedRun) total() (total int64) {
	for _, count := range r.counts {
		total += count
	}
	return total
}

func (r *rankedRun) nth(n int64) uint32 {
	at, before := r.at, r.before
	if n < before {
		at, before = 0, 0
	}
	for ; n >= before+r.counts[at]; at++ {
		before += r.counts[at]
	}
	r.at, r.before = at, before
	return r.ranks[at]
}

// position says how many of some values lie before a percentile, and how far that is on the way to the next.
func position(total int64, percent decimal.Decimal) (skip int64, share decimal.Decimal, err error) {
	exact, err := decimal.New(total-1, 2).Mul(percent)
	whole, _ := exact.Round(0)
	if whole.Cmp(exact) > 0 {
		whole, _ = whole.Sub(decimal.New(1, 0))
	}
	share, _ = exact.Sub(whole)
	skip, _ = whole.Scaled(0)
	return skip, share, err
}

// interpolate stores the percentile of so many values, given the rank of the nth.
func (r *rankingReader) interpolate(into *decimal.Vector, cell int, total int64, nth func(int64) uint32, percent decimal.Decimal) error {
	skip, share, err := position(total, percent)
	below := int(nth(skip))
	above := below
	if share.Sign() != 0 {
		above = int(nth(skip + 1))
	}
	if r.stored == nil {
		setBetween(into, cell, r.byID, int(r.firsts[below]), int(r.firsts[above]), share)
		return err
	}
	pair, reading := r.stored.read(below, above)
	if reading == nil {
		setBetween(into, cell, pair, 0, min(1, above-below), share)
	}
	return cmp.Or(err, reading)
}

// setBetween stores the number that lies a share of the way from one row of some values to another.
func setBetween(into *decimal.Vector, cell int, values *decimal.Vector, below, above int, share decimal.Decimal) {
	if above == below {
		into.SetFrom(cell, values, below)
		return
	}
	if values.Form != decimal.Float {
		value, tooLong := between(values.Decimal(below), values.Decimal(above), share)
		into.Set(cell, value.Trim(values.Scale)) // also where a float follows, so that other cells stay exact
		if tooLong == nil {
			return
		}
	}
	low, high := values.Float64(below), values.Float64(above)
	into.SetFloat(cell, low+float64((high-low)*share.Float64())) // the conversion forbids fusing
}

// between returns the number that lies a share of the way from low to high.
func between(low, high, share decimal.Decimal) (decimal.Decimal, error) {
	gap, gapErr := high.Trim(0).Sub(low.Trim(0))
	part, partErr := gap.Mul(share.Trim(0))
	value, sumErr := part.Add(low.Trim(0))
	return value, cmp.Or(gapErr, partErr, sumErr)
}

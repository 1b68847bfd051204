package totals

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// This file lets most jobs off quickly. It errs on the side of suspicion, and needs neither
// a map of the amounts nor a second look at the source.

// mayHaveTotals reports whether a sample's rows are worth a search.
func (r *Run) mayHaveTotals(ctx context.Context, s *sample) bool {
	stretches := s.stretches()
	if len(stretches) == 0 || r.hasSuspectEnd(s) || !r.isPlain(s, stretches) {
		return true
	}
	mayHaveWords := r.mayHaveWords(ctx, s, stretches)
	unit, largest := scale(1), 0.0
	for _, one := range stretches {
		unit = max(unit, scaleOf(len(one.values), func(i int) float64 { return one.values[i] }))
		largest = max(largest, slices.Max(one.values), -slices.Min(one.values))
	}
	if largest*float64(unit) <= alwaysRound && !mayHaveWords {
		return false
	}
	units := make([]int64, 0, windowLines)
	for _, one := range stretches {
		for i, value := range one.values {
			if value != 0 && r.window.holds(one.spots[i]) {
				units = append(units, unit.units(value))
			}
		}
	}
	var totals []int64
	spansAll := false
	eachRun(units, func(total, start, end int) {
		totals = append(totals, abs(units[total]))
		spansAll = spansAll || end-start == len(units)-1
	})
	return spansAll || len(totals) > 0 && mayHaveWords || leastChanceOfRows(totals, len(units)) < unlikely
}

// isPlain reports whether the sample is one column of one file, all of whose facts count.
func (r *Run) isPlain(s *sample, stretches []*stretch) bool {
	isWide := func(one *stretch) bool {
		return slices.ContainsFunc(one.spots, func(at spot) bool { return at.column > 0 })
	}
	hasInner := func(e *members.Encoder) bool { return e.Inner != members.Refuse }
	return r.Exempt == nil && r.window.end.part == stretches[0].spots[0].part &&
		!slices.ContainsFunc(stretches, isWide) && !slices.ContainsFunc(s.encoders(), hasInner)
}

func (r *Run) hasSuspectEnd(s *sample) bool {
	return slices.ContainsFunc(s.fileSums(), func(f fileSum) bool { return f.isTwice(f.first) || f.isTwice(f.last) })
}

// mayHaveWords reports whether a word for total stands among the members, or may stand in
// a column that the job does not read and that is cheap to look at.
func (r *Run) mayHaveWords(ctx context.Context, s *sample, stretches []*stretch) bool {
	read := s.input.Value.Columns()
	for e, encoder := range s.encoders() {
		if encoder.Unknown != members.Keep {
			read = append(read, encoder.Columns()...)
		}
		known := encoder.Known()
		seen, unseen := cube.NewBitset(known.Len()), known.Len()
		for _, one := range stretches {
			for i := 0; i < len(one.ids[e]) && unseen > 0; i++ {
				id := one.ids[e][i]
				if seen.Has(id) {
					continue
				}
				if hasWord(encoder, known.At(id)) {
					return true
				}
				seen.AddAll(one.ids[e][i : i+1])
				unseen--
			}
		}
	}
	if !r.window.isCheapToReread() && r.sheet.needs == nil {
		return false
	}
	r.sheet.findColumns(ctx)
	return slices.ContainsFunc(r.sheet.columns, func(column string) bool { return !hasColumn(read, column) })
}

func hasWord(e *members.Encoder, m members.Member) bool {
	return wordingOf([]string{e.NameOf(m)}) != saysNothing
}

// eachRun visits each value that is the sum of two or more next to it, with the shortest
// such run on either side. The values between two positions add up to a total if the prefix
// sums there differ by it.
func eachRun(values []int64, visit func(total, start, end int)) {
	prefix := make([]int64, len(values)+1)
	for i, value := range values {
		prefix[i+1] = prefix[i] + value
	}
	if !slices.ContainsFunc(values, func(value int64) bool { return value <= 0 }) && slices.IsSorted(prefix) {
		eachRisingRun(values, prefix, visit)
		return
	}
	seen := make(map[int64]int32, len(values))
	for i := 2; i < len(values); i++ {
		seen[prefix[i-2]] = int32(i - 2)
		if start, ok := seen[prefix[i]-values[i]]; ok {
			visit(i, int(start), i)
		}
	}
	clear(seen)
	for i := len(values) - 3; i >= 0; i-- {
		seen[prefix[i+3]] = int32(i + 3)
		if end, ok := seen[prefix[i+1]+values[i]]; ok {
			visit(i, i+1, int(end))
		}
	}
}

// eachRisingRun is eachRun where the prefix sums rise. Most values are less than their two neighbours, and need no search.
func eachRisingRun(values, prefix []int64, visit func(total, start, end int)) {
	for i, value := range values {
		if i >= 2 && prefix[i]-prefix[i-2] <= value {
			if start, ok := slices.BinarySearch(prefix[:i-1], prefix[i]-value); ok {
				visit(i, start, i)
			}
		}
		if i+3 < len(prefix) && prefix[i+3]-prefix[i+1] <= value {
			if end, ok := slices.BinarySearch(prefix[i+3:], prefix[i+1]+value); ok {
				visit(i, i+1, i+3+end)
			}
		}
	}
}

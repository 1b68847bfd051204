package totals

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// withoutHabits works out the hits' sums, and leaves out those that have an everyday
// cause: a payment repeats its bill, and a bill is split in round shares.
func (s *rowSearch) withoutHabits(hits []hit) (left []hit) {
	repeats := func(amount int64) bool { return s.amongFacts.repeats(amount) || s.inSheet.repeats(amount) }
	for _, h := range hits {
		said := s.wording(h.fact) != saysNothing
		if !said && repeats(abs(s.units[h.fact])) {
			continue
		}
		h.sum = s.sumOf(h)
		if said || !repeats(h.largest) && !h.isRoundShare() {
			left = append(left, h)
		}
	}
	return left
}

// amountsOfFacts leaves their signs aside.
func (s *rowSearch) amountsOfFacts() tally {
	amounts := make(tally, len(s.units))
	for i, units := range s.units {
		amounts[i] = uint64(abs(units))
	}
	return amounts.sorted()
}

// amountsInSheet has those of the other columns too, such as the credit that answers a debit.
func (s *rowSearch) amountsInSheet() tally {
	var all tally
	for _, r := range s.sheet.rows {
		amounts := s.sheet.amounts(r)
		slices.Sort(amounts)
		for _, amount := range slices.Compact(amounts) {
			if isWhole(amount * float64(s.scale)) {
				all = append(all, uint64(s.scale.units(amount)))
			}
		}
	}
	return all.sorted()
}

// A tally has an amount once for each row in which it stands.
type tally []uint64

func (t tally) sorted() tally {
	radix.Sort(t, make([]uint32, len(t)))
	return t
}

// repeats reports whether an amount stands in several rows of a sorted tally.
func (t tally) repeats(amount int64) bool {
	i, _ := slices.BinarySearch(t, uint64(amount))
	return i+1 < len(t) && t[i+1] == uint64(amount)
}

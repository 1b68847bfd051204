package totals

import (
	"cmp"
	"math"
	"slices"
)

// How unlikely chance must be. A word for total in the row makes up for a factor of 1,000.
// Few habits make one row the sum of a whole file, so that place makes up for 100.
const (
	unlikely       = 1e-7
	unlikelyAtEnd  = 1e-5
	unlikelyIfSaid = 1e-4
)

// footerOdds will do for a row that is the sum of all the others and reads as a footer, since a file has only two ends.
const footerOdds = 100

// rareOdds are those against a sum turning up anywhere among the rows, at which it is worth a closer look.
const rareOdds = 20

// loneParts is how many parts a sum needs to be evidence all alone. In a series, each number may well be the sum of a few others.
const loneParts = 5

// footerParts is the same for the sum of a whole file.
const footerParts = 3

// A scale turns amounts into whole numbers of their smallest unit: 100 for cents.
type scale float64

// scaleOf returns the least one that makes the amounts whole, or nearly so.
func scaleOf(n int, amount func(i int) float64) scale {
	const finest = 1e6
	factor := 1.0
	for i := range n {
		value := amount(i)
		for factor < finest && !isWhole(value*factor) {
			factor *= 10
		}
	}
	return scale(factor)
}

func isWhole(x float64) bool {
	return x == float64(int64(x)) || math.Abs(x-math.Round(x)) <= 1e-7+1e-14*math.Abs(x)
}

// units is 0 for an amount so large that a float has lost its last digits.
func (s scale) units(amount float64) int64 {
	if units := math.Round(amount * float64(s)); math.Abs(units) < 1<<53 {
		return int64(units)
	}
	return 0
}

// A sum is a total beside its parts, all in units.
type sum struct {
	total int64
	parts int
	// largest is the size of the largest part, and step divides them all.
	largest, step int64
	mixedSigns    bool
	// loose says that the total is further from the sum than rounding would take it.
	loose bool
}

func (s *sum) add(part int64) {
	s.parts++
	s.largest = max(s.largest, abs(part))
	s.mixedSigns = s.mixedSigns || (part < 0) != (s.total < 0)
	for rest := abs(part); rest != 0 && s.step != 1; {
		s.step, rest = rest, s.step%rest
	}
}

func abs(n int64) int64 { return max(n, -n) }

// odds says how many other values the total might as well have had. 300 is 100 + 200
// at odds of 1, and 317.42 is 100.05 + 217.37 at odds of 10,005.
func (s sum) odds() float64 {
	odds := float64(abs(abs(s.total)-s.largest)) / float64(max(s.step, 1))
	if s.mixedSigns {
		odds /= float64(s.parts)
	}
	if s.loose { // then its last digits prove nothing
		odds = min(odds, 10_000)
	}
	return odds
}

func (s sum) share() float64 { return float64(s.largest) / float64(abs(s.total)) }

// Up to this many units, every share of a total is round.
const alwaysRound = 600

// isRoundShare reports whether the largest part is a half, a third, 30% or the like of
// the total. Such numbers come from splitting a bill, and so add up by habit.
func (s sum) isRoundShare() bool {
	const steps = 300
	nearest := math.Round(s.share()*steps) / steps * float64(abs(s.total))
	return math.Abs(nearest-float64(s.largest)) <= 1+1e-6
}

// independent sorts sums by their odds, greatest first. Those whose largest parts have the
// same share, as net amounts have beside their tax, count once, and as the least telling of
// them. Two sums that have the same total, or the same largest part, count once too.
func independent(sums []sum) []sum {
	slices.SortFunc(sums, func(a, b sum) int {
		return cmp.Or(cmp.Compare(a.odds(), b.odds()), cmp.Compare(a.total, b.total), cmp.Compare(a.largest, b.largest))
	})
	shares, totals, parts := map[float64]bool{}, map[int64]bool{}, map[int64]bool{}
	sums = slices.DeleteFunc(sums, func(s sum) bool {
		share := math.Round(s.share() * 1000)
		repeats := shares[share] || totals[s.total] || parts[s.largest]
		shares[share] = true
		totals[s.total] = true
		parts[s.largest] = true
		return repeats
	})
	slices.Reverse(sums)
	return sums
}

// chanceOfRows bounds how likely it is that the best of these sums turn up among so
// many values. One sum alone needs the given number of parts.
func chanceOfRows(sums []sum, values, leastParts int) float64 {
	least, product := 1.0, 1.0
	for i, s := range independent(sums) {
		factor := float64(values) / (float64(i+1) * s.odds())
		if product *= factor; factor < 1 && (i > 0 || s.parts >= leastParts) {
			least = min(least, product)
		}
	}
	return least
}

// leastChanceOfRows is at most [chanceOfRows], and needs only the sizes of the totals, which are above their odds.
func leastChanceOfRows(totals []int64, values int) float64 {
	slices.Sort(totals)
	slices.Reverse(totals)
	least, product := 1.0, 1.0
	for i := 0; i < len(totals) && totals[i] > alwaysRound; i++ {
		product *= float64(values) / (float64(i+1) * float64(totals[i]))
		least = min(least, product)
	}
	return least
}

// chanceOfCells bounds how likely it is that one of so many members is its siblings' sum in all these cells.
func chanceOfCells(sums []sum, members int) float64 {
	const leeway = 10 // for rounding
	sums = independent(sums)
	if len(sums) == 1 && sums[0].parts < loneParts {
		return 1
	}
	chance := float64(members)
	for _, s := range sums {
		chance *= min(1, leeway/s.odds())
	}
	return chance
}

package disclosure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
)

const (
	// fewestForRest is a total and two parts, or two totals and a part. Pairs are all tested anyway.
	fewestForRest = 3
	// mostCommonRests keeps the search small, since each is a quantity of its own.
	mostCommonRests = 16
	factsPerFault   = 100
)

// commonRests lists the shortest rests that hold on all facts, or nearly all, among the sums
// of the job and among those of each table. A reader may know that they are not negative, and
// bound them by that. All other rests are left to a [restTester].
func (l *layout) commonRests() (found []Combination) {
	sums := l.distinctColumns()
	if len(sums) < fewestForRest {
		return nil
	}
	var operands []operand
	for _, c := range sums {
		operands = append(operands, operand{l.kindOf(c), seriesOf(c.Measure, l.sumOfTerms([]Term{c.term(one)}).Plain).values[:l.facts]})
	}
	seen, identities := map[string]bool{}, newIdentityTester(l, 0, l.facts)
	for _, faults := range slices.Compact([]int{0, l.facts / factsPerFault}) {
		for _, pool := range l.pools(sums) {
			f := fitter{faults: faults}
			for r := range f.rests(picked(operands, pool)) {
				made := r.combination(picked(sums, pool))
				if len(made.Terms) >= fewestForRest && !seen[made.key()] && !identities.holds(made) {
					seen[made.key()] = true
					found = append(found, made)
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Combination) int { return len(a.Terms) - len(b.Terms) })
	return found[:min(len(found), mostCommonRests)]
}

// pools lists the places among the sums of each table's columns, and then of all.
func (l *layout) pools(sums []shown) [][]int {
	pools := make([][]int, len(l.tables)+1)
	for _, c := range l.columns() {
		sum := slices.IndexFunc(sums, func(s shown) bool { return s.isOf(c.term(one)) })
		place(&pools[c.table], sum)
		place(&pools[len(l.tables)], sum)
	}
	for _, pool := range pools {
		slices.Sort(pool)
	}
	return slices.CompactFunc(pools, slices.Equal)
}

func picked[T any](all []T, places []int) (some []T) {
	for _, at := range places {
		some = append(some, all[at])
	}
	return some
}

func (l *layout) kindOf(c shown) kind {
	m := &l.Measures[c.Measure]
	stated := slices.ContainsFunc(l.columns(), func(other shown) bool { return other.isOf(c.term(one)) && !other.Implied })
	return kind{measure: c.Measure, count: m.Count, weighted: m.Grossed != m.Plain, implied: !stated}
}

// combination names a rest of some sums. The totals are its first terms.
func (r rest) combination(sums []shown) (made Combination) {
	list := func(s set, factor decimal.Decimal) string {
		var names []string
		for sum := range s.members() {
			made.Terms = append(made.Terms, sums[sum].term(factor))
			names = append(names, sums[sum].Name)
		}
		return strings.Join(names, " and ")
	}
	totals := list(r.totals, one)
	made.Name = totals + " less " + list(r.parts, one.Neg())
	return made
}

// key is the same for the same terms, in any order.
func (c Combination) key() string {
	var terms []string
	for _, t := range c.Terms {
		terms = append(terms, fmt.Sprint(t))
	}
	slices.Sort(terms)
	return strings.Join(terms, "")
}

// An identityTester knows the combinations of which some consecutive facts leave nothing but rounding.
type identityTester struct {
	*layout
	from, to int
	known    map[string]bool
}

func newIdentityTester(l *layout, from, to int) *identityTester {
	return &identityTester{l, from, to, map[string]bool{}}
}

// holds takes a combination whose factors are 1 or -1. It looks at the facts that all its terms take.
func (t *identityTester) holds(c Combination) bool {
	key := c.key()
	if holds, known := t.known[key]; known {
		return holds
	}
	var shared Column
	for _, term := range c.Terms {
		shared.Conditions = append(shared.Conditions, term.Conditions...)
	}
	var all []series
	var factors []float64
	for _, term := range c.Terms {
		s := seriesOf(term.Measure, new(t.Measures[term.Measure].Plain.Slice(t.from, t.to)))
		for fact := range s.values {
			if !t.takes(&shared, t.from+fact) {
				s.values[fact] = 0
			}
		}
		s.unit = t.rounding(c)
		all = append(all, s)
		factors = append(factors, -float64(term.Factor.Sign()*c.Terms[0].Factor.Sign()))
	}
	t.known[key] = t.verify(all[0], all[1:], factors[1:], roundedShare) != nil
	return t.known[key]
}

// rounding is how much of a combination it can leave on a fact: half a unit for each term. Counts are exact.
func (l *layout) rounding(c Combination) (most float64) {
	for _, term := range c.Terms {
		m := &l.Measures[term.Measure]
		if m.Count {
			return 0
		}
		most = max(most, lastDigit(m.Plain)*float64(len(c.Terms)/2))
	}
	return most
}

package disclosure

import (
	"fmt"
	"slices"
	"strings"
)

// A restFinder finds the totals of which the job has several parts. Sales less domestic
// and EU sales are the other exports, which may be one firm's.
//
// The sets of parts are too many to try. But what a few parts leave is the other parts
// and what all of them leave, and safe sums add up to a safe one. So each two parts
// that fit into a total together are filled up with all others that still do.
type restFinder struct {
	*layout
	sums   []shown
	series []series // by sum
}

// fewestForRest is a total and two parts.
const fewestForRest = 3

func (l *layout) newRestFinder() *restFinder {
	f := &restFinder{layout: l, sums: l.distinctColumns()}
	var measures []int
	for _, c := range f.sums {
		place(&measures, c.Measure)
	}
	if len(measures) < fewestForRest {
		return &restFinder{layout: l}
	}
	for _, c := range f.sums {
		f.series = append(f.series, seriesOf(c.Measure, l.sumOfTerms([]Term{c.term(one)}).Plain))
	}
	return f
}

// rests lists the totals less several parts that some consecutive facts show, among
// the sums of the job and among those of each table.
func (f *restFinder) rests(from, to int) (found []Combination) {
	seen := map[string]bool{}
	for _, pool := range f.pools() {
		for _, total := range pool {
			for _, parts := range f.partsOf(total, pool, from, to) {
				rest := f.restOf(total, parts)
				if !seen[rest.key()] && !f.makeUp(total, parts, from, to) {
					seen[rest.key()] = true
					found = append(found, rest)
				}
			}
		}
	}
	return found
}

func (f *restFinder) pools() (pools [][]int) {
	if len(f.sums) == 0 {
		return nil
	}
	pools = make([][]int, len(f.tables)+1)
	for _, c := range f.columns() {
		sum := slices.IndexFunc(f.sums, func(s shown) bool { return s.isOf(c.term(one)) })
		place(&pools[c.table], sum)
		place(&pools[len(f.tables)], sum)
	}
	return slices.CompactFunc(pools, slices.Equal)
}

// partsOf returns sets of two or more sums that fit into a total together: first on
// all facts, and then on nearly all, since one faulty record must not unprotect every cell.
func (f *restFinder) partsOf(total int, pool []int, from, to int) (sets [][]int) {
	for _, lenient := range []bool{false, true} {
		start := filling{finder: f, total: total, from: from, lenient: lenient, rest: f.series[total].values[from:to]}
		parts := slices.DeleteFunc(slices.Clone(pool), func(part int) bool { return !start.admits(part) })
		known := len(sets)
		for i, first := range parts {
			begun := start.with(first)
			for _, second := range parts[i+1:] {
				hasBoth := func(set []int) bool { return slices.Contains(set, first) && slices.Contains(set, second) }
				if !slices.ContainsFunc(sets[known:], hasBoth) && begun.admits(second) {
					sets = append(sets, begun.with(second).fillUp(parts))
				}
			}
		}
	}
	return sets
}

// makeUp reports whether some parts are all of a total, but for rounding.
func (f *restFinder) makeUp(total int, parts []int, from, to int) bool {
	var all []series
	for _, sum := range append([]int{total}, parts...) {
		s := f.series[sum]
		s.values = s.values[from:to]
		all = append(all, s)
	}
	return f.verify(all[0], all[1:], slices.Repeat([]float64{1}, len(parts)), roundedShare) != nil
}

func (f *restFinder) restOf(total int, parts []int) Combination {
	terms := []Term{f.sums[total].term(one)}
	var names []string
	for _, part := range parts {
		terms = append(terms, f.sums[part].term(one.Neg()))
		names = append(names, f.sums[part].Name)
	}
	return Combination{f.sums[total].Name + " less " + strings.Join(names, " and "), terms}
}

// key is the same for the rests of the same sums.
func (c Combination) key() string { return fmt.Sprint(c.Terms) }

// A filling is some parts of a total, and what they leave on each fact.
type filling struct {
	finder      *restFinder
	total, from int
	lenient     bool
	parts       []int
	rest        []float64
}

// admits reports whether a sum lies between 0 and what is left.
func (g filling) admits(part int) bool {
	const floatError, factsPerFault = 1e-12, 10
	f := g.finder
	whole, m := f.Measures[f.sums[g.total].Measure], f.Measures[f.sums[part].Measure]
	sameMeasure := func(sum int) bool { return f.sums[sum].Measure == f.sums[part].Measure }
	if m.Count || whole.Count && m.Grossed != m.Plain || sameMeasure(g.total) || slices.ContainsFunc(g.parts, sameMeasure) {
		return false
	}
	totals, values := f.series[g.total].values[g.from:], f.series[part].values[g.from:]
	var fits, faults int
	for fact, rest := range g.rest {
		switch value := values[fact]; {
		case value == 0:
		case value*totals[fact] > 0 && (rest-value)/totals[fact] >= -floatError:
			fits++
		case !g.lenient:
			return false
		default:
			faults++
		}
	}
	return fits > faults && faults <= 1+fits/factsPerFault
}

func (g filling) with(part int) filling {
	g.parts = append(slices.Clone(g.parts), part)
	g.rest = slices.Clone(g.rest)
	for fact := range g.rest {
		g.rest[fact] -= g.finder.series[part].values[g.from+fact]
	}
	return g
}

// fillUp returns the parts, with each of some others that still fits.
func (g filling) fillUp(others []int) []int {
	for _, part := range others {
		if g.admits(part) {
			g = g.with(part)
		}
	}
	return slices.Sorted(slices.Values(g.parts))
}

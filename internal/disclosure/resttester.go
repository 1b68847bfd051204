package disclosure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
)

// A restTester tests, in the cells of some measures that are always shown together, every
// rest that one of them is in. Which rests there are depends on the cell, and no reader knows
// them never to be negative. So one quantity without values or bounds stands for them all.
//
// The other terms may be in any table, on whatever facts of the cell they tell apart. A rest is
// protected if one of its terms is. So a cell of several testers is left to the first, which has the least detail.
type restTester struct {
	*layout
	restJudge
	own, others []*reading
	// sites are the quantity's atoms as they would be without conditions, if that could bring other sums.
	sites  *atoms
	siteOf []int32 // by fact
	within []bool  // by fact, whether the cell has it
	// cells has the fingerprint of the facts of each. Once it is complete, only remainders are tested.
	cells    map[uint64]bool
	complete bool
}

// A reading is what a reader can have of a measure: the sum of some of its atoms.
type reading struct {
	*atoms
	tester *restTester // nil until it is its turn
	kinds  []kind      // by column
	atomOf []int32     // by fact, or -1
	// By atom, how many facts it has, and how many of them a cell has.
	sizes, counted []int32
}

// addRestTesters comes after the quantities whose keys are given.
func (b *builder) addRestTesters(ctx context.Context, tested map[string]bool) error {
	measures := slices.DeleteFunc(slices.Clone(b.quantities[:len(b.Measures)]), func(a *atoms) bool { return b.detail(a.columns) == 0 })
	if len(measures) < 2 || len(measures) < fewestForRest && !slices.ContainsFunc(b.columns(), isConditional) {
		return nil // pairs are all that there is
	}
	slices.SortStableFunc(measures, func(x, y *atoms) int { return cmp.Compare(b.detail(x.columns), b.detail(y.columns)) })
	var all []*reading
	for _, a := range measures {
		all = append(all, b.newReading(a))
	}
	identities := newIdentityTester(b.layout, 0, b.facts)
	for _, first := range all {
		if first.tester != nil {
			continue
		}
		t := newRestTester(b.layout, first, all)
		t.restJudge = restJudge{tester: b.tester, identities: identities, tested: tested}
		if len(t.others) == 0 && len(t.own) < fewestForRest {
			break
		}
		if err := b.addQuantity(ctx, len(b.quantities), t.quantity()); err != nil {
			return err
		}
		t.complete = true
	}
	return nil
}

// newRestTester returns that of a measure, and of those that are always shown with it.
func newRestTester(l *layout, first *reading, all []*reading) *restTester {
	t := &restTester{layout: l, cells: map[uint64]bool{}, within: make([]bool, len(l.Contributors))}
	for _, r := range all {
		if placesOf(r.columns) == placesOf(first.columns) {
			t.own = append(t.own, r)
			r.tester = t
		} else {
			t.others = append(t.others, r)
		}
	}
	return t
}

func isConditional(c shown) bool { return len(c.Conditions) > 0 }

// placesOf is the same for the columns of measures that are always shown together.
func placesOf(columns []shown) string {
	var places []string
	for _, c := range columns {
		places = append(places, fmt.Sprint(c.table, c.Conditions))
	}
	slices.Sort(places)
	return fmt.Sprint(slices.Compact(places))
}

func (l *layout) newReading(a *atoms) *reading {
	r := &reading{atoms: a, atomOf: l.atomsByFact(a), sizes: make([]int32, a.count()), counted: make([]int32, a.count())}
	for _, c := range a.columns {
		r.kinds = append(r.kinds, l.kindOf(c))
	}
	for _, fact := range a.facts {
		if !l.isBlank(int(fact)) {
			r.sizes[r.atomOf[fact]]++
		}
	}
	return r
}

func (l *layout) atomsByFact(a *atoms) []int32 {
	atomOf := slices.Repeat([]int32{-1}, len(l.Contributors))
	for _, atom := range a.all() {
		for _, fact := range a.of(atom) {
			atomOf[fact] = atom
		}
	}
	return atomOf
}

// quantity returns the one that stands for the rests.
func (t *restTester) quantity() *atoms {
	zeros := &decimal.Vector{Ints: make([]int64, len(t.Contributors))}
	blank := Amounts{Plain: zeros, Grossed: zeros}
	var columns, bare []shown
	for _, r := range t.own {
		for _, c := range r.columns {
			isAlike := func(other shown) bool {
				return other.table == c.table && other.Unweighted == c.Unweighted && slices.Equal(other.Conditions, c.Conditions)
			}
			if !slices.ContainsFunc(columns, isAlike) {
				columns = append(columns, c)
				bare = append(bare, shown{Column: &Column{}, axes: c.axes})
			}
		}
	}
	if len(t.others) > 0 && slices.ContainsFunc(columns, isConditional) {
		t.sites = t.group(blank, bare, bare)
		t.siteOf = t.atomsByFact(t.sites)
	}
	a := t.group(blank, columns, columns)
	a.derived, a.rests = true, t
	return a
}

// test looks at a cell, and then at it amid the facts that its conditions leave out:
// the sales of all firms less the domestic sales of the small ones are a rest too.
func (t *restTester) test(j *judge, a *atoms, parts []part) (verdict, error) {
	t.mark(a, parts, true)
	defer t.mark(a, parts, false)
	var sites []part
	if t.sites != nil {
		sites = t.sitesOf(a, parts)
		j.gather(t.sites, sites)
		t.note(&j.gathering)
	}
	amid := len(j.from)
	j.gather(a, parts)
	t.note(&j.gathering)
	v, err := t.testGathered(&j.gathering)
	if err != nil || v.status != Safe || sites == nil || amid == len(j.from) {
		return v, err
	}
	j.gather(t.sites, sites)
	return t.testGathered(&j.gathering)
}

func (t *restTester) note(cell *gathering) {
	if !t.complete {
		t.cells[cell.fingerprint()] = true
	}
}

func (g *gathering) fingerprint() (sum uint64) {
	for _, fact := range g.from {
		sum += fingerprint(int32(fact))
	}
	return sum
}

func (t *restTester) mark(a *atoms, parts []part, within bool) {
	for _, p := range parts {
		for _, fact := range a.of(p.atom) {
			t.within[fact] = within
		}
	}
}

func (t *restTester) sitesOf(a *atoms, parts []part) []part {
	sites := slices.Clone(parts)
	for i, p := range parts {
		sites[i].atom = t.siteOf[a.sample(p.atom)]
	}
	slices.SortStableFunc(sites, func(x, y part) int { return int(x.atom - y.atom) })
	return slices.CompactFunc(sites, func(x, y part) bool { return x.atom == y.atom })
}

func (t *restTester) testGathered(cell *gathering) (verdict, error) {
	name := cell.fingerprint()
	t.start(cell)
	for _, r := range t.own {
		if err := t.add(r.columns[0], r.kinds[0], &r.Amounts, t.isWithin, true); err != nil {
			return verdict{}, err
		}
	}
	for _, r := range slices.Concat(t.own, t.others) {
		isSettled := r.tester != nil && r.tester != t && r.tester.cells[name]
		if t.anchors.isEmpty() || isSettled {
			continue
		}
		if err := t.addColumns(r); err != nil {
			return verdict{}, err
		}
	}
	return t.verdict()
}

func (t *restTester) isWithin(fact uint32) bool { return t.within[fact] }

// addColumns offers what each of a measure's columns has of the gathered facts, if a reader can tell that.
func (t *restTester) addColumns(r *reading) error {
	for at, c := range r.columns {
		has := func(fact uint32) bool {
			return r.atomOf[fact] >= 0 && t.takes(c.Column, int(fact)) && (r.tester != t || !t.within[fact])
		}
		if !r.tellsApart(t.cell.from, has) {
			continue
		}
		if err := t.add(c, r.kinds[at], &r.Amounts, has, false); err != nil {
			return err
		}
	}
	return nil
}

// tellsApart reports whether those of some facts that pass a test are whole atoms, and at least one.
func (r *reading) tellsApart(facts []uint32, has func(fact uint32) bool) bool {
	var begun, whole int
	for _, fact := range facts {
		if has(fact) {
			atom := r.atomOf[fact]
			if r.counted[atom]++; r.counted[atom] == 1 {
				begun++
			}
			if r.counted[atom] == r.sizes[atom] {
				whole++
			}
		}
	}
	for _, fact := range facts {
		if atom := r.atomOf[fact]; atom >= 0 {
			r.counted[atom] = 0
		}
	}
	return begun > 0 && whole == begun
}

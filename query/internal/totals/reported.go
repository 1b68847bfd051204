package totals

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// Settle holds the totals that the job has declared against their parts. Under inner: rest
// it gives the tables their remainders. The tables must be bound.
func (r *Run) Settle(ctx context.Context) error {
	if len(r.books) == 0 {
		return nil
	}
	var lineages []*lineage
	for _, d := range r.Scan.Dimensions {
		l, err := newLineage(d.Encoder(r.scan.Pass))
		if err != nil {
			return err
		}
		lineages = append(lineages, l)
	}
	var problems []*source.Error
	for _, b := range r.books {
		l, err := settle(ctx, b, r.scan.BaseCells(b.fold), lineages, -1)
		if err != nil {
			return err
		}
		if len(l.totals) == 0 {
			continue
		}
		marking, err := r.markingDimension(ctx, l)
		if err != nil {
			return err
		}
		problems = append(problems, marking, r.secondTotal(l), r.lostTotal(l))
		r.noteDiffering(l)
		r.giveRemainders(l)
	}
	return r.scan.Problems.TolerateAll(slices.DeleteFunc(problems, func(problem *source.Error) bool { return problem == nil }))
}

// Differing counts the dropped totals that differ from their parts by over 1%.
func (r *Run) Differing() int { return len(r.differing) }

func (r *Run) placeOf(l *ledger, which, t int) source.Place {
	return r.Scan.Inputs.Places().Reader(r.scan.Pass).Place(l.integer(which, t))
}

// earliest returns the first of the totals that meet a condition, or -1.
func (l *ledger) earliest(meets func(t int) bool) int {
	first := -1
	for t := range l.totals {
		if (first < 0 || l.integer(firstPlace, t) < l.integer(firstPlace, first)) && meets(t) {
			first = t
		}
	}
	return first
}

// anyTerm reports whether a condition holds for some term into which a total would go.
func (l *ledger) anyTerm(t int, holds func(*table.Plan, term) bool) bool {
	for _, in := range l.tables {
		if slices.ContainsFunc(in.terms, func(term term) bool { return l.counts(t, in, term) && holds(in.plan, term) }) {
			return true
		}
	}
	return false
}

// totalIn returns the first dimension that makes a total one under some policy, and its member there.
func (l *ledger) totalIn(t int, policy members.Policy) (dimension, member string) {
	for d, id := range l.idsOf(t) {
		if lineage := l.lineages[d]; lineage.isTotal[id] && lineage.Inner == policy {
			return lineage.Name, lineage.NameOf(lineage.known.At(id))
		}
	}
	return "", ""
}

// lostTotal finds a dropped total that is not 0 and has no parts, unless a check lists it.
func (r *Run) lostTotal(l *ledger) *source.Error {
	t := l.earliest(func(t int) bool {
		reported := func(term term) *state.Numbers { return l.reported[l.amounts[term.amount].sum].(*state.Numbers) }
		isListed := func(amount int) bool {
			return l.anyTerm(t, func(p *table.Plan, term term) bool {
				return term.amount == amount && p.Lists(term.Sum, reported(term).Vector(), t)
			})
		}
		return l.totals[t].dropped && !l.totals[t].hasParts &&
			l.anyTerm(t, func(_ *table.Plan, term term) bool { return number(reported(term), t) != 0 && !isListed(term.amount) })
	})
	if t < 0 {
		return nil
	}
	dimension, member := l.totalIn(t, members.Drop)
	lost := &Error{
		Evidence: fmt.Sprintf("%s is a total in %s, but has no parts%s, so inner: drop would lose it", text.Quote(member), dimension, l.elsewhere(t, dimension)),
		Fix:      Fix{Dimension: dimension, Inner: string(members.Rest)},
		advice:   "To leave it out, use the source's where, or give a table a check that lists it. To keep it, put this under dimensions:",
	}
	if r.Confidential {
		lost.Fix = Fix{}
		lost.advice = "Leave it out with the source's where; inner: rest would keep it, but does not go with confidentiality"
	}
	return &source.Error{Place: r.placeOf(l, firstPlace, t), Err: lost}
}

// elsewhere says where a total stands in the other dimensions.
func (l *ledger) elsewhere(t int, dimension string) (words string) {
	joint := " where "
	for d, id := range l.idsOf(t) {
		if lineage := l.lineages[d]; lineage.Name != dimension && !lineage.standsAtRoot[id] {
			words += fmt.Sprintf("%s%s is %s", joint, lineage.Name, text.Quote(lineage.NameOf(lineage.known.At(id))))
			joint = " and "
		}
	}
	return words
}

func (r *Run) noteDiffering(l *ledger) {
	for t, total := range l.totals {
		if total.dropped && l.anyTerm(t, func(_ *table.Plan, term term) bool { return l.differs(t, term.amount) }) {
			r.differing[fmt.Sprint(l.idsOf(t))] = true // several books may have the same total
		}
	}
}

func (l *ledger) differs(t, amount int) bool {
	reported := l.reported[l.amounts[amount].sum].(*state.Numbers).Vector()
	gap := math.Abs(valueAt(reported, t) - number(l.explained[amount], t))
	return !reported.IsEmpty(t) && 100*gap > math.Abs(reported.Float64(t))*(1+1e-12)
}

// secondTotal finds two totals for one sum at one place. They cannot both come out as reported.
func (r *Run) secondTotal(l *ledger) *source.Error {
	t := l.earliest(func(t int) bool {
		return !l.totals[t].dropped && slices.ContainsFunc(l.amounts, func(a amount) bool { return l.integer(a.count, t) > 1 })
	})
	if t < 0 {
		return nil
	}
	dimension, member := l.totalIn(t, members.Rest)
	return &source.Error{Place: r.placeOf(l, lastPlace, t), Err: fmt.Errorf(
		"there are two totals for %s in %s%s, here and at %s, and inner: rest cannot make both come out as reported; "+
			"declare the column that tells them apart under dimensions, or leave one out with the source's where",
		text.Quote(member), dimension, l.elsewhere(t, dimension), r.placeOf(l, firstPlace, t))}
}

// markingDimension finds one that only marks the totals, as kind does if it is sum on each of them and
// line on each other fact. They would have no parts in it, and all would count twice.
//
// A region that reports only totals looks much the same. So where there are more than two
// members, the totals must also match the facts that the dimension keeps from them.
func (r *Run) markingDimension(ctx context.Context, l *ledger) (*source.Error, error) {
	kept := l.kept()
	for d, lineage := range l.lineages {
		onTotals, onParts := l.nodesApart(d, kept)
		if onTotals == 0 || onParts == 0 {
			continue
		}
		if onTotals > 1 || onParts > 1 {
			without, err := settle(ctx, l.book, l.cells, l.lineages, d)
			if err != nil {
				return nil, err
			}
			if !without.mostlyMatches() {
				continue
			}
		}
		t := l.earliest(func(t int) bool { return !l.totals[t].dropped })
		return &source.Error{Place: r.placeOf(l, firstPlace, t), Err: fmt.Errorf(
			"dimension %s only marks the totals, as %s does here, so under inner: rest they would have no parts in it and count twice; "+
				"take it out of dimensions and of every table's by", lineage.Name, text.Quote(lineage.NameOf(lineage.known.At(l.idsOf(t)[d]))))}, nil
	}
	return nil, nil
}

// nodesApart counts a dimension's members on the totals and on the other facts, if no total has any fact beneath it there.
func (l *ledger) nodesApart(d int, kept []uint32) (onTotals, onParts int) {
	lineage, totals, parts := l.lineages[d], map[uint32]bool{}, map[uint32]bool{}
	for _, t := range kept {
		id := l.idsOf(int(t))[d]
		if lineage.isTotal[id] {
			return 0, 0
		}
		totals[lineage.nodeOfTotal(id)] = true
	}
	for id, node := range lineage.node {
		if !l.partIDs[d][id] {
			continue
		}
		if slices.ContainsFunc(lineage.above[node], func(e graph.Edge) bool { return totals[e.Member] }) {
			return 0, 0
		}
		parts[node] = true
	}
	return len(totals), len(parts)
}

// mostlyMatches reports whether over half of the totals that are kept have next to no remainder.
func (l *ledger) mostlyMatches() bool {
	kept := l.kept()
	matching := slices.DeleteFunc(slices.Clone(kept), func(t uint32) bool {
		for amount := range l.amounts {
			if l.differs(int(t), amount) {
				return true
			}
		}
		return !l.totals[t].hasParts
	})
	return 2*len(matching) > len(kept)
}

// giveRemainders hands each table those that pass its filters and conditions on dimensions.
func (r *Run) giveRemainders(l *ledger) {
	kept := l.kept()
	if len(kept) == 0 {
		return
	}
	for _, in := range l.tables {
		t := r.tableOf(in.plan)
		reports := func(total uint32, term term) bool {
			return l.counts(int(total), in, term) && l.integer(l.amounts[term.amount].count, int(total)) > 0
		}
		taken := slices.DeleteFunc(slices.Clone(kept), func(total uint32) bool {
			return !slices.ContainsFunc(in.terms, func(term term) bool { return reports(total, term) })
		})
		rest := t.NewRemainders(len(taken))
		rest.Place = func(cell int) source.Place { return r.placeOf(l, firstPlace, int(taken[cell])) }
		rest.CodesOn = l.codesOf(taken)
		for key, set := range in.lifted {
			for _, total := range taken {
				rest.Passes[key] = append(rest.Passes[key], l.passes[int(total)*len(l.sets)+set])
			}
		}
		for _, term := range in.terms {
			cells := slices.DeleteFunc(slices.Clone(cube.Sequence(len(taken))), func(cell uint32) bool { return !reports(taken[cell], term) })
			from := make([]uint32, len(cells))
			for i, cell := range cells {
				from[i] = taken[cell]
			}
			rest.States[term.State].Merge(cells, l.own[term.amount], from, nil)
		}
		t.AddRemainders(rest)
	}
}

func (r *Run) tableOf(p *table.Plan) *table.Table {
	return r.tables[slices.IndexFunc(r.tables, func(t *table.Table) bool { return t.Of(p) != nil })].Of(p)
}

// codesOf works out those of some totals once for each axis. Several threads may ask.
func (l *ledger) codesOf(totals []uint32) func(*members.Axis) []uint32 {
	var lock sync.Mutex
	known := map[*members.Axis][]uint32{}
	return func(axis *members.Axis) []uint32 {
		lock.Lock()
		defer lock.Unlock()
		if known[axis] == nil {
			known[axis] = l.codesOn(axis, totals)
		}
		return known[axis]
	}
}

func (l *ledger) codesOn(axis *members.Axis, totals []uint32) (codes []uint32) {
	d := slices.IndexFunc(l.lineages, func(lineage *lineage) bool { return lineage.Dimension == axis.Dimension })
	lineage := l.lineages[d]
	for _, t := range totals {
		id := l.idsOf(int(t))[d]
		code := lineage.known.Code(id)
		if lineage.IsDeclared() || lineage.standsAtRoot[id] {
			code = lineage.nodeOfTotal(id)
		}
		codes = append(codes, axis.Code(members.Member{Code: code}))
	}
	return codes
}

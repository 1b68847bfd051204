package members

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Tally counts the facts that a dimension dropped for one reason.
type Tally struct {
	Facts int64
	// Members are the five with the most facts, the one with most first.
	Members []string
}

// DroppedFacts counts those that named no member, and those that named a total.
func (e *Encoder) DroppedFacts() (unknown, inner Tally) {
	unknowns, totals := map[string]int64{}, map[string]int64{}
	for i := range e.workers {
		for name, facts := range e.workers[i].droppedUnknown {
			unknowns[name] += *facts
		}
		for name, facts := range e.workers[i].droppedInner {
			totals[name] += *facts
		}
	}
	return tallyOf(unknowns), tallyOf(totals)
}

func tallyOf(facts map[string]int64) (t Tally) {
	const mostNamed = 5
	maps.DeleteFunc(facts, func(_ string, count int64) bool { return count == 0 })
	for _, count := range facts {
		t.Facts += count
	}
	names := slices.SortedFunc(maps.Keys(facts), func(a, b string) int { return cmp.Or(cmp.Compare(facts[b], facts[a]), strings.Compare(a, b)) })
	t.Members = names[:min(len(names), mostNamed)]
	return t
}

// counts are those of facts, by the member that they name.
type counts map[string]*int64

func (c *counts) add(name string, facts int64) {
	if *c == nil {
		*c = counts{}
	}
	count := (*c)[name]
	if count == nil {
		count = new(int64)
		(*c)[strings.Clone(name)] = count
	}
	*count += facts
}

// valueAt is what one of the picked rows says in the dimension's columns.
func (w *worker) valueAt(picked int) string {
	if len(w.columns) == 1 {
		return w.columns[0].valueAt(picked)
	}
	values := make([]string, len(w.columns))
	for i := range w.columns {
		values[i] = w.columns[i].valueAt(picked)
	}
	return strings.Join(values, " > ")
}

// NameOf returns what the facts call a member.
func (d *Dimension) NameOf(m Member) string {
	switch {
	case d.IsDeclared() && d.MatchLabel:
		return d.declared.Label(m.Code)
	case d.IsDeclared():
		return d.declared.ID(m.Code)
	case len(m.Path) == 0:
		return d.Shape.Root()
	}
	return m.Path[len(m.Path)-1]
}

package derive

import (
	"slices"

	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// A Scope is the cells that some aggregates read from all the rows of a table. It tells
// the search for totals which facts may be added together.
type Scope struct {
	// Axes start with those of the table, and each wants the members that are read.
	// A dimension that has none is added up whole.
	Axes []*members.Axis
	// Moved marks the axes on which those are not the members of the rows.
	Moved []bool
	// Filters are those on dimensions that hold here, although the scan has let all facts pass them.
	Filters []Filter
}

// A Filter on a dimension is a key of the table's folds, whose id is 1 for the facts that pass.
type Filter struct {
	On  *members.Dimension
	Key pass.Key
}

// Scopes returns one for each path on which an input is read.
func (t *Table) Scopes(input *measure.Input) (scopes []Scope) {
	reads := func(aggregate int) bool {
		at := t.Aggregates[aggregate]
		partials := t.Layers[at.Layer].Partials
		return !t.aggregates[aggregate].Exists && at.State < len(partials) && partials[at.State].Input == input
	}
	for _, r := range t.routes {
		if slices.ContainsFunc(r.aggregates, reads) {
			scopes = append(scopes, t.scopeOf(r))
		}
	}
	return scopes
}

func (t *Table) scopeOf(r *route) (s Scope) {
	for i, a := range t.axes {
		read := *a.Axis
		switch {
		case slices.Contains(r.view.axes, i):
			read.Wanted = a.reachedBy(r.to[i])
		case i >= len(t.Axes):
			continue
		case r.movesOn(a.Dimension): // a window may hold any of the calendar's periods
			read.Wanted = nil
		}
		s.Axes, s.Moved = append(s.Axes, &read), append(s.Moved, r.movesOn(a.Dimension))
	}
	for _, f := range t.lifted {
		for _, a := range t.axes {
			if !a.IsCalendar() && t.facts.Glossary.IsOn(f.Filter, a.Dimension) && !t.releases(r.path, f.Filter) {
				s.Filters = append(s.Filters, Filter{a.Dimension, f.key})
			}
		}
	}
	return s
}

// reachedBy marks the codes that the wanted places lead to. (other) counts as the root.
func (a *axis) reachedBy(to []uint32) []bool {
	marked := make([]bool, a.size())
	for _, position := range a.wanted {
		a.calculated.markOperands(to[position], marked)
	}
	marked[0] = marked[0] || marked[a.other()]
	return marked[:a.other()]
}

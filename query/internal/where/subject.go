package where

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// IsOn reports whether a filter is on a dimension, or on one of its columns.
func (g *Glossary) IsOn(f Filter, d *members.Dimension) bool {
	if f.Name == d.Name {
		return true
	}
	return g.dimension(f.Name) == nil && slices.ContainsFunc(d.Columns(), func(column string) bool { return sourcekit.SameColumn(column, f.Name) })
}

// Days returns those that pass a filter, if it is one of dates.
func (g *Glossary) Days(f Filter) (days calendar.Set, ok bool) {
	m, err := g.meaningOf(f)
	list, ok := m.test.(*periodList)
	if err != nil || !ok {
		return nil, false
	}
	days = calendar.SetOf(list.dates.Periods...)
	if f.Not {
		days = days.Not()
	}
	return days, true
}

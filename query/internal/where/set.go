// Package where picks the facts that pass a table's filters, and has the conditions
// of formulas pick the same.
//
// A [Glossary] gives both their meaning: where: {account: Revenue} becomes a test in a
// [Set], and account = 'Revenue' the same test in a formula. A set's [Selector] judges
// each distinct value once, and then narrows a batch's rows by one test after another.
// Meanwhile a [Watcher] looks for near misses, since a filter on 50 would miss 050.
package where

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Filter is a query.Filter.
type Filter struct {
	Name     string
	Values   []string
	Min, Max string
	Not      bool

	At source.Place
}

// String writes the filter for people.
func (f Filter) String() string {
	is := " is "
	if f.Not {
		is = " is not "
	}
	if f.isRange() {
		return f.Name + is + "from " + cmp.Or(f.Min, "any") + " to " + cmp.Or(f.Max, "any")
	}
	return f.Name + is + strings.Join(f.Values, " or ")
}

func (f Filter) isRange() bool { return f.Min != "" || f.Max != "" }

// A Set is filters that must all hold.
type Set struct {
	Filters []Filter
	tests   []test
}

// A test is a prepared filter. It adds its working half to a selector.
type test interface {
	start(p *pass.Pass, s *Selector)
}

// Prepare checks a table's filters.
func (g *Glossary) Prepare(filters []Filter) (*Set, error) {
	s := &Set{Filters: filters}
	for _, f := range filters {
		m, err := g.meaningOf(f)
		if err != nil {
			return nil, sourcekit.Placed(f.At, fmt.Errorf("where %s: %w", f.Name, err))
		}
		s.tests = append(s.tests, m.test)
		g.watched.add(m, filter.Text{Alone: len(f.Values) == 1, At: f.At, In: "where " + f.Name})
	}
	return s, nil
}

// WatchMember has the facts searched for near misses of a member that no filter names, as if one did.
// In says where it was written. A name that no filter could take is left to whoever looks it up.
func (g *Glossary) WatchMember(d *members.Dimension, name string, at source.Place, in string) {
	if d.IsDeclared() || d.IsCalendar() || d.CalculatedNamed(name) >= 0 {
		return
	}
	if m, err := g.meaningOf(Filter{Name: d.Name, Values: []string{name}}); err == nil {
		g.watched.add(m, filter.Text{At: at, In: in})
	}
}

// Is reports whether the set has just these filters, wherever they were written.
func (s *Set) Is(filters []Filter) bool {
	return slices.EqualFunc(s.Filters, filters, func(a, b Filter) bool {
		a.At = b.At
		return reflect.DeepEqual(a, b)
	})
}

// Only returns the set of some of the filters.
func (s *Set) Only(keeps func(Filter) bool) *Set {
	some := &Set{}
	for i, f := range s.Filters {
		if keeps(f) {
			some.Filters = append(some.Filters, f)
			some.tests = append(some.tests, s.tests[i])
		}
	}
	return some
}

// Columns implements [pass.Key]. As a key, a set is 1 for the facts that pass and 0 for the others.
func (s *Set) Columns() []string { return nil }

// Start implements [pass.Key].
func (s *Set) Start(p *pass.Pass) (pass.KeyReader, error) { return s.Selector(p), nil }

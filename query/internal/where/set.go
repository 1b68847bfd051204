// Package where picks the facts that pass a table's filters.
//
// A [Set] is the filters, prepared. Its [Selector] judges each distinct value once,
// and then narrows a batch's rows by one test after another. It also watches for
// near misses, since a filter on 50 would silently miss 050.
package where

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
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

// Prepare checks filters. Declared finds the dimension of a name, or else gives nil.
func Prepare(filters []Filter, declared func(name string) *members.Dimension) (*Set, error) {
	s := &Set{Filters: filters}
	for _, f := range filters {
		t, err := prepare(f, declared(f.Name))
		if err != nil {
			return nil, sourcekit.Placed(f.At, fmt.Errorf("where %s: %w", f.Name, err))
		}
		s.tests = append(s.tests, t)
	}
	return s, nil
}

func prepare(f Filter, d *members.Dimension) (test, error) {
	if f.isRange() && len(f.Values) > 0 {
		return nil, errors.New("a filter has either values or a range")
	}
	f.Values = slices.Clone(f.Values)
	for i, value := range f.Values {
		f.Values[i] = text.Clean(value)
	}
	if d == nil {
		return onColumn(f)
	}
	return onDimension(f, d)
}

func onColumn(f Filter) (test, error) {
	switch {
	case f.isRange():
		return newRange(f, f.Name)
	case slices.ContainsFunc(f.Values, isDate):
		return newDatesAndCodes(f, f.Name, implied.Keep), nil
	}
	return textList{f}, nil
}

func onDimension(f Filter, d *members.Dimension) (test, error) {
	column := d.Columns()[0]
	switch {
	case d.IsCalendar() && f.isRange():
		return newPeriodRange(f, column, d.Shape)
	case d.IsCalendar():
		return newPeriodList(f, column, d.Shape)
	case f.isRange() && d.Shape.Levels > 0:
		return nil, errors.New("levels have no order; put the range on one of their columns")
	case f.isRange():
		return newRange(f, column)
	case d.IsDeclared():
		return newDeclaredMembers(f, d)
	case d.IsFlat() && slices.ContainsFunc(f.Values, isDate) && !slices.Contains(f.Values, d.Shape.Root()):
		return newDatesAndCodes(f, column, d.Shape.Case), nil
	}
	return newImpliedMembers(f, d), nil
}

// Is reports whether the set has just these filters, wherever they were written.
func (s *Set) Is(filters []Filter) bool {
	return slices.EqualFunc(s.Filters, filters, func(a, b Filter) bool {
		a.At = b.At
		return reflect.DeepEqual(a, b)
	})
}

// Columns implements [pass.Key]. As a key, a set is 1 for the facts that pass and 0 for the others.
func (s *Set) Columns() []string { return nil }

// Start implements [pass.Key].
func (s *Set) Start(p *pass.Pass) (pass.KeyReader, error) { return s.Selector(p), nil }

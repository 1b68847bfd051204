package where

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// Bind makes the conditions in a table's aggregates select what filters would. So
// account = 'Revenue' takes the place of where: {account: Revenue}.
func (g *Glossary) Bind(formulas *formula.Formulas) error {
	return formulas.Rewrite(func(measure formula.Definition, c formula.Comparison) (*formula.Node, error) {
		n, m, err := g.bind(c)
		g.watched.add(m, filter.Text{At: measure.At, In: "measure " + text.Quote(measure.Name)})
		return n, err
	})
}

// bind returns the formula that stands for a comparison, and what there is to watch.
// Where it can, it leaves a plain comparison, which a server can work out.
func (g *Glossary) bind(c formula.Comparison) (*formula.Node, meaning, error) {
	switch {
	case c.Subject.Op != formula.OpColumn && !c.Orders() && c.ComparesTexts() && c.Text != "":
		return c.Node(), meaning{subject: c.Subject, watched: []string{c.Text}}, nil
	case c.Subject.Op != formula.OpColumn:
		return c.Node(), meaning{}, nil
	case c.Orders() || c.Text == "":
		return g.onItsColumn(c).Node(), meaning{}, nil
	}
	m, err := g.meaningOf(Filter{Name: c.Subject.Text, Values: []string{c.Text}})
	if err != nil {
		return nil, meaning{}, err
	}
	if special, ok := m.test.(condition); ok && !special.isPlain() {
		return c.Tested(m.subject, special.asTest()), m, nil
	}
	return c.Node(), m, nil
}

// A condition is a test that a formula can use.
type condition interface {
	// isPlain reports whether the comparison as it was written does the same.
	isPlain() bool
	// asTest leaves out the filter's Not.
	asTest() formula.Test
}

// onItsColumn puts a dimension's one column in place of its name, and a month in
// place of a fiscal period: period <= '2025/26-Q1' becomes day <= '2025-06'.
func (g *Glossary) onItsColumn(c formula.Comparison) formula.Comparison {
	dimensions := g.over(c.Subject.Text)
	if d := g.dimension(c.Subject.Text); d != nil && len(d.Columns()) == 1 {
		c.Subject = formula.Column(d.Columns()[0])
		dimensions = slices.Insert(dimensions, 0, d)
	}
	for _, d := range dimensions {
		days, unit, ok := d.Shape.Periods().Parse(c.Text)
		if !ok || !d.IsCalendar() || unit > calendar.Quarters {
			continue
		}
		bound := calendar.Months
		if days.CutsMonth() { // an ISO year
			bound = calendar.Weeks
		}
		c.Text = calendar.ISO.Name(bound, days.Last)
		if c.Op == formula.OpLess || c.Op == formula.OpGreaterOrEqual {
			c.Text = calendar.ISO.Name(bound, days.First)
		}
		break
	}
	return c
}

// within returns the glossary for a comparison in a computed column. There, a dimension
// does not count if its column is yet to be replaced, and goes by its own name only
// if the source has its columns, and no other of that name.
func (g *Glossary) within(c formula.Comparison, scope formula.Scope) *Glossary {
	own := &Glossary{caseFrom: g.declared}
	for _, d := range g.declared {
		if !slices.ContainsFunc(d.Columns(), scope.Replaces) && (!scope.Filters || !namesRowsAlone(c, d)) {
			own.declared = append(own.declared, d)
		}
	}
	d := own.dimension(nameOf(c.Subject))
	switch {
	case d == nil:
	case slices.Contains(d.Columns(), d.Name): // its rows are read before the unknown ones are dropped
		own.columnsOnly = d.Unknown != members.Refuse
	default:
		own.columnsOnly = scope.Has(d.Name) || slices.ContainsFunc(d.Columns(), func(column string) bool { return !scope.Has(column) })
	}
	return own
}

// namesRowsAlone reports whether a text in a source's where can only mean the rows that
// spell it. Nobody writes item <> 'Total' to leave out everything under the root, and
// a footer need not be a member at all.
func namesRowsAlone(c formula.Comparison, d *members.Dimension) bool {
	if d.IsCalendar() {
		_, err := onCalendar(Filter{Name: d.Name, Values: []string{c.Text}}, d)
		return d.Shape.IsTotal(c.Text) || err != nil && c.Op == formula.OpNotEqual
	}
	set, err := newMemberSet(d, []string{c.Text})
	if err != nil {
		return c.Op == formula.OpNotEqual
	}
	return set.root || set.under != nil && !slices.Contains(set.under, false)
}

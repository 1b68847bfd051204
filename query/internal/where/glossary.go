package where

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// A Glossary says what the names and texts in filters and conditions stand for, over
// one source of facts. While tables are prepared, it gathers the texts to watch.
type Glossary struct {
	declared []*members.Dimension
	// caseFrom are the dimensions whose word on letter case holds, and columnsOnly says
	// that none goes by its own name. See [Glossary.within].
	caseFrom    []*members.Dimension
	columnsOnly bool

	named   Named
	watched watchList
}

// NewGlossary takes the dimensions that apply to the facts, and all the texts that the plan names.
func NewGlossary(declared []*members.Dimension, named Named) *Glossary {
	return &Glossary{declared: declared, caseFrom: declared, named: named}
}

// Named leads from each text that a plan names to the columns or dimensions that it
// is named for. A plan that names both Budget and budget knows that there are two.
type Named map[string][]string

// Add notes some texts for a column or dimension.
func (n Named) Add(name string, texts ...string) {
	for _, value := range texts {
		value = text.Clean(value)
		n[value] = append(n[value], name)
	}
}

// AddComparisons notes the texts in a formula's conditions.
func (n Named) AddComparisons(comparisons []formula.Comparison) {
	for _, c := range comparisons {
		n.Add(nameOf(c.Subject), c.Text)
	}
}

func nameOf(subject *formula.Node) string {
	if subject.Op == formula.OpColumn {
		return subject.Text
	}
	return subject.String()
}

// dimension returns the one of that name, or nil.
func (g *Glossary) dimension(name string) *members.Dimension {
	for _, d := range g.declared {
		if d.Name == name && !g.columnsOnly {
			return d
		}
	}
	return nil
}

// over lists the dimensions whose one column this is.
func (g *Glossary) over(column string) (found []*members.Dimension) {
	for _, d := range g.declared {
		if len(d.Columns()) == 1 && sourcekit.SameColumn(d.Columns()[0], column) {
			found = append(found, d)
		}
	}
	return found
}

// letterCase is what the dimensions that read a column say of its letter case.
func (g *Glossary) letterCase(column string) implied.Case {
	for _, d := range g.caseFrom {
		if d.Shape.Case != "" && d.Reads(column) {
			return d.Shape.Case
		}
	}
	return ""
}

// A meaning is a filter, prepared: its test, and the texts to watch for its sake.
type meaning struct {
	test
	// subject is what the texts are compared with.
	subject *formula.Node
	watched []string
}

// meaningOf prepares a filter on a dimension or a column.
func (g *Glossary) meaningOf(f Filter) (meaning, error) {
	if f.isRange() && len(f.Values) > 0 {
		return meaning{}, errors.New("a filter has either values or a range")
	}
	f.Values = slices.Clone(f.Values)
	for i, value := range f.Values {
		f.Values[i] = text.Clean(value)
	}
	d := g.dimension(f.Name)
	switch {
	case d == nil:
		return g.onColumn(f, f.Name, g.over(f.Name))
	case d.IsCalendar():
		return onCalendar(f, d)
	case f.isRange() && d.Shape.Levels > 0:
		return meaning{}, errors.New("levels have no order; put the range on one of their columns")
	case f.isRange(), d.IsFlat() && !slices.Contains(f.Values, d.Shape.Root()):
		return g.onColumn(f, d.Columns()[0], nil)
	}
	return onMembers(f, d)
}

// onColumn also takes the members of some dimensions over the column.
func (g *Glossary) onColumn(f Filter, column string, dimensions []*members.Dimension) (meaning, error) {
	for _, d := range dimensions {
		if !d.IsCalendar() {
			continue
		}
		if m, err := onCalendar(f, d); err == nil {
			return m, nil
		}
	}
	if f.isRange() {
		t, err := newRange(f, column)
		return meaning{test: t}, err
	}
	return onTexts(f, column, g.letterCase(column), dimensions)
}

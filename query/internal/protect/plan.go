// Package protect makes the tables of a confidential plan safe to publish.
//
// It has the scan fold the facts by contributor too, hands that fold to package
// disclosure as a study of all the tables together, and applies the pattern that
// comes back as stages on their results.
package protect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// EachRow is the contributor that makes each fact a respondent of its own.
const EachRow = "row()"

// ErrOwnFacts refuses a table whose facts the protection of the others would not see.
var ErrOwnFacts = errors.New("under confidentiality a table cannot have its own facts or joins")

// The columns that confidentiality adds to results.
const (
	statusColumn       = "status"
	contributorsColumn = "contributors"
)

// safeWord is the status of a row that is published.
const safeWord = "safe"

// A Spec is a query.Confidentiality.
type Spec struct {
	Contributor string
	Weight      string
	Rules       confidentiality.Rules
	Case        string
	Secret      []string

	At source.Place
}

// Validate checks what does not depend on the tables.
func (s *Spec) Validate() error {
	if s.Contributor == "" {
		return s.At.Errorf("confidentiality needs contributor: the column that names the respondent, or %s if each fact is one", EachRow)
	}
	if s.Case != "" && s.Case != foldCase && s.Case != keepCase {
		return s.At.Errorf("the case of contributors is %s, but it must be %s or %s", text.Quote(s.Case), foldCase, keepCase)
	}
	if err := s.Rules.Validate(); err != nil {
		return sourcekit.Placed(s.At, err)
	}
	return nil
}

// A Table is a table, and which results it must give. One with neither is withheld.
type Table struct {
	*table.Plan
	Publish, Review bool
	// OwnFacts says that the table does not read the plan's.
	OwnFacts bool
	// Released and Decisions are those of a query.Table.
	Released, Decisions source.Source
	// Explained asks for the study even if nothing is published.
	Explained bool

	review *table.Layer
}

// isPublic reports whether a reader has the table, or will.
func (t Table) isPublic() bool { return t.Publish || t.Released != nil }

// A Plan is the protection of some tables, prepared.
type Plan struct {
	Spec
	tables      []Table
	scan        *scan.Plan
	contributor *contributor
	secrets     []*secret
	// measureNames are those of the whole job.
	measureNames []string
	// joint is set if any table is public or explained.
	joint *joint
}

// Prepare has the facts folded by contributor too. It comes before [table.ChooseFolds].
func Prepare(ctx context.Context, spec Spec, measures *formula.Measures, tables []Table) (*Plan, error) {
	p := &Plan{Spec: spec, tables: tables, measureNames: measures.Names()}
	if len(tables) == 0 {
		return p, nil
	}
	for _, t := range tables {
		if err := p.admit(t, measures); err != nil {
			return nil, err
		}
	}
	p.scan = tables[0].Scan
	p.contributor = newContributor(p.scan, spec.Contributor, spec.Case)
	if err := p.prepareSecrets(ctx); err != nil {
		return nil, err
	}
	for i, t := range tables {
		if t.Review {
			tables[i].review = p.addReview(t)
		}
	}
	if slices.ContainsFunc(tables, func(t Table) bool { return t.isPublic() || t.Explained }) {
		p.joint = p.newJoint()
	}
	return p, nil
}

// admit refuses a table that cannot be protected.
func (p *Plan) admit(t Table, measures *formula.Measures) error {
	if t.OwnFacts {
		return t.Fail(ErrOwnFacts)
	}
	if t.Released != nil && (t.Publish || t.Decisions != nil) {
		return t.Fail(errors.New("a table that is released is public already, so it takes no output and no decisions"))
	}
	for _, d := range t.Scan.Declared {
		if d.IsDated() {
			return d.At.Errorf("dimension %s: under confidentiality links cannot be dated, since a member's total less that of its old parent may be one respondent's", d.Name)
		}
	}
	for _, name := range slices.Concat(t.DimensionNames(), t.MeasureNames()) {
		if name == statusColumn && (t.Review || t.Pivot == "") || name == contributorsColumn && t.Review {
			return t.Fail(fmt.Errorf("confidentiality adds a column named %s, so no dimension or measure can be; give it another name", text.Quote(name)))
		}
	}
	for _, m := range t.Measures {
		formulas, err := measures.Select([]string{m.Name})
		for i := 0; err == nil && i < len(formulas.Aggregates); i++ {
			err = p.admitAggregate(formulas.Aggregates[i])
		}
		if err != nil {
			return sourcekit.Placed(m.At, fmt.Errorf("measure %s: %w", m.Name, err))
		}
	}
	return nil
}

func (p *Plan) admitAggregate(a formula.Aggregate) error {
	if a.Func != formula.Sum && a.Func != formula.Count && a.Func != formula.Mean {
		kind := a.Func.String()
		if a.Func == formula.Percentile {
			kind = "a median or percentile"
		}
		return fmt.Errorf("%s can reveal a respondent, and hiding cells does not prevent it; under confidentiality, use sum, count or mean", kind)
	}
	if a.Per != nil {
		return errors.New("per counts a value once in a cell, whoever contributed it, so no rule can judge it; under confidentiality, give each value a row of its own")
	}
	for _, column := range slices.Concat(a.Value.Columns(), a.Where.Columns()) {
		if p.Weight != "" && sourcekit.SameColumn(column, p.Weight) {
			return fmt.Errorf("column %s is the sampling weight, which multiplies every sum already; take it out of the measure, or drop weight", text.Quote(column))
		}
	}
	return nil
}

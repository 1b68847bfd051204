package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// EachRow is the contributor that makes each fact a respondent of its own.
const EachRow = "row()"

// Confidentiality has all the tables of a plan protected together.
type Confidentiality struct {
	// Contributor is the column that names the respondent, or [EachRow].
	Contributor string
	// Weight is the column of sampling weights, if any.
	Weight string
	Rules  confidentiality.Rules

	At source.Place
}

// The columns that confidentiality adds to results.
const (
	statusColumn       = "status"
	contributorsColumn = "contributors"
)

func (c *Confidentiality) validate() error {
	if c.Contributor == "" {
		return c.At.Errorf("confidentiality needs contributor: the column that names the respondent, or %s if each fact is one", EachRow)
	}
	if err := c.Rules.Validate(); err != nil {
		return placed(c.At, err)
	}
	return nil
}

// admit refuses a table that cannot be protected.
func (c *Confidentiality) admit(t *table) error {
	if t.Facts != nil {
		return t.fail(errors.New("under confidentiality a table cannot have its own facts or joins"))
	}
	for _, name := range slices.Concat(t.byNames(), measureNames(t.measures)) {
		if name == statusColumn && (t.Review || t.Pivot == "") || name == contributorsColumn && t.Review {
			return t.fail(fmt.Errorf("confidentiality adds a column named %s, so no dimension or measure can be; give it another name", text.Quote(name)))
		}
	}
	for _, measure := range t.measures {
		formulas, err := t.scan.measures.Select([]string{measure.Name})
		for i := 0; err == nil && i < len(formulas.Aggregates); i++ {
			err = c.admitAggregate(formulas.Aggregates[i])
		}
		if err != nil {
			return placed(measure.At, fmt.Errorf("measure %s: %w", measure.Name, err))
		}
	}
	return nil
}

func (c *Confidentiality) admitAggregate(a formula.Aggregate) error {
	if a.Func != formula.Sum && a.Func != formula.Count && a.Func != formula.Mean {
		kind := a.Func.String()
		if a.Func == formula.Percentile {
			kind = "a median or percentile"
		}
		return fmt.Errorf("%s can reveal a respondent, and hiding cells does not prevent it; under confidentiality, use sum, count or mean", kind)
	}
	for _, column := range slices.Concat(a.Value.Columns(), a.Where.Columns()) {
		if c.Weight != "" && sameColumn(column, c.Weight) {
			return fmt.Errorf("column %s is the sampling weight, which multiplies every sum already; take it out of the measure, or drop weight", text.Quote(column))
		}
	}
	return nil
}

// secrecy is what a confidential run needs beside its tables.
type secrecy struct {
	*Confidentiality
	scan        *scan
	contributor *contributor
	grossed     map[*input]*input // by the input that the sampling weight multiplies
	// joint is set if any table is published.
	joint *joint
}

// newSecrecy returns nil for a plan that is not confidential.
func newSecrecy(c *Confidentiality) (*secrecy, error) {
	if c == nil {
		return nil, nil
	}
	return &secrecy{Confidentiality: c, grossed: map[*input]*input{}}, c.validate()
}

// prepare has the facts folded by contributor too, once the tables are compiled.
func (c *secrecy) prepare(tables []*table) (err error) {
	if c == nil || len(tables) == 0 {
		return nil
	}
	for _, t := range tables {
		if err := c.admit(t); err != nil {
			return err
		}
	}
	c.scan = tables[0].scan
	if c.contributor, err = c.scan.newContributor(c.Contributor); err != nil {
		return placed(c.At, err)
	}
	for _, t := range tables {
		if t.Review {
			t.review = c.newReview(t)
		}
	}
	if slices.ContainsFunc(tables, func(t *table) bool { return t.Publish }) {
		c.joint = c.newJoint(tables)
	}
	return nil
}

// protect returns nil if nothing is published.
func (c *secrecy) protect(ctx context.Context) (disclosure.Pattern, error) {
	if c == nil || c.joint == nil {
		return nil, nil
	}
	study, err := c.study(ctx)
	if err != nil {
		return nil, err
	}
	pattern, err := study.Protect(ctx)
	if err != nil && ctx.Err() == nil {
		err = placed(c.At, err)
	}
	return pattern, err
}

package query

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/frequency"
	"github.com/marrow-olap/marrow/source"
)

// expandFrequencies has the plan read a row for each respondent. No amount then shows that
// a T is the sum of F and M, so the search for totals goes to the counts as they stand.
func (p *preparer) expandFrequencies() error {
	c := p.plan.Confidentiality
	if c == nil || c.Frequency == "" || sourcekit.IsNil(p.plan.Facts) {
		return nil
	}
	if strings.ReplaceAll(c.Contributor, " ", "") != EachRow {
		return c.At.Errorf("frequency goes only with contributor: %s, since a row then stands for several respondents", EachRow)
	}
	if !p.plan.NoTotals {
		p.counts = p.plan.addingUp(c.Frequency)
	}
	expanded := *p.plan
	expanded.Facts = frequency.Expand(p.plan.Facts, c.Frequency)
	expanded.NoTotals = true
	p.plan = &expanded
	return nil
}

// addingUp returns the plan whose cells have just the sums of a column of counts.
func (p *Plan) addingUp(counts string) *Plan {
	sums := &Plan{
		Facts: frequency.WithoutZeros(p.Facts, counts), Dimensions: p.Dimensions, Tables: slices.Clone(p.Tables),
		Measures: []Measure{{Name: "sum of the counts", Formula: "sum(" + formula.Column(counts).String() + ")"}},
	}
	for i, t := range sums.Tables {
		sums.Tables[i] = Table{Name: t.Name, By: t.By, Targets: t.Targets, Where: t.Where, NoTotalsAt: t.NoTotalsAt, At: t.At}
	}
	return sums
}

// searchCounts looks for totals in a table of counts, by reading it once more.
func (r *run) searchCounts(ctx context.Context) error {
	if r.counts == nil {
		return nil
	}
	sums, err := (&preparer{plan: r.counts, onlySearches: true}).prepare(ctx)
	if err != nil {
		return err
	}
	options := r.options
	options.Progress = nil
	if collect := options.Problem; collect != nil { // which has heard of all other problems
		options.Problem = func(problem *source.Error) {
			if _, isTotal := errors.AsType[*TotalError](problem); isTotal {
				collect(problem)
			}
		}
	}
	return sums.with(options, func(r *run) error {
		if err := r.read(ctx); err != nil {
			return err
		}
		return r.searchTotals(ctx)
	})
}

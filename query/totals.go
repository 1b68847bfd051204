package query

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/totals"
)

// A TotalError says that a total stands among the facts, and that a cell would count it
// beside its parts or lose it. It comes inside a [*source.Error], which has the row.
//
//	Evidence  string     why the row is taken for a total
//	Fix       TotalFix   what to add to the job; zero if nothing tells the totals from the rest
type TotalError = totals.Error

// A TotalFix is keys for a dimension, or else a condition for the source. Its method
// String gives the line of a job file.
//
//	Dimension  string   the dimension that marks the totals
//	Total      string   its Total, or "" to leave that as it is
//	Inner      string   its Inner: drop or rest
//	Where      string   a formula that holds for the rows which are no totals
//	Earlier    string   the where that the source has already; the method Condition joins the two
//	Partial    bool     Where only lists the totals that were found, and there may be more
type TotalFix = totals.Fix

// prepareTotals follows the choice of the tables' folds.
func (p *preparer) prepareTotals() error {
	p.given = p.plan
	for _, s := range p.scans {
		planned := &totals.Plan{Scan: s, Trusted: p.plan.NoTotals, Confidential: p.plan.Confidentiality != nil || p.onlySearches}
		for i, t := range p.tables {
			if t.Scan != s {
				continue
			}
			planned.Tables = append(planned.Tables, t)
			if exempt := p.plan.Tables[i].NoTotalsAt; exempt != nil {
				planned.Exempt = exempt
			}
		}
		if err := planned.Prepare(); err != nil {
			return err
		}
		p.totals = append(p.totals, planned)
	}
	return nil
}

func (r *run) searchTotals(ctx context.Context) error {
	for _, t := range r.totals {
		if err := t.Search(ctx); err != nil {
			return err
		}
	}
	return r.searchCounts(ctx)
}

func (r *run) settleTotals(ctx context.Context) error {
	for _, t := range r.totals {
		if err := t.Settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// advise ends the error for a row such as Total with the line to add.
func (p *prepared) advise(ctx context.Context, r *run, err error, options Options) error {
	for _, t := range r.totals {
		err = t.Advise(ctx, err, func(dimension string) totals.Verdict { return p.tryDropping(ctx, dimension, options) })
	}
	return err
}

// tryDropping reads the facts once more, to see whether inner: drop would be right. It
// does so only for files that are small enough not to keep the error waiting.
func (p *prepared) tryDropping(ctx context.Context, dimension string, options Options) totals.Verdict {
	const mostBytes = 64 << 20
	for _, s := range p.scans {
		if size := ability.Size(s.Facts); size == 0 || size > mostBytes {
			return totals.Untried
		}
	}
	trial := *p.given
	trial.NoTotals = true
	trial.Dimensions = slices.Clone(trial.Dimensions)
	trial.Tables = slices.Clone(trial.Tables)
	for i := range trial.Tables {
		trial.Tables[i].Check = nil
		trial.Tables[i].Targets = nil
	}
	options.Progress = nil
	for {
		trial.dropTotalsOf(dimension)
		differing, err := trial.differingTotals(ctx, options)
		_, isLost := errors.AsType[*TotalError](err)
		next, hasMore := errors.AsType[*members.InnerError](err)
		switch {
		case hasMore && next.Dimension.Inner == members.Refuse:
			dimension = next.Dimension.Name
		case isLost || differing > 0:
			return totals.Differing
		case err != nil:
			return totals.Untried
		default:
			return totals.Matching
		}
	}
}

func (p *Plan) dropTotalsOf(dimension string) {
	i := slices.IndexFunc(p.Dimensions, func(d Dimension) bool { return d.Name == dimension })
	if i < 0 {
		p.Dimensions = append(p.Dimensions, Dimension{Name: dimension, Inner: Drop})
	} else {
		p.Dimensions[i].Inner = Drop
	}
}

func (p *Plan) differingTotals(ctx context.Context, options Options) (differing int, err error) {
	prepared, err := prepare(ctx, p)
	if err != nil {
		return 0, err
	}
	err = prepared.with(options, func(r *run) error {
		err := r.read(ctx)
		for _, t := range r.totals {
			differing += t.Differing()
		}
		return err
	})
	return differing, err
}

// dimensionsBeside returns the plan's, and the flat ones that other tables over the same facts
// show. A total's parts lie in all of them, so a plan of one table must declare them.
func (p *Plan) dimensionsBeside(one *Table) []Dimension {
	all := slices.Clone(p.Dimensions)
	if !slices.ContainsFunc(all, func(d Dimension) bool { return d.Inner == Rest || d.Inner == Drop }) {
		return all
	}
	for _, t := range p.Tables {
		for _, by := range t.By {
			if t.Facts == one.Facts && !slices.ContainsFunc(all, func(d Dimension) bool { return d.Name == by.Dimension }) {
				all = append(all, Dimension{Name: by.Dimension, At: by.At})
			}
		}
	}
	return all
}

package query

import (
	"context"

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
type TotalFix = totals.Fix

// prepareTotals follows the choice of the tables' folds.
func (p *preparer) prepareTotals() error {
	for _, s := range p.scans {
		planned := &totals.Plan{Scan: s, Trusted: p.plan.NoTotals, Confidential: p.plan.Confidentiality != nil}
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
	return nil
}

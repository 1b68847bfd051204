package query

import (
	"context"
	"fmt"
	"io"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/perturb"
	"github.com/marrow-olap/marrow/query/internal/protect"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// A Perturbation protects counts by the cell key method. It adds noise, and hides no cell.
type Perturbation struct {
	// Key is the column of record keys, which are from 0 up to 1.
	Key   string
	Table *confidentiality.NoiseTable
}

// preparePerturbation returns nil for a plan that has none.
func (c *Confidentiality) preparePerturbation() (*perturb.Plan, error) {
	switch {
	case c == nil || c.Perturb == nil:
		return nil, nil
	case c.Weight != "" || c.Frequency != "":
		return nil, c.At.Errorf("perturb takes neither weight nor frequency, since each respondent needs a row with a record key")
	case c.Contributor != "" || len(c.Rules) > 0 || c.Case != "" || len(c.Secret) > 0:
		return nil, c.At.Errorf("perturb stands in place of contributor and the rules; give one or the other")
	}
	plan, err := perturb.Prepare(c.Perturb.Key, c.Perturb.Table)
	if err != nil {
		return nil, sourcekit.Placed(c.At, err)
	}
	return plan, nil
}

// perturbed is a plan's perturbation, and which results each table asks for.
type perturbed struct {
	*perturb.Plan
	publish, review []bool
}

// perturb has a table of a perturbed plan roll up what its noise needs. A trace shows the true counts.
func (p *preparer) perturb(ctx context.Context, t *Table, spec *table.Spec, facts *scan.Plan) error {
	if p.noise.Plan == nil || p.withholds {
		return nil
	}
	if t.Facts != nil {
		return spec.Fail(protect.ErrOwnFacts)
	}
	p.noise.publish = append(p.noise.publish, t.Publish || !t.Review)
	p.noise.review = append(p.noise.review, t.Review)
	return p.noise.Rewrite(ctx, spec, facts)
}

func (r *run) perturbedOutcome(ctx context.Context, i int) (outcome TableOutcome, err error) {
	t := r.tables[i]
	outcome.Name = t.Name
	if r.noise.review[i] {
		outcome.Review, err = r.noise.Review(ctx, i, t)
	}
	if err != nil || !r.noise.publish[i] {
		return outcome, err
	}
	if t, err = r.noise.Published(ctx, t); err != nil {
		return outcome, err
	}
	stages, _ := r.stagesOf(i)
	outcome.Result, err = t.Rollup().ForPivot().Through(ctx, stages...)
	return outcome, err
}

func (r *run) explainNoise(ctx context.Context, i int, out io.Writer) error {
	if r.noise.Plan == nil {
		return nil
	}
	noise, err := r.noise.Describe(ctx, r.tables[i])
	fmt.Fprintf(out, "    %-9s %s\n", "noise", noise)
	return err
}

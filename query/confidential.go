package query

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/protect"
	"github.com/marrow-olap/marrow/source"
)

// EachRow is the contributor that makes each fact a respondent of its own: "row()".
const EachRow = protect.EachRow

// Confidentiality has all the tables of a plan protected together.
type Confidentiality struct {
	// Contributor is the column that names the respondent, or [EachRow].
	Contributor string
	// Weight is the column of sampling weights, if any.
	Weight string
	Rules  confidentiality.Rules
	// Case is [Fold] to merge the contributors that differ only in letter case or leading
	// zeros, or [Keep] to keep them apart. Otherwise they are an error.
	Case CasePolicy
	// Secret names dimensions of which a reader must not be sure that all of a group are in one leaf.
	Secret []string
	// Frequency, with [EachRow], is the column that says how many respondents a row stands for.
	Frequency string
	// Perturb stands in place of all the above.
	Perturb *Perturbation

	At source.Place
}

// suppression returns nil for a plan that hides no cells.
func (c *Confidentiality) suppression() *protect.Spec {
	if c == nil || c.Perturb != nil {
		return nil
	}
	return &protect.Spec{Contributor: c.Contributor, Weight: c.Weight, Rules: c.Rules, Case: string(c.Case), Secret: c.Secret, At: c.At}
}

// A Finding is a sensitive cell that published tables do not protect.
type Finding struct {
	// Table and Cell say which, the latter as in "region=North, size=Total".
	Table, Cell string
	// Problem says, for people, what a reader can do.
	Problem string
	// Interval is what that reader can tell about it.
	Interval confidentiality.Interval
}

// Audit judges tables that were protected elsewhere or edited by hand. Published
// has, by name, each of the plan's tables that is published. A row counts as
// published if any of its measures holds a digit, or if it is seen to have no value.
// The values are not compared. Released tables count too.
func Audit(ctx context.Context, plan *Plan, published map[string]source.Source, options Options) (findings []Finding, err error) {
	audited, err := planOfAudit(plan, published)
	if err != nil {
		return nil, err
	}
	p, err := (&preparer{plan: audited, withholds: true}).prepare(ctx)
	if err != nil {
		return nil, err
	}
	err = p.with(options, func(r *run) error {
		if err := r.read(ctx); err != nil {
			return err
		}
		found, err := r.protection.Audit(ctx, published)
		for _, f := range found {
			findings = append(findings, Finding(f))
		}
		return err
	})
	return findings, err
}

// planOfAudit returns a plan that publishes just the given tables.
func planOfAudit(plan *Plan, published map[string]source.Source) (*Plan, error) {
	switch {
	case plan == nil:
		return nil, errNoPlan
	case plan.Confidentiality == nil:
		return nil, errors.New("there is nothing to audit by: the job has no confidentiality section")
	case plan.Confidentiality.Perturb != nil:
		return nil, errors.New("there is nothing to audit: perturb hides no cells")
	case len(published) == 0:
		return nil, errors.New("there is nothing to audit: name a table and its published file")
	}
	for _, name := range slices.Sorted(maps.Keys(published)) {
		if _, err := plan.tableNamed(name); err != nil {
			return nil, err
		}
		if sourcekit.IsNil(published[name]) {
			return nil, fmt.Errorf("the published file of table %s is a nil source", name)
		}
	}
	audited := *plan
	audited.Tables = slices.Clone(plan.Tables)
	for i := range audited.Tables {
		t := &audited.Tables[i]
		t.Publish = published[t.Name] != nil
		t.Review, t.Check = false, nil
		if t.Publish {
			t.Released = nil
		}
	}
	return &audited, nil
}

// ExplainProtection describes, for the office, why a cell of a confidential plan is hidden
// or not: its status, rule, protection level and largest parts, and the cells that it
// protects. The cell is given as for [Trace]. For a plan that hides no cells, the description is empty.
func ExplainProtection(ctx context.Context, plan *Plan, table string, cell map[string]string, options Options) (string, error) {
	if _, err := planOfCell(plan, table, cell); err != nil {
		return "", err
	}
	if plan.Confidentiality.suppression() == nil {
		return "", nil
	}
	p, err := (&preparer{plan: plan, explains: true}).prepare(ctx)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = p.with(options, func(r *run) error {
		if err := r.read(ctx); err != nil {
			return err
		}
		return r.protection.ExplainCell(ctx, &out, slices.IndexFunc(plan.Tables, func(t Table) bool { return t.Name == table }), cell)
	})
	return out.String(), err
}

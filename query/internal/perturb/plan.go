// Package perturb protects counts by the cell key method.
//
// A table is rolled up with two aggregates for each count: the count, and the sum of
// the record keys of the facts that it counts. A stage then adds the noise that those
// two choose, and only after that works out the table's measures.
package perturb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// A Plan is the perturbation of some tables, prepared.
type Plan struct {
	noise  *confidentiality.NoiseTable
	column string
	key    *formula.Node
	// measures has, by table, those that the job asks for.
	measures []measures
}

type measures struct {
	names    []string
	formulas *formula.Formulas
}

// Prepare takes the column of record keys.
func Prepare(column string, noise *confidentiality.NoiseTable) (*Plan, error) {
	if column == "" || len(noise.Rows()) == 0 {
		return nil, errors.New("perturb needs key, the column of record keys, and table, the perturbation table")
	}
	return &Plan{noise: noise, column: column}, nil
}

// Rewrite has the next table roll up its counts and their keys, in place of its measures.
func (p *Plan) Rewrite(ctx context.Context, spec *table.Spec, facts *scan.Plan) error {
	if err := cmp.Or(admit(spec), admitInner(spec, facts), p.admitDimensions(spec, facts)); err != nil {
		return spec.Fail(err)
	}
	if p.key == nil {
		p.requireKeys(ctx, facts)
	}
	p.measures = append(p.measures, measures{spec.MeasureNames(), spec.Formulas})
	var aggregates []formula.Aggregate
	for _, count := range spec.Formulas.Aggregates {
		aggregates = append(aggregates, count, formula.Aggregate{Func: formula.Sum, Value: p.key, Where: count.Counted()})
	}
	spec.Formulas = formula.Direct(aggregates, spec.Measures[0])
	spec.SumsKeys = true
	spec.Measures = nil
	for i, a := range aggregates {
		spec.Measures = append(spec.Measures, formula.Definition{Name: fmt.Sprintf("(%d)", i+1), Formula: a.String()})
	}
	return nil
}

func admit(spec *table.Spec) error {
	if len(spec.Formulas.Aggregates) == 0 {
		return errors.New("perturb needs a count among the measures, since the rows alone would show which cells have facts")
	}
	if spec.Check != nil {
		return errors.New("check compares sums, and perturb allows only counts")
	}
	for _, a := range spec.Formulas.Aggregates {
		if a.Func != formula.Count {
			return fmt.Errorf("perturb protects only counts, and not %s", a)
		}
	}
	return spec.ValidateNames()
}

// admitDimensions refuses a table whose members would be the record keys.
func (p *Plan) admitDimensions(spec *table.Spec, facts *scan.Plan) error {
	for _, name := range spec.DimensionNames() {
		if slices.ContainsFunc(facts.ColumnsOf(name), func(column string) bool { return sourcekit.SameColumn(column, p.column) }) {
			return fmt.Errorf("dimension %s would publish the record keys, with which a reader can take the noise off", name)
		}
	}
	return nil
}

// admitInner refuses a table whose rows would show that a member has children. Under
// inner: drop, Costs loses its row once a fact names Costs:Travel, even one that falls to 0.
func admitInner(spec *table.Spec, facts *scan.Plan) error {
	for _, d := range facts.Declared {
		axis := spec.AxisNamed(d.Name)
		if axis < 0 || d.IsDeclared() || d.IsFlat() {
			continue
		}
		if d.DefersTotals() || d.Inner == members.Add && spec.By[axis].Leaves {
			return fmt.Errorf("with inner: %s, the rows of %s would show which members have children whose counts fell to 0; declare its hierarchy", d.Inner, d.Name)
		}
	}
	return nil
}

func (p *Plan) requireKeys(ctx context.Context, facts *scan.Plan) {
	p.key = formula.Column(p.column)
	// A float counts as it prints, so that Parquet and CSV give one cell key.
	if isFloat(ctx, facts.Facts, p.column) {
		places := &formula.Node{Op: formula.OpNumber, Number: decimal.New(24, 0)}
		p.key = &formula.Node{Op: formula.OpRound, Args: []*formula.Node{p.key, places}}
	}
	facts.RequireFractions(p.key, fmt.Errorf("column %s must hold a record key, from 0 up to but not including 1", text.Quote(p.column)))
}

func isFloat(ctx context.Context, facts source.Source, column string) bool {
	floats, _ := ability.Floats(ctx, facts) // the scan will meet any error again
	for name := range floats {
		if text.Caseless(name) == text.Caseless(column) {
			return true
		}
	}
	return false
}

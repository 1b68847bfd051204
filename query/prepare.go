package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/guard"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/protect"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/query/internal/totals"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

var errNoPlan = errors.New("there is no plan")

// A prepared plan is checked, and split among the stages. No run changes it.
type prepared struct {
	given      *Plan
	scans      []*scan.Plan
	tables     []*table.Plan
	totals     []*totals.Plan // by scan
	protection *protect.Plan  // nil unless the plan hides cells
	noise      perturbed
	counts     *Plan // in which to search for totals, if the facts are counts of respondents
}

// A preparer is a plan on its way to being prepared.
type preparer struct {
	prepared
	plan     *Plan
	measures *formula.Measures
	// withholds says that a confidential table which asks for no result gives none.
	withholds bool
	// explains says that the protection is to be explained, even if nothing is published.
	explains bool
	// onlySearches says that the plan serves a confidential one, to look for totals.
	onlySearches bool
	// dates are the columns in which an earlier run has met a date.
	dates []string
}

func prepare(ctx context.Context, plan *Plan) (*prepared, error) {
	return (&preparer{plan: plan}).prepare(ctx)
}

func (p *preparer) prepare(ctx context.Context) (_ *prepared, err error) {
	if p.plan == nil {
		return nil, errNoPlan
	}
	measures, err := p.plan.allMeasures()
	if err != nil {
		return nil, err
	}
	if p.measures, err = formula.NewMeasures(definitions(measures)); err != nil {
		return nil, err
	}
	p.measures.TakeDates(p.dateColumns(p.measures.Extremes()))
	if p.noise.Plan, err = p.plan.Confidentiality.preparePerturbation(); err != nil {
		return nil, err
	}
	if err := p.expandFrequencies(); err != nil {
		return nil, err
	}
	confidentiality := p.plan.Confidentiality.suppression()
	if confidentiality != nil {
		if err := confidentiality.Validate(); err != nil {
			return nil, err
		}
	}
	for i := range p.plan.Tables {
		if err := p.addTable(ctx, &p.plan.Tables[i]); err != nil {
			return nil, err
		}
	}
	if confidentiality != nil {
		if p.protection, err = protect.Prepare(ctx, *confidentiality, p.measures, p.protectedTables()); err != nil {
			return nil, err
		}
	}
	if !p.onlySearches {
		if err := guard.Add(ctx, p.scans, table.WithRankings(p.tables)); err != nil {
			return nil, err
		}
	}
	table.ChooseFolds(table.WithRankings(p.tables))
	return &p.prepared, p.prepareTotals()
}

func definitions(measures []Measure) []formula.Definition {
	all := make([]formula.Definition, len(measures))
	for i, m := range measures {
		all[i] = formula.Definition(m)
	}
	return all
}

func (p *preparer) protectedTables() (tables []protect.Table) {
	for i, t := range p.plan.Tables {
		publish := t.Publish || !t.Review && !p.withholds && t.Released == nil
		tables = append(tables, protect.Table{
			Plan: p.tables[i], Publish: publish, Review: t.Review, OwnFacts: t.Facts != nil,
			Released: t.Released, Decisions: t.Decisions, Explained: p.explains,
		})
	}
	return tables
}

func (p *preparer) addTable(ctx context.Context, t *Table) error {
	if p.plan.Confidentiality.suppression() == nil && (t.Released != nil || t.Decisions != nil) {
		return t.At.Errorf("table %s: released and decisions go only with confidentiality that hides cells", t.Name)
	}
	facts, err := p.scanOf(ctx, t)
	if err != nil {
		return err
	}
	spec, err := p.specOf(t)
	if err != nil {
		return err
	}
	if err := p.perturb(ctx, t, &spec, facts); err != nil {
		return err
	}
	made, err := table.Prepare(spec, facts)
	if err == nil && p.plan.Confidentiality != nil && made.Derives() {
		return spec.Fail(errors.New("under confidentiality a table has no top, calculated rows, balances or functions such as to_date and total, since a protected cell could be worked out from them"))
	}
	p.tables = append(p.tables, made)
	return err
}

func (p *preparer) specOf(t *Table) (spec table.Spec, err error) {
	spec = table.Spec{
		Name: t.Name, Targets: t.Targets, Measures: definitions(p.measuresOf(t)),
		Empty: t.Empty, ShowLabel: t.ShowLabel, ShowLevel: t.ShowLevel, Pivot: t.Pivot, At: t.At,
	}
	if t.Having != "" {
		spec.Having = t.Having
		spec.Measures = append(spec.Measures, formula.Definition(t.havingMeasure()))
	}
	for _, by := range t.By {
		selection := members.Selection{Leaves: by.Leaves, Levels: by.Levels, Members: by.Members, Under: by.Under, At: by.At}
		made := table.By{Dimension: by.Dimension, Selection: selection}
		if by.Top != 0 || by.Of != "" {
			if made, err = p.topOf(t, by); err != nil {
				return spec, err
			}
		}
		spec.By = append(spec.By, made)
	}
	for _, f := range t.Where {
		spec.Where = append(spec.Where, where.Filter(f))
	}
	if t.Check != nil {
		spec.Check = &t.Check.Tolerance
	}
	if t.Targets != nil && sourcekit.IsNil(t.Targets) {
		return spec, spec.Fail(errors.New("its targets are a nil source"))
	}
	// Nil would select all the measures.
	if spec.Formulas, err = p.measures.Select(append([]string{}, spec.MeasureNames()...)); err != nil {
		return spec, spec.Fail(err)
	}
	return spec, nil
}

// topOf describes an axis with a top, and the table that ranks its leaves.
func (p *preparer) topOf(t *Table, by By) (made table.By, err error) {
	if by.Of == "" || by.Leaves || by.Levels != nil || by.Under != "" || len(by.Members) > 1 {
		return made, by.At.Errorf("table %s: top takes a number and a measure, as in {top: 10, of: revenue}, and no other choice of members", t.Name)
	}
	top := &table.Top{Count: by.Top, Only: strings.Join(by.Members, "")}
	leaves := By{Dimension: by.Dimension, Leaves: true, At: by.At}
	top.Ranking, err = p.specOf(&Table{Name: t.Name, By: []By{leaves}, Measures: []string{by.Of}, Where: t.Where, At: cmp.Or(by.At, t.At)})
	return table.By{Dimension: by.Dimension, Selection: members.Selection{Levels: []int{0}, At: by.At}, Top: top}, err
}

// measuresOf returns a table's measures. One that the plan lacks has only its name.
func (p *preparer) measuresOf(t *Table) []Measure {
	if t.Measures == nil {
		return p.plan.Measures
	}
	byName := map[string]Measure{}
	for _, m := range p.plan.Measures {
		byName[m.Name] = m
	}
	measures := make([]Measure, len(t.Measures))
	for i, name := range t.Measures {
		measures[i] = cmp.Or(byName[name], Measure{Name: name})
	}
	return measures
}

// scanOf returns the one scan of a table's facts.
func (p *preparer) scanOf(ctx context.Context, t *Table) (*scan.Plan, error) {
	facts := t.Facts
	if facts == nil {
		facts = p.plan.Facts
	}
	if sourcekit.IsNil(facts) {
		return nil, t.At.Errorf("table %s has no facts; give the job or the table a facts key", t.Name)
	}
	for _, s := range p.scans {
		if s.Facts == facts {
			return s, nil
		}
	}
	applicable, err := p.dimensionsOf(ctx, facts)
	if err != nil {
		return nil, err
	}
	declared, err := prepareDimensions(applicable)
	if err != nil {
		return nil, err
	}
	weight := ""
	if p.plan.Confidentiality != nil {
		weight = p.plan.Confidentiality.Weight
	}
	s := scan.NewPlan(facts, declared, measure.NewInputs(weight), p.namedTexts())
	p.scans = append(p.scans, s)
	return s, nil
}

func prepareDimensions(dimensions []Dimension) (declared []*members.Dimension, err error) {
	declared = make([]*members.Dimension, len(dimensions))
	specs := make([]members.Spec, len(dimensions))
	for i, d := range dimensions {
		specs[i] = d.spec()
	}
	for i, spec := range specs {
		if err := spec.DateBy(specs); err != nil {
			return nil, err
		}
		if declared[i], err = members.Prepare(spec); err != nil {
			return nil, err
		}
	}
	return declared, nil
}

// namedTexts gathers those in all the plan's filters, conditions and lists of members.
func (p *preparer) namedTexts() where.Named {
	named := where.Named{}
	named.AddComparisons(p.measures.Comparisons())
	for _, t := range p.plan.Tables {
		for _, f := range t.Where {
			named.Add(f.Name, f.Values...)
		}
		for _, by := range t.By {
			named.Add(by.Dimension, by.Members...)
			named.Add(by.Dimension, by.Under)
		}
	}
	return named
}

// dimensionsOf returns the declared dimensions, but for those whose columns a
// table's own facts lack. So a budget without products can stand beside the sales.
func (p *preparer) dimensionsOf(ctx context.Context, facts source.Source) ([]Dimension, error) {
	all := p.plan.Dimensions
	if facts == p.plan.Facts || len(all) == 0 {
		return all, nil
	}
	var likely []string
	for _, d := range all {
		likely = append(likely, d.columns()...)
	}
	named, measured := p.namesUsedOn(facts)
	columns, err := facts.Columns(ctx, slices.Concat(likely, measured, named))
	isMissing := func(column string) bool {
		_, err := source.Find(columns, column)
		return errors.Is(err, source.ErrNoColumn)
	}
	return slices.DeleteFunc(slices.Clone(all), func(d Dimension) bool {
		return !slices.Contains(named, d.Name) && slices.ContainsFunc(d.columns(), isMissing)
	}), err
}

// namesUsedOn lists what the tables over some facts name in By and Where, and the columns that they measure.
func (p *preparer) namesUsedOn(facts source.Source) (named, measured []string) {
	for _, t := range p.plan.Tables {
		if t.Facts != facts {
			continue
		}
		spec, err := p.specOf(&t)
		named = append(named, spec.DimensionNames()...)
		for _, f := range t.Where {
			named = append(named, f.Name)
		}
		for i := 0; err == nil && i < len(spec.Formulas.Aggregates); i++ { // the error comes in the table's turn
			measured = append(measured, spec.Formulas.Aggregates[i].Value.Columns()...)
		}
	}
	return named, measured
}

func (d Dimension) columns() []string {
	if len(d.Levels) > 0 {
		return d.Levels
	}
	return []string{cmp.Or(d.Column, d.Name)}
}

func (d Dimension) calculated() (rows []members.Calculated) {
	for _, row := range d.Calculated {
		rows = append(rows, members.Calculated(row))
	}
	return rows
}

func (d Dimension) spec() members.Spec {
	return members.Spec{
		Name: d.Name, Columns: d.columns(), Hierarchy: (*graph.Graph)(d.Frame), MatchLabel: d.MatchLabel, Date: d.Date, Partner: d.Partner,
		Shape: implied.Shape{
			Levels: len(d.Levels), Prefixes: d.Prefixes, Pad: d.Pad, Ragged: d.Ragged, Separator: d.Separator,
			Calendar: d.Calendar, YearStarts: d.YearStarts, Total: d.Total, Case: implied.Case(d.Case),
		},
		Unknown: members.Policy(d.Unknown), Inner: members.Policy(d.Inner), Ambiguous: members.Policy(d.Ambiguous),
		Until: d.Until, Stale: members.Policy(d.Stale), Calculated: d.calculated(),
		Additive: d.Additive, At: d.At,
	}
}

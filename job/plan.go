package job

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/engine"
	"github.com/marrow-olap/marrow/internal/graph/load"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
)

// Plan finds the job's files and reads its hierarchies, but no facts. The plan
// has the job's tables, in the same order.
// Servers that it names stay connected until the context ends.
func (j *Job) Plan(ctx context.Context, options Options) (*query.Plan, error) {
	p := j.newPlanner(options)
	plan, err := p.plan(ctx)
	if err != nil {
		p.close()
	} else if len(p.servers) > 0 {
		context.AfterFunc(ctx, p.close)
	}
	return plan, err
}

// A planner turns one job into a plan, and opens what is described alike once.
type planner struct {
	job         *Job
	stdin       io.Reader
	threads     int
	sources     map[string]source.Source
	hierarchies map[string]*load.Hierarchy
	lakes       lakeTables
	joins       join.Cache
	servers     map[string]*engine.Server // by url
	inputs      inputs
	problems    []error
}

func (j *Job) newPlanner(options Options) *planner {
	return &planner{
		job: j, stdin: options.Stdin, threads: options.Threads, lakes: lakeTables{},
		sources: map[string]source.Source{}, hierarchies: map[string]*load.Hierarchy{}, servers: map[string]*engine.Server{},
	}
}

// note keeps a problem for later, so that one run shows as many as it can.
func (p *planner) note(err error) {
	p.problems = append(p.problems, split(err)...)
}

// split undoes [errors.Join].
func split(err error) (problems []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok && err != nil {
		return []error{err}
	}
	if ok {
		for _, part := range joined.Unwrap() {
			problems = append(problems, split(part)...)
		}
	}
	return problems
}

func (p *planner) plan(ctx context.Context) (*query.Plan, error) {
	j := p.job
	if problems := j.validate(); len(problems) > 0 {
		return nil, inOrder(problems)
	}
	plan := &query.Plan{Facts: p.facts(j.Facts, j.Joins), Measures: j.Measures, Confidentiality: j.Confidentiality.plan()}
	if plan.Confidentiality != nil {
		plan.Confidentiality.Perturb = p.perturbation(ctx)
	}
	plan.Dimensions = p.dimensions(ctx)
	for i := range j.Tables {
		plan.Tables = append(plan.Tables, p.table(ctx, &j.Tables[i]))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(p.problems) > 0 {
		return nil, inOrder(p.problems)
	}
	p.exemptFromTotals(plan)
	return plan, nil
}

// dimensions reads the job's hierarchies.
func (p *planner) dimensions(ctx context.Context) (planned []query.Dimension) {
	for _, d := range p.job.Dimensions {
		if len(d.Hierarchy) > 0 {
			var err error
			d.Frame, err = p.frame(ctx, &d)
			d.Total = ""
			p.note(err)
		}
		planned = append(planned, d.Dimension)
	}
	return planned
}

// facts returns the sources as one, with the joins' columns.
func (p *planner) facts(sources []Source, joins []Join) source.Source {
	before := len(p.problems)
	facts, err := p.open(sources...)
	p.note(err)
	if len(sources) == 0 || len(joins) == 0 {
		return facts
	}
	planned := make([]join.Join, len(joins))
	var identity strings.Builder
	fmt.Fprintf(&identity, "%p", facts)
	for i := range joins {
		planned[i] = p.join(&joins[i])
		fmt.Fprintf(&identity, " %q %p %q %q %t %s", joins[i].Name, planned[i].Source, planned[i].On, joins[i].AsOf, joins[i].Many, joins[i].Unmatched)
	}
	if len(p.problems) > before {
		return nil
	}
	joined, err := remember(p.sources, identity.String(), func() (source.Source, error) { return engine.Join(&p.joins, facts, planned) })
	p.note(placed(planned[0].At, err))
	return joined
}

func (p *planner) join(j *Join) join.Join {
	rows, err := p.open(j.Source)
	p.note(err)
	planned := join.Join{Name: j.Name, Source: rows, Many: j.Many, Unmatched: j.Unmatched, At: j.Source.lines.Of("on")}
	for _, written := range j.On {
		equality, err := parseEquality(written)
		p.note(placed(planned.At, err))
		planned.On = append(planned.On, equality)
	}
	if j.AsOf != "" {
		planned.AsOf, err = parseAsOf(j.AsOf)
		p.note(placed(j.Source.lines.Of("as_of"), err))
	}
	return planned
}

func (p *planner) table(ctx context.Context, t *Table) query.Table {
	targets, err := p.open(t.Targets...)
	p.note(err)
	planned := query.Table{
		Name: t.Name, By: t.By, Targets: targets, Measures: t.Measures, Where: t.Where, Having: t.Having,
		Empty: t.Empty, ShowLabel: t.ShowLabel, ShowLevel: t.ShowLevel, Pivot: t.Pivot,
		Publish: len(t.outputs()) > 0, Review: len(t.Reviews) > 0,
		At: t.lines.Of(""),
	}
	planned.Released, err = p.published(ctx, t.Name, t.Released)
	p.note(err)
	planned.Decisions, err = p.decisions(ctx, t)
	p.note(err)
	if t.Check != nil {
		planned.Check = &query.Check{Tolerance: t.Check.Tolerance}
	}
	if t.Facts != nil || t.Joins != nil {
		planned.Facts = p.facts(ownOr(t.Facts, p.job.Facts), ownOr(t.Joins, p.job.Joins))
	}
	return planned
}

func ownOr[T any](own, inherited []T) []T {
	if own != nil {
		return own
	}
	return inherited
}

func (c *Confidentiality) plan() *query.Confidentiality {
	if c == nil {
		return nil
	}
	var rules confidentiality.Rules
	if c.MinContributors != 0 {
		rules = append(rules, confidentiality.Frequency{Min: c.MinContributors, Margin: c.Margin})
	}
	for _, dominance := range c.Dominance {
		rules = append(rules, dominance)
	}
	if c.PPercent != nil {
		rules = append(rules, confidentiality.PPercent{P: *c.PPercent})
	}
	return &query.Confidentiality{Contributor: c.Contributor, Weight: c.Weight, Case: c.Case, Secret: c.Secret, Rules: rules, Frequency: c.Frequency, At: c.lines.Of("")}
}

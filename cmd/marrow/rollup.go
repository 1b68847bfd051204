package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
)

// A question is a job of one table, put together from flags.
type question struct {
	facts      job.Source
	dimensions []job.Dimension
	measures   []query.Measure
	table      job.Table
	// policies holds those that every dimension gets, if it can take them.
	policies query.Dimension
	settings []setting
}

func rollupCommand(c *console) *cobra.Command {
	q := &question{table: job.Table{Name: "rollup"}}
	command := &cobra.Command{
		Use:   "rollup FILE...",
		Short: "Answer a question that needs no job file",
		Example: `  marrow rollup sales.csv --by region=regions.csv --by channel --sum amount
  marrow rollup sales.xlsx --by sold_on=year,month --measure 'revenue=sum(price * quantity)' -o sales.html`,
		Args: needs(1, unlimited),
	}
	q.addFlags(command)
	sourceFlags(command, &q.facts)
	options := engineFlags(command, c)
	command.RunE = work(func(ctx context.Context, files []string) error { return withFlags(c.run(ctx, q.job(files), options())) })
	return command
}

func (q *question) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(flagValue{"COLUMN[=HOW]", q.addDimension}, "by", "a dimension; HOW is a hierarchy's file, or periods such as year,quarter,month")
	for _, function := range []string{"sum", "min", "max", "mean", "median", "distinct"} {
		add := func(column string) error { return q.addAggregate(function, column) }
		flags.Var(flagValue{"COLUMN", add}, function, "the measure "+function+"(COLUMN)")
	}
	flags.BoolFunc("count", "the number of facts, which is the default measure", func(string) error { return q.addMeasure("count=count()") })
	flags.Var(flagValue{"NAME=FORMULA", q.addMeasure}, "measure", "any other measure")
	flags.Var(flagValue{"COLUMN=VALUE", q.addFilter}, "where", "takes only these facts, or with != all others; repeat it for several values")
	flags.StringVar(&q.table.Pivot, "pivot", "", "the dimension whose members become columns, by its `NAME`")
	flags.BoolVar(&q.table.ShowLabel, "labels", false, "add the members' labels")
	flags.StringArrayVarP(&q.table.Outputs, "output", "o", nil, "a .csv, .tsv, .parquet, .xlsx or .html `FILE` (default standard output)")
	choiceFlag(command, &q.policies.Unknown, "unknown", "what becomes of a fact that names no member", "drop", "keep")
	q.addTotalsFlags(command)
	choiceFlag(command, &q.policies.Case, "case", "what becomes of members that differ only in letter case", "fold", "keep")
}

func (q *question) addDimension(flag string) error {
	name, how, told := strings.Cut(flag, "=")
	if name == "" || told && how == "" {
		return errors.New("give COLUMN, COLUMN=FILE or COLUMN=year,month")
	}
	d := job.Dimension{Dimension: query.Dimension{Name: name}}
	switch periods := strings.Split(how, ","); {
	case slices.Contains([]string{"year", "quarter", "month", "day"}, periods[0]):
		d.Calendar = periods
	case told:
		d.Hierarchy = []job.Hierarchy{{Source: job.Source{Paths: []string{how}}}}
	}
	q.add(d)
	return nil
}

func (q *question) add(d job.Dimension) {
	q.dimensions = append(q.dimensions, d)
	q.table.By = append(q.table.By, query.By{Dimension: d.Name})
}

// addAggregate names a sum after its column, and any other as in mean_price.
func (q *question) addAggregate(function, column string) error {
	name := column
	if function != "sum" {
		name = function + "_" + column
	}
	q.measures = append(q.measures, query.Measure{Name: name, Formula: function + "(`" + strings.ReplaceAll(column, "`", "``") + "`)"})
	return nil
}

func (q *question) addMeasure(flag string) error {
	name, formula, ok := strings.Cut(flag, "=")
	if !ok || strings.Contains(name, "(") {
		return errors.New("give NAME=FORMULA, as in revenue=sum(amount)")
	}
	q.measures = append(q.measures, query.Measure{Name: strings.TrimSpace(name), Formula: formula})
	return nil
}

func (q *question) addFilter(flag string) error {
	name, value, ok := strings.Cut(flag, "=")
	if !ok || strings.HasSuffix(name, "<") || strings.HasSuffix(name, ">") {
		return errors.New("give COLUMN=VALUE or COLUMN!=VALUE; a range needs a job file, with where: {COLUMN: {min: 2}}")
	}
	name, not := strings.CutSuffix(name, "!")
	filters := q.table.Where
	if i := slices.IndexFunc(filters, func(f query.Filter) bool { return f.Name == name && f.Not == not }); i >= 0 {
		filters[i].Values = append(filters[i].Values, value)
	} else {
		q.table.Where = append(q.table.Where, query.Filter{Name: name, Values: []string{value}, Not: not})
	}
	return nil
}

func (q *question) job(files []string) *job.Job {
	q.facts.Paths = files
	if pivot := q.table.Pivot; pivot != "" && !slices.ContainsFunc(q.table.By, func(by query.By) bool { return strings.EqualFold(by.Dimension, pivot) }) {
		q.add(job.Dimension{Dimension: query.Dimension{Name: pivot}})
	}
	for i := range q.dimensions {
		d := &q.dimensions[i]
		if d.Inner = q.policies.Inner; d.Hierarchy != nil {
			d.Unknown = q.policies.Unknown
		} else if d.Calendar == nil {
			d.Case = q.policies.Case
		}
	}
	for _, s := range q.settings {
		s.apply(q.dimension(s.dimension))
	}
	if q.measures == nil {
		q.measures = []query.Measure{{Name: "count", Formula: "count()"}}
	}
	return &job.Job{Facts: []job.Source{q.facts}, Dimensions: q.dimensions, Measures: q.measures, Tables: []job.Table{q.table}}
}

package routes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/internal/testkit/formulatest"
	"github.com/marrow-olap/marrow/query"
)

// An object is a map of a job file.
type object = map[string]any

// A question is a job without its facts, both as a plan and as the keys of a file.
type question struct {
	plan query.Plan
	file object
}

func (d dice) expand(depth int, templates ...string) string {
	return formulatest.Parts{Number: d.number, Condition: d.condition, Text: d.text}.Expand(d.Rand, depth, templates...)
}

func (d dice) number(depth int) string {
	if depth <= 0 || d.IntN(4) == 0 {
		return pick(d, "qty", "price", "price", "coalesce(ratio, 1)", "coalesce(written, 0)", "coalesce(gaps, 2)", "3", "-0.25")
	}
	return d.expand(depth, "(# + #)", "(# - #)", "(# * qty)", "(price * #)", "(# / price)", "(# / 7)", "if(qty = 0, #, # / qty)",
		"abs(#)", "-#", "round(#, 1)", "round(#, -1)", "if(?, #, #)", "coalesce(gaps * #, 1)", "coalesce(ratio + written, #)")
}

func (d dice) text(depth int) string {
	if depth <= 0 || d.IntN(2) == 0 {
		return pick(d, "channel", "channel", "code", "side", "'web'", "'café'", "''")
	}
	return d.expand(depth, "left(@, 2)", "split(@, 'e', 1)", "concat(@, ' ', @)", "if(?, @, @)", "coalesce(@, 'web')", "concat(qty)")
}

func (d dice) condition(depth int) string {
	if depth > 0 && d.IntN(3) == 0 {
		return d.expand(depth, "(? and ?)", "(? or ?)", "not (?)")
	}
	return d.expand(depth, pick(d,
		[]string{"# ~ 3", "gaps ~ 1", "ratio ~ 0.51", "written ~ 2.5", "price ~ qty", "price < written"},
		[]string{"concat(@) ~ 'web'", "channel ~ 'café'", "channel = ''", "code = '007'", "side <> 'debit'", "channel = 'store'"},
		[]string{"region = 'Europe'", "town <> 'France'", "town = 'Bonn'", "account = 'Costs'"},
		[]string{"day ~ '2024-02'", "typed ~ '2024-02-05'", "day ~ '2024-Q1'", "typed = '2024'", "day <= typed", "month(day) ~ month(typed)"},
	)...)
}

// measure writes per row() in each sum and mean, since some route takes its columns from a look-up.
func (d dice) measure() string {
	formula := d.expand(3, pick(d,
		[]string{"sum(# per row()%s)", "sum(# per row()%s)", "min(#%s)", "max(#%s)", "mean(# per row()%s)", "count(#%s)"},
		[]string{"sum(# per row()%s)", "count(@%s)", "count(%s)", "distinct(@%s)", "distinct(code%s)", "median(#%s)", "percentile(price%s, 90)"},
		[]string{"sum(ratio per row()%s)", "mean(ratio per row()%s)", "sum(written per row()%s)", "count(written%s)", "mean(written per row()%s)", "count(gaps * 2%s)", "min(gaps%s)"},
		[]string{"sum(# per row()%s) - sum(gaps per row() where ?)", "sum(# per row()%s) / count(where ?)", "round(sum(# per row()%s) * 1.5, 2)", "sum(price * qty per row()%s)", "sum(# / qty per row() where qty <> 0)%.0s"},
	)...)
	if d.IntN(25) == 0 { // these fail, unless a condition or a filter saves them
		formula = pick(d, "sum(price / qty per row()%s)", "count(qty / qty%s)", "mean(gaps / gaps per row()%s)", "count(price / qty%s)", "sum(price * gaps per row()%s)", "sum(code per row()%s)",
			"count(where channel = 'Web')%.0s", "count(where channel <> 'stroe')%.0s")
	}
	return fmt.Sprintf(formula, d.expand(2, "", "", " where ?"))
}

var filters = []query.Filter{
	{Name: "channel", Values: []string{"web"}},
	{Name: "channel", Values: []string{"café", "store"}, Not: true},
	{Name: "code", Values: []string{"1", "10"}},
	{Name: "region", Values: []string{"Europe"}},
	{Name: "account", Values: []string{"Costs"}},
	{Name: "period", Values: []string{"2024-Q1"}},
	{Name: "day", Values: []string{"2024-02-29"}},
	{Name: "typed", Min: "2024-02"},
	{Name: "qty", Values: []string{"3", "4"}},
	{Name: "qty", Min: "1"},
	{Name: "price", Min: "2.5", Max: "15"},
	{Name: "ratio", Max: "0.51"},
	{Name: "written", Max: "2", Not: true},
}

func (d dice) question(t *testing.T) question {
	q := question{file: object{}}
	d.addDimensions(t, &q)
	measures := object{}
	for i := range 1 + d.IntN(3) {
		m := query.Measure{Name: fmt.Sprint("m", i), Formula: d.measure()}
		q.plan.Measures = append(q.plan.Measures, m)
		measures[m.Name] = m.Formula
	}
	tables := object{}
	for i := range pick(d, 1, 1, 2) {
		table, keys := d.table()
		table.Name = fmt.Sprint("t", i)
		q.plan.Tables = append(q.plan.Tables, table)
		tables[table.Name] = keys
	}
	q.file["measures"] = measures
	q.file["tables"] = tables
	return q
}

func (d dice) table() (table query.Table, keys object) {
	by := strings.Fields(pick(d, "", "region", "region period", "channel", "account side", "period code", "qty region"))
	for _, name := range by {
		table.By = append(table.By, query.By{Dimension: name})
	}
	where := object{}
	for range pick(d, 0, 0, 1, 1, 2) {
		filter := pick(d, filters...)
		if where[filter.Name] == nil {
			table.Where = append(table.Where, filter)
			where[filter.Name] = filterKeys(filter)
		}
	}
	table.Empty = d.IntN(6) == 0
	return table, object{"by": by, "where": where, "empty": table.Empty}
}

func filterKeys(filter query.Filter) any {
	switch {
	case filter.Not:
		filter.Not = false
		return object{"not": filterKeys(filter)}
	case filter.Values != nil:
		return filter.Values
	case filter.Max == "":
		return object{"min": filter.Min}
	case filter.Min == "":
		return object{"max": filter.Max}
	}
	return object{"min": filter.Min, "max": filter.Max}
}

// addDimensions declares one of each form. The hierarchy has weights, or a shared member, or neither.
func (d dice) addDimensions(t *testing.T, q *question) {
	links := []factory.Link{
		{ID: "World"}, {ID: "Europe", Parent: "World"}, {ID: "France", Parent: "Europe"}, {ID: "Paris", Parent: "France"},
		{ID: "Lyon", Parent: "France"}, {ID: "Bonn", Parent: "Europe"}, {ID: "Kyoto", Parent: "World"},
	}
	switch d.IntN(3) {
	case 0:
		links = append(links, factory.Link{ID: "Capitals", Parent: "World"}, factory.Link{ID: "Paris", Parent: "Capitals"})
	case 1:
		weight := decimal.New(pick[int64](d, -1, 0, 3), pick(d, 0, 0, 1))
		links[2+d.IntN(5)].Weight = &weight
	}
	regions, err := factory.FromParents("region", links, func(link factory.Link) factory.Link { return link })
	must(t, err)
	rows := [][]string{{"id", "parent", "weight"}}
	for _, link := range links {
		weight := ""
		if link.Weight != nil {
			weight = link.Weight.String()
		}
		rows = append(rows, []string{link.ID, link.Parent, weight})
	}
	dates := pick(d, "day", "typed")
	calendar := strings.Fields(pick(d, "year quarter month", "year quarter day"))
	q.plan.Dimensions = []query.Dimension{
		{Name: "account", Separator: ":"},
		{Name: "period", Column: dates, Calendar: calendar},
		{Name: "region", Column: "town", Frame: regions},
	}
	q.file["dimensions"] = object{
		"account": object{"separator": ":"},
		"period":  object{"column": dates, "calendar": calendar},
		"region":  object{"column": "town", "hierarchy": save(t, "regions.csv", delimited(t, rows, ','))},
	}
}

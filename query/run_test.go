package query_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	csvout "github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "facts.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// rowsOf is a source of the given rows, which are parted by spaces.
func rowsOf(t *testing.T, rows string) source.Source {
	return csv.New(writeFile(t, strings.ReplaceAll(strings.ReplaceAll(rows, " ", "\n"), "_", " ")+"\n"), csv.Options{ChunkSize: 32})
}

func run(t *testing.T, plan *query.Plan, options query.Options) *query.Outcome {
	t.Helper()
	outcome, err := query.Run(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := outcome.Close(); err != nil {
			t.Error(err)
		}
	})
	return outcome
}

func asCSV(t *testing.T, result *query.Result) string {
	t.Helper()
	var out strings.Builder
	if err := csvout.Write(t.Context(), &out, result, csvout.Options{}); err != nil {
		return "error: " + err.Error()
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(out.String()), " ", "_"), "\n", " ")
}

// accounts is Profit = Sales - Costs, where Costs = Wages + Rent.
func accounts(t *testing.T) *frame.Frame {
	return frameOf(t,
		graph.Link{ID: "Sales", Parent: "Profit"},
		graph.Link{ID: "Costs", Parent: "Profit", Weight: new(decimal.New(-1, 0))},
		graph.Link{ID: "Wages", Parent: "Costs"},
		graph.Link{ID: "Rent", Parent: "Costs"},
	)
}

func frameOf(t *testing.T, links ...graph.Link) *frame.Frame {
	g, err := graph.Build("k", links, graph.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return (*frame.Frame)(g)
}

// A sketch is a plan of one table. By default it sums v by k.
type sketch struct {
	facts, targets, formula string
	k                       *query.Dimension
	table                   query.Table
}

func (s sketch) plan(t *testing.T) *query.Plan {
	plan := &query.Plan{Facts: rowsOf(t, s.facts), Measures: []query.Measure{{Name: "v", Formula: "sum(v)"}}, Tables: []query.Table{s.table}}
	if s.formula != "" {
		plan.Measures[0].Formula = s.formula
	}
	if s.k != nil {
		plan.Dimensions = []query.Dimension{*s.k}
		plan.Dimensions[0].Name = "k"
	}
	table := &plan.Tables[0]
	if table.Name = "t"; table.By == nil {
		table.By = by("k")
	}
	if s.targets != "" {
		table.Targets = rowsOf(t, s.targets)
	}
	return plan
}

func by(names ...string) []query.By {
	all := []query.By{}
	for _, name := range names {
		all = append(all, query.By{Dimension: name})
	}
	return all
}

func where(filter query.Filter) query.Table {
	return query.Table{By: by(), Where: []query.Filter{filter}}
}

func TestResults(t *testing.T) {
	months := &query.Dimension{Calendar: []string{"year", "month"}}
	const days = "k,v 2023-12-31,1 2024-01-01,2 2024-03-31,4 2024-04-01,8 ,16"
	for name, c := range map[string]struct {
		sketch
		want string
	}{
		"the scale is that of the whole column":              {sketch{facts: "k,v a,1 b,0.125", table: where(query.Filter{Name: "k", Values: []string{"a"}})}, "v 1.000"},
		"values that span over 38 digits may add up exactly": {sketch{facts: "k,v a,1e30 b,1e-20 a,-1e30"}, "k,v Total,0.00000000000000000001 a,0.00000000000000000000 b,0.00000000000000000001"},
		"a mean ignores weights":                             {sketch{facts: "k,v Sales,9 Rent,3", formula: "mean(v)", k: &query.Dimension{Frame: accounts(t)}, table: query.Table{By: by()}}, "v 6"},
		"no facts still give the one row":                    {sketch{facts: "k,v", formula: "count()", table: query.Table{By: by()}}, "v 0"},
		"a blank can be filtered for":                        {sketch{facts: "k,v a,1 ,2", table: where(query.Filter{Name: "k", Values: []string{"(blank)"}})}, "v 2"},
		"a month stands for its days":                        {sketch{facts: days, table: where(query.Filter{Name: "k", Values: []string{"2024-03"}})}, "v 4"},
		"a quarter that the calendar lacks":                  {sketch{facts: days, k: months, table: where(query.Filter{Name: "k", Values: []string{"2024-Q1"}})}, "v 6"},
		"a range of months":                                  {sketch{facts: days, table: where(query.Filter{Name: "k", Min: "2024-01", Max: "2024-03"})}, "v 6"},
		"a range of fiscal years": {
			sketch{facts: days, k: &query.Dimension{Calendar: []string{"year"}, YearStarts: 4}, table: where(query.Filter{Name: "k", Max: "2023/24"})}, "v 7",
		},
		"codes that look like months": {sketch{facts: "k,v 2010-11,1 2012-13,2", table: where(query.Filter{Name: "k", Values: []string{"2010-11"}})}, "v 1"},
		"targets that no fact names": {
			sketch{facts: days, k: months, targets: "k 2025-02 2024 2022", table: query.Table{ShowLevel: true}}, "k,k_level,v 2025-02,2, 2024,1,14 2022,1,",
		},
		"an empty member in its place": {
			sketch{facts: "k,v 3,1 10,2", table: query.Table{By: []query.By{{Dimension: "k", Members: []string{"10", "7", "3"}}}, Empty: true}}, "k,v 3,1 7, 10,2",
		},
		"a total that only later facts reveal": {
			sketch{facts: "k,j,v 01,x,3 011,x,1 012,y,2", k: &query.Dimension{Prefixes: []int{2}, Inner: query.Drop}, table: query.Table{By: by("j")}}, "j,v Total,3 x,1 y,2",
		},
		"a lone root stays a leaf over unknown facts": {
			sketch{facts: "k,v A,1 x,2", k: &query.Dimension{Frame: frameOf(t, graph.Link{ID: "A"}), Unknown: query.Keep, Inner: query.Drop}}, "k,v A,3 (unknown),2",
		},
		"a pivot that is not last": {
			sketch{facts: "k,j,v a,x,1 b,y,2", table: query.Table{By: by("k", "j"), Pivot: "k"}}, "j,Total,a,b Total,3,1,2 x,1,1, y,2,,2",
		},
		"a pivot of targets": {
			sketch{facts: "k,j,v a,x,1 b,y,2", targets: "k,j b,y a,x b,Total", table: query.Table{By: by("k", "j"), Pivot: "j"}}, "k,Total,x,y b,2,,2 a,,1,",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := asCSV(t, run(t, c.plan(t), query.Options{}).Tables[0].Result); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	profit := &query.Dimension{Frame: accounts(t)}
	padding := strings.Repeat(" c,1", 40)
	for name, c := range map[string]struct {
		sketch
		want string
	}{
		"the earlier of two":            {sketch{facts: "k,v" + padding + " a,x" + padding + " a,y"}, `:42: column "v": "x"`},
		"one that only sealing finds":   {sketch{facts: "k,v a,1 A,1" + padding + " a,x"}, ":3: "},
		"a filter cannot tell":          {sketch{facts: "k,v Sales,1 Wagse,2", k: profit, table: where(query.Filter{Name: "k", Values: []string{"Costs"}})}, `did you mean "Wages"`},
		"a bad number under a range":    {sketch{facts: "k,v 1,1 x,2", table: where(query.Filter{Name: "k", Min: "5"})}, `:3: column "k"`},
		"a month across a bound":        {sketch{facts: "k,v 2024-03,1", table: where(query.Filter{Name: "k", Min: "2024-03-15"})}, "only partly"},
		"two members of a weighted one": {sketch{facts: "k,v", k: profit, table: where(query.Filter{Name: "k", Values: []string{"Rent", "Sales"}})}, "has weights"},
		"a list without its brackets":   {sketch{facts: "k,v a,1", table: where(query.Filter{Name: "k", Values: []string{"a, b"}, Not: true})}, "brackets"},
		"curly quotes":                  {sketch{facts: "k,v a,1", table: where(query.Filter{Name: "k", Values: []string{"“a”"}})}, `but "a" does`},
		"a target that is no member":    {sketch{facts: "k,v", k: profit, targets: "k Sales Rnet"}, `:3: "Rnet" is no member of k; did you mean "Rent"?`},
		"a target that looks like one":  {sketch{facts: "k,v 050,1", targets: "k 50"}, `"050" does`},
		"a check without totals":        {sketch{facts: "k,v a,1", k: &query.Dimension{Inner: query.Drop}, table: query.Table{Check: &query.Check{}}}, "nothing to compare"},
		"a measure named as a member":   {sketch{facts: "k,v", table: query.Table{By: by("v")}}, "two columns"},
	} {
		for threads := 1; threads <= 4; threads += 3 {
			t.Run(fmt.Sprint(name, threads), func(t *testing.T) {
				if _, err := query.Run(t.Context(), c.plan(t), query.Options{Threads: threads}); err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("got %v, want %s", err, c.want)
				}
			})
		}
	}
}

func TestCheck(t *testing.T) {
	for tolerance, want := range map[string]string{
		"":    "k,j,measure,reported,computed,difference Profit,x,v,5,4,-1 Costs,y,v,100,,-100",
		"20%": "k,j,measure,reported,computed,difference Costs,y,v,100,,-100",
	} {
		plan := sketch{
			facts: "k,j,v Sales,x,10 Rent,x,6 Costs,x,6 Profit,x,5 Costs,y,100",
			k:     &query.Dimension{Frame: accounts(t), Inner: query.Drop},
			table: query.Table{By: by("k", "j"), Check: &query.Check{Tolerance: tolerance}},
		}.plan(t)
		if got := asCSV(t, run(t, plan, query.Options{}).Tables[0].Differences); got != want {
			t.Errorf("tolerance %q: got %s, want %s", tolerance, got, want)
		}
	}
}

func TestDroppedFactsAreCountedOnce(t *testing.T) {
	plan := sketch{facts: "k,v Sales,1 Costs,2 Rent,2 Other,3 Other,4", k: &query.Dimension{Frame: accounts(t), Inner: query.Drop, Unknown: query.Drop}}.plan(t)
	plan.Tables = append(plan.Tables, where(query.Filter{Name: "v", Min: "2"}))
	outcome := run(t, plan, query.Options{})
	if outcome.Facts != 5 || len(outcome.Dropped) != 2 || outcome.Dropped[0].Facts != 2 || outcome.Dropped[1].Facts != 1 {
		t.Errorf("got %d facts, dropped %v", outcome.Facts, outcome.Dropped)
	}
}

func TestAllProblemsAreCollected(t *testing.T) {
	plan := sketch{facts: "k,v a,x Total,1 b A,1 c,y", formula: "sum(v) + max(v)"}.plan(t)
	var lines []int64
	run(t, plan, query.Options{Problem: func(problem *source.Error) { lines = append(lines, problem.Place.Line) }})
	if slices.Sort(lines); !slices.Equal(lines, []int64{2, 3, 4, 5, 6}) {
		t.Errorf("got problems on lines %v", lines)
	}
}

func TestTrace(t *testing.T) {
	plan := sketch{facts: "k,j,v Sales,x,10 Rent,y,1 Rent,x,2.5", k: &query.Dimension{Frame: accounts(t)}, table: query.Table{By: by("k", "j")}}.plan(t)
	traced, err := query.Trace(t.Context(), plan, "t", map[string]string{"j": "x"}, query.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(traced.Values)
	err = traced.Facts(t.Context(), func(fact query.Fact) error {
		got += fmt.Sprintf(" %d: %s × %s", fact.Place.Line, fact.Values[0], fact.Weight)
		return nil
	})
	if want := "[7.5] 2: 10.0 × 1 4: 2.5 × -1"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestExplainShowsSharedFolds(t *testing.T) {
	plan := sketch{facts: "k,j,v a,x,1"}.plan(t)
	plan.Tables = append(plan.Tables, query.Table{Name: "wide", By: by("j", "k")})
	got, err := query.Explain(t.Context(), plan, query.Options{})
	if err != nil || strings.Count(got, "1 by [j, k]") != 2 || !strings.Contains(got, "strategy") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSpilling(t *testing.T) {
	plan, folder := sketch{facts: "k,v a,1 b,2"}.plan(t), t.TempDir()
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, folder)
	}
	outcome := run(t, plan, query.Options{Memory: 1})
	if got := asCSV(t, outcome.Tables[0].Result); got != "k,v Total,3 a,1 b,2" {
		t.Errorf("got %s", got)
	}
	if err := errors.Join(outcome.Close(), os.Remove(folder)); err != nil {
		t.Errorf("something is left behind: %v", err)
	}
	if _, err := query.Run(t.Context(), plan, query.Options{Memory: 1}); err == nil || !strings.Contains(err.Error(), folder) {
		t.Errorf("with nowhere to spill, got %v", err)
	}
}

func TestCancelling(t *testing.T) {
	plan := sketch{facts: "k,v a,1"}.plan(t)
	result := run(t, plan, query.Options{}).Tables[0].Result
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := query.Run(ctx, plan, query.Options{})
	if !errors.Is(err, context.Canceled) || !errors.Is(result.Each(ctx, nil), context.Canceled) {
		t.Errorf("got %v", err)
	}
}

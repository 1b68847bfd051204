package join

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// run makes a table for each list of filters, and returns their rows as CSV.
func run(t *testing.T, facts source.Source, formula string, by []query.By, filters ...[]query.Filter) (string, error) {
	plan := &query.Plan{Facts: facts, Measures: []query.Measure{{Name: "m", Formula: formula}}}
	for i, where := range filters {
		plan.Tables = append(plan.Tables, query.Table{Name: fmt.Sprint(i), By: by, Where: where})
	}
	outcome, err := query.Run(t.Context(), plan, query.Options{Threads: 2})
	if err != nil {
		return "", err
	}
	defer outcome.Close()
	var rows []string
	for _, table := range outcome.Tables {
		var out strings.Builder
		if err := csv.Write(t.Context(), &out, table.Result, csv.Options{}); err != nil {
			return "", err
		}
		rows = append(rows, strings.Fields(out.String())[1:]...)
	}
	return strings.Join(rows, " "), nil
}

func TestFiltersOnJoinedColumns(t *testing.T) {
	const visits = "shop,day,code,v\n1,2024-01-31,050,1\n1,2024-02-01,7,10\n1,2024-03-01,7,100\n2,,7,1000.5\n"
	j := mustJoin(t, newFile(t, "facts.csv", "id\n1\n1\n2\n"), Join{Name: "visits", Source: newFile(t, "visits.csv", visits), On: on("id = shop"), Many: true})
	for want, filters := range map[string][][]query.Filter{
		"20.0":          {{{Name: "day", Values: []string{"2024-02"}}}},
		"22.0":          {{{Name: "day", Max: "2024-02"}}},
		"1220.5":        {{{Name: "code", Values: []string{"7"}}}},
		"1002.5":        {{{Name: "v", Min: "9.99", Max: "100", Not: true}}},
		"22.0 1200.5":   {{{Name: "v", Max: "10"}}, {{Name: "v", Min: "11"}}},
		"1220.5 1222.5": {{{Name: "v", Min: "2"}}, nil},
	} {
		if got, err := run(t, j, "sum(v)", nil, filters...); err != nil || got != want {
			t.Errorf("%v: got %s, %v; want %s", filters, got, err, want)
		}
	}
	_, err := run(t, j, "sum(v)", nil, []query.Filter{{Name: "code", Values: []string{"50"}}})
	wantError(t, err, `"50" never occurs, but "050" does`)
}

func TestAFactThatIsFilteredOutNeedsNoMatch(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "shop,kind,v\n1,sale,5\n9,test,1.25\n"),
		Join{Name: "shops", Source: newFile(t, "shops.csv", "id,town\n1,Ely\n"), On: on("shop = id")})
	by := []query.By{{Dimension: "town"}}
	for _, filter := range []query.Filter{{Name: "kind", Values: []string{"sale"}}, {Name: "kind", Values: []string{"test"}, Not: true}} {
		if got, err := run(t, j, "sum(v)", by, []query.Filter{filter}); err != nil || got != "Total,5.00 Ely,5.00" {
			t.Errorf("%v: got %s, %v", filter, got, err)
		}
	}
	for _, where := range [][]query.Filter{nil, {{Name: "town", Values: []string{"Ely"}}}} {
		_, err := run(t, j, "count()", nil, where)
		wantError(t, err, "facts.csv:3", `"9" has no match`)
	}
}

func TestAFactWithNoMatchIsOneProblem(t *testing.T) {
	var problems []string
	plan := &query.Plan{
		Facts:    mustJoin(t, newFile(t, "facts.csv", "shop\n9\n"), Join{Name: "shops", Source: newFile(t, "shops.csv", "id,town,area\n"), On: on("shop = id")}),
		Measures: []query.Measure{{Name: "m", Formula: "sum(2 * area)"}},
		Tables:   []query.Table{{Name: "t", By: []query.By{{Dimension: "town"}}}},
	}
	outcome, err := query.Run(t.Context(), plan, query.Options{Problem: func(e *source.Error) { problems = append(problems, e.Error()) }})
	if err != nil {
		t.Fatal(err)
	}
	defer outcome.Close()
	if len(problems) != 1 || !strings.Contains(problems[0], `"9" has no match`) {
		t.Errorf("got %q", problems)
	}
}

func TestABadTextKeepsItsOwnPlace(t *testing.T) {
	j := mustJoin(t, newFile(t, "facts.csv", "shop\n2\n"), Join{Name: "shops", Source: newFile(t, "shops.csv", "id,town\n1,\xfe\n2,\xff\n"), On: on("shop = id")})
	_, err := run(t, j, "count()", []query.By{{Dimension: "town"}}, nil)
	wantError(t, err, "shops.csv:3", "encoding")
}

func TestFloatsAndWideNumbersPassThrough(t *testing.T) {
	floats := memory.New(slices.Values([]float64{0.25, 0.5}),
		memory.Int("k", func(float64) int64 { return 1 }), memory.Float("v", func(v float64) float64 { return v }))
	wide := newFile(t, "wide.csv", "k,v\n1,0.5\n"+strings.Repeat("2,0\n", 30)+"1,100000000000000000000\n")
	for want, table := range map[string]source.Source{"1.5": floats, "200000000000000000001.0": wide} {
		j := mustJoin(t, newFile(t, "facts.csv", "id\n1\n1\n"), Join{Name: "t", Source: table, On: on("id = k"), Many: true})
		if got, err := run(t, j, "sum(v)", nil, []query.Filter{{Name: "v", Min: "0.1"}}); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestLargeFactsAreStreamedForEachJoin(t *testing.T) {
	facts := &counted{Source: memory.New(slices.Values(make([]int64, smallFacts+1)), memory.Int("k", func(k int64) int64 { return k }))}
	var cache Cache
	var joins []source.Source
	for range 2 {
		src, _ := cache.New(facts, []Join{{Name: "t", Source: newFile(t, "t.csv", "id\n0\n"), On: on("k = id")}})
		joins = append(joins, src)
	}
	for _, src := range joins {
		if got, err := run(t, src, "count()", nil, nil); err != nil || got != fmt.Sprint(smallFacts+1) {
			t.Errorf("got %s, %v", got, err)
		}
	}
	if scans := facts.scans.Load(); scans != 3 {
		t.Errorf("the facts were read %d times; want one attempt to load them, and once for each join", scans)
	}
}

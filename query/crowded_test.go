package query_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
)

func TestCellsWithMoreValuesThanTheBudgetHolds(t *testing.T) {
	const facts = 300_000
	rows := memory.New(slices.Values(rand.New(rand.NewPCG(1, 1)).Perm(facts)),
		memory.Int("kind", func(n int) int64 { return int64(n % 2) }),
		memory.Decimal("v", 0, func(n int) int64 { return int64(min(n, facts-1000)) }))
	plan := &query.Plan{
		Facts:    rows,
		Measures: []query.Measure{{Name: "m", Formula: "median(v)"}, {Name: "p", Formula: "percentile(v, 100)"}, {Name: "d", Formula: "distinct(v)"}, {Name: "none", Formula: "median(v where v < 0)"}},
		Tables:   []query.Table{{Name: "kinds", By: []query.By{{Dimension: "kind"}}}, {Name: "all"}},
	}
	got := valuesOf(t, plan, query.Options{Memory: 4 << 20, Threads: 1})
	const want = "[149999.5 299000 299001 ][149999 299000 149501 ][150000 299000 149501 ][149999.5 299000 299001 ]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func percentilesOf(t *testing.T, facts source.Source, options query.Options) string {
	plan := &query.Plan{
		Facts:    facts,
		Measures: []query.Measure{{Name: "m", Formula: "median(v)"}, {Name: "p", Formula: "percentile(v, 99.9)"}, {Name: "low", Formula: "percentile(v where kind = 'k1', 10)"}},
		Tables:   []query.Table{{Name: "kinds", By: []query.By{{Dimension: "kind"}}}, {Name: "shops", By: []query.By{{Dimension: "shop"}}}},
	}
	return valuesOf(t, plan, options)
}

// valuesOf prints those of every row of every table.
func valuesOf(t *testing.T, plan *query.Plan, options query.Options) string {
	outcome, err := query.Run(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	defer outcome.Close()
	var got strings.Builder
	for _, table := range outcome.Tables {
		for row, err := range table.Result.Rows(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprint(&got, row.Values)
		}
	}
	return got.String()
}

func TestPercentilesAreTheSameWhenTheirValuesSpill(t *testing.T) {
	const facts = 20_000
	random := rand.New(rand.NewPCG(2, 2))
	for name, value := range map[string]func(row int) string{
		"cents":                func(int) string { return fmt.Sprintf("%d.%02d", random.IntN(2000)-1000, random.IntN(100)) },
		"mostly one":           func(row int) string { return fmt.Sprint(row * (row % 2)) },
		"gaps":                 func(row int) string { return []string{"", fmt.Sprint(-row)}[row%2] },
		"more places later":    func(row int) string { return fmt.Sprint(random.Int64N(1e17), ".5001"[:row/(facts/2)*5]) },
		"too close for floats": func(int) string { return fmt.Sprintf("1%030d", random.IntN(facts)) },
		"one float at the end": func(row int) string { return fmt.Sprint(random.IntN(1e6), []string{".1", "e60"}[row/(facts-1)]) },
	} {
		var text strings.Builder
		text.WriteString("kind,shop,v\n")
		for row := range facts {
			fmt.Fprintf(&text, "k%d,s%d,%s\n", random.IntN(2), random.IntN(300), value(row))
		}
		path := filepath.Join(t.TempDir(), "facts.csv")
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		want := percentilesOf(t, csv.New(path, csv.Options{}), query.Options{Strategy: "prune"})
		for _, options := range []query.Options{{Memory: 1 << 20, Threads: 1}, {Memory: 1 << 20, Threads: 3}, {Strategy: "sweep"}} {
			if got := percentilesOf(t, csv.New(path, csv.Options{}), options); got != want {
				t.Errorf("%s, %+v: got %.200s, want %.200s", name, options, got, want)
			}
		}
	}
}

func TestValuesOfAMedianKeepToTheBudget(t *testing.T) {
	const facts, budget = 1_000_000, 4 << 20 // the values alone take twice the budget
	rows := memory.New(slices.Values(rand.New(rand.NewPCG(1, 1)).Perm(facts)), memory.Decimal("v", 0, func(n int) int64 { return 1000 * int64(n) }))
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	plan := &query.Plan{Facts: rows, Measures: []query.Measure{{Name: "m", Formula: "median(v)"}}, Tables: []query.Table{{Name: "all"}}}
	before := live()
	outcome, err := query.Run(t.Context(), plan, query.Options{Memory: budget, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer outcome.Close()
	for row, err := range outcome.Tables[0].Result.Rows(t.Context()) {
		if got := fmt.Sprint(row.Values); err != nil || got != "[499999500]" {
			t.Errorf("got %s and %v", got, err)
		}
	}
	if held := live() - before; held > budget {
		t.Errorf("the outcome holds %d bytes", held)
	}
	runtime.KeepAlive(rows)
}

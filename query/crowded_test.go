package query_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/query"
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
	outcome, err := query.Run(t.Context(), plan, query.Options{Memory: 4 << 20, Threads: 1})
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
	const want = "[149999.5 299000 299001 ][149999 299000 149501 ][150000 299000 149501 ][149999.5 299000 299001 ]"
	if got.String() != want {
		t.Errorf("got %s, want %s", got.String(), want)
	}
}

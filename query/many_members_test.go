package query_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
)

// countsOrError has the cells of a table by item, and the facts that were dropped.
func countsOrError(t *testing.T, facts source.Source, d query.Dimension, threads int) string {
	d.Name = "item"
	plan := &query.Plan{
		Facts: facts, Dimensions: []query.Dimension{d}, Measures: []query.Measure{{Name: "n", Formula: "count()"}},
		Tables: []query.Table{{Name: "t", By: []query.By{{Dimension: "item"}}}},
	}
	outcome, err := query.Run(t.Context(), plan, query.Options{Threads: threads})
	if err != nil {
		return err.Error()
	}
	defer outcome.Close()
	var rows strings.Builder
	fmt.Fprintln(&rows, outcome.Dropped)
	for row, err := range outcome.Tables[0].Result.Rows(t.Context()) {
		fmt.Fprintln(&rows, row.Keys, row.Values, err)
	}
	return rows.String()
}

// A file spells a column of many values row by row, where a table in memory has a dictionary.
func TestSpelledMembersAgreeWithCodedOnes(t *testing.T) {
	const members = 4 * ability.ManyTexts
	var text strings.Builder
	var declared []string
	text.WriteString("group,item\n")
	for i, n := range rand.New(rand.NewPCG(1, 1)).Perm(members) {
		item := fmt.Sprintf("%d:part%d", n%7, n)
		fmt.Fprintf(&text, "g%d,%s\n", n%5, item)
		declared = append(declared, item)
		if i > members*3/4 && n%1000 == 0 {
			fmt.Fprintf(&text, ",%s\ng1,%s\ng > 1,\ng2,3 : part%d\n", item, strings.ToUpper(item), n)
		}
	}
	path := filepath.Join(t.TempDir(), "facts.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	file := csv.New(path, csv.Options{})
	table, err := memory.Load(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	frame, err := factory.FromLabels("item", declared, func(item string) string { return item })
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range []query.Dimension{
		{}, {Separator: ":", Case: "keep"}, {Levels: []string{"group", "item"}, Case: "keep"}, {Frame: frame, Unknown: query.Drop},
	} {
		if got, want := countsOrError(t, file, d, 2), countsOrError(t, forgetful{table}, d, 1); got != want {
			t.Errorf("%+v gives\n%.500s\nwant\n%.500s", d, got, want)
		}
	}
}

// Many members get their ids in runs, of which long names use only the first few.
func TestLongNamesAmongManyStandBesideDroppedTotals(t *testing.T) {
	var items []string
	for n := range ability.ManyTexts + 5000 {
		items = append(items, fmt.Sprint("a:", n))
	}
	for n := range 4 {
		items = append(items, "b:"+strings.Repeat("x", 1<<20+n))
	}
	facts := memory.New(slices.Values(append(items, "a")),
		memory.Text("item", func(item string) string { return item }), memory.Int("v", func(string) int64 { return 1 }))
	table := query.Table{By: []query.By{{Dimension: "item", Members: []string{"a", "b"}}}}
	got := valuesOrError(t, facts, "sum(v)", query.Dimension{Separator: ":", Inner: query.Drop}, table)
	if want := fmt.Sprintf("[a] [%d] <nil>\n[b] [4] <nil>\n", len(items)-4); got != want {
		t.Errorf("got %.200s, want %s", got, want)
	}
}

package query_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// forgetful hides all that a source offers beyond its rows.
type forgetful struct{ source.Source }

func rowsOrError(t *testing.T, facts source.Source, d query.Dimension, table query.Table) string {
	return valuesOrError(t, facts, "count()", d, table)
}

func valuesOrError(t *testing.T, facts source.Source, formula string, d query.Dimension, table query.Table) string {
	d.Name = "item"
	table.Name = "t"
	if table.By == nil {
		table.By = []query.By{{Dimension: "item"}}
	}
	plan := &query.Plan{Facts: facts, Dimensions: []query.Dimension{d}, Measures: []query.Measure{{Name: "n", Formula: formula}}, Tables: []query.Table{table}}
	outcome, err := query.Run(t.Context(), plan, query.Options{Threads: 2})
	if err != nil {
		return err.Error()
	}
	defer outcome.Close()
	var rows strings.Builder
	for row, err := range outcome.Tables[0].Result.Rows(t.Context()) {
		fmt.Fprintln(&rows, row.Keys, row.Values, err)
	}
	return rows.String()
}

func TestLaterQueriesOfATableInMemoryAgreeWithAFirst(t *testing.T) {
	items := []string{"a:x", "a:y", "b:x", "", "c", "B:x", "a"}
	facts := memory.New(slices.Values(rand.New(rand.NewPCG(1, 1)).Perm(9000)),
		memory.Text("item", func(n int) string { return items[n%len(items)] }),
		memory.Int("kind", func(n int) int64 { return int64(n % len(items)) }))
	dimensions := []query.Dimension{{}, {Case: "keep"}, {Case: "fold"}, {Separator: ":", Case: "fold"}, {Separator: ":", Case: "fold", Inner: query.Add}}
	for _, declared := range [][]string{items[:2], items[1:3]} {
		frame, err := factory.FromLabels("item", declared, func(item string) string { return item })
		if err != nil {
			t.Fatal(err)
		}
		dimensions = append(dimensions, query.Dimension{Frame: frame}, query.Dimension{Frame: frame, Unknown: query.Drop}, query.Dimension{Frame: frame, Unknown: query.Keep})
	}
	var queries sync.WaitGroup
	for _, d := range dimensions {
		for range 2 {
			queries.Go(func() {
				for _, kinds := range [][]string{{"0", "1"}, {"0", "1", "2", "3", "4"}, {"1", "2"}, {"0", "1", "2", "3", "4"}, {"0", "2", "5", "6"}} {
					table := query.Table{Where: []query.Filter{{Name: "kind", Values: kinds}}}
					if got, want := rowsOrError(t, facts, d, table), rowsOrError(t, forgetful{facts}, d, table); got != want {
						t.Errorf("%+v of kinds %v gives\n%s\nwant\n%s", d, kinds, got, want)
					}
				}
			})
		}
	}
	queries.Wait()
}

func TestManyIntegersInMemoryAreMembersInEveryQuery(t *testing.T) {
	facts := memory.New(slices.Values(rand.New(rand.NewPCG(1, 1)).Perm(100_000)), memory.Int("item", func(n int) int64 { return int64(n % 90_000) }))
	table := query.Table{By: []query.By{{Dimension: "item", Members: []string{"Total", "7", "89999"}}}}
	want := rowsOrError(t, forgetful{facts}, query.Dimension{}, table)
	if !strings.Contains(want, "[7] [2]") {
		t.Fatalf("got %s", want)
	}
	for range 2 {
		if got := rowsOrError(t, facts, query.Dimension{}, table); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestFewMembersAmongManyInMemoryAgreeInEveryQuery(t *testing.T) {
	const members = 70_000
	name := func(n int) string { return fmt.Sprintf("g%d:%d", n%9, n) }
	numbers := rand.New(rand.NewPCG(1, 1)).Perm(members + 500)
	facts := memory.New(slices.Values(numbers), memory.Text("item", func(n int) string { return name(n % members) }))
	frame, err := factory.FromLabels("item", numbers, name)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range []query.Dimension{{Separator: ":"}, {Frame: frame}} {
		lists := [][]string{{"g7:7"}, {"g0:69993", "G1:1"}}
		if d.Frame == nil {
			lists = append(lists, []string{"g3", "g3:3"})
		}
		for _, list := range lists {
			table := query.Table{By: []query.By{{Dimension: "item", Members: list}}}
			got, want := rowsOrError(t, facts, d, table), rowsOrError(t, forgetful{facts}, d, table)
			if got != want || strings.Count(got, "<nil>") != len(list) {
				t.Errorf("%q gives\n%s\nwant\n%s", list, got, want)
			}
		}
	}
}

// firstBatch has all the methods of a table in memory, but only some of its rows.
type firstBatch struct{ *memory.Table }

func (f *firstBatch) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return f.Table.Scan(ctx, request, func(worker int, batch source.Batch) error {
		if batch.Place(0).Line > 2 {
			return nil
		}
		return visit(worker, batch)
	})
}

func TestAQueryOfPartOfATableInMemoryDoesNotSpeakForAll(t *testing.T) {
	const rows = 200_000
	items := append(slices.Repeat([]string{"early"}, rows), "late")
	facts := memory.New(slices.Values(items), memory.Text("item", func(item string) string { return item }))
	if part := rowsOrError(t, &firstBatch{facts}, query.Dimension{}, query.Table{}); !strings.Contains(part, "early") || strings.Contains(part, "late") {
		t.Fatalf("the first batch gives %s", part)
	}
	got, want := rowsOrError(t, facts, query.Dimension{}, query.Table{}), rowsOrError(t, forgetful{facts}, query.Dimension{}, query.Table{})
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

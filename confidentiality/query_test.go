package confidentiality_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/skeleton"
	"github.com/marrow-olap/marrow/source/memory"
)

func tenths(d decimal.Decimal) int64 { return int64(must(d.Mul(decimal.New(10, 0))).Float64()) }

// plan states the world as a query, with a column for each table's filter.
func (w *world) plan() *query.Plan {
	plan := &query.Plan{
		Measures:        []query.Measure{{Name: "sum", Formula: "sum(value)"}},
		Confidentiality: &query.Confidentiality{Contributor: "firm", Rules: worldRules},
	}
	fields := []memory.Field[fact]{
		memory.Text("firm", func(f fact) string { return f.Value.Contributor }),
		memory.Decimal("value", 1, func(f fact) int64 { return tenths(f.Value.Value) }),
	}
	if w.facts[0].Value.Weight != nil {
		plan.Confidentiality.Weight = "weight"
		fields = append(fields, memory.Decimal("weight", 1, func(f fact) int64 { return tenths(*f.Value.Weight) }))
	}
	for i, frame := range w.space.Frames() {
		plan.Dimensions = append(plan.Dimensions, query.Dimension{Name: frame.Name(), Frame: frame, Inner: query.Add})
		fields = append(fields, memory.Text(frame.Name(), func(f fact) string { return f.Key.At(i).ID() }))
	}
	for i, given := range w.tables {
		table := query.Table{Name: fmt.Sprint("t", i), Publish: true, Review: true}
		for _, name := range given.By {
			table.By = append(table.By, query.By{Dimension: name})
		}
		if given.Where != nil {
			table.Where = []query.Filter{{Name: table.Name, Values: []string{"true"}}}
			fields = append(fields, memory.Text(table.Name, func(f fact) string { return fmt.Sprint(given.Where(f.Key)) }))
		}
		plan.Tables = append(plan.Tables, table)
	}
	plan.Facts = memory.New(slices.Values(w.facts), fields...)
	return plan
}

// reviewByQuery and reviewByLibrary list the cells that have facts, with their values and statuses.
func (w *world) reviewByQuery(t *testing.T) (rows []string) {
	outcome := must(query.Run(t.Context(), w.plan(), query.Options{}))
	defer outcome.Close()
	for i, table := range outcome.Tables {
		for row, err := range table.Review.Rows(t.Context()) {
			if sum, ok := must(row, err).Values[0].Decimal(); ok {
				rows = append(rows, fmt.Sprintf("%d %v %v %v", i, row.Keys, sum.Trim(0), row.Values[2]))
			}
		}
	}
	return rows
}

func (w *world) reviewByLibrary(t *testing.T) (rows []string) {
	for i, result := range must(confidentiality.Protect(t.Context(), skeleton.Values(w.facts), worldRules, w.tables...)) {
		for key, cell := range result.Review() {
			rows = append(rows, fmt.Sprintf("%d %v %v %v", i, key.Bones(), cell.Value, cell.Status))
		}
	}
	return rows
}

func TestTheLibraryAndAQueryAgree(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 4))
		w := randomWorld(r, seed%4 > 0)
		for _, table := range w.tables {
			r.Shuffle(len(table.By), func(i, j int) { table.By[i], table.By[j] = table.By[j], table.By[i] })
		}
		for i := range w.facts {
			f := &w.facts[i].Value
			f.Contributor += strings.Repeat(" ", r.IntN(2))
			if seed%3 == 0 {
				f.Weight = new(decimal.New(int64(r.IntN(30)), 1))
			}
		}
		if got, want := w.reviewByLibrary(t), w.reviewByQuery(t); !slices.Equal(got, want) {
			t.Fatalf("seed %d:\nlibrary %q\nquery   %q", seed, got, want)
		}
	}
}

func TestWeightsApplyInADimensionThatIsNotShown(t *testing.T) {
	links := []factory.Link{{ID: "Revenue", Parent: "Profit"}, {ID: "Cost", Parent: "Profit", Weight: new(decimal.New(-1, 0))}}
	w := &world{tables: []confidentiality.Table{{By: []string{}}}}
	w.space = must(skeleton.NewSpace(must(factory.FromParents("account", links, func(l factory.Link) factory.Link { return l }))))
	for _, firm := range []string{"A", "B", "C", "D"} {
		for account, value := range map[string]int64{"Revenue": 100, "Cost": 60} {
			w.facts = append(w.facts, fact{Key: must(w.space.Find(account)), Value: confidentiality.Fact{Contributor: firm, Value: decimal.New(value, 0)}})
		}
	}
	want := []string{"0 [] 160 safe"}
	if library, query := w.reviewByLibrary(t), w.reviewByQuery(t); !slices.Equal(library, want) || !slices.Equal(query, want) {
		t.Errorf("the library gives %q, and a query %q", library, query)
	}
}

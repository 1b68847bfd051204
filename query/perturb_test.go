package query_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/output/html"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/source/csv"
	"github.com/marrow-olap/marrow/source/memory"
)

func noiseTable(t *testing.T) *confidentiality.NoiseTable {
	table, err := confidentiality.NoiseDesign{Greatest: 3, Variance: 2, Never: []int{1, 2}}.Table()
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func (s sketch) perturbed(t *testing.T) *query.Plan {
	plan := s.plan(t)
	plan.Confidentiality = &query.Confidentiality{Perturb: &query.Perturbation{Key: "r", Table: noiseTable(t)}}
	return plan
}

// A resident is a fact of the model. The key is in thousandths.
type resident struct {
	place, sex, job string
	key             int64
}

// published looks a count up in the table's rows, as the method is written.
func published(table *confidentiality.NoiseTable, people []resident, counts func(resident) bool) int64 {
	var count, keys int64
	for _, p := range people {
		if counts(p) {
			count, keys = count+1, keys+p.key
		}
	}
	rows := table.Rows()
	for _, row := range rows {
		if row.Count == min(count, rows[len(rows)-1].Count) && row.Bound.Cmp(decimal.New(keys%1000, 3)) > 0 {
			return count + row.Noise
		}
	}
	return -1
}

func TestAPerturbedCellHasOneValueEverywhere(t *testing.T) {
	table := noiseTable(t)
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 17))
		people, facts := make([]resident, 1+r.IntN(40)), "k,sex,job,r"
		for i := range people {
			p := resident{pick(r, "a:x", "a:y", "b:x", "c:z"), pick(r, "f", "m"), pick(r, "", "cook"), r.Int64N(1000)}
			people[i] = p
			facts += fmt.Sprintf(" %s,%s,%s,0.%03d%s", p.place, p.sex, p.job, p.key, strings.Repeat("0", int(seed%2*20)))
		}
		shown := pick(r, by("k"), by("k", "sex"), by("sex", "k"), []query.By{{Dimension: "k"}, {Dimension: "sex", Leaves: true}})
		plan := sketch{
			facts: facts, k: &query.Dimension{Separator: ":"}, table: query.Table{By: shown},
			formula: "count() + 100 * count(where sex = 'f') + 10000 * count(job)",
		}.perturbed(t)
		result := run(t, plan, query.Options{Threads: 1 + r.IntN(3), Memory: pick[int64](r, 0, 1), Strategy: pick(r, rollup.Prune, rollup.Sweep, rollup.Push)}).Tables[0].Result
		got := map[[2]string]string{}
		for row, err := range result.Rows(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			place, _ := row.Key("k")
			cell := [2]string{place.ID(), "Total"}
			if sex, ok := row.Key("sex"); ok {
				cell[1] = sex.ID()
			}
			got[cell] = row.Values[0].String()
		}
		for _, place := range []string{"Total", "a", "a:x", "a:y", "b", "b:x", "c", "c:z"} {
			for _, sex := range []string{"Total", "f", "m"}[:2*len(shown)-1] {
				if sex == "Total" && shown[len(shown)-1].Leaves {
					continue
				}
				count := func(also func(resident) bool) int64 {
					return published(table, people, func(p resident) bool {
						return (place == "Total" || strings.HasPrefix(p.place, place)) && (sex == "Total" || p.sex == sex) && also(p)
					})
				}
				value := count(func(resident) bool { return true }) + 100*count(func(p resident) bool { return p.sex == "f" }) +
					10000*count(func(p resident) bool { return p.job != "" })
				if want := strings.TrimPrefix(fmt.Sprint(value), "0"); got[[2]string{place, sex}] != want {
					t.Fatalf("seed %d, %s and %s: got %q, want %q\n%s", seed, place, sex, got[[2]string{place, sex}], want, facts)
				}
			}
		}
	}
}

// The lone resident of z has a key that takes the count 1 to 0.
func TestACountThatFellToZeroLooksEmpty(t *testing.T) {
	const others = "k,y,r 2024-01-05,p,0.9 2024-03-05,q,0.9"
	for name, table := range map[string]query.Table{
		"rows":        {By: []query.By{{Dimension: "k", Leaves: true}}},
		"empty cells": {By: []query.By{{Dimension: "k", Leaves: true}, {Dimension: "y", Leaves: true}}, Empty: true},
		"a pivot":     {By: []query.By{{Dimension: "y", Leaves: true}, {Dimension: "k", Leaves: true}}, Pivot: "k"},
		"a list":      {By: []query.By{{Dimension: "y", Members: []string{"p", "z"}}}},
	} {
		for _, dimension := range []*query.Dimension{{}, {Calendar: []string{"year", "month"}}} {
			outputs := func(facts string) string {
				result := run(t, sketch{facts: facts, formula: "count()", k: dimension, table: table}.perturbed(t), query.Options{}).Tables[0].Result
				var page strings.Builder
				if err := html.Write(t.Context(), &page, "", result); err != nil {
					t.Fatal(err)
				}
				return asCSV(t, result) + "\n" + page.String()
			}
			if with, without := outputs(others+" 2025-07-01,z,0.01"), outputs(others); with != without {
				t.Errorf("%s, %v: got %.200s, but without the fact %.200s", name, dimension.Calendar, with, without)
			}
		}
	}
}

// A key of 0.01 or 0.45 takes the count 1 to 0, and one of 0.9 keeps a count above 0.
func TestACalendarRunsOverTheCellsAboveZero(t *testing.T) {
	months := []string{"year", "month"}
	for _, c := range []struct {
		calendar    query.Dimension
		facts, want string
	}{
		{query.Dimension{Calendar: months}, "2024-03-05,0.9 2024-05-05,0.9", "2024 2024-03 2024-04 2024-05"},
		{query.Dimension{Calendar: months}, "2023-01-05,0.01 2024-03-05,0.9 2024-05-05,0.9 2025-01-01,0.01", "2024 2024-03 2024-04 2024-05"},
		{query.Dimension{Calendar: months, Until: "2024-05"}, "2024-01-05,0.01 2024-03-05,0.9", "2024 2024-03 2024-04 2024-05"},
		{query.Dimension{Calendar: months, Until: "2024-05"}, "2024-01-05,0.01", ""},
		{query.Dimension{Calendar: months}, "2023-05-05,0.45 2023-06-05,0.45 2024-02-05,0.9", "2023 2024 2024-01 2024-02"},
		{query.Dimension{Calendar: months}, "2023-11-05,0.9 2024-05-05,0.45 2024-06-05,0.45", "2023 2023-11 2023-12 2024"},
		{query.Dimension{Calendar: []string{"month", "day"}}, "2024-02-05,0.01 2024-03-02,0.9 2024-03-09,0.01", "2024-03 2024-03-01 2024-03-02"},
	} {
		plan := sketch{facts: "k,r " + c.facts, formula: "count()", k: &c.calendar, table: query.Table{Empty: true}}.perturbed(t)
		var periods []string
		for row, err := range run(t, plan, query.Options{}).Tables[0].Result.Rows(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			periods = append(periods, row.Keys[0].ID())
		}
		if got := strings.TrimSpace(strings.TrimPrefix(strings.Join(periods, " "), "Total")); got != c.want {
			t.Errorf("%s: got %s, want %s", c.facts, got, c.want)
		}
	}
}

func TestRecordKeysGoWhereCountsDo(t *testing.T) {
	const facts = "k,y,r Sales,p,0.9 Rent,p,0.3 Rent,q,0.41 Wages,q,0.8 Wages,q,0.07 Wages,p,0.93"
	outputs := func(k *query.Dimension, shown string) string {
		plan := sketch{facts: facts, formula: "count()", k: k, table: query.Table{By: []query.By{{Dimension: shown, Leaves: true}}}}.perturbed(t)
		rows := strings.Fields(asCSV(t, run(t, plan, query.Options{}).Tables[0].Result))
		slices.Sort(rows)
		return strings.Join(rows, " ")
	}
	for name, k := range map[string]*query.Dimension{"weights": {Frame: accounts(t)}, "units": {Additive: new(false)}} {
		for _, shown := range []string{"k", "y"} {
			if got, want := outputs(k, shown), outputs(nil, shown); got != want {
				t.Errorf("%s, by %s: got %s, want %s", name, shown, got, want)
			}
		}
	}
}

func TestTheNoiseOfManyCells(t *testing.T) {
	const cells = 100_000
	r := rand.New(rand.NewPCG(1, 17))
	var people []int64
	for cell := range int64(cells) {
		people = append(people, slices.Repeat([]int64{cell}, 1+int(cell%7))...)
	}
	plan := sketch{formula: "count()", table: query.Table{By: leaves, Review: true, Publish: true}}.perturbed(t)
	plan.Facts = memory.New(slices.Values(people), memory.Int("k", func(cell int64) int64 { return cell }), memory.Float("r", func(int64) float64 { return r.Float64() }))
	outcome := run(t, plan, query.Options{}).Tables[0]
	noise := map[string]float64{}
	for sign, result := range map[float64]*query.Result{1: outcome.Result, -1: outcome.Review} {
		for row, err := range result.Rows(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			noise[row.Keys[0].ID()] += sign * row.Values[0].Float64()
		}
	}
	var mean, variance float64
	for _, v := range noise {
		mean, variance = mean+v/cells, variance+v*v/cells
	}
	if len(noise) != cells || math.Abs(mean) > 0.02 || math.Abs(variance-2) > 0.04 {
		t.Errorf("%d cells have noise of mean %g and variance %g", len(noise), mean, variance)
	}
}

func TestWhatPerturbRefuses(t *testing.T) {
	for want, s := range map[string]sketch{
		"facts.csv:3 … record key":   {facts: "k,r a,0.5 a,1", formula: "count()"},
		"facts.csv:2 … record key":   {facts: "k,r a, a,-0.1", formula: "count(where k = 'b')"},
		"only counts":                {facts: "k,r a,0.5", formula: "count() / distinct(k)"},
		"have children":              {facts: "k,r a,0.5", formula: "count()", k: &query.Dimension{Separator: ":", Inner: query.Drop}},
		"publish the record keys":    {facts: "k,r a,0.5", formula: "count()", k: &query.Dimension{Column: "R"}},
		"table t: … too many digits": {facts: "k,r a,0." + strings.Repeat("4", 45), formula: "count()"},
		"a count among":              {facts: "k,r a,0.5", formula: "1"},
	} {
		expectAnswer(t, want, s.perturbed(t), "error: "+want)
	}
}

func TestAFileOfCountsGivesWhatItsExpansionDoes(t *testing.T) {
	for seed := range uint64(25) {
		r := rand.New(rand.NewPCG(seed, 17))
		counts, rows := "k,y,v,n", "k,y,v,n"
		for range 1 + r.IntN(12) {
			n := pick(r, 0, 1, 1, 2, 3, 8, 5000)
			row := fmt.Sprintf(" %s,%s,%d,%d", pick(r, "a", "b", "c"), pick(r, "p", "q"), 1+r.IntN(90), n)
			counts, rows = counts+row, rows+strings.Repeat(row, n)
		}
		formula := pick(r, "count()", "sum(v)", "mean(v) + count(where v > 40)")
		outputs := func(facts, frequency string) string {
			plan := sketch{formula: formula, table: query.Table{By: by("k", "y")}}.secret(t, "")
			plan.Facts = csv.New(writeFile(t, strings.ReplaceAll(facts, " ", "\n")), csv.Options{})
			plan.Confidentiality.Contributor, plan.Confidentiality.Frequency = query.EachRow, frequency
			plan.Confidentiality.Rules = append(plan.Confidentiality.Rules, confidentiality.Dominance{N: 1, K: decimal.New(60, 0)})
			table := run(t, plan, query.Options{}).Tables[0]
			return asCSV(t, table.Result) + "\n" + asCSV(t, table.Review)
		}
		if got, want := outputs(counts, "n"), outputs(rows, ""); got != want {
			t.Fatalf("seed %d: %s\ngot %s\nwant %s", seed, counts, got, want)
		}
	}
	for facts, want := range map[string]string{"k,n a,3 a,1.5": "error: facts.csv:3 … respondents", "k,n a,": "error: facts.csv:2", "k,n a,3 b,-1": "k,v,status Total,3,safe a,3,safe"} {
		plan := sketch{facts: facts, formula: "count()", table: query.Table{Where: []query.Filter{{Name: "k", Values: []string{"a"}}}}}.secret(t, "")
		plan.Confidentiality.Contributor, plan.Confidentiality.Frequency = query.EachRow, "n"
		expectAnswer(t, facts, plan, want)
	}
}

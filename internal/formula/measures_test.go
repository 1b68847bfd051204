package formula_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

func selectAll(t *testing.T, lines ...string) *formula.Formulas {
	t.Helper()
	measures, err := formula.NewMeasures(definitions(lines...))
	if err != nil {
		t.Fatal(err)
	}
	formulas, err := measures.Select(nil)
	if err != nil {
		t.Fatal(err)
	}
	return formulas
}

func TestAggregatesAreSharedAndCanonical(t *testing.T) {
	formulas := selectAll(t, "each: v / COUNT(*)", "v: sum( (v) )", "same: v", "a: median(v where k=='x') + percentile(v, 50.0 where k = 'x')")
	if got, want := fmt.Sprint(formulas.Aggregates), "[sum(v) count() percentile(v where k = 'x', 50)]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for measure, want := range []bool{false, true, true, false} {
		if aggregate, direct := formulas.Direct(measure); direct != want || aggregate != 0 {
			t.Errorf("measure %d: got %d, %v", measure, aggregate, direct)
		}
	}
}

func TestCombine(t *testing.T) {
	const none = decimal.EmptyInt
	aggregates := []*decimal.Vector{
		{Scale: 2, Ints: []int64{150, none, 201, none}},
		{Ints: []int64{2, 3, 0, none}},
		{Ints: []int64{1, none, 1 << 62, none}},
	}
	for written, want := range map[string]string{
		"a":                         "1.50||2.01|",
		"a - b":                     "-0.50|-3.00|2.01|",
		"-a + b":                    "0.50|3.00|-2.01|",
		"a - b + 1":                 "0.50|-2.00|3.01|1.00",
		"coalesce(a - b - a, 7)":    "-2.00|-3.00|0.00|7.00",
		"2 * a + b":                 "5.00||4.02|",
		"top + b":                   "3||4611686018427387904|",
		"top * 4":                   "4||18446744073709551616|",
		"a / b":                     "0.75|||",
		"round(a / 2, 2)":           "0.75||1.01|",
		"if(a > 2, 1, 0)":           "0||1|",
		"coalesce(a / b, -1)":       "0.75|-1|-1|-1",
		"if(b = 0, 0, top*top*top)": "1||0|",
		"0.2":                       "0.2|0.2|0.2|0.2",
	} {
		combiner := selectAll(t, "a: sum(a)", "b: sum(b)", "top: max(c)", "m: "+written).NewCombiner()
		measures, err := combiner.Combine(4, aggregates)
		if err != nil {
			t.Fatal(written, err)
		}
		wantRows(t, written, printed(source.Numbers{Vector: measures[3]}), want)
		if measures[0] != aggregates[0] {
			t.Error("a direct measure was copied")
		}
		isFloat, scale := measures[3].Form == decimal.Float, measures[3].Scale
		measures, err = combiner.Combine(0, []*decimal.Vector{{Scale: 2}, {}, {}})
		if err != nil || measures[3].Form == decimal.Float != isFloat || measures[3].Scale != scale {
			t.Errorf("%s without rows: got %+v and %v", written, measures[3], err)
		}
	}
	_, err := selectAll(t, "a: sum(a)", "m: a * a * a").NewCombiner().Combine(4, aggregates[2:])
	wantError(t, err, "overflow", `job.yaml:2: measure "m": in "a * a * a", the number outgrows 38 digits`)
}

func TestMeasureErrors(t *testing.T) {
	doubling := "m0: sum(v)"
	for i := range 60 {
		doubling += fmt.Sprintf("; m%d: m%d * m%[2]d", i+1, i)
	}
	for lines, words := range map[string]string{
		"x: 1; a: b + 1; b: c; c: a":        `job.yaml:2: measure "a": measures refer to each other in a cycle: a → b → c → a`,
		"v: v":                              "refers to itself; a column needs an aggregate around it, as in sum(v)",
		"revenue: sum(v); m: revenu":        `job.yaml:2: measure "m": there is no measure "revenu"; did you mean "revenue"?`,
		"m: amount * 2":                     "sum(amount)",
		"m: sum(sum(v))":                    "outside other aggregates",
		"m: sum()":                          "sum(number)",
		"m: percentile(v)":                  "percentile(number, percent)",
		"m: percentile(v, 101)":             "from 0 to 100",
		"m: avg(v)":                         `"mean"`,
		"m: sum('v')":                       "backticks",
		"m: sum(a > 1)":                     "if(condition, 1, 0)",
		"m: count(a > 1)":                   "count(where a > 1)",
		"m: sum(a where b + 1)":             "is a number, where a condition is needed",
		"m: sum(a where month(d) = 3)":      "is a date, where a number is needed",
		"m: sum(a where d >= '01/03/2024')": "write a date as",
		"m: sum(a where d >= '2024-02-30')": "write a date as",
		"m: if(sum(a) > 1, 'high', 'low')":  "is a text, where a number is needed",
		"m: 1; m: 2":                        "two measures",
		doubling:                            "limit of 5000 parts",
	} {
		_, err := formula.NewMeasures(definitions(strings.Split(lines, "; ")...))
		wantError(t, err, lines, words)
	}
}

func ExampleNewMeasures() {
	measures, _ := formula.NewMeasures([]formula.Definition{
		{Name: "revenue", Formula: "sum(price * quantity)"},
		{Name: "per_sale", Formula: "round(revenue / count(), 2)"},
	})
	formulas, _ := measures.Select([]string{"per_sale"})
	fmt.Println(formulas.Aggregates)

	revenue, sales := &decimal.Vector{Ints: []int64{100}}, &decimal.Vector{Ints: []int64{3}}
	results, _ := formulas.NewCombiner().Combine(1, []*decimal.Vector{revenue, sales})
	fmt.Println(results[0].Decimal(0))
	// Output:
	// [sum(price * quantity) count()]
	// 33.33
}

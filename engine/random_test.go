package engine_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/formulatest"
)

var seed = flag.Uint64("seed", 1, "of the random jobs")

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) expand(depth int, templates ...string) string {
	return formulatest.Parts{Number: d.number, Condition: d.condition, Text: d.text}.Expand(d.Rand, depth, templates...)
}

func (d dice) number(depth int) string {
	if depth <= 0 || d.IntN(4) == 0 {
		return d.pick("qty", "big", "price", "price", "loose", "written", "coalesce(gaps, 0)", "2", "-0.25", "round(ratio, 3)")
	}
	return d.expand(depth, "(# + #)", "(# - #)", "(# * qty)", "(price * #)", "abs(#)", "-#", "round(#, 1)", "round(#, -1)", "if(?, #, #)",
		"coalesce(gaps, #)", "coalesce(gaps * #, 1)", "round(price / qty, 2)")
}

func (d dice) text(depth int) string {
	if depth <= 0 || d.IntN(2) == 0 {
		return d.pick("kind", "kind", "code", "'web'", "'é'", "''", `'it''s \'`)
	}
	return d.expand(depth, "left(@, 2)", "split(@, 'e', 1)", "concat(@, ' ', @)", "if(?, @, @)", "coalesce(@, 'web')", "concat(qty)")
}

func (d dice) condition(depth int) string {
	if depth <= 0 || d.IntN(3) > 0 {
		return d.expand(depth, "# ~ 3", "gaps ~ 1", "price ~ qty", "concat(@) ~ 'web'", "kind ~ 'é'", "kind = ''", "flag", "contains(@, 'e')", "contains(kind, @)", "qty ~ '3'",
			"day ~ '2024-02'", "'2024-02-29' ~ typed", "month(day) ~ '2024-Q1'", "month(day) ~ month(typed)", "stamp ~ '2024-03-01'",
			"day ~ '2024'", "typed ~ '2024'", "typed ~ '2024-Q1'", "stamp ~ '2023'", "period ~ '2024-02'", "period = '2024'", "code ~ '2024'")
	}
	return d.expand(depth, "(? and ?)", "(? or ?)", "not (?)")
}

func (d dice) measure() string {
	where := d.expand(2, "", "", " where ?")
	return fmt.Sprintf(d.expand(3, "sum(#%s)", "sum(#%s)", "min(#%s)", "max(#%s)", "mean(price%s)", "count(#%s)", "count(@%s)", "count(%s)",
		"count(if(?, gaps, price)%s)", "mean(coalesce(gaps, written)%s)",
		"sum(gaps%s)", "count(gaps%s)", "sum(qty / 8%s)", "distinct(code%s)", "median(price%s)"), where)
}

var randomTypes = []string{"text", "text", "integer", "bigint", "decimal(8,2)", "numeric", "text", "text", "decimal(9,4)", "date", "text", "timestamp", "boolean"}

func (d dice) facts() string {
	var out strings.Builder
	w := csv.NewWriter(&out)
	rows := [][]string{strings.Fields("kind code qty big price loose written gaps ratio day typed stamp flag")}
	day := func() string { return fmt.Sprintf("2024-0%d-%s", 1+d.IntN(3), d.pick("01", "05", "29")) }
	for range 60 {
		rows = append(rows, []string{
			d.pick("web", "web", " web", "store", "", "é", "e\u0301", "it's \\", "a|b%7C\u00a0"),
			d.pick("1", "2", "10", "007", "x"),
			fmt.Sprint(d.IntN(9) - 2),
			d.pick("9000000000000000000", "-5", "12"),
			fmt.Sprintf("%d.%02d", d.IntN(20), d.IntN(100)),
			d.pick("1", "2.5", "-3.125", "10.00"),
			d.pick("1", "2.50", "-7", "(2)", "1,200.5", " 4", "1e1"),
			d.pick("1", "2.5", "", ":"),
			fmt.Sprintf("0.%04d", d.IntN(2000)*5),
			day(),
			d.pick(day(), day(), day()+" 10:30:00", "25/03/2024", "2024-02", ""),
			day() + " 23:59:59",
			d.pick("true", "false", ""),
		})
	}
	if err := w.WriteAll(rows); err != nil {
		panic(err)
	}
	return out.String()
}

func (d dice) table() string {
	by := d.pick("", "kind", "code, period", "period", "qty, flag", "band", "price", "days")
	where := d.pick("", "", "kind: web", "kind: [é, store], qty: {min: 1}", "code: [1, 10]", "qty: [3, 4]", "price: {min: 2.5, max: 15}",
		"written: {not: {max: 2}}", "gaps: {min: 2}", "day: {min: 2024-02}", "period: 2024-Q1", "day: 2024-02-29", "kind: {not: web}", "flag: true",
		"day: 2024", "typed: 2024", "stamp: [2023, 2024]", "typed: 2024-Q1", "day: {min: 2024}", "stamp: {not: {max: 2023}}")
	return fmt.Sprintf("{by: [%s], where: {%s}}", by, where)
}

func TestRandomJobs(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		d, jobs, failed := dice{rand.New(rand.NewPCG(*seed, 0))}, choose(s, 200, 25), 0
		facts := s.put(t, d.facts(), randomTypes...)
		for range jobs {
			text := fmt.Sprintf(`
facts: {$1, missing: [":"], columns: {band: "if(price < 10, 'low', 'high')", net: price * qty}%s}
dimensions:
  period: {column: %s, calendar: [year, quarter, month]}
  days: {column: stamp, calendar: [day]}
measures: {a: %q, b: %q, c: %q}
tables: {first: %s%s}
`, d.pick("", "", fmt.Sprintf(", where: %q", d.condition(2))), d.pick("day", "stamp", "typed"), d.measure(), d.measure(), d.pick("sum(net)", "count()", d.measure()), d.table(), d.pick("", "", ", second: "+d.table()))
			if localErr, _ := s.agree(t, text, facts); localErr != nil {
				t.Log(localErr)
				failed++
			}
		}
		if failed > jobs/4 {
			t.Errorf("%d of %d jobs fail from files too, and so prove little", failed, jobs)
		}
	})
}

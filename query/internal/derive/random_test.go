package derive_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

func TestMain(m *testing.M) {
	derive.FewestRows = 150 // so that a small budget cuts even these tables into boxes
	derive.RowsPerTask = 7
	os.Exit(m.Run())
}

func sourceOf(t *testing.T, lines ...string) source.Source {
	path := filepath.Join(t.TempDir(), "facts.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return csv.New(path, csv.Options{ChunkSize: 256})
}

type row struct {
	keys   string
	values []float64
}

func (r row) equals(other row) bool {
	return r.keys == other.keys && slices.EqualFunc(r.values, other.values, func(a, b float64) bool {
		return math.Abs(a-b) < 1e-6 || math.IsNaN(a) && math.IsNaN(b)
	})
}

func rowsOf(t *testing.T, plan *query.Plan, options query.Options) (rows []row) {
	t.Helper()
	outcome, err := query.Run(t.Context(), plan, options)
	if err != nil {
		t.Fatalf("%v\n%+v", err, plan.Measures)
	}
	defer func() { _ = outcome.Close() }()
	for got, err := range outcome.Tables[0].Result.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		var made row
		for _, key := range got.Keys {
			made.keys += key.ID() + ","
		}
		for _, value := range got.Values {
			made.values = append(made.values, value.Float64())
		}
		rows = append(rows, made)
	}
	return rows
}

func (m *model) plan(t *testing.T, measures []measure) *query.Plan {
	lines := []string{"geo,kind,who,size,day,v"}
	for _, f := range m.facts {
		lines = append(lines, strings.Join([]string{f.geo, f.kind, f.who, fmt.Sprint(sizes[f.who]), f.date, strings.TrimSuffix(fmt.Sprint(f.v), "NaN")}, ","))
	}
	first, second := m.operands()
	geo := query.Dimension{Name: "geo", Frame: (*frame.Frame)(m.geo), Inner: query.Add}
	geo.Calculated = []query.Calculated{{Name: margin, Formula: first + " - " + second + " - " + second}}
	period := query.Dimension{Name: "period", Column: "day", YearStarts: int(m.YearStarts), Inner: query.Add, Stale: query.Drop}
	for _, unit := range m.units {
		period.Calendar = append(period.Calendar, unit.String())
	}
	if m.carry {
		period.Stale = query.Carry
	}
	plan := &query.Plan{Facts: sourceOf(t, lines...), Dimensions: []query.Dimension{geo, period}, NoTotals: true}
	plan.Measures = []query.Measure{{Name: "facts", Formula: "count()"}}
	table := query.Table{Name: "t"}
	for i, made := range measures {
		table.Measures = append(table.Measures, fmt.Sprint("m", i))
		plan.Measures = append(plan.Measures, query.Measure{Name: table.Measures[i], Formula: made.formula})
	}
	plan.Tables = []query.Table{table}
	return plan
}

// layOut gives a table random axes and filters, and returns the members of each dimension.
func (m *model) layOut(r *rand.Rand, table *query.Table) map[string][]string {
	geos, periods := slices.Collect(m.geo.IDs()), m.periods()
	members := map[string][]string{"geo": append(slices.Clone(geos), margin), "kind": {"Total"}, "period": periods}
	shown := []string{"geo"}
	if r.IntN(3) == 0 {
		m.geoFilter = pick(r, geos...)
		table.Where = append(table.Where, query.Filter{Name: "geo", Values: []string{m.geoFilter}})
		if r.IntN(2) == 0 && m.geo.HasWeights() {
			shown, members["geo"] = nil, []string{m.geoFilter}
		}
	}
	if shown = append(shown, "period"); r.IntN(4) == 0 {
		name := pick(r, periods[1:len(periods)-1]...)
		days, _, _ := m.Parse(name)
		if m.finest() != calendar.Days || len(name) < len("2020-01-01") {
			m.allowed, members["period"], shown = daysOf(days, nil), []string{name}, shown[:len(shown)-1]
			table.Where = append(table.Where, query.Filter{Name: "period", Values: []string{name}})
		}
	} else if r.IntN(3) == 0 {
		m.leaveOutDays(r, table)
	}
	if r.IntN(2) == 0 {
		shown, members["kind"] = append(shown, "kind"), []string{"Total", "x", "y", "z"}
	}
	for _, i := range r.Perm(len(shown)) {
		by := query.By{Dimension: shown[i]}
		if by.Dimension == "kind" && r.IntN(2) == 0 && len(m.geo.Roots()) == 1 {
			by.Top, by.Of = 1, "facts"
			m.rankKinds()
			members["kind"] = slices.Concat([]string{"Total"}, m.tops, []string{other})
		}
		table.By = append(table.By, by)
	}
	return members
}

func (m *model) leaveOutDays(r *rand.Rand, table *query.Table) {
	first := start + calendar.Day(r.IntN(m.length()))
	gap := calendar.Period{First: first, Last: first + calendar.Day(r.IntN(40))}
	if m.finest() == calendar.Days { // a month among the facts must not be cut
		gap = gap.WholeMonths()
	}
	m.allowed = slices.DeleteFunc(slices.Clone(m.run), func(day calendar.Day) bool { return gap.First <= day && day <= gap.Last })
	table.Where = append(table.Where, query.Filter{Name: "day", Min: gap.First.String(), Max: gap.Last.String(), Not: true})
	m.keepsUndated = true
}

func (m *model) rankKinds() {
	whole := cell{geo: m.geoFilter, period: "Total", days: m.ownDays("Total")}
	counts := map[string]int{}
	for _, f := range m.facts {
		whole.kind = f.kind
		if !m.geo.SumsDependOnMember() {
			whole.geo = f.geo
		} else if m.geoFilter == "" {
			whole.geo = m.geo.ID(0)
		}
		if _, ok := m.weight(f, whole); ok && m.holds(whole, f) {
			counts[f.kind]++
		}
	}
	best := slices.MinFunc([]string{"x", "y", "z"}, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	if counts[best] > 0 {
		m.tops = []string{best}
	}
}

func (m *model) rows(table query.Table, members map[string][]string, measures []measure) (rows []row) {
	ownDays := map[string]days{}
	for _, period := range members["period"] {
		ownDays[period] = m.ownDays(period)
	}
	at := map[string]string{"geo": members["geo"][0], "kind": "Total", "period": members["period"][0]}
	var walk func(by []query.By, keys string)
	walk = func(by []query.By, keys string) {
		if len(by) > 0 {
			for _, member := range members[by[0].Dimension] {
				at[by[0].Dimension] = member
				walk(by[1:], keys+member+",")
			}
			return
		}
		c := cell{geo: at["geo"], kind: at["kind"], period: at["period"], days: ownDays[at["period"]]}
		if keys != "" && !m.hasRow(c, measures) {
			return
		}
		made := row{keys: keys}
		for _, measure := range measures {
			value, _ := measure.value(c)
			made.values = append(made.values, value)
		}
		rows = append(rows, made)
	}
	walk(table.By, "")
	return rows
}

func (m *model) hasRow(c cell, measures []measure) bool {
	if c.geo == margin {
		first, second := c, c
		first.geo, second.geo = m.operands()
		return m.hasRow(first, measures) || m.hasRow(second, measures)
	}
	return m.hasFact(c, m.holds) || slices.ContainsFunc(measures, func(made measure) bool { return made.givesRow != nil && made.givesRow(c) })
}

// askForSome gives a table targets, and returns their rows.
func askForSome(t *testing.T, r *rand.Rand, table *query.Table, all []row) (some []row) {
	var names []string
	for _, by := range table.By {
		names = append(names, by.Dimension)
	}
	lines := []string{strings.Join(names, ",")}
	for range 8 {
		wanted := pick(r, all...)
		some, lines = append(some, wanted), append(lines, strings.TrimSuffix(wanted.keys, ","))
	}
	table.Targets = sourceOf(t, lines...)
	return some
}

func TestRandomMeasuresAgreeWithModel(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 16))
			m, err := newModel(r)
			if err != nil {
				t.Fatal(err)
			}
			measures := []measure{m.inTime(r, m.randomMeasure(r, 0)), m.randomMeasure(r, 1), m.randomMeasure(r, 3)}
			plan := m.plan(t, measures)
			table := &plan.Tables[0]
			members := m.layOut(r, table)
			want := m.rows(*table, members, measures)
			if r.IntN(5) == 0 && len(want) > 0 && len(table.By) > 0 && !slices.ContainsFunc(table.By, func(by query.By) bool { return by.Top > 0 }) {
				want = askForSome(t, r, table, want)
			}
			options := query.Options{Strategy: pick[rollup.Strategy](r, "auto", "prune", "sweep", "push"), Threads: 1 + r.IntN(3), Memory: pick[int64](r, 0, 0, 20000)}
			got := rowsOf(t, plan, options)
			for i := range max(len(got), len(want)) {
				if i >= min(len(got), len(want)) || !got[i].equals(want[i]) {
					t.Fatalf("%v by %v where %v, carry %v\nfrom row %d: got %v, want %v", plan.Measures[1:], table.By, table.Where, m.carry, i, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
				}
			}
		})
	}
}

func TestChildrenAddUpForEveryFunctionOfASum(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 17))
		m, err := newModel(r)
		if err != nil {
			t.Fatal(err)
		}
		total := m.aggregate("sum(v)", true, m.holds, sum)
		plan := m.plan(t, []measure{m.inTime(r, total), m.inTime(r, m.inTime(r, total)), m.balance(false), m.inTime(r, m.balance(true))})
		plan.Tables[0].By = []query.By{{Dimension: "period"}, {Dimension: "geo", Members: []string{m.geo.ID(0)}}, {Dimension: "kind", Top: 1, Of: "facts"}}
		if len(m.geo.Roots()) > 1 {
			plan.Tables[0].By[2] = query.By{Dimension: "kind"}
		}
		left := map[string][4]float64{}
		for _, got := range rowsOf(t, plan, query.Options{}) {
			period, members, _ := strings.Cut(got.keys, ",")
			rest := left[period]
			for i, value := range got.values {
				if strings.HasSuffix(members, "Total,") {
					value = -value
				}
				rest[i] = subtract(rest[i], value, true, true)
			}
			left[period] = rest
		}
		for period, rest := range left {
			if slices.ContainsFunc(rest[:], func(gap float64) bool { return math.Abs(gap) > 1e-6 }) {
				t.Fatalf("in %s, the kinds leave %v of %v", period, rest, plan.Measures[1:])
			}
		}
	}
}

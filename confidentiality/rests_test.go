package confidentiality_test

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// A report is one firm's answers to a random questionnaire.
type report struct {
	region, size, firm string
	values             map[string]int64
}

// zone is a dimension of its own, which joins two of the regions.
func (f report) zone() string {
	return map[bool]string{true: "south", false: "north"}[f.region == "r2"]
}

// These are columns. The first counts the reports, and the second those that state a pay.
var (
	countedItems = []string{"firms", "paid"}
	summedItems  = []string{"a", "b", "c", "d"}
)

// A register is reports, and the sums of each item that a reader has of them.
type register struct {
	reports []report
	tables  []query.Table
	known   map[string][][]*big.Rat
	// narrowed has the items that a condition or a filter shows for the small firms alone.
	narrowed map[string]bool
}

const registerRegions = 3

var registerSizes = []string{"small", "large"}

// A rest is the first few of some summed items, less the others.
type rest struct {
	items  []string
	totals int
}

func randomRest(r *rand.Rand) rest {
	items := slices.Clone(summedItems)
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	items = items[:2+r.IntN(len(items)-1)]
	return rest{items, 1 + r.IntN(len(items)-1)}
}

// values returns random ones that leave so much.
func (s rest) values(r *rand.Rand, left int64) map[string]int64 {
	values := map[string]int64{"firms": 1}
	for _, item := range summedItems {
		values[item] = 500 + r.Int64N(500)
	}
	whole, part := s.items[0], s.items[s.totals]
	values[part] = values[whole]
	for _, other := range s.items[1:s.totals] {
		values[part] += values[other]
	}
	for _, other := range s.items[s.totals+1:] {
		values[whole] += values[other]
	}
	values[whole] += left
	return values
}

// randomRegister gives each region a rest, which in some of its bases is all one firm's.
func randomRegister(r *rand.Rand, pick func(*rand.Rand) rest) *register {
	g := &register{known: map[string][][]*big.Rat{}, narrowed: map[string]bool{}}
	planted := pick(r)
	for region := range registerRegions {
		if r.IntN(2) == 0 {
			planted = pick(r)
		}
		for _, size := range registerSizes {
			withRest, unpaid := []int{0, 1, 1, 9}[r.IntN(4)], []int{0, 0, 1, 3}[r.IntN(4)]
			for firm := range []int{1, 4, 5, 6, 7, 7}[r.IntN(6)] {
				var left int64
				if firm < withRest {
					left = 100 + r.Int64N(100)
				}
				values := planted.values(r, left)
				if firm >= unpaid {
					values["paid"] = 1
				}
				g.reports = append(g.reports, report{fmt.Sprint("r", region), size, fmt.Sprint("f", len(g.reports)), values})
			}
		}
	}
	return g
}

// addTables deals the measures out to some tables.
func (g *register) addTables(r *rand.Rand, measures []string) {
	for i := range 1 + r.IntN(3) {
		by := [][]string{{"region"}, {"region"}, {"region", "size"}, {"size", "region"}, {"size"}, {"zone"}, {"zone", "size"}}[r.IntN(7)]
		g.tables = append(g.tables, tableOf(fmt.Sprint("t", i), "", nil, by...))
		if r.IntN(4) == 0 {
			g.tables[i].Where = []query.Filter{{Name: "size", Values: []string{"small"}}}
		}
	}
	for _, name := range measures {
		for range 1 + r.IntN(4)/3 {
			t, measure := &g.tables[r.IntN(len(g.tables))], name
			if slices.Contains(summedItems, name) && r.IntN(4) == 0 {
				measure += "_small"
			}
			if !slices.Contains(t.Measures, measure) {
				t.Measures = append(t.Measures, measure)
			}
			g.narrowed[name] = g.narrowed[name] || measure != name || t.Where != nil
		}
	}
	g.tables = slices.DeleteFunc(g.tables, func(t query.Table) bool { return t.Measures == nil })
}

func (g *register) plan() *query.Plan {
	plan := &query.Plan{
		Tables: g.tables, Confidentiality: &query.Confidentiality{Contributor: "firm", Rules: worldRules},
		Measures: []query.Measure{{Name: "firms", Formula: "count()"}, {Name: "pay", Formula: "sum(wage)"}, {Name: "mean", Formula: "mean(wage)"}},
	}
	fields := []memory.Field[report]{
		memory.Text("region", func(f report) string { return f.region }),
		memory.Text("zone", report.zone),
		memory.Text("size", func(f report) string { return f.size }),
		memory.Text("firm", func(f report) string { return f.firm }),
		memory.Text("wage", func(f report) string { return []string{"", fmt.Sprint(f.values["a"])}[f.values["paid"]] }),
	}
	for _, item := range summedItems {
		fields = append(fields, memory.Int(item, func(f report) int64 { return f.values[item] }))
		plan.Measures = append(plan.Measures,
			query.Measure{Name: item, Formula: "sum(" + item + ")"},
			query.Measure{Name: item + "_small", Formula: "sum(" + item + " where size = 'small')"})
	}
	fields = append(fields,
		memory.Int("over", func(f report) int64 { return f.values["a"] - f.values["b"] }),
		memory.Int("rate", func(f report) int64 { return 800 + f.values["a"] - f.values["b"] }),
		memory.Text("even", func(f report) string { return map[bool]string{true: "1"}[f.values["a"] == f.values["b"]] }))
	plan.Facts = memory.New(slices.Values(g.reports), fields...)
	return plan
}

// A scope is a region or zone, and a size, each of which may be Total.
type scope struct{ region, size string }

func (s scope) has(f report) bool {
	return (s.region == "Total" || s.region == f.region || s.region == f.zone()) && (s.size == "Total" || s.size == f.size)
}

func allScopes() (all []scope) {
	for _, region := range []string{"Total", "r0", "r1", "r2", "north"} {
		for _, size := range []string{"Total", "small", "large"} {
			all = append(all, scope{region, size})
		}
	}
	return all
}

// small returns its small firms, which may be none.
func (s scope) small() scope {
	if s.size == "large" {
		return scope{}
	}
	return scope{s.region, "small"}
}

// form has an unknown for each base.
func (s scope) form() (form []*big.Rat) {
	for region := range registerRegions {
		for _, size := range registerSizes {
			form = append(form, new(big.Rat))
			if s.has(report{region: fmt.Sprint("r", region), size: size}) {
				form[len(form)-1].SetInt64(1)
			}
		}
	}
	return form
}

// publish runs a plan, has it audited, and returns how many rows it shows.
func (g *register) publish(t *testing.T, plan *query.Plan) (rows int) {
	s := &survey{tables: g.tables, shown: map[string][]map[string]string{}}
	if err := s.publish(t, plan); err != nil {
		t.Fatalf("%v: %v", g.summary(), err)
	}
	files := map[string]source.Source{}
	for _, table := range g.tables {
		files[table.Name] = s.file(table)
	}
	if findings, err := query.Audit(t.Context(), plan, files, query.Options{}); err != nil || findings != nil {
		t.Fatalf("%v: the audit finds %v, %v", g.summary(), findings, err)
	}
	return g.read(s.shown)
}

// read notes what the published rows tell, and returns how many they are.
func (g *register) read(shown map[string][]map[string]string) (rows int) {
	var means []scope
	for _, t := range g.tables {
		for _, row := range shown[t.Name] {
			rows++
			cell := scope{cmp.Or(row["region"], row["zone"], "Total"), cmp.Or(row["size"], "Total")}
			if t.Where != nil {
				cell = cell.small()
			}
			for _, measure := range t.Measures {
				item, narrow := strings.CutSuffix(measure, "_small")
				switch {
				case measure == "mean":
					means = append(means, cell)
				case narrow:
					g.known[item] = addForm(g.known[item], cell.small().form())
				default:
					g.known[item] = addForm(g.known[item], cell.form())
				}
			}
		}
	}
	for _, cell := range means {
		if g.computes("pay", cell) {
			g.known["paid"] = addForm(g.known["paid"], cell.form())
		}
	}
	return rows
}

func (g *register) computes(item string, s scope) bool {
	form := s.form()
	return reader{slices.Repeat([]*big.Rat{big.NewRat(-1, 1)}, len(form)), g.known[item]}.computes(form)
}

// An addend is an item's sum over a scope, times 1 or -1.
type addend struct {
	item  string
	scope scope
	sign  int64
}

// leak tries every way to add and subtract the sums that the reader can compute, in every cell.
func (g *register) leak(items []string) string {
	for _, cell := range allScopes() {
		ways := [][]addend{nil}
		for _, item := range items {
			scopes, before := []scope{cell}, ways
			if cell.size == "Total" && g.narrowed[item] {
				scopes = append(scopes, cell.small())
			}
			for _, s := range slices.DeleteFunc(scopes, func(s scope) bool { return !g.computes(item, s) }) {
				for _, way := range before {
					ways = append(ways, append(slices.Clone(way), addend{item, s, 1}), append(slices.Clone(way), addend{item, s, -1}))
				}
			}
		}
		for _, way := range ways[1:] {
			if g.isSensitive(way) {
				return fmt.Sprint(way)
			}
		}
	}
	return ""
}

// isSensitive reports whether some addends are negative for no firm, and fail the rules.
func (g *register) isSensitive(addends []addend) bool {
	c := &naiveCell{sums: map[string]*big.Rat{}}
	for _, f := range g.reports {
		var sum int64
		for _, a := range addends {
			if a.scope.has(f) {
				sum += a.sign * f.values[a.item]
			}
		}
		if sum < 0 {
			return false
		}
		if sum > 0 {
			c.sums[f.firm] = big.NewRat(sum, 1)
		}
	}
	return len(c.sums) > 0 && c.level() != nil
}

func testRegisters(t *testing.T, seeds uint64, measures, items []string) {
	published := 0
	for seed := range seeds {
		r := rand.New(rand.NewPCG(seed, 10))
		g := randomRegister(r, randomRest)
		g.addTables(r, measures)
		published += g.publish(t, g.plan())
		if leak := g.leak(items); leak != "" {
			t.Fatalf("seed %d: the reader has %s from %+v", seed, leak, g.summary())
		}
	}
	if published < 4*int(seeds) {
		t.Errorf("only %d rows are published", published)
	}
}

func (g *register) summary() (tables []string) {
	for _, t := range g.tables {
		tables = append(tables, fmt.Sprint(t.Measures, " by ", dimensionsOf(t), " filtered: ", t.Where != nil))
	}
	return tables
}

func TestNoWayToAddAndSubtractSumsRevealsAFirm(t *testing.T) {
	testRegisters(t, 120, summedItems, summedItems)
}

func TestNoCountBehindAMeanRevealsAFirm(t *testing.T) {
	testRegisters(t, 60, []string{"firms", "pay", "mean"}, countedItems)
}

// Each set of measures gives a reader a less b, or the number of firms where those differ.
var spellings = [][]string{
	{"sum(a)", "sum(b / 1000)"},
	{"sum(round(a))", "sum(coalesce(b, 0))"},
	{"sum(a) - sum(b)"},
	{"sum(a) * (1 / 1000) - sum(b) * (1 / 1000)"},
	{"mean(a) - mean(b)", "count()"},
	{"sum(a) / count() - sum(b) / count()", "count()"},
	{"count() + sum(a) - sum(b)", "count()"},
	{"sum(rate) - 800 * count()"},
	{"sum(c)", "sum(over - c)"},
	{"sum(a + c)", "sum(b)", "sum(c)"},
	{"count()", "count(even)"},
	{"count()", "sum(even)"},
}

func TestNoSpellingOfADifferenceRevealsAFirm(t *testing.T) {
	computed := 0
	for seed := range 12 * len(spellings) {
		r := rand.New(rand.NewPCG(uint64(seed), 11))
		g := randomRegister(r, func(*rand.Rand) rest { return rest{[]string{"a", "b"}, 1} })
		var measures []query.Measure
		var names []string
		for i, formula := range spellings[seed%len(spellings)] {
			names = append(names, fmt.Sprint("m", i))
			measures = append(measures, query.Measure{Name: names[i], Formula: formula})
		}
		g.addTables(r, names)
		plan := g.plan()
		plan.Measures = measures
		g.publish(t, plan)
		for _, cell := range allScopes() {
			if slices.ContainsFunc(names, func(name string) bool { return !g.computes(name, cell) }) {
				continue
			}
			computed++
			if g.isSensitive([]addend{{"a", cell, 1}, {"b", cell, -1}}) {
				t.Errorf("seed %d: %v give %v away in %v", seed, measures, cell, g.summary())
			}
		}
	}
	if computed < 100 {
		t.Errorf("the reader has only %d cells", computed)
	}
}

// In region r0, one firm has all that the parts leave of the total. Minor sums fit in beside any but the last part.
func TestRestAmongManySumsRevealsNoFirm(t *testing.T) {
	minor := func(count int) (items []string) {
		for i := range count {
			items = append(items, fmt.Sprint("minor", i))
		}
		return items
	}
	for name, items := range map[string][]string{
		"two parts apart":   slices.Concat([]string{"total", "part1"}, minor(20), []string{"part2"}),
		"three parts apart": slices.Concat([]string{"total", "part1", "part2"}, minor(20), []string{"part3"}),
		"after 64 others":   slices.Concat(minor(64), []string{"total", "part1", "part2"}),
	} {
		plan := &query.Plan{
			Tables:          []query.Table{tableOf("t", "", nil, "region")},
			Confidentiality: &query.Confidentiality{Contributor: "firm", Rules: worldRules},
		}
		fields := []memory.Field[report]{
			memory.Text("region", func(f report) string { return f.region }),
			memory.Text("firm", func(f report) string { return f.firm }),
		}
		for _, item := range items {
			fields = append(fields, memory.Int(item, func(f report) int64 { return f.values[item] }))
			plan.Measures = append(plan.Measures, query.Measure{Name: item, Formula: "sum(" + item + ")"})
		}
		plan.Tables[0].Measures = items
		plan.Facts = memory.New(slices.Values(reportsWithOneRest(items)), fields...)
		s := &survey{tables: plan.Tables, shown: map[string][]map[string]string{}}
		if err := s.publish(t, plan); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		shown := s.shown["t"]
		if len(shown) < 2 || slices.ContainsFunc(shown, func(row map[string]string) bool { return row["region"] == "r0" }) {
			t.Errorf("%s: want r0 hidden and another region shown, got %v", name, shown)
		}
	}
}

func reportsWithOneRest(items []string) (reports []report) {
	const regions = 4
	r := rand.New(rand.NewPCG(1, 12))
	for firm := range 10 * regions {
		values := map[string]int64{}
		if firm == 0 || firm%regions != 0 {
			values["total"] = 100 + r.Int64N(100)
		}
		for _, item := range items {
			switch {
			case strings.HasPrefix(item, "minor"):
				values[item] = 1 + r.Int64N(9)
			case strings.HasPrefix(item, "part"):
				values[item] = 300 + r.Int64N(600)
				values["total"] += values[item]
			}
		}
		reports = append(reports, report{region: fmt.Sprint("r", firm%regions), firm: fmt.Sprint("f", firm), values: values})
	}
	return reports
}

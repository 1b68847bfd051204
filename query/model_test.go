package query_test

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/testkit/graphtest"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/csv"
)

// A modelFact has a value for each column; v may be empty.
type modelFact map[string]string

var modelColumns = []string{"a", "b", "path", "day", "kind", "who", "v"}

// A modelDimension answers by walking paths.
type modelDimension struct {
	query.Dimension
	members []string // in order
	// weight is nil where facts with that value do not reach the member.
	weight func(value, member string) *big.Rat
	// under goes by the links alone, whatever they weigh.
	under    func(value, member string) bool
	isLeaf   func(member string) bool
	weighted bool
}

// A model is a random job, worked out one cell and one fact at a time.
type model struct {
	facts      []modelFact
	kept       []modelFact
	dimensions map[string]*modelDimension
	plan       query.Plan
	targets    map[string][][]string
	// condition is that of the measures named some and chosen.
	condition query.Filter
}

var modelMeasures = []query.Measure{
	{Name: "sum", Formula: "sum(v)"},
	{Name: "facts", Formula: "count()"},
	{Name: "least", Formula: "min(v)"},
	{Name: "most", Formula: "max(v where kind = 'x')"},
	{Name: "mean", Formula: "mean(v)"},
	{Name: "buyers", Formula: "distinct(who)"},
	{Name: "median", Formula: "median(v)"},
	{Name: "p90", Formula: "percentile(v, 90)"},
	{Name: "excess", Formula: "sum(v * 2) - count(v)"},
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func declared(t *testing.T, r *rand.Rand, name string) *modelDimension {
	h := graphtest.Valid(r, 7)
	g, err := graph.Build(name, h.Links, graph.Options{Overlap: h.Overlap})
	if err != nil {
		t.Fatal(err)
	}
	weights := map[[2]string]*big.Rat{}
	for _, value := range h.IDs {
		for _, member := range h.IDs {
			weights[[2]string{value, member}] = h.Weight(value, member)
		}
	}
	var under func(value, member string) bool
	under = func(value, member string) bool {
		return value == member || slices.ContainsFunc(h.Links, func(l graph.Link) bool { return l.ID == value && l.Parent != value && under(l.Parent, member) })
	}
	return &modelDimension{
		under:     under,
		Dimension: query.Dimension{Name: name, Frame: (*frame.Frame)(g), Inner: pick(r, query.Add, query.Add, query.Drop), Unknown: query.Drop},
		members:   slices.Collect(g.IDs()),
		weight:    func(value, member string) *big.Rat { return weights[[2]string{value, member}] },
		isLeaf: func(member string) bool {
			return !slices.ContainsFunc(h.Links, func(l graph.Link) bool { return l.Parent == member && l.ID != member })
		},
		weighted: g.HasWeights() || g.Weighted(),
	}
}

// foundIn is a dimension whose members are the beginnings of its values that end at the mark.
func foundIn(given query.Dimension, facts []modelFact, mark string) *modelDimension {
	members := map[string]bool{}
	for _, fact := range facts {
		steps := strings.Split(fact[given.Name], mark)
		for i := range steps {
			members[strings.Join(steps[:i+1], mark)] = true
		}
	}
	d := &modelDimension{Dimension: given, members: append([]string{"Total"}, slices.Sorted(maps.Keys(members))...)}
	d.weight = func(value, member string) *big.Rat {
		if member == "Total" || strings.HasPrefix(value+mark, member+mark) {
			return big.NewRat(1, 1)
		}
		return nil
	}
	d.under = func(value, member string) bool { return d.weight(value, member) != nil }
	d.isLeaf = func(member string) bool {
		return member != "Total" && !slices.ContainsFunc(d.members, func(other string) bool { return strings.HasPrefix(other, member+mark) })
	}
	return d
}

func newModel(t *testing.T, r *rand.Rand) *model {
	a, b := declared(t, r, "a"), declared(t, r, "b")
	m := &model{dimensions: map[string]*modelDimension{"a": a, "b": b}, targets: map[string][][]string{}}
	largest := pick(r, 100, 100, 1<<62)
	for range r.IntN(60) {
		m.facts = append(m.facts, modelFact{
			"a": pick(r, append([]string{"stray"}, a.members...)...), "b": pick(r, b.members...),
			"path": pick(r, "p", "p:q", "p:r", "p:r:s", "t"), "day": pick(r, "2023-12", "2024-01", "2024-02"),
			"kind": pick(r, "x", "y", "z"), "who": pick(r, "", "7", "07", "12", "al", "99999999999"),
			"v": pick(r, "", "3", fmt.Sprint(r.IntN(largest)-largest/3), fmt.Sprintf("%d.%02d", r.IntN(9), r.IntN(100))),
		})
	}
	m.kept = slices.DeleteFunc(slices.Clone(m.facts), func(f modelFact) bool { return f["a"] == "stray" || a.drops(f) || b.drops(f) })
	path := foundIn(query.Dimension{Name: "path", Separator: ":", Inner: pick(r, query.Add, query.Drop)}, m.kept, ":")
	if path.Inner == query.Drop { // a total stays one when its parts are left out
		parts := slices.DeleteFunc(slices.Clone(m.facts), func(part modelFact) bool {
			return !slices.ContainsFunc(m.kept, func(f modelFact) bool {
				return path.isLeaf(f["path"]) && strings.HasPrefix(part["path"], f["path"]+":")
			})
		})
		path = foundIn(path.Dimension, slices.Concat(m.kept, parts), ":")
	}
	day := foundIn(query.Dimension{Name: "day", Calendar: []string{"year", "month"}}, m.kept, "-")
	m.dimensions["path"], m.dimensions["day"] = path, day
	m.dimensions["kind"] = foundIn(query.Dimension{Name: "kind"}, m.kept, ":")
	m.kept = slices.DeleteFunc(m.kept, path.drops)
	m.plan = query.Plan{Measures: modelMeasures, Dimensions: []query.Dimension{a.Dimension, b.Dimension, path.Dimension, day.Dimension}}
	m.addCondition(r)

	// One table takes every fact, so that the found members do not depend on the filters.
	m.plan.Tables = []query.Table{{Name: "all", By: []query.By{{Dimension: "a"}, {Dimension: "b"}, {Dimension: "kind"}}, Measures: []string{"facts"}}}
	for i := range 3 {
		m.plan.Tables = append(m.plan.Tables, m.randomTable(r, fmt.Sprint("t", i)))
	}
	m.blankLostTotals()
	return m
}

// addCondition adds two measures that must select what a filter would.
func (m *model) addCondition(r *rand.Rand) {
	d := m.dimensions[pick(r, modelColumns[:5]...)]
	m.condition = query.Filter{Name: d.Name, Values: []string{pick(r, d.members...)}, Not: r.IntN(2) == 0}
	if d.Name == "kind" { // it is not declared, and so has no root
		m.condition.Values[0] = "y"
	}
	written := fmt.Sprintf("%s %s '%s'", d.Name, map[bool]string{false: "=", true: "<>"}[m.condition.Not], m.condition.Values[0])
	m.plan.Measures = append(slices.Clone(m.plan.Measures),
		query.Measure{Name: "some", Formula: "sum(v where " + written + ")"},
		query.Measure{Name: "chosen", Formula: "sum(if(" + written + ", v, ''))"})
}

func (d *modelDimension) drops(f modelFact) bool {
	return d.Inner == query.Drop && !d.isLeaf(f[d.Name])
}

func (m *model) randomTable(r *rand.Rand, name string) query.Table {
	table := query.Table{Name: name, Empty: r.IntN(5) == 0, Measures: []string{"sum"}}
	for _, measure := range m.plan.Measures[1:] {
		if r.IntN(3) == 0 {
			table.Measures = append(table.Measures, measure.Name)
		}
	}
	for _, i := range r.Perm(5) {
		d := m.dimensions[modelColumns[i]]
		member := pick(r, d.members...)
		shown := r.IntN(5) < 2 && len(table.By) < 3
		if shown {
			table.By = append(table.By, pick(r, query.By{}, query.By{}, query.By{Leaves: true}, query.By{Members: []string{member}}))
			table.By[len(table.By)-1].Dimension = d.Name
		}
		if d.weighted && !shown {
			table.Where = append(table.Where, query.Filter{Name: d.Name, Values: []string{member}})
		} else if r.IntN(6) == 0 && (member != "Total" || d.Name != "kind") {
			table.Where = append(table.Where, query.Filter{Name: d.Name, Values: []string{member}, Not: r.IntN(2) == 0})
		}
	}
	if r.IntN(5) == 0 {
		table.Where = append(table.Where, query.Filter{Name: "v", Min: "2.5", Max: pick(r, "", "40"), Not: r.IntN(2) == 0})
	}
	if r.IntN(4) == 0 && len(table.By) > 0 {
		rows := [][]string{nil}
		for i, by := range table.By {
			table.By[i], rows[0] = query.By{Dimension: by.Dimension}, append(rows[0], by.Dimension)
		}
		for range 1 + r.IntN(8) {
			var row []string
			for _, by := range table.By {
				row = append(row, pick(r, m.dimensions[by.Dimension].members...))
			}
			rows = append(rows, row)
		}
		m.targets[name] = rows
	}
	return table
}

func (m *model) passes(f modelFact, filter query.Filter) bool {
	if filter.Name != "v" {
		return m.dimensions[filter.Name].under(f[filter.Name], filter.Values[0]) != filter.Not
	}
	v := rat(f["v"])
	return (v != nil && v.Cmp(rat(filter.Min)) >= 0 && (filter.Max == "" || v.Cmp(rat(filter.Max)) <= 0)) != filter.Not
}

func rat(text string) *big.Rat {
	value, _ := new(big.Rat).SetString(text)
	return value
}

// run is the calendar of a table that writes its empty periods: the months from the
// first fact to the last, dropped ones too, that pass the table's filter on it.
func (m *model) run(table query.Table) *modelDimension {
	var months []modelFact
	for _, month := range []string{"2023-12", "2024-01", "2024-02"} {
		f := modelFact{"day": month}
		if slices.ContainsFunc(m.facts, func(f modelFact) bool { return f["day"] <= month }) &&
			slices.ContainsFunc(m.facts, func(f modelFact) bool { return f["day"] >= month }) &&
			!slices.ContainsFunc(table.Where, func(filter query.Filter) bool { return filter.Name == "day" && !m.passes(f, filter) }) {
			months = append(months, f)
		}
	}
	return foundIn(m.dimensions["day"].Dimension, months, "-")
}

// cells lists every cell that the table may write.
func (m *model) cells(table query.Table) [][]string {
	if rows := m.targets[table.Name]; rows != nil {
		return rows[1:]
	}
	cells := [][]string{nil}
	for _, by := range table.By {
		var longer [][]string
		for _, cell := range cells {
			d := m.dimensions[by.Dimension]
			if table.Empty && d.Calendar != nil && by.Members == nil {
				d = m.run(table)
			}
			for _, member := range d.members {
				if (!by.Leaves || d.isLeaf(member)) && (by.Members == nil || by.Members[0] == member) {
					longer = append(longer, append(slices.Clone(cell), member))
				}
			}
		}
		cells = longer
	}
	return cells
}

func (m *model) rows(table query.Table) (rows []string) {
	for _, cell := range m.cells(table) {
		at := map[string]string{}
		for _, filter := range table.Where {
			if d := m.dimensions[filter.Name]; d != nil && d.weighted {
				at[filter.Name] = filter.Values[0]
			}
		}
		for i, by := range table.By {
			at[by.Dimension] = cell[i]
		}
		var facts []modelFact
		var weights []*big.Rat
		for _, f := range m.kept {
			if weight := m.weight(f, at); weight != nil && !slices.ContainsFunc(table.Where, func(filter query.Filter) bool { return !m.passes(f, filter) }) {
				facts, weights = append(facts, f), append(weights, weight)
			}
		}
		if len(facts) == 0 && !table.Empty && len(table.By) > 0 && m.targets[table.Name] == nil {
			continue
		}
		row := slices.Clone(cell)
		for _, measure := range table.Measures {
			row = append(row, m.value(measure, facts, weights))
		}
		rows = append(rows, strings.Join(row, ","))
	}
	return rows
}

func (m *model) weight(f modelFact, at map[string]string) *big.Rat {
	product := big.NewRat(1, 1)
	for name, member := range at {
		weight := m.dimensions[name].weight(f[name], member)
		if weight == nil {
			return nil
		}
		product.Mul(product, weight)
	}
	return product
}

func (m *model) value(measure string, facts []modelFact, weights []*big.Rat) string {
	var values []*big.Rat
	weighted, plain, buyers := new(big.Rat), new(big.Rat), map[string]bool{"": true}
	for i, f := range facts {
		buyers[f["who"]] = true
		if (measure == "some" || measure == "chosen") && !m.passes(f, m.condition) {
			continue
		}
		if v := rat(f["v"]); v != nil && (measure != "most" || f["kind"] == "x") {
			values = append(values, v)
			plain.Add(plain, v)
			weighted.Add(weighted, new(big.Rat).Mul(v, weights[i]))
		}
	}
	slices.SortFunc(values, (*big.Rat).Cmp)
	count := big.NewRat(int64(len(values)), 1)
	switch {
	case measure == "facts":
		return fmt.Sprint(len(facts))
	case measure == "buyers":
		return fmt.Sprint(len(buyers) - 1)
	case measure == "excess":
		return weighted.Add(weighted, weighted).Sub(weighted, count).RatString()
	case len(values) == 0:
		return ""
	case measure == "sum", measure == "some", measure == "chosen":
		return weighted.RatString()
	case measure == "mean":
		mean, _ := plain.Quo(plain, count).Float64()
		return fmt.Sprint(mean)
	}
	hundredths := (len(values) - 1) * map[string]int{"least": 0, "median": 50, "p90": 90, "most": 100}[measure]
	below, above := values[hundredths/100], values[(hundredths+99)/100]
	gap := new(big.Rat).Sub(above, below)
	return gap.Mul(gap, big.NewRat(int64(hundredths%100), 100)).Add(gap, below).RatString()
}

func (m *model) planWith(t *testing.T, chunkSize int) *query.Plan {
	open := func(rows [][]string) source.Source {
		var text strings.Builder
		for _, row := range rows {
			text.WriteString(strings.Join(row, ",") + "\n")
		}
		return csv.New(writeFile(t, text.String()), csv.Options{ChunkSize: chunkSize})
	}
	rows := [][]string{modelColumns}
	for _, f := range m.facts {
		var row []string
		for _, column := range modelColumns {
			row = append(row, f[column])
		}
		rows = append(rows, row)
	}
	plan := m.plan
	plan.Facts, plan.Tables = open(rows), slices.Clone(plan.Tables)
	for i, table := range plan.Tables {
		if rows := m.targets[table.Name]; rows != nil {
			plan.Tables[i].Targets = open(rows)
		}
	}
	return &plan
}

// exactRows prints exact numbers as fractions.
func exactRows(t *testing.T, result *query.Result) (rows []string) {
	err := result.Each(t.Context(), func(block *query.Block) error {
		for row := range block.Len {
			var fields []string
			for key, members := range block.Members {
				fields = append(fields, result.Keys[key].Frame.At(int(members[row])).ID())
			}
			for i, values := range block.Values {
				switch column := result.Columns[i]; {
				case values.Numbers.IsEmpty(row):
					fields = append(fields, "")
				case column.Float:
					fields = append(fields, fmt.Sprint(values.Numbers.Floats[row]))
				case values.Numbers.Decimal(row).Trim(0).Scale() > column.Scale && !column.Finer:
					t.Errorf("%s has more than the %d places of %s", values.Numbers.Decimal(row), column.Scale, column.Name)
				default:
					fields = append(fields, values.Numbers.Decimal(row).Rat().RatString())
				}
			}
			rows = append(rows, strings.Join(fields, ","))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestRandomJobsAgreeWithModel(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			m := newModel(t, r)
			var want [][]string
			for _, table := range m.plan.Tables {
				want = append(want, m.rows(table))
			}
			var firstBytes []string
			for _, strategy := range []rollup.Strategy{"auto", "prune", "sweep", "push"} {
				options := query.Options{Strategy: strategy, Threads: 1 + r.IntN(4), Memory: pick[int64](r, 0, 0, 1, 8000)}
				outcome := run(t, m.planWith(t, pick(r, 0, 40, 300)), options)
				for i, table := range m.plan.Tables {
					if got := exactRows(t, outcome.Tables[i].Result); !slices.Equal(got, want[i]) {
						t.Fatalf("%+v\n%+v\ngot  %q\nwant %q", options, table, got, want[i])
					}
					if firstBytes = append(firstBytes, asCSV(t, outcome.Tables[i].Result)); firstBytes[len(firstBytes)-1] != firstBytes[i] {
						t.Fatalf("%+v writes\n%s\nbut auto wrote\n%s", options, firstBytes[len(firstBytes)-1], firstBytes[i])
					}
				}
			}
		})
	}
}

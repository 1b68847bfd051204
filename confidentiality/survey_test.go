package confidentiality_test

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// A sale is a fact of a random business survey. Its eu and home are two sets of bands of one size.
type sale struct {
	members map[string]string
	firm    string
	parts   [2]int64 // at home and abroad
}

// quantities are multiples of a sale's parts.
var quantities = map[string][2]int64{"domestic": {1, 0}, "exports": {0, 1}, "total": {1, 1}, "balance": {1, -1}}

func (s sale) value(quantity string) int64 {
	return s.parts[0]*quantities[quantity][0] + s.parts[1]*quantities[quantity][1]
}

func (s sale) base() string { return fmt.Sprint(s.members) }

// A survey is facts, and all that has been published of them.
type survey struct {
	sales  []sale
	bases  []string
	tables []query.Table
	shown  map[string][]map[string]string // by table, the rows that have numbers
}

func randomSurvey(r *rand.Rand, regions, sizes, quarters int) *survey {
	s := &survey{shown: map[string][]map[string]string{}}
	for base := range regions * sizes * quarters {
		size := base / regions % sizes
		members := map[string]string{
			"region": fmt.Sprint("r", base%regions), "quarter": fmt.Sprint("q", base/regions/sizes),
			"eu": fmt.Sprint("e", min(size, 1)), "home": fmt.Sprint("h", size/2),
		}
		s.bases = append(s.bases, fmt.Sprint(members))
		exporters := []int{1, 1, 1, 4}[r.IntN(4)]
		for range []int{1, 2, 6, 7, 8, 9, 9}[r.IntN(7)] {
			made := sale{members, fmt.Sprint("f", r.IntN(25)), [2]int64{50 + r.Int64N(100)}}
			if r.IntN(exporters) == 0 {
				made.parts[1] = 50 + r.Int64N(100)
			}
			s.sales = append(s.sales, made)
		}
	}
	return s
}

func (s *survey) plan(sales []sale, rules confidentiality.Rules) *query.Plan {
	fields := []memory.Field[sale]{memory.Text("firm", func(s sale) string { return s.firm })}
	for name := range sales[0].members {
		fields = append(fields, memory.Text(name, func(s sale) string { return s.members[name] }))
	}
	plan := &query.Plan{
		Tables: s.tables, Measures: []query.Measure{{Name: "balance", Formula: "domestic - exports"}},
		Confidentiality: &query.Confidentiality{Contributor: "firm", Rules: rules},
	}
	for _, name := range []string{"domestic", "exports", "total"} {
		fields = append(fields, memory.Int(name, func(s sale) int64 { return s.value(name) }))
		plan.Measures = append(plan.Measures, query.Measure{Name: name, Formula: "sum(" + name + ")"})
	}
	plan.Facts = memory.New(slices.Values(sales), fields...)
	return plan
}

func tableOf(name, quarter string, measures []string, by ...string) query.Table {
	t := query.Table{Name: name, Measures: measures}
	for _, dimension := range by {
		t.By = append(t.By, query.By{Dimension: dimension})
	}
	if quarter != "" {
		t.Where = []query.Filter{{Name: "quarter", Values: []string{quarter}}}
	}
	return t
}

// publish runs a plan, and notes what it shows.
func (s *survey) publish(t *testing.T, plan *query.Plan) error {
	outcome, err := query.Run(t.Context(), plan, query.Options{})
	if err != nil {
		return err
	}
	defer outcome.Close()
	for i, made := range outcome.Tables {
		if made.Result == nil {
			continue
		}
		for row, err := range made.Result.Rows(t.Context()) {
			fields := map[string]string{}
			for axis, key := range must(row, err).Keys {
				fields[s.tables[i].By[axis].Dimension] = fmt.Sprint(key)
			}
			for at, name := range s.tables[i].Measures {
				fields[name] = fmt.Sprint(row.Values[at])
			}
			if fmt.Sprint(row.Values[len(row.Values)-1]) == "safe" {
				s.shown[made.Name] = append(s.shown[made.Name], fields)
			}
		}
	}
	return nil
}

// file returns a table as it was published.
func (s *survey) file(t query.Table) source.Source {
	var fields []memory.Field[map[string]string]
	for _, name := range slices.Concat(dimensionsOf(t), t.Measures) {
		fields = append(fields, memory.Text(name, func(row map[string]string) string { return row[name] }))
	}
	return memory.New(slices.Values(s.shown[t.Name]), fields...)
}

func dimensionsOf(t query.Table) (names []string) {
	for _, by := range t.By {
		names = append(names, by.Dimension)
	}
	return names
}

// within returns the sales of a table that lie in a cell of some dimensions.
func (s *survey) within(t query.Table, dimensions []string, cell map[string]string) []sale {
	return slices.DeleteFunc(slices.Clone(s.sales), func(f sale) bool {
		return t.Where != nil && f.members["quarter"] != t.Where[0].Values[0] ||
			slices.ContainsFunc(dimensions, func(name string) bool { return cell[name] != "Total" && cell[name] != f.members[name] })
	})
}

// cells lists those of some dimensions, each as its sales.
func (s *survey) cells(t query.Table, dimensions []string) map[string][]sale {
	cells := map[string][]sale{}
	for _, f := range s.within(t, nil, nil) {
		for totals := range 1 << len(dimensions) {
			var name []string
			for i, dimension := range dimensions {
				name = append(name, []string{f.members[dimension], "Total"}[totals>>i&1])
			}
			cells[strings.Join(name, " ")] = append(cells[strings.Join(name, " ")], f)
		}
	}
	return cells
}

// sum has an unknown for each part of each base.
func (s *survey) sum(sales []sale, quantity string) *naiveCell {
	c := &naiveCell{form: slices.Repeat([]*big.Rat{new(big.Rat)}, 2*len(s.bases)), sums: map[string]*big.Rat{}}
	sums := map[string]int64{}
	for _, f := range sales {
		for part, times := range quantities[quantity] {
			c.form[2*slices.Index(s.bases, f.base())+part] = big.NewRat(times, 1)
		}
		sums[f.firm] += f.value(quantity)
		c.sums[f.firm] = big.NewRat(sums[f.firm], 1)
	}
	return c
}

// reader has all that is published.
func (s *survey) reader() (r reader) {
	for range 2 * len(s.bases) {
		r.values = append(r.values, new(big.Rat))
	}
	for _, f := range s.sales {
		for part, value := range f.parts {
			unknown := r.values[2*slices.Index(s.bases, f.base())+part]
			unknown.Add(unknown, big.NewRat(value, 1))
		}
	}
	for _, t := range s.tables {
		for _, row := range s.shown[t.Name] {
			for _, measure := range t.Measures {
				r.known = addForm(r.known, s.sum(s.within(t, dimensionsOf(t), row), measure).form)
			}
		}
	}
	return r
}

func (s *survey) isUsed(measure string) bool {
	return slices.ContainsFunc(s.tables, func(t query.Table) bool { return slices.Contains(t.Measures, measure) })
}

// leak describes something that the reader can do and should not.
func (s *survey) leak() string {
	r := s.reader()
	// A reader who is not told that exports are a part of the total has only the equations.
	plain := reader{slices.Repeat([]*big.Rat{big.NewRat(-1, 1)}, len(r.values)), r.known}
	complete := s.isUsed("domestic") && s.isUsed("exports")
	for i, t := range s.tables {
		for name, cell := range s.sums(i) {
			for _, quantity := range slices.Sorted(maps.Keys(quantities)) {
				c, shown := s.sum(cell, quantity), slices.Contains(t.Measures, quantity)
				tested := shown || quantity == "exports" && s.isUsed("total") && s.isUsed("domestic") || quantity == "balance" && s.isUsed(quantity)
				switch {
				case !tested || c.level() == nil:
				case strings.HasPrefix(name, "left"):
					if shown || quantity == "exports" && slices.Contains(t.Measures, "total") && slices.Contains(t.Measures, "domestic") {
						return fmt.Sprintf("%s of %s in table %s is sensitive", quantity, name, t.Name)
					}
				case plain.computes(c.form):
					return fmt.Sprintf("%s of %s in table %s can be computed", quantity, name, t.Name)
				case shown && quantity != "balance" && (complete || len(t.Measures) == 1 && quantity == "total" && !s.isUsed("domestic") && !s.isUsed("exports")) &&
					!strings.HasPrefix(name, "between") && r.bounds(c.form, c.level()):
					return fmt.Sprintf("%s of %s in table %s is bounded too closely", quantity, name, t.Name)
				}
			}
		}
	}
	return ""
}

// sums lists a table's cells, what its published totals leave, and what lies between its bands and another table's.
func (s *survey) sums(table int) map[string][]sale {
	t := s.tables[table]
	own := dimensionsOf(t)
	sums := s.cells(t, own)
	for _, row := range s.shown[t.Name] {
		for _, along := range own {
			left := s.within(t, own, row)
			for _, part := range s.shown[t.Name] {
				beneath := part[along] != "Total" && !slices.ContainsFunc(own, func(name string) bool { return name != along && part[name] != row[name] })
				left = slices.DeleteFunc(left, func(f sale) bool { return beneath && f.members[along] == part[along] })
			}
			if len(left) > 0 {
				sums[fmt.Sprint("left of ", row, " along ", along)] = left
			}
		}
	}
	for _, other := range s.tables {
		if !slices.Contains(own, "eu") || !slices.Contains(dimensionsOf(other), "home") || !slices.Equal(t.Measures, other.Measures) {
			continue
		}
		shared := slices.DeleteFunc(slices.Clone(own), func(name string) bool { return !slices.Contains(dimensionsOf(other), name) })
		for name, cell := range s.cells(t, shared) {
			sums["between the bands in "+name] = slices.DeleteFunc(cell, func(f sale) bool { return f.members["eu"] != "e1" || f.members["home"] != "h0" })
		}
	}
	return sums
}

var measureSets = [][]string{
	{"total"}, {"domestic"}, {"total", "domestic"}, {"domestic", "exports"}, {"total", "domestic", "exports"}, {"domestic", "exports", "balance"},
}

func TestAReaderLearnsNothingFromRelatedMeasuresAndBands(t *testing.T) {
	hidden := 0
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 6))
		s, measures := randomSurvey(r, 2, 3, 1), measureSets[r.IntN(len(measureSets))]
		for i, bands := range []string{"eu", "home"} {
			if r.IntN(2) == 0 {
				measures = measureSets[r.IntN(len(measureSets))]
			}
			by := [][]string{{"region", bands}, {"region", bands}, {bands}, {"region", "eu"}}[r.IntN(4)]
			s.tables = append(s.tables, tableOf(fmt.Sprint("t", i), "", measures, by...))
		}
		plan := s.plan(s.sales, worldRules)
		if err := s.publish(t, plan); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if leak := s.leak(); leak != "" {
			t.Fatalf("seed %d: %s", seed, leak)
		}
		files := map[string]source.Source{"t0": s.file(s.tables[0]), "t1": s.file(s.tables[1])}
		if findings, err := query.Audit(t.Context(), plan, files, query.Options{}); err != nil || findings != nil {
			t.Fatalf("seed %d: the audit finds %v, %v", seed, findings, err)
		}
		hidden += min(1, len(s.cells(s.tables[0], dimensionsOf(s.tables[0])))-len(s.shown["t0"]))
	}
	if hidden < 20 {
		t.Errorf("only %d surveys have a hidden cell", hidden)
	}
}

// Each quarter brings its own table, and the last a table of the year too.
func TestAReaderOfAllReleasesLearnsNothing(t *testing.T) {
	const quarters = 3
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 7))
		s, measures := randomSurvey(r, 3, 1, quarters), measureSets[[]int{0, 0, 4}[seed%3]]
		for number := range quarters {
			for i, earlier := range s.tables {
				s.tables[i].Released = s.file(earlier)
			}
			quarter := fmt.Sprint("q", number)
			s.tables = append(s.tables, tableOf(quarter, quarter, measures, "region"))
			if number == quarters-1 {
				s.tables = append(s.tables, tableOf("year", "", measures, [][]string{{"region"}, {"region", "quarter"}}[r.IntN(2)]...))
			}
			known := slices.DeleteFunc(slices.Clone(s.sales), func(f sale) bool { return f.members["quarter"] > quarter })
			if err := s.publish(t, s.plan(known, worldRules)); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, quarter, err)
			}
		}
		if leak := s.leak(); leak != "" {
			t.Fatalf("seed %d: %s", seed, leak)
		}
	}
}

func TestAuditFindsTheIntervalOfAReader(t *testing.T) {
	bounded := 0
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 8))
		s := randomSurvey(r, 3, 2, 1)
		table := tableOf("t", "", []string{"exports"}, "region", "eu")
		s.tables = []query.Table{table}
		cells := s.cells(table, dimensionsOf(table))
		for _, name := range slices.Sorted(maps.Keys(cells)) {
			if region, eu, _ := strings.Cut(name, " "); strings.Contains(name, "Total") || r.IntN(5) == 0 {
				s.shown["t"] = append(s.shown["t"], map[string]string{"region": region, "eu": eu, "exports": "0"})
			}
		}
		strict := confidentiality.Rules{confidentiality.Frequency{Min: 3, Margin: new(decimal.New(300, 0))}}
		findings := must(query.Audit(t.Context(), s.plan(s.sales, strict), map[string]source.Source{"t": s.file(table)}, query.Options{}))
		for _, f := range slices.DeleteFunc(findings, func(f query.Finding) bool { return !strings.Contains(f.Problem, "exports) can be bounded") }) {
			form := s.sum(cells[strings.NewReplacer("region=", "", ", eu=", " ").Replace(f.Cell)], "exports").form
			value := f.Interval.Value.Rat()
			low, high := new(big.Rat).Sub(value, s.reader().reach(form, -1)), new(big.Rat).Add(value, s.reader().reach(form, 1))
			if f.Interval.Low.Rat().Cmp(low) != 0 || f.Interval.High.Rat().Cmp(high) != 0 {
				t.Fatalf("seed %d: %v, but a reader finds %v to %v", seed, f, low, high)
			}
			bounded++
		}
	}
	if bounded < 10 {
		t.Errorf("only %d cells were bounded", bounded)
	}
}

// Here eu is secret, and the reader does not know which of its leaves are empty.
func TestNoGroupIsKnownToBeAllInOneLeaf(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 9))
		s := randomSurvey(r, 4, 2, 1)
		emptied := map[string]string{"r0": "e0", "r1": fmt.Sprint("e", r.IntN(3)), "r2": fmt.Sprint("e", r.IntN(4))}
		all := s.sales
		s.sales = slices.DeleteFunc(slices.Clone(all), func(f sale) bool { return emptied[f.members["region"]] == f.members["eu"] })
		s.tables = []query.Table{tableOf("t", "", []string{"domestic"}, "region", "eu")}
		plan := s.plan(s.sales, worldRules)
		plan.Confidentiality.Secret = []string{"eu"}
		if err := s.publish(t, plan); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		// The reader's sums span the empty cells too.
		outsider := reader{values: s.reader().values}
		s.sales = all
		outsider.known = s.reader().known
		for region, leaf := range emptied {
			empty := s.within(s.tables[0], []string{"region", "eu"}, map[string]string{"region": region, "eu": leaf})
			if len(empty) > 0 && outsider.computes(s.sum(empty, "domestic").form) {
				t.Fatalf("seed %d: the reader knows that %s has nothing in %s", seed, region, leaf)
			}
		}
	}
}

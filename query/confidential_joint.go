package query

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/disclosure"
)

// A joint is the one fold under all the tables of a confidential plan. It is
// keyed on their dimensions, on the outcome of each filter and condition, and on
// the contributor.
type joint struct {
	scan       *scan
	keys       []key
	conditions map[string]*condition
	measures   []jointMeasure
	tables     []*table
	columns    [][]disclosure.Column // by table
	formulas   [][]expr.Aggregate    // that each column stands for
	fold       *fold
}

// A jointMeasure is the aggregates that differ only in their conditions. They
// agree on every fact that two of them take, and one less another is a cell too.
type jointMeasure struct {
	expr.Aggregate
	plain, grossed []partial
}

func (c *secrecy) newJoint(tables []*table) *joint {
	j := &joint{scan: c.scan, tables: tables, conditions: map[string]*condition{}}
	var sieves []*sieve
	for _, t := range tables {
		j.keys, sieves = unite(j.keys, t.keys()), unite(sieves, t.feed.sieves)
	}
	for _, d := range c.scan.dimensions {
		if d.dropsLate() {
			j.keyOf(d)
		}
	}
	for _, t := range tables {
		var filter []int
		if sieve := t.feed.sieves[0]; len(sieves) > 1 && len(sieve.tests) > 0 {
			filter = []int{j.keyOf(sieve)}
		}
		j.columns, j.formulas = append(j.columns, nil), append(j.formulas, nil)
		for _, a := range t.tested() {
			j.addColumn(a, filter)
			if a.Func == expr.Mean && c.Weight == "" { // with a sum, it gives the count away
				counter := partial{c.scan.countOf(a.plain.input), cube.Count}
				j.addColumn(tested{counter.input.Aggregate, counter, counter}, filter)
			}
		}
	}
	var partials []partial
	for _, m := range j.measures {
		partials = unite(unite(partials, m.plain), m.grossed)
	}
	j.fold = c.scan.newFeed(sieves...).foldFor(j.keys, c.contributor, partials)
	return j
}

func (j *joint) keyOf(k key) int {
	j.keys = unite(j.keys, []key{k})
	return slices.Index(j.keys, k)
}

// addColumn gives the last table a column.
func (j *joint) addColumn(a tested, filter []int) {
	column := disclosure.Column{Conditions: filter, Unweighted: a.plain.op != cube.Sum}
	if a.Where != nil {
		j.scan.byRow = true
		if j.conditions[a.Where.String()] == nil {
			j.conditions[a.Where.String()] = &condition{j.scan.input(expr.Aggregate{Func: expr.Count, Where: a.Where}), make([][]uint32, j.scan.options.Threads)}
		}
		column.Conditions = append(slices.Clone(filter), j.keyOf(j.conditions[a.Where.String()]))
	}
	bare := expr.Aggregate{Func: a.plain.input.Func, Value: a.Value}
	if column.Measure = slices.IndexFunc(j.measures, func(m jointMeasure) bool { return m.String() == bare.String() }); column.Measure < 0 {
		column.Measure, j.measures = len(j.measures), append(j.measures, jointMeasure{Aggregate: bare})
	}
	m, last := &j.measures[column.Measure], len(j.columns)-1
	m.plain, m.grossed = unite(m.plain, []partial{a.plain}), unite(m.grossed, []partial{a.grossed})
	if !slices.ContainsFunc(j.columns[last], func(other disclosure.Column) bool {
		return other.Measure == column.Measure && other.Unweighted == column.Unweighted && slices.Equal(other.Conditions, column.Conditions)
	}) {
		j.columns[last], j.formulas[last] = append(j.columns[last], column), append(j.formulas[last], a.Aggregate)
	}
}

// study loads the joint fold, once the tables are bound.
func (c *secrecy) study(ctx context.Context) (*disclosure.Study, error) {
	j := c.joint
	keys, values, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	study := &disclosure.Study{
		Keys: keys[:len(j.keys)], Contributors: keys[len(j.keys)],
		Tester: disclosure.NewTester(c.Rules), Memory: c.scan.options.Memory,
	}
	for _, m := range j.measures {
		amounts := disclosure.Amounts{Count: m.Func == expr.Count, Plain: overlay(m.plain, values)}
		if amounts.Grossed = amounts.Plain; m.grossed[0] != m.plain[0] {
			amounts.Grossed = overlay(m.grossed, values)
		}
		study.Measures = append(study.Measures, amounts)
	}
	for i, t := range j.tables {
		made := disclosure.Table{Columns: j.columns[i], Withheld: !t.Publish}
		for _, a := range t.axes {
			made.Axes = append(made.Axes, disclosure.Axis{Key: slices.Index(j.keys, key(a.dimension)), Graph: a.shown, Recode: a.recode, Wanted: a.wanted})
		}
		if t.targets != nil {
			made.Targets = &t.targets.Targets
		}
		study.Tables = append(study.Tables, made)
	}
	return study, nil
}

// load returns the fold as a column for each key and for each partial.
func (j *joint) load(ctx context.Context) (keys [][]uint32, values map[partial]*decimal.Vector, err error) {
	view := j.fold.view(j.fold.keys, j.fold.partials, func(k key) []uint32 {
		if d, ok := k.(*dimension); ok {
			return (&axis{dimension: d}).codes()
		}
		return nil
	})
	keys, states := make([][]uint32, len(j.fold.keys)), view.Blank()
	var into []uint32
	err = view.Each(func(chunk *cube.Chunk) error {
		into = into[:0]
		for entry := range chunk.Rows {
			into = append(into, uint32(len(keys[0])+entry))
		}
		for i, codes := range chunk.Codes {
			keys[i] = append(keys[i], codes...)
		}
		for i, state := range states {
			state.Resize(len(keys[0]))
			state.Merge(into, chunk.States[i], chunk.Rows, nil)
		}
		return ctx.Err()
	})
	values = map[partial]*decimal.Vector{}
	for i, p := range j.fold.partials {
		values[p] = vectorOf(states[i])
	}
	return keys, values, err
}

// overlay returns, for each row, the value of whichever partial has one.
func overlay(partials []partial, values map[partial]*decimal.Vector) *decimal.Vector {
	all := values[partials[0]]
	for _, p := range partials[1:] {
		for row, more := 0, values[p]; row < all.Len(); row++ {
			if all.IsEmpty(row) || p.op == cube.Count && all.Ints[row] == 0 {
				all.SetFrom(row, more, row)
			}
		}
	}
	return all
}

package query

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/formula"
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
	columns    [][]jointColumn // by table
	fold       *fold
}

// A jointMeasure is the aggregates that differ only in their conditions. They
// agree on every fact that two of them take, and one less another is a cell too.
type jointMeasure struct {
	name           string
	count          bool
	plain, grossed []partial
}

// A jointColumn is an aggregate that a table shows.
type jointColumn struct {
	disclosure.Column
	tested
	// through is the count by which the table shows this one, unless it skips some facts.
	through *partial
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
	shown := make([][]tested, len(tables))
	for i, t := range tables {
		shown[i] = c.shownBy(t)
	}
	kin := kinOf(shown)
	for i, t := range tables {
		var filter []int
		if sieve := t.feed.sieves[0]; len(sieves) > 1 && len(sieve.tests) > 0 {
			filter = []int{j.keyOf(sieve)}
		}
		j.columns = append(j.columns, j.columnsOf(shown[i], kin, filter))
	}
	var partials []partial
	for _, m := range j.measures {
		partials = unite(unite(partials, m.plain), m.grossed)
	}
	j.fold = c.scan.newFeed(sieves...).foldFor(j.keys, c.contributor, partials)
	return j
}

// shownBy returns what a table's rows tell a reader.
func (c *secrecy) shownBy(t *table) (shown []tested) {
	for _, a := range t.tested() {
		shown = append(shown, a)
		if a.Func == formula.Mean && c.Weight == "" { // with a sum, it gives the count away
			counter := partial{c.scan.countOf(a.plain.input), state.Count}
			shown = append(shown, tested{counter.input.Aggregate, counter, counter})
		}
	}
	return shown
}

func (j *joint) keyOf(k key) int {
	j.keys = unite(j.keys, []key{k})
	return slices.Index(j.keys, k)
}

// columnsOf returns a table's own columns, and then those that they give away.
func (j *joint) columnsOf(shown []tested, kin map[string][]core, filter []int) (columns []jointColumn) {
	for _, a := range shown {
		columns = append(columns, j.column(a, filter))
	}
	for _, a := range shown {
		for _, core := range coresShownBy(a.Aggregate, kin[a.measure()]) {
			column := j.column(j.scan.tested(core), filter)
			if a.Func == formula.Count {
				column.through = &a.plain
			}
			columns = append(columns, column)
		}
	}
	return columns
}

// column has the fold carry an aggregate, and tell apart the facts that it takes.
func (j *joint) column(a tested, filter []int) jointColumn {
	column := disclosure.Column{Conditions: filter, Unweighted: a.plain.op != state.Sum}
	if a.Where != nil {
		j.scan.byRow = true
		if j.conditions[a.Where.String()] == nil {
			j.conditions[a.Where.String()] = &condition{j.scan.input(formula.Aggregate{Func: formula.Count, Where: a.Where}), make([][]uint32, j.scan.options.Threads)}
		}
		column.Conditions = append(slices.Clone(filter), j.keyOf(j.conditions[a.Where.String()]))
	}
	name := a.measure()
	if column.Measure = slices.IndexFunc(j.measures, func(m jointMeasure) bool { return m.name == name }); column.Measure < 0 {
		column.Measure, j.measures = len(j.measures), append(j.measures, jointMeasure{name: name, count: a.Func == formula.Count})
	}
	m := &j.measures[column.Measure]
	m.plain, m.grossed = unite(m.plain, []partial{a.plain}), unite(m.grossed, []partial{a.grossed})
	return jointColumn{Column: column, tested: a}
}

// settled returns a table's columns, each once, and without those that the facts show it not to give away.
func settled(columns []jointColumn, values map[partial]*decimal.Vector) (kept []jointColumn) {
	for _, c := range columns {
		repeated := slices.ContainsFunc(kept, func(other jointColumn) bool {
			return other.Measure == c.Measure && other.Unweighted == c.Unweighted && slices.Equal(other.Conditions, c.Conditions)
		})
		if !repeated && (c.through == nil || slices.Equal(values[*c.through].Ints, values[c.plain].Ints)) {
			kept = append(kept, c)
		}
	}
	return kept
}

// study loads the joint fold, once the tables are bound.
func (c *secrecy) study(ctx context.Context) (*disclosure.Study, error) {
	j := c.joint
	keys, values, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	for i, columns := range j.columns {
		j.columns[i] = settled(columns, values)
	}
	study := &disclosure.Study{
		Keys: keys[:len(j.keys)], Contributors: keys[len(j.keys)],
		Tester: disclosure.NewTester(c.Rules), Memory: c.scan.options.Memory,
	}
	for _, m := range j.measures {
		amounts := disclosure.Amounts{Count: m.count, Plain: overlay(m.plain, values)}
		if amounts.Grossed = amounts.Plain; m.grossed[0] != m.plain[0] {
			amounts.Grossed = overlay(m.grossed, values)
		}
		study.Measures = append(study.Measures, amounts)
	}
	for i, t := range j.tables {
		made := disclosure.Table{Withheld: !t.Publish}
		for _, column := range j.columns[i] {
			made.Columns = append(made.Columns, column.Column)
		}
		for axis, a := range t.axes {
			made.Axes = append(made.Axes, j.axisOf(a, axis < len(t.By)))
		}
		if t.targets != nil {
			made.Targets = &t.targets.Targets
		}
		study.Tables = append(study.Tables, made)
	}
	return study, nil
}

func (j *joint) axisOf(a *axis, listed bool) disclosure.Axis {
	made := disclosure.Axis{Key: slices.Index(j.keys, key(a.dimension)), Graph: a.shown, Recode: a.recode, Wanted: a.wanted}
	if !listed {
		made.StandsAt = a.constant(1)
	}
	readsToo := func(column string) bool {
		return slices.ContainsFunc(a.columns(), func(own string) bool { return sameColumn(own, column) })
	}
	for i, k := range j.keys {
		if d, ok := k.(*dimension); ok && d != a.dimension && slices.ContainsFunc(d.columns(), readsToo) {
			made.Twins = append(made.Twins, i)
		}
	}
	return made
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
			if all.IsEmpty(row) || p.op == state.Count && all.Ints[row] == 0 {
				all.SetFrom(row, more, row)
			}
		}
	}
	return all
}

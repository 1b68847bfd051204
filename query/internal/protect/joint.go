package protect

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/where"
)

// tested is an aggregate as the rules see it: a count, or a sum without and with sampling weights.
type tested struct {
	formula.Aggregate
	plain, grossed measure.Partial
	// mean is set for the count behind one, unless the job gives that count exactly.
	mean *tested
}

// name is the same for aggregates that differ only in their conditions.
func (a tested) name() string {
	return formula.Aggregate{Func: a.plain.Input.Func, Value: a.Value}.String()
}

func testedAs(inputs *measure.Inputs, a formula.Aggregate) tested {
	if a.Func == formula.Count {
		return testedCount(inputs.Of(a))
	}
	sum, op := inputs.SumOf(a), state.Sum
	if a.Func == formula.Mean {
		op = state.PlainSum
	}
	return tested{Aggregate: a, plain: measure.Partial{Input: sum, Op: op}, grossed: measure.Partial{Input: inputs.GrossedUp(sum), Op: op}}
}

func testedCount(counter *measure.Input) tested {
	count := measure.Partial{Input: counter, Op: state.Count}
	return tested{Aggregate: counter.Aggregate, plain: count, grossed: count}
}

// tested returns what the rules must judge in each of the table's cells.
func (t Table) tested() (all []tested) {
	for _, a := range t.Formulas.Aggregates {
		all = append(all, testedAs(t.Scan.Inputs, a))
	}
	return all
}

// A joint is the one fold under all the tables of a confidential plan. It is
// keyed on their dimensions, on the outcome of each filter and condition, and on
// the contributor.
type joint struct {
	scan         *scan.Plan
	keys         []pass.Key
	conditions   map[string]*condition
	measures     []jointMeasure
	columns      [][]jointColumn // by table
	filters      [][]int         // by table
	combinations []disclosure.Combination
	sizes        *measure.Partial // counts the facts, if the study needs that
	fold         *scan.Fold
}

// A jointMeasure is the aggregates that differ only in their conditions. They
// agree on every fact that two of them take, and one less another is a cell too.
type jointMeasure struct {
	name           string
	count          bool
	plain, grossed []measure.Partial
}

// A jointColumn is an aggregate that a table shows.
type jointColumn struct {
	disclosure.Column
	tested
	// through is the count by which the table shows this one, unless it skips some facts.
	through *measure.Partial
}

func (p *Plan) newJoint() *joint {
	j := &joint{scan: p.scan, conditions: map[string]*condition{}}
	var filters []*where.Set
	open, shown := make([]*where.Set, len(p.tables)), make([][]tested, len(p.tables))
	for i, t := range p.tables {
		j.keys = scan.Union(j.keys, t.Keys()...)
		open[i] = p.openFilters(i)
		filters = scan.Union(filters, open[i])
		shown[i] = p.shownBy(t)
	}
	for _, s := range p.secrets {
		j.keyOf(s.Dimension)
		for i := range p.tables {
			if s.filters[i] != nil {
				j.keyOf(s.filters[i])
				filters = append(filters, s.filters[i]) // a set is a key only in a feed that applies it
			}
		}
	}
	j.keys = scan.Union(j.keys, p.scan.DeferredKeys()...)
	equivalents := equivalentsOf(shown)
	for i, t := range p.tables {
		var filter []int
		if len(filters) > 1 && len(open[i].Filters) > 0 {
			filter = []int{j.keyOf(open[i])}
		}
		j.columns = append(j.columns, j.columnsOf(shown[i], equivalents))
		j.filters = append(j.filters, filter)
		for _, linear := range t.Formulas.Linears() {
			j.addCombination(linear)
		}
	}
	for _, linear := range innerDifferences(slices.Concat(shown...)) {
		j.addCombination(linear)
	}
	j.relateSums()
	var partials []measure.Partial
	if j.sizes != nil {
		partials = append(partials, *j.sizes)
	}
	for _, m := range j.measures {
		partials = scan.Union(partials, slices.Concat(m.plain, m.grossed)...)
	}
	j.fold = p.scan.NewFeed(filters...).FoldFor(j.keys, p.contributor, partials)
	return j
}

// shownBy returns what a table's rows tell a reader.
func (p *Plan) shownBy(t Table) (shown []tested) {
	for _, a := range t.tested() {
		shown = append(shown, a)
		if a.Func == formula.Mean && p.Weight == "" { // with a sum, it gives the count away
			count := testedCount(p.scan.Inputs.CountOf(a.plain.Input))
			if !p.givesCount(a, count) {
				count.mean = &a
			}
			shown = append(shown, count)
		}
	}
	return shown
}

// givesCount reports whether any table has the count behind a mean, or its sum in some unit.
func (p *Plan) givesCount(mean, count tested) bool {
	gives := func(other tested) bool {
		isSum := other.Func == formula.Sum && normalFormOf(other.Aggregate).isEquivalent(normalFormOf(mean.Aggregate))
		return isSum || other.Func == formula.Count && other.name() == count.name()
	}
	return slices.ContainsFunc(p.tables, func(t Table) bool { return slices.ContainsFunc(t.tested(), gives) })
}

func (j *joint) keyOf(k pass.Key) int {
	j.keys = scan.Union(j.keys, k)
	return slices.Index(j.keys, k)
}

// columnsOf returns a table's own columns, and then those that they give away.
func (j *joint) columnsOf(shown []tested, equivalents map[string][]normalForm) (columns []jointColumn) {
	for _, a := range shown {
		columns = append(columns, j.column(a))
	}
	for _, a := range shown {
		for _, form := range formsShownBy(a.Aggregate, equivalents[a.name()]) {
			given := testedAs(j.scan.Inputs, form)
			given.mean = a.mean
			column := j.column(given)
			if a.Func == formula.Count {
				column.through = &a.plain
			}
			columns = append(columns, column)
		}
	}
	return columns
}

// column has the fold carry an aggregate, and tell apart the facts that it takes.
func (j *joint) column(a tested) jointColumn {
	column := disclosure.Column{Name: a.String(), Measure: j.measureOf(a), Unweighted: a.plain.Op != state.Sum}
	if a.mean != nil {
		column.Implied, column.Mean = true, j.measureOf(*a.mean)
	}
	if a.Where != nil {
		column.Conditions = []int{j.keyOf(j.conditionOf(a.Where))}
	}
	return jointColumn{Column: column, tested: a}
}

func (j *joint) conditionOf(where *formula.Node) *condition {
	j.scan.ByRow = true
	name := where.String()
	if j.conditions[name] == nil {
		j.conditions[name] = &condition{j.scan.Inputs.Of(formula.Aggregate{Func: formula.Count, Where: where})}
	}
	return j.conditions[name]
}

func (j *joint) measureOf(a tested) int {
	name := a.name()
	at := slices.IndexFunc(j.measures, func(m jointMeasure) bool { return m.name == name })
	if at < 0 {
		at = len(j.measures)
		j.measures = append(j.measures, jointMeasure{name: name, count: a.Func == formula.Count})
	}
	m := &j.measures[at]
	m.plain, m.grossed = scan.Union(m.plain, a.plain), scan.Union(m.grossed, a.grossed)
	return at
}

package formula

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/source"
)

// Formulas are the measures of one table.
type Formulas struct {
	// Aggregates are what must be rolled up for them, each once.
	Aggregates []Aggregate

	measures *Measures
	// These hold indexes of terms: the aggregates as above, the measures that were
	// selected, and all measures that are needed, each after those that it uses.
	aggregates, selected, needed []int
}

// Select returns the measures of those names, in that order. Nil selects all.
func (m *Measures) Select(names []string) (*Formulas, error) {
	if names == nil {
		names = m.names
	}
	f, seen := &Formulas{measures: m}, map[int]bool{}
	for _, name := range names {
		i, err := m.find(name)
		if err != nil {
			return nil, err
		}
		f.selected = append(f.selected, i)
		f.need(i, seen)
	}
	return f, nil
}

func (f *Formulas) need(i int, seen map[int]bool) {
	if seen[i] {
		return
	}
	seen[i] = true
	t := f.measures.terms[i]
	if t.aggregate != nil {
		f.Aggregates, f.aggregates = append(f.Aggregates, *t.aggregate), append(f.aggregates, i)
		return
	}
	for n := range t.formula.all() {
		if n.Op == opRolledUp {
			f.need(n.slot, seen)
		}
	}
	f.needed = append(f.needed, i)
}

// Rewrite applies [Node.Rewrite] to the Aggregates, and tells it in which measure each stands.
func (f *Formulas) Rewrite(with func(measure Definition, c Comparison) (*Node, error)) error {
	for i := range f.Aggregates {
		a, measure := &f.Aggregates[i], f.measures.terms[f.aggregates[i]].Definition
		for _, part := range []**Node{&a.Value, &a.Where} {
			var err error
			*part, err = (*part).Rewrite(func(c Comparison) (*Node, error) { return with(measure, c) })
			if err != nil {
				return measure.fail("measure", err)
			}
		}
	}
	return nil
}

// Direct gives the index in Aggregates of the one that a measure is no more than.
func (f *Formulas) Direct(measure int) (aggregate int, ok bool) {
	terms := f.measures.terms
	a := f.measures.aggregateOf(terms[f.selected[measure]].formula)
	if a == nil {
		return 0, false
	}
	return slices.IndexFunc(f.aggregates, func(i int) bool { return terms[i].aggregate == a }), true
}

// A Combiner works out measures from aggregates that have been rolled up.
type Combiner struct {
	formulas *Formulas
	steps    []numberStep // for each measure that is needed
	scope    scope
	out      []*decimal.Vector
}

// NewCombiner returns a combiner for one worker.
func (f *Formulas) NewCombiner() *Combiner {
	c := &Combiner{formulas: f, scope: scope{slots: make([]source.Numbers, len(f.measures.terms)), noSums: map[int][]bool{}}}
	maker := stepMaker{program: &program{rolledUp: true}}
	for _, i := range f.needed {
		c.steps = append(c.steps, maker.number(f.measures.terms[i].formula))
	}
	return c
}

// Combine takes a vector of so many rows for each of the Aggregates, and returns
// one for each measure. They are read-only and valid until the next call, and a
// direct measure is its aggregate's vector. With no rows, they still tell each
// measure's scale, and whether it is exact.
func (c *Combiner) Combine(rows int, aggregates []*decimal.Vector) ([]*decimal.Vector, error) {
	f, slots := c.formulas, c.scope.slots
	c.scope.count, c.out = rows, c.out[:0]
	for i, vector := range aggregates {
		slots[f.aggregates[i]].Vector = vector
	}
	for i, step := range c.steps {
		slots[f.needed[i]] = step.numbers(&c.scope)
	}
	for _, i := range f.selected {
		if faults := slots[i].Faults; len(faults) > 0 {
			return nil, f.measures.terms[i].fail("measure", faults[0].Err)
		}
		c.out = append(c.out, slots[i].Vector)
	}
	return c.out, nil
}

// CombineCalculated is [Combiner.Combine] for rows of which some may be calculated. By
// aggregate, noSums is nil or marks those whose formula does more than add and subtract.
// An empty value there does not subtract as 0: a margin less no margin is no variance.
func (c *Combiner) CombineCalculated(rows int, aggregates []*decimal.Vector, noSums [][]bool) ([]*decimal.Vector, error) {
	clear(c.scope.noSums)
	for i, marked := range noSums {
		c.scope.noSums[c.formulas.aggregates[i]] = marked
	}
	return c.Combine(rows, aggregates)
}

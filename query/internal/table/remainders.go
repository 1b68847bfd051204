package table

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// A Sum is one of a table's aggregates that is a sum.
type Sum struct {
	formula.Aggregate
	// Position is its own among the aggregates, and State that of its state among the [Plan.Partials].
	Position, State int
}

// Sums lists the aggregates that see a remainder. Of those that share a state, it has the first.
func (p *Plan) Sums() (sums []Sum) {
	for i, a := range p.aggregates {
		if a.Func == formula.Sum && a.layer == p.layers[0] && !slices.ContainsFunc(sums, func(s Sum) bool { return s.State == a.state }) {
			sums = append(sums, Sum{a.Aggregate, i, a.state})
		}
	}
	return sums
}

// Lists reports whether the table's check lists a reported total of a sum, if that has no parts.
func (p *Plan) Lists(sum Sum, reported *decimal.Vector, cell int) bool {
	isMeasure := func(m int) bool {
		i, _ := p.Formulas.Direct(m)
		return p.aggregates[i].state == sum.State
	}
	return p.Check != nil && slices.ContainsFunc(p.plainSums(), isMeasure) && p.tolerance.ExceededByAll(reported, cell)
}

// takesRemainders reports whether some dimension has inner: rest.
func (p *Plan) takesRemainders() bool {
	return slices.ContainsFunc(p.Scan.Declared, func(d *members.Dimension) bool { return d.Inner == members.Rest })
}

// Lifted lists the table's filters that its feed does not apply, since some function looks past them.
func (p *Plan) Lifted() []*where.Set { return p.derivation.Lifted() }

// refuseRepeatedSums follows the aggregates.
func (p *Plan) refuseRepeatedSums() error {
	for _, a := range p.aggregates {
		if a.Func == formula.Sum && a.layer != p.layers[0] && p.takesRemainders() {
			return fmt.Errorf("%s does not go with inner: rest, since a remainder belongs to no key; leave the repeats out with the source's unique", a.Aggregate)
		}
	}
	return nil
}

// showReportedTotals has a rollup of some layers count the totals under inner: rest as facts.
// So a guard sees the unit of a total whose remainder would go into a cell.
func (t *Table) showReportedTotals(layers []*Layer, spec *roll.Spec) {
	for i, l := range layers {
		for key, k := range l.fold.Keys {
			d, ok := k.(*members.Dimension)
			if !ok || d.Inner != members.Rest {
				continue
			}
			axis := d.Encoder(t.scan.Pass).Axis()
			if shown := slices.IndexFunc(t.Axes, func(a *members.Axis) bool { return a.Dimension == d }); shown >= 0 {
				axis = t.Axes[shown]
			}
			spec.Layers[i].Cells.(*cube.View).Codes[key], _ = axis.ReportedCodes()
		}
	}
}

// Remainders are what reported totals have beyond their parts, under inner: rest. They are
// base cells without facts, so that only sums see them.
type Remainders struct {
	// Its States are one for each of the table's [Plan.Partials].
	derive.Remainders
	// Place says where a cell's total was reported.
	Place func(cell int) source.Place
}

// NewRemainders returns that many, with empty states and no codes yet.
func (t *Table) NewRemainders(cells int) *Remainders {
	r := &Remainders{Remainders: derive.Remainders{Len: cells, Passes: map[pass.Key][]bool{}}}
	for _, p := range t.Partials() {
		r.States = append(r.States, &state.Numbers{Op: p.Op})
	}
	r.States.Resize(cells)
	return r
}

// AddRemainders makes them part of every rollup from now on.
func (t *Table) AddRemainders(r *Remainders) {
	t.Remainders = r
	for _, sum := range t.Sums() {
		t.aggregates[sum.Position].values.Reader(t.scan.Pass).Cover(r.States[sum.State].(*state.Numbers))
	}
}

// Remainder prints what one of the remainders brings to an aggregate.
func (t *Table) Remainder(aggregate, cell int) string {
	a := t.aggregates[aggregate]
	if a.Func != formula.Sum {
		return ""
	}
	return string(t.Remainders.States[a.state].(*state.Numbers).Vector().Append(nil, cell, t.Extent(aggregate).Scale))
}

// withRemainders returns the base cells of the first layer, whose keys are some order of the axes, and the remainders.
func (t *Table) withRemainders(cells cube.Cells, axes []*members.Axis) cube.Cells {
	if t.Remainders == nil {
		return cells
	}
	var codes [][]uint32
	for _, a := range axes {
		codes = append(codes, t.Remainders.CodesOn(a))
	}
	return t.Remainders.Extend(cells, codes, nil)
}

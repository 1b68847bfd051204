package derive

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// Base is what a table has once its facts are read.
type Base struct {
	Scan *scan.Scan
	// Axes are the Shown ones, and then the weighted ones that each want one member.
	Axes  []*members.Axis
	Shown int
	// Tops has, by shown axis, its top members or nil.
	Tops []*Top
	// Layers starts with the one that has no trailing key.
	Layers     []Layer
	Aggregates []Aggregate
	// Codes says what the ids of a key stand for under all the table's filters.
	Codes func(pass.Key) []uint32
	// Remainders returns nil if there are none.
	Remainders func() *Remainders
	// Settle works an aggregate out from the states of its layer.
	Settle func(aggregate int, states []cube.State) (*decimal.Vector, error)

	Empty    bool
	Strategy roll.Strategy
	MaxCells int64
}

// A Layer is some states of a fold.
type Layer struct {
	Fold     *scan.Fold
	Partials []measure.Partial
	Trailing pass.Key
	Reduce   *roll.Trailing
	// Guards, unless nil, says that Reduce makes no states, but refuses a cell in which these aggregates would be wrong.
	Guards []int
}

// Top is the leaves that an axis shows between its root and (other).
type Top struct {
	Leaves []uint32
	// Only, unless empty, is the one of those rows that is wanted.
	Only string
}

// An Error is one that a table's cells cause, and that does not yet name the table.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// An Aggregate says where its first state is.
type Aggregate struct{ Layer, State int }

// A Table is a [Plan] in one run.
type Table struct {
	*Plan
	Base
	// axes are those of the base, and then the plan's other dimensions.
	axes   []*axis
	routes []*route
	// own is the route without a step.
	own *route
}

// Bind follows each path from each member that the table may write.
func (p *Plan) Bind(ctx context.Context, base Base) (*Table, error) {
	t := &Table{Plan: p, Base: base}
	if err := t.bindAxes(); err != nil {
		return nil, err
	}
	clocks := map[*clockPlan]*clock{}
	for _, planned := range p.clocks {
		clocks[planned] = t.newClock(planned)
	}
	for _, planned := range append([]*path{{}}, p.paths...) {
		bound, err := t.newRoute(ctx, planned, clocks[planned.clock])
		if err != nil {
			return nil, err
		}
		t.routes = append(t.routes, bound)
	}
	t.own, t.routes = t.routes[0], t.routes[1:]
	return t, nil
}

// MayRefuse reports whether a balance or a guard may find fault with the rows.
func (t *Table) MayRefuse() bool {
	return slices.ContainsFunc(t.Layers, func(l Layer) bool { return l.Guards != nil }) ||
		slices.ContainsFunc(t.routes, func(r *route) bool { return r.mayRefuse })
}

// A Part takes one stretch of the table after another, as a [roll.Part] does.
type Part interface {
	// AddAggregates takes some rows: their members on the shown axes, and a vector for each aggregate.
	// For noSums, see [formula.Combiner.CombineCalculated].
	AddAggregates(rows int, members [][]uint32, aggregates []*decimal.Vector, noSums [][]bool) error
	Flush() error
}

// Run delivers the rows. Order lists the shown axes, slowest first, and is also that
// of the members in the targets and in what is delivered.
func (t *Table) Run(ctx context.Context, order []int, targets *roll.Targets, newPart func() Part) error {
	return parallel.InOrder(ctx, t.Scan.Workers, func() parallel.Worker[task] { return deliverer{newPart()} }, func(submit func(task) error) error {
		w := &work{Table: t, ctx: ctx, order: order, submit: submit, limit: t.rowsThatFit(), targeted: targets != nil, sheets: &sheets{}}
		if targets != nil {
			return w.deliverTargets(targets)
		}
		var all box
		for _, a := range t.axes[:t.Shown] {
			all = append(all, a.wanted)
		}
		if t.Empty && t.MaxCells > 0 && all.size() > float64(t.MaxCells) {
			return &roll.TooManyCellsError{Limit: t.MaxCells}
		}
		return w.deliverBox(all)
	})
}

// FewestRows is how many rows are worked out at a time under any budget, since each
// box reads all the base cells. Tests lower it.
var FewestRows = 1 << 16

// rowsThatFit reckons with each row's members in a few lists and sheets, and its states and values.
func (t *Table) rowsThatFit() int {
	const most = 1 << 28 // rows are numbered in 32 bits
	perRow := int64(128 + 32*len(t.axes) + 32*len(t.aggregates))
	return int(min(most, max(int64(FewestRows), t.Scan.Budget.ForRollup()/perRow)))
}

// A box is the rows that have, on each shown axis, one of some members.
type box [][]uint32

func (b box) size() float64 {
	size := 1.0
	for _, list := range b {
		size *= float64(len(list))
	}
	return size
}

// errTooLarge has a box cut in two.
var errTooLarge = errors.New("the rows do not fit in memory")

// work is one reading of a table.
type work struct {
	*Table
	ctx      context.Context
	order    []int
	submit   func(task) error
	targeted bool
	// limit is the most rows to hold, and split the axis on which more would be cut, or -1.
	limit, split int
	delivered    int64
	sheets       *sheets
	// reached is set where the rows are worked out a stretch at a time. One sheet then serves all.
	reached map[*route][][]bool
}

func (w *work) deliverBox(b box) error {
	if b.size() == 0 {
		return nil
	}
	w.split = -1
	if at := slices.IndexFunc(w.order, func(axis int) bool { return len(b[axis]) > 1 }); at >= 0 {
		w.split = w.order[at]
	}
	rows, err := w.rowsIn(b)
	if err == nil {
		return w.deliver(rows)
	}
	if !errors.Is(err, errTooLarge) {
		return err
	}
	w.sheets = &sheets{}
	axis := w.split
	for half := range slices.Chunk(b[axis], (len(b[axis])+1)/2) {
		part := slices.Clone(b)
		part[axis] = half
		if err := w.deliverBox(part); err != nil {
			return err
		}
	}
	return nil
}

// exceeds reports whether so many rows should be cut in two.
func (w *work) exceeds(rows int) bool { return w.split >= 0 && rows > w.limit }

func (w *work) deliverTargets(targets *roll.Targets) error {
	for first := 0; first < targets.Len; first += w.limit {
		rows := cells{count: min(w.limit, targets.Len-first), at: make([][]uint32, w.Shown)}
		for i, axis := range w.order {
			rows.at[axis] = targets.Codes[i][first : first+rows.count]
		}
		if err := w.deliver(rows); err != nil {
			return err
		}
	}
	return nil
}

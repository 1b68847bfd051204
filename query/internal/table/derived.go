package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// Derives reports whether the table reads other cells, or has rows that no fact names.
// Then package derive works it out, and not one plain rollup.
func (p *Plan) Derives() bool {
	return p.derivation.ReadsOtherCells() || p.calculates() || p.hasTop()
}

func (p *Plan) hasTop() bool {
	return slices.ContainsFunc(p.By, func(by By) bool { return by.Top != nil })
}

func (p *Plan) calculates() bool {
	return slices.ContainsFunc(p.axes[:len(p.By)], func(a plannedAxis) bool { return a.dimension.Shows(a.selection) }) ||
		slices.ContainsFunc(p.derivation.Dimensions, func(d *members.Dimension) bool { return d.Rows != nil })
}

// watchOperands has a misspelt member in a calculated row refused, as one in a filter is. It would count as 0.
func (p *Plan) watchOperands() error {
	dimensions := slices.Clone(p.derivation.Dimensions)
	for _, a := range p.axes[:len(p.By)] {
		if a.dimension.Shows(a.selection) {
			dimensions = scan.Union(dimensions, a.dimension)
		}
	}
	for _, d := range dimensions {
		for i, row := range d.Rows {
			for _, name := range row.Members {
				p.Scan.Glossary.WatchMember(d, name, d.Calculated[i].At, "calculated row "+text.Quote(d.Calculated[i].Name))
			}
		}
	}
	return nil
}

// prepareRuns has each calendar whose empty periods are written see all the facts.
func (p *Plan) prepareRuns() error {
	for i := range p.By {
		a := &p.axes[i]
		if a.dimension.IsCalendar() && (p.Empty && p.Targets == nil || p.derivation.Windowed(a.dimension)) {
			a.dimension.NeedRun()
			a.selection.WholeRun = true
		}
	}
	return nil
}

// bindDerived follows the binding of the axes.
func (t *Table) bindDerived() error {
	for i, a := range t.Axes {
		if selection := t.axes[i].selection; selection.WholeRun && t.Empty && selection.Members == nil {
			a.WantOnly(t.derivation.Allowed(a.Dimension))
		}
		if !t.Derives() {
			continue
		}
		if err := a.AddCalculated(t.axes[i].selection); err != nil {
			return err
		}
	}
	return nil
}

// Derived returns the table as package derive works it out. The first call ranks its top members.
func (t *Table) Derived(ctx context.Context) (_ *derive.Table, err error) {
	if t.derived != nil {
		return t.derived, nil
	}
	base := derive.Base{
		Scan: t.scan, Axes: t.Axes, Shown: len(t.By), Tops: make([]*derive.Top, len(t.By)), Codes: t.codes, Settle: t.settle, Remainders: t.remainderCells,
		Empty: t.Empty || len(t.By) == 0, Strategy: t.options.Strategy, MaxCells: t.options.MaxCells,
	}
	for i := range t.By {
		if base.Tops[i], err = t.rank(ctx, i); err != nil {
			return nil, err
		}
	}
	for _, l := range t.layers {
		made := derive.Layer{Fold: l.fold, Partials: l.partials, Trailing: l.Trailing}
		if l.Trailing != nil {
			made.Reduce = l.Reduce(t.scan.Pass)
		}
		base.Layers = append(base.Layers, made)
	}
	for _, g := range t.guards {
		if test := g.Judge(t, t.scan.Pass); test != nil {
			base.Layers = append(base.Layers, derive.Layer{Fold: g.layer.fold, Partials: g.Partials, Trailing: g.Key, Reduce: test, Guards: g.Aggregates})
		}
	}
	for _, a := range t.aggregates {
		base.Aggregates = append(base.Aggregates, derive.Aggregate{Layer: slices.Index(t.layers, a.layer), State: a.state})
	}
	if t.derived, err = t.derivation.Bind(ctx, base); err != nil {
		return nil, t.Fail(err)
	}
	return t.derived, nil
}

// Scopes lists the cells in which the table adds up an input. It follows [Table.VerifyDerived].
func (t *Table) Scopes(input *measure.Input) []derive.Scope {
	if t.derived == nil {
		return []derive.Scope{{Axes: t.Axes, Moved: make([]bool, len(t.Axes))}}
	}
	return t.derived.Scopes(input)
}

func (t *Table) remainderCells() *derive.Remainders {
	if t.Remainders == nil {
		return nil
	}
	return &t.Remainders.Remainders
}

func (p *Plan) refuseUnseenRemainders() error {
	if !p.takesRemainders() {
		return nil
	}
	return p.derivation.RefuseRemainders()
}

// settle works out one aggregate from the states of its layer.
func (t *Table) settle(aggregate int, states []cube.State) (*decimal.Vector, error) {
	f := t.Rollup().newFinisher(nil, nil)
	if err := f.settle(aggregate, states); err != nil {
		return nil, fmt.Errorf("%s: %w", t.aggregates[aggregate], err)
	}
	return f.aggregates[aggregate], nil
}

// VerifyDerived meets the errors of balances and guards before any row is written. It
// ranks the top members, and so follows the remainders.
func (t *Table) VerifyDerived(ctx context.Context) error {
	if !t.Derives() {
		return nil
	}
	d, err := t.Derived(ctx)
	if err != nil || !d.MayRefuse() {
		return err
	}
	return t.scan.Problems.Tolerate(t.Rollup().derive(ctx, func() derive.Part { return discarder{} }))
}

func (discarder) AddAggregates(int, [][]uint32, []*decimal.Vector, [][]bool) error { return nil }

// deriveKeys gives the keys of a result the members that no fact names.
func (r Rollup) deriveKeys(ctx context.Context, keys []result.Key) error {
	d, err := r.table.Derived(ctx)
	for i := 0; i < len(keys) && err == nil; i++ {
		written, derived := d.Written(slices.Index(r.table.Axes, r.axes[i]))
		keys[i].Frame, keys[i].Derived = (*frame.Frame)(written), derived
	}
	return err
}

// finish delivers the rollup's rows to finishers.
func (r Rollup) finish(ctx context.Context, newFinisher func() *finisher) error {
	if r.derives {
		return r.derive(ctx, func() derive.Part { return newFinisher() })
	}
	return r.run(ctx, func() roll.Part { return newFinisher() })
}

func (r Rollup) derive(ctx context.Context, newPart func() derive.Part) error {
	d, err := r.table.Derived(ctx)
	if err != nil {
		return err
	}
	var order []int
	for _, a := range r.axes[:len(r.table.By)] {
		order = append(order, slices.Index(r.table.Axes, a))
	}
	err = d.Run(ctx, order, r.targets, newPart)
	if own, ok := errors.AsType[*derive.Error](err); ok {
		return r.table.Fail(own.Err)
	}
	return r.explainLimit(err)
}

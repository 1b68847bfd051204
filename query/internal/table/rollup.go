package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// A Rollup is one way to roll a table up.
type Rollup struct {
	table *Table
	// axes are the table's, perhaps in another order.
	axes    []*members.Axis
	targets *roll.Targets
	layers  []*Layer
	// extra, unless nil, is a last layer whose states follow the measures as they are.
	extra *Layer
	// adjust, unless nil, has the last word on what the engine is asked.
	adjust func(*roll.Spec)
	// derives has package derive work the rows out. Otherwise every aggregate is its cell's own.
	derives bool
}

// Rollup returns the plain rollup of the table's measures.
func (t *Table) Rollup() Rollup {
	used := func(l *Layer) bool {
		return l.Trailing == nil || slices.ContainsFunc(t.aggregates, func(a aggregate) bool { return a.layer == l })
	}
	r := Rollup{table: t, axes: t.Axes, targets: t.Cells(), derives: t.Derives()}
	for _, l := range t.layers {
		if used(l) {
			r.layers = append(r.layers, l)
		}
	}
	return r
}

// With adds a layer of counts. Its results follow the measures in each block, but have no columns.
func (r Rollup) With(extra *Layer) Rollup {
	r.layers, r.extra = append(slices.Clone(r.layers), extra), extra
	return r
}

// ForPivot moves the table's pivot, if it has one, behind the other dimensions that
// it shows, so that the cells of one pivoted row come together.
func (r Rollup) ForPivot() Rollup {
	if r.table.Pivot == "" {
		return r
	}
	at, last := r.table.AxisNamed(r.table.Pivot), len(r.table.By)-1
	r.axes = move(r.axes, at, last)
	if r.targets != nil {
		r.targets = groupedBy(&roll.Targets{Len: r.targets.Len, Codes: move(r.targets.Codes, at, last)}, last)
	}
	return r
}

func move[T any](list []T, from, to int) []T {
	return slices.Insert(slices.Delete(slices.Clone(list), from, from+1), to, list[from])
}

// Arrangement returns the stages that give the table's measures their final layout.
// They take the result of [Rollup.ForPivot].
func (t *Table) Arrangement() (stages []result.Stage) {
	if t.Having != "" {
		stages = append(stages, result.Having{Condition: t.Having})
	}
	if t.Pivot != "" {
		stages = append(stages, result.Pivot{Dimension: t.Pivot, MaxCells: t.options.MaxCells})
	}
	return stages
}

// Through returns the rollup's result after some stages.
func (r Rollup) Through(ctx context.Context, stages ...result.Stage) (*result.Result, error) {
	rolled, err := r.Result(ctx)
	if err != nil {
		return nil, err
	}
	made, err := result.Through(ctx, rolled, stages...)
	if err != nil && ctx.Err() == nil {
		err = r.table.Fail(err)
	}
	return made, err
}

// Result returns the table's measures for each of its cells.
func (r Rollup) Result(ctx context.Context) (*result.Result, error) {
	t := r.table
	columns, err := r.columns(ctx)
	made := &result.Result{Name: t.Name, Columns: columns}
	for _, a := range r.axes[:len(t.By)] {
		made.Keys = append(made.Keys, result.Key{
			Name: a.Name, Frame: (*frame.Frame)(a.Graph), ShowLabel: t.ShowLabel, ShowLevel: t.ShowLevel,
			Calendar: a.IsCalendar() || a.IsDateFrame(), Separator: a.Shape.Joiner(),
		})
	}
	if r.derives && err == nil {
		err = r.deriveKeys(ctx, made.Keys)
	}
	made.Stream = func(ctx context.Context, newPart func() result.Part) error {
		return r.finish(ctx, func() *finisher { return r.newFinisher(columns, newPart()) })
	}
	return made, err
}

func (r Rollup) run(ctx context.Context, newPart func() roll.Part) error {
	return r.explainLimit(roll.Run(ctx, r.spec(), newPart))
}

func (r Rollup) explainLimit(err error) error {
	if _, ok := errors.AsType[*roll.TooManyCellsError](err); ok {
		return r.table.Fail(fmt.Errorf("%w; choose levels or targets, or raise --max-cells", err))
	}
	return err
}

// spec describes the rollup to the engine.
func (r Rollup) spec() roll.Spec {
	t := r.table
	spec := roll.Spec{
		Targets: r.targets, Empty: t.Empty || len(t.By) == 0,
		Strategy: t.options.Strategy, MaxCells: t.options.MaxCells, Workers: t.scan.Workers, Budget: t.scan.Budget,
	}
	var dimensions []pass.Key
	for _, a := range r.axes {
		spec.Axes = append(spec.Axes, roll.Axis{Graph: a.Graph, Wanted: a.Wanted})
		dimensions = append(dimensions, a.Dimension)
	}
	for _, l := range r.layers {
		keys, made := dimensions, roll.Layer{}
		if l.Trailing != nil {
			keys, made.Trailing = append(slices.Clip(keys), l.Trailing), l.Reduce(t.scan.Pass)
		}
		made.Cells = t.scan.View(l.fold, keys, l.partials, r.codes)
		spec.Layers = append(spec.Layers, made)
	}
	if r.adjust != nil {
		r.adjust(&spec)
	} else {
		spec.Layers[0].Cells = t.withRemainders(spec.Layers[0].Cells, r.axes)
	}
	return spec
}

// codes is [Table.codes] without a copy, unless the spec will be adjusted.
func (r Rollup) codes(k pass.Key) []uint32 {
	t := r.table
	axis := slices.IndexFunc(t.Axes, func(a *members.Axis) bool { return pass.Key(a.Dimension) == k })
	if axis < 0 || r.adjust != nil {
		return t.codes(k)
	}
	return t.Axes[axis].SharedCodes()
}

// codes says what the ids of a fold's key stand for in this table.
func (t *Table) codes(k pass.Key) []uint32 {
	if t.derivation.Lifts(k) {
		return []uint32{cube.Omitted, 0}
	}
	switch k := k.(type) {
	case *members.Dimension:
		for _, a := range t.Axes {
			if a.Dimension == k {
				return a.Codes()
			}
		}
		if k.HoldsTotals() || t.isGuarded(k) { // a key that is not shown still omits its totals
			return k.Encoder(t.scan.Pass).Axis().Codes()
		}
	case *measure.Ranking:
		return k.Ranks(t.scan.Pass)
	case *measure.Per:
		return k.Codes(t.scan.Pass)
	}
	return nil
}

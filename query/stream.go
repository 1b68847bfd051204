package query

import (
	"context"
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
)

// spec describes the table's rollup.
func (t *table) spec() roll.Spec {
	options := t.scan.options
	spec := roll.Spec{
		Empty: t.Empty || len(t.By) == 0, Strategy: t.scan.strategy,
		Workers: options.Threads, Budget: t.scan.budget, MaxCells: options.MaxCells,
	}
	for _, a := range t.axes {
		spec.Axes = append(spec.Axes, roll.Axis{Graph: a.shown, Wanted: a.wanted})
	}
	if t.targets != nil {
		spec.Targets = &t.targets.Targets
	}
	for _, l := range t.layers {
		keys, trailing := t.keys(), (*roll.Trailing)(nil)
		if l.trailing != nil {
			keys, trailing = append(keys, l.trailing), l.reduce()
		}
		spec.Layers = append(spec.Layers, roll.Layer{Cells: l.fold.view(keys, l.partials, t.codes), Trailing: trailing})
	}
	return spec
}

// codes says what the ids of a fold's key stand for in this table.
func (t *table) codes(k key) []uint32 {
	switch k := k.(type) {
	case *dimension:
		if i := t.axisOf(k); i >= 0 {
			return t.axes[i].codes()
		}
		if k.Inner == Drop {
			return (&axis{dimension: k}).codes()
		}
	case *ranking:
		return k.ranks
	}
	return nil
}

// result returns the table's measures for each of its cells.
func (t *table) result() (*Result, error) {
	columns, err := t.columns()
	return &Result{Name: t.Name, Keys: t.resultKeys(), Columns: columns, Stream: func(ctx context.Context, newPart func() Part) error {
		return t.roll(ctx, t.spec(), func() roll.Part { return t.newFinisher(newPart()) })
	}}, err
}

func (t *table) roll(ctx context.Context, spec roll.Spec, newPart func() roll.Part) error {
	err := roll.Run(ctx, spec, newPart)
	if tooMany := new(roll.TooManyCellsError); errors.As(err, &tooMany) {
		return t.fail(fmt.Errorf("%w; choose levels or targets, or raise --max-cells", err))
	}
	return err
}

func (t *table) resultKeys() []Key {
	keys := make([]Key, len(t.By))
	for i := range keys {
		keys[i] = Key{t.axes[i].Name, (*frame.Frame)(t.axes[i].shown), t.ShowLabel, t.ShowLevel}
	}
	return keys
}

// columns learns the form and scale of each measure by working it out for no rows:
// once as it is, and once as it would be if weights and interpolation added a place.
func (t *table) columns() ([]Column, error) {
	columns := make([]Column, len(t.measures))
	for extra := range 2 {
		samples := make([]*decimal.Vector, len(t.aggregates))
		for i, a := range t.aggregates {
			e := a.columnExtent()
			if a.Func == formula.Percentile || a.Func == formula.Sum && t.weighted() {
				e.scale += extra
			}
			if samples[i] = (&decimal.Vector{Scale: e.scale}); e.float || a.Func == formula.Mean {
				samples[i].Form = decimal.Float
			}
		}
		measures, err := t.formulas.NewCombiner().Combine(0, samples)
		if err != nil {
			return nil, t.fail(err)
		}
		for i, values := range measures {
			if extra == 0 {
				columns[i] = Column{Name: t.measures[i].Name, Float: values.Form == decimal.Float, Scale: values.Scale}
			}
			columns[i].Finer = !columns[i].Float && values.Scale > columns[i].Scale
		}
	}
	return columns, nil
}

func (a *aggregate) columnExtent() extent {
	if a.extent == nil {
		return extent{}
	}
	return a.extent()
}

// A finisher turns the states of a block into measures, for the part behind it.
type finisher struct {
	Part
	table    *table
	extents  []extent
	firsts   []int // by aggregate, its layer's first state
	combiner *formula.Combiner

	aggregates []*decimal.Vector
	means      []decimal.Vector
	block      Block
}

func (t *table) newFinisher(next Part) *finisher {
	f := &finisher{
		Part: next, table: t, combiner: t.formulas.NewCombiner(),
		aggregates: make([]*decimal.Vector, len(t.aggregates)), means: make([]decimal.Vector, len(t.aggregates)),
	}
	for _, a := range t.aggregates {
		f.extents, f.firsts = append(f.extents, a.columnExtent()), append(f.firsts, t.firstState(a.layer))
	}
	return f
}

func (f *finisher) Add(cells *roll.Block) error {
	block, err := f.finish(cells)
	if err != nil {
		return err
	}
	return f.Part.Add(block)
}

// finish returns a block that is valid until the next one.
func (f *finisher) finish(cells *roll.Block) (*Block, error) {
	for i, a := range f.table.aggregates {
		states := cells.States[f.firsts[i]:]
		values, err := settle(states[a.state], f.extents[i])
		if err != nil {
			return nil, f.table.fail(fmt.Errorf("%s: %w", a, err))
		}
		if f.aggregates[i] = values; a.Func == formula.Mean {
			f.aggregates[i] = &f.means[i]
			if counts := states[a.count].(*state.Numbers); counts.Op == state.Count {
				divide(&f.means[i], values, counts.Values.Ints)
			} else {
				divideByWeights(&f.means[i], values, counts.Vector())
			}
		}
	}
	measures, err := f.combiner.Combine(cells.Len, f.aggregates)
	if err != nil {
		return nil, f.table.fail(err)
	}
	f.block = Block{Len: cells.Len, Members: cells.Codes[:len(f.table.By)], Values: f.block.Values[:0]}
	for _, values := range measures {
		f.block.Values = append(f.block.Values, Values{Numbers: values})
	}
	return &f.block, nil
}

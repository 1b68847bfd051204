package table

import (
	"context"
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/members"
)

func (p *Plan) prepareCheck() (err error) {
	if p.Check == nil {
		return nil
	}
	drops := false
	for _, d := range p.Scan.Declared {
		if d.Inner == members.Drop && p.AxisNamed(d.Name) < 0 {
			return fmt.Errorf("check needs %s in by, since it has inner: drop", d.Name)
		}
		drops = drops || d.Inner == members.Drop
	}
	if !drops {
		return errors.New("check has nothing to compare; say inner: drop in the dimension whose totals the facts report")
	}
	sums := len(p.plainSums())
	if sums == 0 || sums > result.MaxChecked {
		return fmt.Errorf("check compares the measures that are plain sums, and needs from 1 to %d of them", result.MaxChecked)
	}
	p.tolerance, err = result.ParseTolerance(*p.Check)
	return err
}

// plainSums lists the measures that are one sum and no more.
func (p *Plan) plainSums() (measures []int) {
	for m := range p.Measures {
		if i, ok := p.Formulas.Direct(m); ok && p.aggregates[i].Func == formula.Sum && p.Formulas.Aggregates[i].IsOwn() {
			measures = append(measures, m)
		}
	}
	return measures
}

// Differences lists and counts the totals that the facts report, where they are not the computed ones.
func (t *Table) Differences(ctx context.Context) (differences *result.Result, count int, err error) {
	reported := t.Rollup()
	reported.adjust, reported.derives = t.leaveAsReported, false
	if differences, err = reported.Through(ctx, t.checkStage(ctx)); err != nil {
		return nil, 0, err
	}
	err = differences.Each(ctx, func(block *result.Block) error {
		count += block.Len
		return nil
	})
	return differences, count, err
}

func (t *Table) checkStage(ctx context.Context) result.Stage {
	compute := func(cells *result.Block) (*result.Result, error) {
		computed := t.Rollup()
		computed.derives = false
		computed.targets = t.targetsOf(cells.Len, cells.Members)
		return computed.Result(ctx)
	}
	return result.Check{Tolerance: t.tolerance, Measures: t.plainSums(), Compute: compute}
}

// leaveAsReported turns a rollup into one that has just the reported totals, each in its own cell.
func (t *Table) leaveAsReported(spec *roll.Spec) {
	spec.Targets, spec.Empty = nil, false
	for i := range t.By {
		spec.Axes[i].Wanted, spec.Axes[i].Rolled = nil, true
	}
	for _, l := range spec.Layers {
		view := l.Cells.(*cube.View)
		totals := &reportedCells{Cells: view.Of, isTotal: make([][]bool, len(view.Codes))}
		for axis, a := range t.Axes {
			key := view.Keys[axis]
			view.Codes[key], totals.isTotal[key] = a.ReportedCodes()
		}
		view.Of = totals
	}
}

// reportedCells are those cells of a fold that some dimension drops.
type reportedCells struct {
	cube.Cells
	isTotal [][]bool // by key and id
}

func (r *reportedCells) Each(visit func(*cube.Chunk) error) error {
	var picked cube.Chunk
	var entries []uint32
	return r.Cells.Each(func(chunk *cube.Chunk) error {
		entries = entries[:0]
		for entry := range chunk.Rows {
			for key, isTotal := range r.isTotal {
				if isTotal != nil && isTotal[chunk.Codes[key][entry]] {
					entries = append(entries, uint32(entry))
					break
				}
			}
		}
		picked.Pick(chunk, entries)
		return visit(&picked)
	})
}

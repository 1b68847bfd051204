package perturb

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// Published returns a table without the members that only its facts would give away. If
// the one person of a village falls to 0, the village is neither an empty row nor
// a name in a report's picker. A member stays if the job names it, or if some written
// cell above 0 has it.
func (p *Plan) Published(ctx context.Context, t *table.Table) (*table.Table, error) {
	visible := make([][]bool, len(t.By))
	var implied []int
	for axis, a := range t.Axes[:len(t.By)] {
		if !a.IsDeclared() {
			visible[axis] = t.Mentioned(axis)
			implied = append(implied, axis)
		}
	}
	if t.Targets != nil || implied == nil {
		return t.Narrowed(visible)
	}
	large, err := p.largeCells(t, implied)
	for _, axis := range implied {
		if err == nil {
			t.Axes[axis].MarkWantedAbove(large[axis], visible[axis])
			err = p.markRest(ctx, t, axis, visible[axis])
		}
	}
	if err != nil {
		return nil, err
	}
	return t.Narrowed(visible)
}

// largeCells marks, on some axes, the members that lie in a written cell which is too large
// to fall to 0. That settles nearly all of them in one look at the base cells.
func (p *Plan) largeCells(t *table.Table, axes []int) (large [][]bool, err error) {
	safe := p.leastSafeCount()
	covered := make([][]bool, len(t.Axes))
	for axis, a := range t.Axes {
		covered[axis] = a.Covered()
	}
	large, totals := make([][]bool, len(t.Axes)), make([][]int64, len(t.Axes))
	for _, axis := range axes {
		large[axis], totals[axis] = make([]bool, len(covered[axis])), make([]int64, len(covered[axis]))
	}
	err = t.BaseCells().Each(func(chunk *cube.Chunk) error {
		counts := chunk.States[0].(*state.Numbers).Values.Ints
		for entry, row := range chunk.Rows {
			isLarge := counts[row] >= safe
			for axis, codes := range chunk.Codes {
				isLarge = isLarge && covered[axis][codes[entry]]
			}
			for _, axis := range axes {
				code := chunk.Codes[axis][entry]
				totals[axis][code] += counts[row]
				large[axis][code] = large[axis][code] || isLarge
			}
		}
		return nil
	})
	for _, axis := range axes {
		hasMargin := !slices.ContainsFunc(others(t, axis), func(other *members.Axis) bool { return !other.WantsAllFacts() })
		for code, total := range totals[axis] {
			large[axis][code] = large[axis][code] || hasMargin && total >= safe
		}
	}
	return large, err
}

// leastSafeCount is above every count that may be published as 0.
func (p *Plan) leastSafeCount() (safe int64) {
	for _, row := range p.noise.Rows() {
		safe = max(safe, 1-row.Noise)
	}
	return safe
}

func others(t *table.Table, axis int) []*members.Axis {
	return slices.Delete(slices.Clone(t.Axes), axis, axis+1)
}

// markRest rolls up the cells of the members that are not yet known to be visible.
func (p *Plan) markRest(ctx context.Context, t *table.Table, axis int, visible []bool) error {
	rest := t.Axes[axis].Without(visible)
	if !slices.Contains(rest.Wanted, true) {
		return nil
	}
	return p.each(ctx, t.Rollup().Over(slices.Insert(others(t, axis), 0, rest)), func(block *result.Block, c *counts) {
		for _, row := range c.rowsAboveZero() {
			visible[block.Members[0][row]] = true
		}
	})
}

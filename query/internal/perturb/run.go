package perturb

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// Review returns a table's measures from the true counts.
func (p *Plan) Review(ctx context.Context, i int, t *table.Table) (*result.Result, error) {
	return t.Rollup().Through(ctx, stage{measures: p.measures[i]})
}

// Stage returns the one that perturbs a table.
func (p *Plan) Stage(i int, t *table.Table) result.Stage {
	return stage{p.measures[i], p.noise, !t.Empty && t.Targets == nil && len(t.By) > 0}
}

// Published returns a table without the members that only its facts would give away. If
// the one person of a village falls to 0, the village is neither an empty row nor
// a name in a report's picker.
func (p *Plan) Published(ctx context.Context, t *table.Table) (*table.Table, error) {
	visible := make([][]bool, len(t.By))
	for axis, a := range t.Axes[:len(t.By)] {
		if a.IsDeclared() {
			continue
		}
		var err error
		if visible[axis], err = p.visibleOn(ctx, t, axis); err != nil {
			return nil, err
		}
	}
	return t.Narrowed(visible)
}

// visibleOn marks the members that some written cell above 0 has, or that the job names.
func (p *Plan) visibleOn(ctx context.Context, t *table.Table, axis int) ([]bool, error) {
	a, visible := t.Axes[axis], t.Mentioned(axis)
	if t.Targets != nil {
		return visible, nil
	}
	look := func(axes ...*members.Axis) error {
		return p.each(ctx, t.Rollup().Over(axes), func(block *result.Block, c *counts) {
			for _, row := range c.rowsAboveZero() {
				visible[block.Members[0][row]] = true
			}
		})
	}
	// Where the table has this axis's margin, that settles nearly every member, and quickly.
	others := slices.Delete(slices.Clone(t.Axes), axis, axis+1)
	if !slices.ContainsFunc(others, func(other *members.Axis) bool { return !other.WantsAllFacts() }) {
		if err := look(a); err != nil {
			return nil, err
		}
	}
	unsettled := a.Without(visible)
	if !slices.Contains(unsettled.Wanted, true) {
		return visible, nil
	}
	return visible, look(slices.Insert(others, 0, unsettled)...)
}

// each visits a rollup's blocks, and their counts with noise.
func (p *Plan) each(ctx context.Context, r table.Rollup, visit func(*result.Block, *counts)) error {
	rolled, err := r.Result(ctx)
	if err != nil {
		return err
	}
	c := newCounts(p.noise)
	return rolled.Each(ctx, func(block *result.Block) error {
		err := c.read(block)
		if err == nil {
			visit(block, c)
		}
		return err
	})
}

// Describe says how far the noise moves a table's counts.
func (p *Plan) Describe(ctx context.Context, t *table.Table) (string, error) {
	var counted, sum, sumOfSizes, greatest int64
	err := p.each(ctx, t.Rollup(), func(block *result.Block, c *counts) {
		for i, published := range c.columns {
			for row, count := range block.Values[2*i].Numbers.Ints {
				noise := published.Ints[row] - count
				counted += min(count, 1)
				sum += noise
				sumOfSizes += max(noise, -noise)
				greatest = max(greatest, noise, -noise)
			}
		}
	})
	mean := func(total int64) float64 { return float64(total) / float64(max(1, counted)) }
	return fmt.Sprintf("on %d counts above 0: mean %.3f, mean size %.3f, greatest %d", counted, mean(sum), mean(sumOfSizes), greatest), err
}

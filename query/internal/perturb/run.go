package perturb

import (
	"context"
	"fmt"

	"github.com/marrow-olap/marrow/internal/result"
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

// each visits a rollup's blocks, and their counts with noise.
func (p *Plan) each(ctx context.Context, t *table.Table, r table.Rollup, visit func(*result.Block, *counts)) error {
	rolled, err := r.Result(ctx)
	if err != nil {
		return err
	}
	c := newCounts(p.noise)
	return rolled.Each(ctx, func(block *result.Block) error {
		if err := c.read(block); err != nil {
			return t.Fail(err)
		}
		visit(block, c)
		return nil
	})
}

// Describe says how far the noise moves a table's counts.
func (p *Plan) Describe(ctx context.Context, t *table.Table) (string, error) {
	var counted, sum, sumOfSizes, greatest int64
	err := p.each(ctx, t, t.Rollup(), func(block *result.Block, c *counts) {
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

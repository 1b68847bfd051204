package search

import (
	"context"
	"math"
	"slices"
)

// Patience lasts until both that many steps and that much work are done.
type patience struct {
	ctx         context.Context
	steps, work int
}

func endless(ctx context.Context) patience { return patience{ctx: ctx, steps: math.MaxInt} }

func (p patience) isEndless() bool { return p.steps == math.MaxInt }

func (p patience) isOver(steps, work int) bool {
	return steps >= p.steps && work >= p.work || steps%16 == 15 && p.ctx.Err() != nil
}

// An outcome says how the search for a witness ended.
type outcome uint8

const (
	found outcome = iota
	impossible
	tiring // patience ran out
)

// Work counts in terms handled, of which a core does a few hundred million a second.
const (
	fewSteps = 4 // are always allowed

	// A secret that tires on several rows at once gets its chance on fewer.
	workPerBatch = 2_000_000

	// These limits are a last resort, for tables in which every witness is long.
	// A row on which a secret tires is hidden.
	workPerRow         = 100_000_000 // for a row of median cost, or less
	totalWork          = 4_000_000_000
	totalWorkPerSecret = 1_000_000
)

// An effort says how much work a search may still do.
type effort struct {
	costs  []float64
	median float64 // of the rows that cost something
	left   int
}

func newEffort(costs []float64, secrets int) *effort {
	e := &effort{costs: costs, median: 1, left: totalWork + totalWorkPerSecret*secrets}
	if costs = slices.DeleteFunc(slices.Clone(costs), func(cost float64) bool { return cost == 0 }); len(costs) > 0 {
		slices.Sort(costs)
		e.median = costs[len(costs)/2]
	}
	return e
}

// patience returns what each secret gets while some rows are on trial.
func (e *effort) patience(ctx context.Context, rows []int32) patience {
	work := float64(workPerBatch)
	if len(rows) == 1 {
		work = workPerRow * max(1, e.costs[rows[0]]/e.median)
	}
	return patience{ctx, fewSteps, int(min(work, float64(e.left/16)))}
}

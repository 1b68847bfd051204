package roll

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// CountCells says about how many cells [Run] would deliver. Unlike [Estimate] it
// reads the base cells, and so sees how many ancestors they share.
func CountCells(ctx context.Context, spec Spec) (float64, error) {
	p, err := newProblem(ctx, spec)
	switch {
	case err != nil:
		return 0, err
	case spec.Targets != nil:
		return float64(spec.Targets.Len), nil
	case p.empty:
		return p.possible(), nil
	}
	// Each draw costs a pass over the base cells.
	const visits, fewest, most = 8 << 20, 128, 2048
	drawn, pairs, err := p.draw(max(fewest, min(most, visits/(1+p.layers[0].Cells.Len()))))
	if err != nil || pairs == 0 {
		return 0, err
	}
	shares, err := p.shares(drawn)
	return math.Round(min(p.possible(), pairs*shares/float64(len(drawn)))), err
}

// leastCells is a number that the cells with facts all but surely exceed. While
// the limit is within the margin of error, it draws more, as long as that is
// cheap beside delivering so many cells.
func (p *problem) leastCells() (float64, error) {
	const (
		margin       = 2.5 // five standard deviations of the root of a count
		fewest, most = 64, 1 << 15
	)
	limit := float64(p.maxCells)
	affordable := min(most, limit/64/float64(p.layers[0].Cells.Len()))
	for draws := fewest; ; draws *= 8 {
		drawn, pairs, err := p.draw(draws)
		if err != nil || pairs <= limit {
			return 0, err
		}
		shares, err := p.shares(drawn)
		bound := func(off float64) float64 { return pairs * math.Pow(max(0, math.Sqrt(shares)+off), 2) / float64(draws) }
		if err != nil || bound(-margin) > limit || bound(margin) <= limit || float64(8*draws) > affordable {
			return bound(-margin), err
		}
	}
}

// draw counts the pairs of a base cell and a cell above it, and returns the upper
// cells of a few at random. Each pair stands for a whole cell divided by how many
// base cells that one has (Karp and Luby).
func (p *problem) draw(draws int) (drawn [][]uint32, pairs float64, err error) {
	var (
		random   = rand.New(rand.NewPCG(1, 2))
		climbers = make([]climber, len(p.axes))
		fans     = make([][]float64, len(p.axes))
		due      = make([]float64, draws) // each draw is replaced when the pairs pass this
		soonest  float64
	)
	for i, a := range p.axes {
		fans[i] = make([]float64, a.size())
	}
	drawn = make([][]uint32, draws)
	err = p.each(p.layers[0].Cells, func(chunk *cube.Chunk) error {
		for entry := range chunk.Rows {
			above := 1.0
			for i, a := range p.axes {
				code := chunk.Codes[i][entry]
				if fans[i][code] == 0 {
					fans[i][code] = float64(len(climbers[i].reach(a, code)))
				}
				above *= fans[i][code]
			}
			pairs += above
			if pairs <= soonest {
				continue
			}
			for draw := range drawn {
				if pairs <= due[draw] {
					continue
				}
				due[draw], drawn[draw] = pairs/random.Float64(), drawn[draw][:0]
				for i, a := range p.axes {
					members := climbers[i].reach(a, chunk.Codes[i][entry])
					drawn[draw] = append(drawn[draw], members[random.IntN(len(members))])
				}
			}
			soonest = slices.Min(due)
		}
		return nil
	})
	return drawn, pairs, err
}

// shares adds up what the drawn pairs stand for.
func (p *problem) shares(drawn [][]uint32) (sum float64, err error) {
	below := make([]float64, len(drawn))
	err = parallel.Each(p.ctx, p.workers, len(drawn), func(_, draw int) (err error) {
		below[draw], err = p.countUnder(drawn[draw])
		return err
	})
	for _, count := range below {
		sum += 1 / count
	}
	return sum, err
}

// countUnder counts the base cells under a cell.
func (p *problem) countUnder(cell []uint32) (float64, error) {
	spans := make([][]graph.Span, len(cell))
	for i, member := range cell {
		var err error
		if spans[i], err = p.axes[i].under(member); err != nil {
			return 0, err
		}
	}
	under := 0.0
	err := p.each(p.layers[0].Cells, func(chunk *cube.Chunk) error {
	entries:
		for entry := range chunk.Rows {
			for i, codes := range chunk.Codes[:len(cell)] {
				if _, found := SpanOf(spans[i], codes[entry]); !found {
					continue entries
				}
			}
			under++
		}
		return nil
	})
	return under, err
}

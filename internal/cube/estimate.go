package cube

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
)

// A Strategy is a way to roll up. All give the same cells.
type Strategy uint8

// The strategies; see the package's overview.
const (
	Auto Strategy = iota
	Prune
	Sweep
	Push
)

var strategyNames = []string{"auto", "prune", "sweep", "push"}

func (s Strategy) String() string { return strategyNames[s] }

// ParseStrategy reads a strategy's name. The empty one is auto.
func ParseStrategy(name string) (Strategy, error) {
	if index := slices.Index(strategyNames, name); index >= 0 || name == "" {
		return Strategy(max(index, 0)), nil
	}
	return Auto, fmt.Errorf("there is no strategy %q; choose auto, prune, sweep or push", name)
}

// A Forecast says what [Roll] would do.
type Forecast struct {
	Strategy Strategy
	// Possible is how many cells are wanted, and Cells about how many of them at
	// most would be delivered.
	Possible, Cells float64
}

// Estimate forecasts a rollup without reading its base cells.
func Estimate(spec Spec) (Forecast, error) {
	p, err := newProblem(context.Background(), spec)
	if err != nil {
		return Forecast{}, err
	}
	if spec.Targets != nil {
		return Forecast{p.choose(), float64(spec.Targets.Len), float64(spec.Targets.Len)}, nil
	}
	return Forecast{p.choose(), p.possible(), p.cells(func(a *axis) float64 { return a.fan })}, nil
}

func (p *problem) product(of func(*axis) float64) float64 {
	product := 1.0
	for _, a := range p.axes {
		product *= of(a)
	}
	return product
}

func (p *problem) possible() float64 {
	return p.product(func(a *axis) float64 { return float64(len(a.members)) })
}

// cells is how many cells there are if no two base cells share an ancestor.
func (p *problem) cells(fan func(*axis) float64) float64 {
	if p.empty {
		return p.possible()
	}
	return min(p.possible(), float64(p.layers[0].Cells.Len())*p.product(fan))
}

func (p *problem) choose() Strategy {
	array := p.product(func(a *axis) float64 { return float64(a.size()) })
	fits := array < 1<<31 && array*float64(1+p.kinds().width()) <= float64(min(p.budget.forRollup(), 16<<30))
	switch {
	case slices.ContainsFunc(p.layers, func(l Layer) bool { return l.Trailing != nil }):
		return Prune
	case p.strategy == Push && p.pushFits():
		return Push
	case fits && (p.strategy == Sweep || p.strategy == Auto && p.sweepCost(array) < p.pruneCost()):
		return Sweep
	}
	return Prune
}

// The costs are in nanoseconds, as BenchmarkStrategies measures them.

func (p *problem) sweepCost(array float64) float64 {
	passes := 1.0
	for _, a := range p.axes {
		if a.graph.IsTree() {
			passes += min(1, a.fan-float64(len(a.members))/float64(a.size())) // 0 for leaves alone
		} else {
			passes += a.fan
		}
	}
	states := float64(len(p.kinds()))
	return array*passes*(0.5+0.6*states) + float64(p.layers[0].Cells.Len())*(2+2*states)
}

func (p *problem) pruneCost() float64 {
	base, states := float64(p.layers[0].Cells.Len()), float64(len(p.kinds()))
	groups, below := 1.0, p.product(func(a *axis) float64 { return float64(a.size()) })
	cost, cells := base*float64(len(p.axes))*8, base
	for _, i := range p.pruneOrder() {
		a := p.axes[i]
		cost += cells * a.fan * (3 + states)
		if groups, below = groups*float64(len(a.members)), below/float64(a.size()); p.targets != nil {
			groups = min(groups, float64(p.targets.count))
		}
		cells = min(cells*a.fan, groups*min(below, base))
	}
	return cost
}

// refuseTooMany fails at once if the result is surely too large. If that is in
// doubt, the cells are counted as they are delivered.
func (p *problem) refuseTooMany() error {
	limit := float64(p.maxCells)
	if limit == 0 || p.cells(func(a *axis) float64 { return a.mostFan }) <= limit {
		return nil
	}
	least, err := p.possible(), error(nil)
	if !p.empty {
		least, err = p.leastCells()
	}
	if err == nil && least > limit {
		return &TooManyCellsError{p.maxCells}
	}
	return err
}

// leastCells is a number that the cells with facts all but surely exceed. Of all
// pairs of a base cell and a cell above it, it draws a few. Each stands for a
// whole cell divided by how many base cells that one has (Karp and Luby).
func (p *problem) leastCells() (float64, error) {
	const draws = 64
	var (
		random   = rand.New(rand.NewPCG(1, 2))
		climbers = make([]climber, len(p.axes))
		fans     = make([][]float64, len(p.axes))
		drawn    [draws][]uint32
		due      [draws]float64 // each draw is replaced when the pairs pass this
		pairs    float64
	)
	for i, a := range p.axes {
		fans[i] = make([]float64, a.size())
	}
	err := p.each(p.layers[0].Cells, func(chunk *Chunk) error {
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
		}
		return nil
	})
	if err != nil || pairs <= float64(p.maxCells) {
		return 0, err
	}
	shares := 0.0
	for _, cell := range drawn {
		below, err := p.countUnder(cell)
		if err != nil {
			return 0, err
		}
		shares += 1 / below
	}
	const margin = 2.5 // five standard deviations of the root of a count
	return pairs * math.Pow(max(0, math.Sqrt(shares)-margin), 2) / draws, nil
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
	err := p.each(p.layers[0].Cells, func(chunk *Chunk) error {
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

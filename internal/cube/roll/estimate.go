package roll

import (
	"context"
	"fmt"
	"slices"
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

// A Forecast says what [Run] would do.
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
	p.layers = p.without(func(layer int) bool { return p.idWorkers(p.layers[layer]) > 0 })
	return Forecast{p.choose(), p.possible(), p.cells(func(a *axis) float64 { return a.fan })}, nil
}

func (p *problem) product(of func(*axis) float64) float64 {
	product := 1.0
	for _, a := range p.axes {
		product *= of(a)
	}
	return product
}

// array is how many combinations of members there are, wanted or not.
func (p *problem) array() float64 {
	return p.product(func(a *axis) float64 { return float64(a.size()) })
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
	array := p.array()
	fits := array < 1<<31 && array*float64(1+p.kinds().Width()) <= float64(min(p.budget.ForRollup(), 16<<30))
	switch {
	case slices.ContainsFunc(p.layers, func(l Layer) bool { return l.Trailing != nil }):
		return Prune
	case p.strategy == Push && p.pushFits():
		return Push
	case fits && (p.strategy == Sweep || p.strategy == Auto && p.sweepCost() < p.pruneCost()):
		return Sweep
	}
	return Prune
}

// The costs are in nanoseconds, as BenchmarkStrategies measures them.

func (p *problem) sweepCost() float64 {
	array, passes := p.array(), 1.0
	for _, a := range p.axes {
		if a.graph.IsTree() {
			passes += min(1, a.fan-float64(len(a.members))/float64(a.size())) // 0 for leaves alone
		} else {
			passes += a.fan
		}
	}
	states := float64(len(p.kinds()))
	return array*(passes*(0.7+0.8*states)+1.5*states) + float64(p.layers[0].Cells.Len())*(5+2*states)
}

func (p *problem) pruneCost() float64 {
	base, states := float64(p.layers[0].Cells.Len()), float64(len(p.kinds()))
	groups, below := 1.0, p.array()
	cost, cells := base*(float64(len(p.axes))*7+5*states), base
	for _, i := range p.pruneOrder() {
		a := p.axes[i]
		groups, below, cells = groups*float64(len(a.members)), below/float64(a.size()), cells*a.fan
		if p.targets != nil && groups > float64(p.targets.count) {
			groups, cells = float64(p.targets.count), cells*float64(p.targets.count)/groups
		}
		cost += cells*(0.6+0.6*states) + min(groups, cells)*2.5
		if a.isTangled() { // nearly each member under another is a span of its own
			cost += 20*float64(a.size())*a.fan + 10*cells
		}
		cells = min(cells, groups*below)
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

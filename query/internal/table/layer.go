package table

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// A Layer is the part of a table's states that one fold gives.
type Layer struct {
	// Trailing, unless nil, is a last key that is never rolled up. Reduce then says
	// how each cell's run of its ids becomes as many states as there are Results.
	Trailing pass.Key
	Reduce   func(p *pass.Pass) *roll.Trailing
	Results  int

	partials  []measure.Partial
	positions map[measure.Partial]int // in partials
	percents  []decimal.Decimal
	once      []formula.Aggregate // what a layer of per gives
	fold      *scan.Fold
}

// Add returns the position of a partial, which it adds if it is new.
func (l *Layer) Add(p measure.Partial) int {
	if l.positions == nil {
		l.positions = map[measure.Partial]int{}
	}
	if _, known := l.positions[p]; !known {
		l.positions[p] = len(l.partials)
		l.partials = append(l.partials, p)
	}
	return l.positions[p]
}

// width is how many states the layer has in a block.
func (l *Layer) width() int {
	if l.Trailing != nil {
		return l.Results
	}
	return len(l.partials)
}

// Layer returns the table's layer with a trailing key, which it adds if it is new.
func (p *Plan) Layer(trailing pass.Key) *Layer {
	for _, l := range p.layers {
		if l.Trailing == trailing {
			return l
		}
	}
	p.layers = append(p.layers, &Layer{Trailing: trailing})
	return p.layers[len(p.layers)-1]
}

// An aggregate says where its value is in a block.
type aggregate struct {
	formula.Aggregate
	layer *Layer
	state int
	count int // the state that a mean divides by
	// values is the input whose extent the results have. It is nil for counts.
	values *measure.Input
}

func (p *Plan) addAggregates() error {
	for _, given := range p.Formulas.Aggregates {
		if given.Exists { // it reads no facts, so the fold is spared its count
			p.aggregates = append(p.aggregates, aggregate{Aggregate: given, layer: p.layers[0]})
			continue
		}
		given = given.Own()
		a := aggregate{Aggregate: given, layer: p.layers[0]}
		if given.Per != nil {
			p.addPer(&a)
			p.aggregates = append(p.aggregates, a)
			continue
		}
		switch inputs := p.Scan.Inputs; given.Func {
		case formula.Distinct:
			p.addDistinct(&a)
		case formula.Percentile:
			p.addPercentile(&a)
		case formula.Mean:
			p.addMean(&a)
		case formula.Count:
			a.state = a.layer.Add(measure.Partial{Input: inputs.Of(given), Op: state.Count})
		default:
			a.values = inputs.GrossedUp(inputs.Of(given))
			a.state = a.layer.Add(measure.Partial{Input: a.values, Op: p.merge(given.Func)})
		}
		p.aggregates = append(p.aggregates, a)
	}
	return nil
}

var merges = map[formula.Func]state.Op{formula.Sum: state.Sum, formula.Min: state.Min, formula.Max: state.Max}

func (p *Plan) merge(f formula.Func) state.Op {
	if p.SumsKeys && p.weighted() {
		return state.PlainSum
	}
	return merges[f]
}

func (p *Plan) addDistinct(a *aggregate) {
	ids := p.Scan.Inputs.Identity(a.Aggregate)
	a.layer = p.Layer(ids)
	a.layer.Results = 1
	a.layer.Reduce = func(run *pass.Pass) *roll.Trailing { return roll.CountIDs(ids.Size(run)) }
}

func (p *Plan) addPercentile(a *aggregate) {
	ranking := p.Scan.Inputs.Ranking(a.Aggregate)
	l := p.Layer(ranking)
	l.Add(measure.Partial{Input: p.Scan.Inputs.Facts(), Op: state.Count})
	l.Reduce = func(run *pass.Pass) *roll.Trailing { return ranking.Percentiles(run, l.percents) }
	l.percents = append(l.percents, a.Percent)
	l.Results++
	a.layer = l
	a.state = l.Results - 1
	a.values = ranking.Values()
}

// addMean adds a sum that ignores the weights of links, and what to divide it by: a
// count, or else the sum of the sampling weights.
func (p *Plan) addMean(a *aggregate) {
	inputs := p.Scan.Inputs
	values := inputs.SumOf(a.Aggregate)
	count := inputs.CountOf(values)
	sum := measure.Partial{Input: inputs.GrossedUp(values), Op: state.Sum}
	if p.weighted() || p.takesRemainders() { // nor may it see a remainder
		sum.Op = state.PlainSum
	}
	divisor := measure.Partial{Input: inputs.GrossedUp(count), Op: state.Count}
	if divisor.Input != count {
		divisor.Op = state.PlainSum
	}
	a.values = sum.Input
	a.state, a.count = a.layer.Add(sum), a.layer.Add(divisor)
}

// Partials lists the states of the table's first layer: all that can be merged.
func (p *Plan) Partials() []measure.Partial { return p.layers[0].partials }

// Fold returns the one that has the [Plan.Partials], once it is chosen.
func (p *Plan) Fold() *scan.Fold { return p.layers[0].fold }

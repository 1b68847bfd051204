package table

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// addPer adds an aggregate that counts each order once, as sum(shipping per order) does.
func (p *Plan) addPer(a *aggregate) {
	key := p.Scan.Inputs.Per(a.Aggregate, p.Feed)
	l := p.Layer(key)
	if p.weighted() {
		l.Add(measure.Partial{Input: p.Scan.Inputs.Facts(), Op: state.Weight})
	}
	a.layer, a.values = l, key.Values()
	a.state = len(l.once)
	l.once = append(l.once, a.Aggregate)
	if a.Func == formula.Mean {
		a.count = len(l.once)
		l.once = append(l.once, formula.Aggregate{Func: formula.Count})
	}
	l.Results = len(l.once)
	reduced := slices.Clone(l.once)
	l.Reduce = func(run *pass.Pass) *roll.Trailing {
		trailing := key.Reducer(run, reduced, p.Fail)
		if !p.weighted() {
			key.AddsUp(run, reduced, trailing)
		}
		return trailing
	}
}

// conflict returns the error for an order with two values, or nil.
func (t *Table) conflict() error {
	for _, l := range t.layers {
		if key, ok := l.Trailing.(*measure.Per); ok {
			if err := t.scan.Problems.Tolerate(key.Conflict(t.scan.Pass)); err != nil {
				return err
			}
		}
	}
	return nil
}

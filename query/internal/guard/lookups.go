package guard

import (
	"fmt"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// guardLookUps stops sum(items.stock) where an item was sold twice in a cell. The job
// must say whether it means the stock of each item, or a price for each sale.
func (f *facts) guardLookUps(t *table.Plan) {
	for i, a := range t.Formulas.Aggregates {
		if a.Func != formula.Sum && a.Func != formula.Mean || a.PerKey() != "" {
			continue
		}
		origin, ok := f.lookUpOf(a.Value)
		if !ok {
			continue
		}
		perKey, perFact := a, a
		perFact.PerRow = true
		for _, column := range origin.Key {
			perKey.Per = append(perKey.Per, formula.Column(column))
		}
		repeated := t.Fail(fmt.Errorf("in %s, two facts of one cell reach the same row of %s, whose value would count twice; write %s to count each row once, or %s to count it for each fact",
			a, origin.LookUp, perKey, perFact))
		key := f.Inputs.Per(perKey, t.Feed)
		t.AddGuard(table.Guard{
			Key: key, Aggregates: []int{i}, Partials: []measure.Partial{{Input: f.Inputs.Facts(), Op: state.Count}},
			Judge: func(_ *table.Table, p *pass.Pass) *roll.Trailing {
				return &roll.Trailing{Size: key.Size(p), Reduce: refuseRepeats(repeated)}
			},
		})
	}
}

// lookUpOf returns the one look-up that all a formula's columns come from.
func (f *facts) lookUpOf(value *formula.Node) (origin ability.Origin, ok bool) {
	for i, column := range value.Columns() {
		own := f.origins().Of(column)
		if own.LookUp == "" || i > 0 && own.LookUp != origin.LookUp {
			return origin, false
		}
		origin = own
	}
	return origin, origin.LookUp != ""
}

func refuseRepeats(repeated error) func([]cube.State, *roll.Runs) error {
	return func(_ []cube.State, runs *roll.Runs) error {
		for _, facts := range runs.States[0].(*state.Numbers).Values.Ints[runs.Starts[0]:runs.Starts[len(runs.Starts)-1]] {
			if facts > 1 {
				return repeated
			}
		}
		return nil
	}
}

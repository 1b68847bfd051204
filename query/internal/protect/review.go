package protect

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// A reviewTest says which states of the review's layer hold one aggregate.
type reviewTest struct {
	count          bool
	plain, grossed int
}

// addReview adds the layer that gives each cell its number of contributors, and the rules' verdict on it.
func (p *Plan) addReview(t Table) *table.Layer {
	l := t.Layer(p.contributor)
	var tests []reviewTest
	termOf := func(aggregate formula.Aggregate) disclosure.Term {
		a := testedAs(t.Scan.Inputs, aggregate)
		test := reviewTest{a.plain.Op == state.Count, l.Add(a.plain), l.Add(a.grossed)}
		tests = scan.Union(tests, test)
		return disclosure.Term{Measure: slices.Index(tests, test)}
	}
	for _, a := range t.Formulas.Aggregates {
		termOf(a)
	}
	var combinations []disclosure.Combination
	for _, linear := range append(t.Formulas.Linears(), innerDifferences(t.tested())...) {
		if made, ok := combinationOf(linear, termOf); ok {
			combinations = append(combinations, made)
		}
	}
	testers := sync.Pool{New: func() any { return disclosure.NewTester(p.Rules) }}
	reduce := func(into []cube.State, runs *roll.Runs) error {
		tester := testers.Get().(*disclosure.Tester)
		defer testers.Put(tester)
		statuses := vectorOf(into[1]).Ints
		measures, err := judge(tester, tests, runs, vectorOf(into[0]).Ints, statuses)
		if err == nil && len(measures) > 1 && !t.isPublic() { // else the pattern has these verdicts
			err = tester.TestRelated(measures, combinations, runs.Starts[:len(statuses)+1], func(cell int, s disclosure.Status) {
				statuses[cell] = int64(s.Or(disclosure.Status(statuses[cell])))
			})
		}
		if err != nil {
			return t.Fail(err)
		}
		return nil
	}
	l.Results = 2
	l.Reduce = func(run *pass.Pass) *roll.Trailing {
		kinds := []cube.State{&state.Numbers{Op: state.Count}, &state.Numbers{Op: state.Count}}
		trailing := &roll.Trailing{Size: p.contributor.size(run), Kinds: kinds, Reduce: reduce}
		if len(tests) == 1 || t.isPublic() { // related measures are tested contributor by contributor
			p.summarize(trailing, tests)
		}
		return trailing
	}
	return l
}

// judge gives each cell its contributors and status, and returns what it has tested.
func judge(tester *disclosure.Tester, tests []reviewTest, runs *roll.Runs, contributors, statuses []int64) (measures []disclosure.Amounts, _ error) {
	for cell := range contributors {
		contributors[cell] = int64(runs.Starts[cell+1] - runs.Starts[cell])
	}
	for _, test := range tests {
		amounts := disclosure.Amounts{Count: test.count, Plain: vectorOf(runs.States[test.plain]), Grossed: vectorOf(runs.States[test.grossed])}
		measures = append(measures, amounts)
		for cell := range statuses {
			status, err := tester.Test(amounts, int(runs.Starts[cell]), int(runs.Starts[cell+1]))
			if err != nil {
				return nil, err
			}
			statuses[cell] = int64(status.Or(disclosure.Status(statuses[cell])))
		}
	}
	return measures, nil
}

// Review returns all of a table's values, with each cell's contributors and status.
// It is nil for a table that was not asked for one.
func (r *Run) Review(ctx context.Context, i int) (*result.Result, error) {
	if !r.tables[i].Review {
		return nil, nil
	}
	return r.Tables[i].Rollup().With(r.tables[i].review).Through(ctx, reviewStage{r.statusesOf(i), disclosure.Words(r.Rules)})
}

// A reviewStage takes blocks that end with the two results of the review's layer. It
// names them, and adds the secondary cells of the pattern to the second.
type reviewStage struct {
	statuses
	words []string
}

func (reviewStage) String() string { return "add contributors and status" }

func (s reviewStage) Apply(_ context.Context, in *result.Result) (*result.Result, error) {
	columns := append(slices.Clone(in.Columns),
		result.Column{Name: contributorsColumn}, result.Column{Name: statusColumn, Words: s.words, OnlyWords: true})
	return result.Map(in, columns, func() func(*result.Block) {
		statusesIn := s.reader(in.Keys)
		return func(block *result.Block) {
			marks, last := statusesIn(block), &block.Values[len(block.Values)-1]
			for row, own := range last.Numbers.Ints {
				marks[row] = 1 + uint8(disclosure.Status(own).Or(disclosure.Status(marks[row])))
			}
			*last = result.Values{Marks: marks}
		}
	}), nil
}

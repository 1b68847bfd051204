package query

import (
	"context"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure"
)

// newReview returns the layer that gives each cell its number of contributors and its status.
func (c *secrecy) newReview(t *table) *layer {
	l := &layer{trailing: c.contributor, results: 2}
	type states struct {
		count          bool
		plain, grossed int
	}
	var tests []states
	for _, a := range t.tested() {
		tests = unite(tests, []states{{a.plain.op == state.Count, l.add(a.plain.input, a.plain.op), l.add(a.grossed.input, a.grossed.op)}})
	}
	testers := sync.Pool{New: func() any { return disclosure.NewTester(c.Rules) }}
	reduce := func(into []cube.State, runs *roll.Runs) error {
		tester := testers.Get().(*disclosure.Tester)
		defer testers.Put(tester)
		contributors, statuses := vectorOf(into[0]).Ints, vectorOf(into[1]).Ints
		for cell := range contributors {
			contributors[cell] = int64(runs.Starts[cell+1] - runs.Starts[cell])
		}
		for _, test := range tests {
			amounts := disclosure.Amounts{Count: test.count, Plain: vectorOf(runs.States[test.plain]), Grossed: vectorOf(runs.States[test.grossed])}
			for cell := range statuses {
				status, err := tester.Test(amounts, int(runs.Starts[cell]), int(runs.Starts[cell+1]))
				if err != nil {
					return t.fail(err)
				}
				statuses[cell] = int64(status.Or(disclosure.Status(statuses[cell])))
			}
		}
		return nil
	}
	l.reduce = func() *roll.Trailing {
		return &roll.Trailing{Size: c.contributor.size(), Kinds: []cube.State{&state.Numbers{Op: state.Count}, &state.Numbers{Op: state.Count}}, Reduce: reduce}
	}
	t.layers = append(t.layers, l)
	return l
}

func vectorOf(column cube.State) *decimal.Vector { return column.(*state.Numbers).Vector() }

// outcome returns what a confidential table gives. No result with the values of
// hidden cells is made for anything but a review.
func (c *secrecy) outcome(ctx context.Context, t *table, status statusOf) (outcome TableOutcome, err error) {
	if t.Review {
		if outcome.Review, err = c.review(t, status); err != nil {
			return outcome, err
		}
	}
	if t.Publish {
		outcome.Result, err = publication(ctx, t, status)
	}
	return outcome, err
}

// statusOf looks a row up by its members on all the table's axes. It is nil if nothing is published.
type statusOf func(members []uint32) disclosure.Status

// statusIn returns the look-up for one table of a pattern, or nil if there is none.
func statusIn(pattern disclosure.Pattern, table int) statusOf {
	if pattern == nil {
		return nil
	}
	return func(members []uint32) disclosure.Status { return pattern.Status(table, members) }
}

// amended returns a table's result, with each block passed through a function.
// That also gets the block's cells, and the status of each row.
func (t *table) amended(status statusOf, order []int, newAmend func() amend) (*Result, error) {
	result, err := t.result()
	result.Stream = func(ctx context.Context, newPart func() Part) error {
		return t.roll(ctx, t.spec(), func() roll.Part {
			return &amender{finisher: t.newFinisher(newPart()), status: status, order: order, members: make([]uint32, len(order)), amend: newAmend()}
		})
	}
	return result, err
}

type amend func(block *Block, cells *roll.Block, statuses []uint8)

type amender struct {
	*finisher
	amend    amend
	status   statusOf
	order    []int // for each axis, its place in the table before any pivot
	members  []uint32
	statuses []uint8
}

func (a *amender) Add(cells *roll.Block) error {
	block, err := a.finish(cells)
	if err != nil {
		return err
	}
	a.statuses = append(a.statuses[:0], make([]uint8, cells.Len)...)
	for row := 0; a.status != nil && row < cells.Len; row++ {
		for axis, place := range a.order {
			a.members[place] = cells.Codes[axis][row]
		}
		a.statuses[row] = uint8(a.status(a.members))
	}
	a.amend(block, cells, a.statuses)
	return a.Part.Add(block)
}

// orderIn says where each of the table's axes stands in another table.
func (t *table) orderIn(other *table) (order []int) {
	for _, a := range t.axes {
		order = append(order, slices.Index(other.axes, a))
	}
	return order
}

// review has all the values, and each cell's contributors and status.
func (c *secrecy) review(t *table, status statusOf) (*Result, error) {
	first := t.firstState(t.review)
	result, err := t.amended(status, t.orderIn(t), func() amend {
		return func(block *Block, cells *roll.Block, statuses []uint8) {
			for row, own := range vectorOf(cells.States[first+1]).Ints {
				statuses[row] = 1 + uint8(disclosure.Status(own).Or(disclosure.Status(statuses[row])))
			}
			block.Values = append(block.Values, Values{Numbers: vectorOf(cells.States[first])}, Values{Marks: statuses})
		}
	})
	result.Columns = append(result.Columns, Column{Name: contributorsColumn}, Column{Name: statusColumn, Words: disclosure.Words(c.Rules), OnlyWords: true})
	return result, err
}

// publication lacks every measure of a hidden row, and gives no reason.
func publication(ctx context.Context, given *table, status statusOf) (*Result, error) {
	t := *given.pivotLast()
	t.layers = t.layers[:1]
	result, err := t.amended(status, t.orderIn(given), func() amend { return blankOut(t.Pivot != "") })
	if err != nil {
		return nil, err
	}
	if t.Pivot == "" {
		result.Columns = append(result.Columns, Column{Name: statusColumn, Words: []string{"safe", "hidden"}, OnlyWords: true})
		return result, nil
	}
	for i := range result.Columns {
		result.Columns[i].Words = []string{"x"}
	}
	return t.pivot(ctx, result)
}

// blankOut empties the hidden rows, in copies, since a formula may keep its
// vector. It marks them in each measure of a pivot, and else in a last column.
func blankOut(pivoted bool) amend {
	var shown []decimal.Vector
	return func(block *Block, _ *roll.Block, marks []uint8) {
		shown = slices.Grow(shown[:0], len(block.Values))[:len(block.Values)]
		for i := range block.Values {
			values := &block.Values[i]
			shown[i].Take(values.Numbers, cube.Sequence(block.Len))
			for row, status := range marks {
				if disclosure.Status(status) != disclosure.Safe {
					shown[i].SetEmpty(row)
				}
			}
			if values.Numbers = &shown[i]; pivoted {
				values.Marks = marks
			}
		}
		for row, status := range marks {
			if marks[row] = min(status, 1); !pivoted {
				marks[row]++
			}
		}
		if !pivoted {
			block.Values = append(block.Values, Values{Marks: marks})
		}
	}
}

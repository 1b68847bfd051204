package join

import (
	"context"
	"math"
	"slices"
)

// maxExhaustive is the most inner joins whose every subset is costed. More are
// ordered greedily.
const maxExhaustive = 12

// An estimator guesses the sizes of joins, taking keys to be spread evenly, and
// those of the column with fewer to be among those of the other.
type estimator struct {
	// distinct counts each key column's values. It lacks those of streamed facts,
	// which are so taken to have the fewest.
	distinct map[ref]int
}

func newEstimator(ctx context.Context, workers int, inner relations) (estimator, error) {
	e := estimator{map[ref]int{}}
	for _, m := range inner {
		if m.table == nil {
			continue
		}
		for _, key := range m.keys {
			x, err := key.column().index(ctx, workers)
			if err != nil {
				return e, err
			}
			e.distinct[key.ref] = x.distinct
		}
	}
	return e, nil
}

// growth is how many of the relation's rows match a row of the join so far.
func (e estimator) growth(m *relation, joined func(*relation) bool) (growth float64, linked bool) {
	growth = float64(m.passing)
	for _, key := range m.keys {
		fewest := math.MaxInt
		for _, other := range key.class.refs {
			if joined(other.relation) {
				first, _ := other.relation.keyIn(key.class)
				fewest = min(fewest, e.distinct[first])
			}
		}
		if fewest < math.MaxInt {
			growth, linked = growth/float64(max(e.distinct[key.ref], fewest, 1)), true
		}
	}
	return growth, linked
}

// order returns the inner joins in the order that makes the fewest rows on the way.
func (e estimator) order(facts *relation, joins relations) (relations, error) {
	greedy, err := e.greedyOrder(facts, joins)
	if err != nil || len(joins) > maxExhaustive {
		return greedy, err
	}
	return e.bestOrder(facts, joins), nil
}

func (e estimator) greedyOrder(facts *relation, joins relations) (relations, error) {
	var order relations
	done := map[*relation]bool{facts: true}
	for waiting := slices.Clone(joins); len(waiting) > 0; {
		best, least := -1, 0.0
		for i, m := range waiting {
			if growth, linked := e.growth(m, func(m *relation) bool { return done[m] }); linked && (best < 0 || growth < least) {
				best, least = i, growth
			}
		}
		if best < 0 {
			return nil, waiting[0].errorf("nothing links it to the facts; on must compare one of its columns with one of theirs, or of a table joined to them")
		}
		done[waiting[best]] = true
		order, waiting = append(order, waiting[best]), slices.Delete(waiting, best, best+1)
	}
	return order, nil
}

// bestOrder finds the cheapest way to each subset from those to smaller ones.
func (e estimator) bestOrder(facts *relation, joins relations) relations {
	type way struct {
		reached    bool
		rows, cost float64
		last       int
	}
	ways := make([]way, 1<<len(joins))
	ways[0] = way{reached: true, rows: 1}
	for subset := range ways {
		so := ways[subset]
		joined := func(m *relation) bool { return m == facts || subset>>slices.Index(joins, m)&1 == 1 }
		for i, m := range joins {
			if !so.reached || subset>>i&1 == 1 {
				continue
			}
			growth, linked := e.growth(m, joined)
			next := way{true, so.rows * growth, so.cost + so.rows*growth, i}
			if known := &ways[subset|1<<i]; linked && (!known.reached || next.cost < known.cost) {
				*known = next
			}
		}
	}
	var order relations
	for subset := len(ways) - 1; subset != 0; subset &^= 1 << ways[subset].last {
		order = append(order, joins[ways[subset].last])
	}
	slices.Reverse(order)
	return order
}

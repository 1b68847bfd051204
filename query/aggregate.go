package query

import (
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
)

// A layer is the part of a table's state that one fold gives.
type layer struct {
	partials []partial
	fold     *fold

	// With a trailing key, reduce says how each cell's run of ids becomes as many
	// states as there are results.
	trailing key
	reduce   func() *roll.Trailing
	results  int
	percents []decimal.Decimal
}

// width is how many states the layer has in a block.
func (l *layer) width() int {
	if l.trailing != nil {
		return l.results
	}
	return len(l.partials)
}

// add returns the position of a partial, which it adds if it is new.
func (l *layer) add(in *input, op state.Op) int {
	l.partials = unite(l.partials, []partial{{in, op}})
	return slices.Index(l.partials, partial{in, op})
}

// An aggregate says where its value is in a block.
type aggregate struct {
	formula.Aggregate
	layer *layer
	state int
	count int // the state that a mean divides by
	// extent is nil for counts.
	extent func() extent
}

func (t *table) addAggregate(given formula.Aggregate) (aggregate, error) {
	a, plain := aggregate{Aggregate: given, layer: t.layers[0]}, t.layers[0]
	switch given.Func {
	case formula.Distinct:
		ids, err := t.scan.identity(given)
		a.layer = t.layerOf(ids)
		a.layer.results, a.layer.reduce = 1, func() *roll.Trailing { return roll.CountIDs(ids.size()) }
		return a, err
	case formula.Percentile:
		values, err := t.scan.ranking(given)
		l := t.layerOf(values)
		l.add(t.scan.inputs[0], state.Count)
		a.layer, a.state, a.extent = l, l.results, values.extent
		l.results, l.percents = l.results+1, append(l.percents, given.Percent)
		l.reduce = func() *roll.Trailing { return values.percentiles(l.percents) }
		return a, err
	case formula.Mean:
		sum, op := t.scan.input(formula.Aggregate{Func: formula.Sum, Value: given.Value, Where: given.Where}), state.Sum
		if t.weighted() {
			op = state.PlainSum
		}
		count, countOp := t.scan.countOf(sum), state.Count
		if weights := t.scan.grossedUp(count); weights != count {
			sum, count, countOp = t.scan.grossedUp(sum), weights, state.PlainSum
		}
		a.state, a.count, a.extent = plain.add(sum, op), plain.add(count, countOp), sum.extent
	case formula.Count:
		a.state = plain.add(t.scan.input(given), state.Count)
	default:
		in := t.scan.grossedUp(t.scan.input(given))
		a.state, a.extent = plain.add(in, map[formula.Func]state.Op{formula.Sum: state.Sum, formula.Min: state.Min, formula.Max: state.Max}[given.Func]), in.extent
	}
	return a, nil
}

func (t *table) weighted() bool {
	return slices.ContainsFunc(t.axes, func(a *axis) bool { return a.isDeclared() && a.graph.Weighted() })
}

func (t *table) layerOf(trailing key) *layer {
	for _, l := range t.layers {
		if l.trailing == trailing {
			return l
		}
	}
	t.layers = append(t.layers, &layer{trailing: trailing})
	return t.layers[len(t.layers)-1]
}

// firstState is where a layer's states start in a block.
func (t *table) firstState(of *layer) (first int) {
	for _, l := range t.layers[:slices.Index(t.layers, of)] {
		first += l.width()
	}
	return first
}

var errFloatOverflow = errors.New("the number outgrows what a float can hold")

// settle brings a state's values to the form and scale of their column.
func settle(given cube.State, column extent) (*decimal.Vector, error) {
	values := given.(*state.Numbers).Vector()
	switch {
	case column.float:
		if values.Widen(decimal.Float); slices.ContainsFunc(values.Floats, func(value float64) bool { return math.IsInf(value, 0) }) {
			return nil, errFloatOverflow
		}
	case values.Form == decimal.Float:
		return nil, decimal.ErrOverflow
	}
	values.Rescale(column.scale)
	return values, nil
}

// divide makes means of sums and counts.
func divide(means, sums *decimal.Vector, counts []int64) {
	means.Shape(decimal.Float, 0, len(counts))
	const exactFloat = 1 << 53
	power := math.Pow10(sums.Scale)
	for row, count := range counts {
		// One division rounds once, if both sides are exact as floats.
		if divisor := float64(count) * power; sums.Form == decimal.Narrow && divisor < exactFloat && -exactFloat < sums.Ints[row] && sums.Ints[row] < exactFloat {
			means.Floats[row] = float64(sums.Ints[row]) / divisor
		} else if sums.Form == decimal.Float || sums.IsEmpty(row) {
			means.Floats[row] = sums.Float64(row) / float64(count)
		} else {
			sum := sums.Decimal(row).Rat()
			means.Floats[row], _ = sum.Quo(sum, new(big.Rat).SetInt64(count)).Float64()
		}
	}
}

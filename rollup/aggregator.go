package rollup

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/skeleton"
)

// An Aggregator makes an R of a cell's values, which are of type T. It holds no
// values itself, and may serve any number of rollups. The functions that it is
// made of are called from several goroutines at once.
type Aggregator[T, R any] struct {
	// values is a blank column for the facts.
	values column[T]
	// newReducer is nil if values merge, and R is then T.
	newReducer func(*skeleton.Space) (reducer[T, R], error)
}

var (
	errNoAggregator = errors.New("the aggregator is empty, or was made of a nil function")
	errNotMerging   = errors.New("needs an aggregator that merges, not Group or Detail")
)

var one = decimal.New(1, 0)

// A column is the engine's state, seen as values of the caller's type.
type column[T any] interface {
	cube.State
	// put adds a cell that holds a fact's value.
	put(value T) error
	// get returns a cell's value, if it has facts.
	get(cell int) (value T, ok bool, err error)
}

func blank[T any](kind column[T]) column[T] { return kind.Blank().(column[T]) }

// Merge combines values two at a time. They come in any order and grouping, so
// merge must be associative and commutative. It must not change its arguments,
// which other cells may hold too. Weights have no effect, but nothing passes a
// link of weight 0.
func Merge[T any](merge func(a, b T) T) Aggregator[T, T] { return WeightedMerge(merge, nil) }

// WeightedMerge is [Merge] for values that weights multiply. Weigh may be called
// before or after merging, and with each link's weight or with their product, so
// it should not round. It is not called for a weight of 1.
func WeightedMerge[T any](merge func(a, b T) T, weigh func(value T, weight decimal.Decimal) T) Aggregator[T, T] {
	if merge == nil {
		return Aggregator[T, T]{}
	}
	return Aggregator[T, T]{values: &merged[T]{merge: merge, weigh: weigh}}
}

// Min keeps the least value, whatever its weight.
func Min[T cmp.Ordered]() Aggregator[T, T] { return Merge(func(a, b T) T { return min(a, b) }) }

// Max keeps the greatest value, whatever its weight.
func Max[T cmp.Ordered]() Aggregator[T, T] { return Merge(func(a, b T) T { return max(a, b) }) }

// merged is the column of any type.
type merged[T any] struct {
	merge  func(a, b T) T
	weigh  func(T, decimal.Decimal) T
	values []T
	filled []bool
}

func (m *merged[T]) Blank() cube.State { return &merged[T]{merge: m.merge, weigh: m.weigh} }

func (m *merged[T]) Width() int { return int(reflect.TypeFor[T]().Size()) + 1 }

func (m *merged[T]) Resize(cells int) {
	m.values, m.filled = resized(m.values, cells), resized(m.filled, cells)
}

func resized[T any](values []T, n int) []T {
	if n <= len(values) {
		return values[:n]
	}
	return append(values, make([]T, n-len(values))...)
}

func (m *merged[T]) Merge(into []uint32, other cube.State, from []uint32, weights []decimal.Decimal) {
	source := other.(*merged[T])
	values, filled, weighs := m.values, m.filled[:len(m.values)], weights != nil && m.weigh != nil
	for i, row := range from[:len(into)] {
		if !source.filled[row] {
			continue
		}
		cell, value := into[i], source.values[row]
		if weighs && weights[i] != one {
			value = m.weigh(value, weights[i])
		}
		if filled[cell] {
			value = m.merge(values[cell], value)
		}
		values[cell], filled[cell] = value, true
	}
}

func (m *merged[T]) put(value T) error {
	m.values, m.filled = append(m.values, value), append(m.filled, true)
	return nil
}

func (m *merged[T]) get(cell int) (value T, ok bool, err error) {
	return m.values[cell], m.filled[cell], nil
}

package rollup

import (
	"cmp"
	"errors"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/skeleton"
)

// An Aggregator makes an R of a cell's values, which are of type T. It holds no
// values itself, and may serve any number of rollups. The functions that it is
// made of are called from several goroutines at once. If one of them panics, so
// does the call that started the work.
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
// merge must be associative and commutative. Weights have no effect, but nothing
// passes a link of weight 0.
//
// The slices and maps in its arguments are copies, which merge may change. What a
// pointer or an interface leads to is shared with other cells: to change that, use
// [MergeInPlace].
func Merge[T any](merge func(a, b T) T) Aggregator[T, T] { return WeightedMerge(merge, nil) }

// WeightedMerge is [Merge] for values that weights multiply. Weigh may be called
// before or after merging, and with each link's weight or with their product, so
// it should not round. It is not called for a weight of 1.
func WeightedMerge[T any](merge func(a, b T) T, weigh func(value T, weight decimal.Decimal) T) Aggregator[T, T] {
	if merge == nil {
		return Aggregator[T, T]{}
	}
	values := &merged[T]{merge: merge, weigh: weigh}
	if own := detacher[T](); own != nil {
		values.clone = own
		values.merge = func(a, b T) T { return merge(a, own(b)) }
		if weigh != nil {
			values.weigh = func(value T, weight decimal.Decimal) T { return weigh(own(value), weight) }
		}
	}
	return Aggregator[T, T]{values: values}
}

// MergeInPlace is [Merge] for pointers, such as *big.Int, and is quicker for large
// slices and maps. Each cell starts with a clone of a value, and add then puts other
// values into that. It may change and return its first argument, but must neither
// change nor keep its second.
func MergeInPlace[T any](clone func(T) T, add func(into, value T) T) Aggregator[T, T] {
	if clone == nil || add == nil {
		return Aggregator[T, T]{}
	}
	return Aggregator[T, T]{values: &merged[T]{merge: add, clone: clone}}
}

// Min keeps the least value, whatever its weight.
func Min[T cmp.Ordered]() Aggregator[T, T] { return Merge(func(a, b T) T { return min(a, b) }) }

// Max keeps the greatest value, whatever its weight.
func Max[T cmp.Ordered]() Aggregator[T, T] { return Merge(func(a, b T) T { return max(a, b) }) }

package rollup

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/skeleton"
)

// An Aggregator makes an R of a cell's values, which are of type T. It holds no
// values itself, and may serve any number of rollups. The functions that it is
// made of are called from several goroutines at once. If one of them panics, so
// does the call that started the work, and likewise for [runtime.Goexit].
type Aggregator[T, R any] struct {
	// values is a blank column for the facts.
	values column[T]
	// newReducer is nil if values merge, and R is then T.
	newReducer func(*skeleton.Space) (reducer[T, R], error)
	// weighWith is set for a merge that has not been told what to do with weights.
	// It returns a blank column that applies them.
	weighWith func(weigh func(T, decimal.Decimal) T) column[T]
	// err says why the aggregator cannot be used.
	err error
}

var (
	errNoAggregator = errors.New("the aggregator is empty, or was made of a nil function")
	errNotMerging   = errors.New("needs an aggregator that merges, not Group or Detail")
)

var one = decimal.New(1, 0)

// A column is the engine's state, seen as values of the caller's type.
type column[T any] interface {
	roll.LiveState
	// put adds a cell that holds a fact's value.
	put(value T) error
	// get returns a cell's value, if it has facts.
	get(cell int) (value T, ok bool, err error)
}

func blank[T any](kind column[T]) column[T] { return kind.Blank().(column[T]) }

// check refuses an aggregator that can serve no rollup.
func (a Aggregator[T, R]) check() error {
	if a.err == nil && a.values == nil {
		return errNoAggregator
	}
	return a.err
}

// checkWeights refuses to guess what a merge should do with weights. With Cost 100
// at weight -1 beside Revenue 150, sums should give 50, and counts of facts 2.
func (a Aggregator[T, R]) checkWeights(space *skeleton.Space) error {
	for _, f := range space.Frames() {
		if err := (*graph.Graph)(f).CheckUndated(); err != nil {
			return err
		}
		if a.weighWith != nil && (*graph.Graph)(f).Weighted() {
			return fmt.Errorf("dimension %s has weights other than 0 and 1, and the merge is not told what to do with them; "+
				"add .Weigh(f) to the aggregator to apply them, as sums need, or .IgnoreWeights()", f.Name())
		}
	}
	return nil
}

// Merge combines values two at a time. They come in any order and grouping, so
// merge must be associative and commutative. Nothing passes a link of weight 0. If
// a frame has weights other than 0 and 1, add [Aggregator.Weigh] or
// [Aggregator.IgnoreWeights]; without either, the rollup is an error.
//
// The slices and maps in its arguments are copies, which merge may change. What a
// pointer or an interface leads to is shared with other cells: to change that, use
// [MergeInPlace].
func Merge[T any](merge func(a, b T) T) Aggregator[T, T] {
	if merge == nil {
		return Aggregator[T, T]{}
	}
	if own := detacher[T](); own != nil {
		return merging(own, func(a, b T) T { return merge(a, own(b)) })
	}
	return merging(nil, merge)
}

// WeightedMerge is short for [Merge] with [Aggregator.Weigh]. With a nil weigh it is just Merge.
func WeightedMerge[T any](merge func(a, b T) T, weigh func(value T, weight decimal.Decimal) T) Aggregator[T, T] {
	if weigh == nil {
		return Merge(merge)
	}
	return Merge(merge).Weigh(weigh)
}

// MergeInPlace is [Merge] for pointers, such as *big.Int, and is quicker for large
// slices and maps. Each cell starts with a clone of a value, and add then puts other
// values into that. It may change and return its first argument, but must neither
// change nor keep its second.
func MergeInPlace[T any](clone func(T) T, add func(into, value T) T) Aggregator[T, T] {
	if clone == nil || add == nil {
		return Aggregator[T, T]{}
	}
	return merging(clone, add)
}

// merging returns an aggregator that is yet to be told about weights. Clone may be nil.
func merging[T any](clone func(T) T, merge func(a, b T) T) Aggregator[T, T] {
	weighWith := func(weigh func(T, decimal.Decimal) T) column[T] {
		values := &merged[T]{merge: merge, weigh: weigh, clone: clone}
		if weigh != nil && clone != nil {
			values.weigh = func(value T, weight decimal.Decimal) T { return weigh(clone(value), weight) }
		}
		return values
	}
	return Aggregator[T, T]{values: weighWith(nil), weighWith: weighWith}
}

// Weigh returns a [Merge] or [MergeInPlace] whose values are multiplied by the
// weights in hierarchies. Its argument is a copy, as for the merge, which weigh may
// change and return. Weigh may be called before or after merging, and with each link's
// weight or with their product, so it should not round. It is not called for a weight of 1.
func (a Aggregator[T, R]) Weigh(weigh func(value T, weight decimal.Decimal) T) Aggregator[T, R] {
	if weigh == nil {
		return Aggregator[T, R]{}
	}
	return a.told(weigh)
}

// IgnoreWeights returns a [Merge] or [MergeInPlace] that takes each value as it is,
// as counts, sets and extremes should. Still nothing passes a link of weight 0.
func (a Aggregator[T, R]) IgnoreWeights() Aggregator[T, R] { return a.told(nil) }

func (a Aggregator[T, R]) told(weigh func(T, decimal.Decimal) T) Aggregator[T, R] {
	if a.weighWith == nil {
		a.err = cmp.Or(a.check(), errors.New("the aggregator has its rule for weights already; Weigh or IgnoreWeights goes once on Merge or MergeInPlace"))
		return a
	}
	a.values = a.weighWith(weigh)
	a.weighWith = nil
	return a
}

// Min keeps the least value, whatever its weight.
func Min[T cmp.Ordered]() Aggregator[T, T] {
	return Merge(func(a, b T) T { return min(a, b) }).IgnoreWeights()
}

// Max keeps the greatest value, whatever its weight.
func Max[T cmp.Ordered]() Aggregator[T, T] {
	return Merge(func(a, b T) T { return max(a, b) }).IgnoreWeights()
}

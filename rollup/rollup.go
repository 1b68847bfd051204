package rollup

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/skeleton"
)

// A Strategy is a way to roll up. All give the same cells.
type Strategy string

// The strategies. [Group] and [Detail] always prune.
const (
	// Auto picks the cheapest by an estimate. It is the default.
	Auto Strategy = "auto"
	// Prune goes depth first, and only where a cell is wanted and has facts. It
	// suits targets, and sparse cubes.
	Prune Strategy = "prune"
	// Sweep adds child into parent in an array of all possible cells. If that
	// would take over 16 GiB, it prunes instead.
	Sweep Strategy = "sweep"
	// Push adds each fact to all cells above it, as a [Live] cube does. It is
	// the slowest when all facts are at hand.
	Push Strategy = "push"
)

// Options tune a rollup. The zero value asks for every cell that has facts.
type Options struct {
	// Targets, unless nil, are the only cells to work out. They may repeat, and come in any order.
	Targets  []skeleton.Skeleton
	Strategy Strategy
	// Threads defaults to one per core.
	Threads int
	// MaxCells refuses a larger result. Unless positive, it is 2,000,000,000.
	MaxCells int64
}

// Run reads all facts, and returns the cells above them. It stops at the first bad fact.
func Run[T, R any](ctx context.Context, facts skeleton.Stream[T], aggregator Aggregator[T, R], options Options) (*Result[R], error) {
	f := folder[T, R]{Aggregator: aggregator}
	spec, err := f.prepare(ctx, facts, options)
	if err != nil {
		return nil, err
	}
	result := &Result[R]{space: f.space, targeted: options.Targets != nil}
	if err := deliver(ctx, f.space, spec, result.take); err != nil {
		return nil, err
	}
	return result, nil
}

// Stream is [Run] for a result that need not fit in memory. The work starts when
// the stream is ranged over. An error comes last, and a break stops the work and
// frees all that it held.
func Stream[T, R any](ctx context.Context, facts skeleton.Stream[T], aggregator Aggregator[T, R], options Options) skeleton.Stream[R] {
	return func(yield func(skeleton.Keyed[R], error) bool) {
		f := folder[T, R]{Aggregator: aggregator}
		spec, err := f.prepare(ctx, facts, options)
		if err != nil {
			yield(skeleton.Keyed[R]{}, err)
			return
		}
		parallel.HandOver(ctx, func(ctx context.Context, emit func(iter.Seq[skeleton.Keyed[R]])) error {
			return deliver(ctx, f.space, spec, func(b *block[R]) { emit(b.cells(f.space)) })
		})(yield)
	}
}

// Estimate reads the facts, and says about how many cells a rollup of them
// without targets would have. [skeleton.Space.Cells] counts the possible ones.
func Estimate[T any](ctx context.Context, facts skeleton.Stream[T]) (cells float64, err error) {
	f := folder[T, T]{Aggregator: Aggregator[T, T]{values: &merged[T]{merge: func(a, _ T) T { return a }}}}
	spec, err := f.prepare(ctx, facts, Options{})
	if err != nil || spec == nil {
		return 0, err
	}
	return roll.CountCells(ctx, *spec)
}

// prepare reads the facts, and describes their rollup. That is nil if it has no cells.
func (f *folder[T, R]) prepare(ctx context.Context, facts skeleton.Stream[T], options Options) (*roll.Spec, error) {
	const defaultMaxCells = 2_000_000_000
	strategy, err := roll.ParseStrategy(string(options.Strategy))
	if err != nil {
		return nil, err
	}
	targets, err := f.encode(options.Targets)
	if err != nil {
		return nil, err
	}
	if err := f.read(ctx, facts); err != nil || f.space == nil || targets != nil && targets.Len == 0 {
		return nil, err
	}
	spec := f.spec()
	spec.Strategy, spec.Workers, spec.MaxCells = strategy, options.Threads, cmp.Or(max(0, options.MaxCells), defaultMaxCells)
	spec.Targets = targets
	return &spec, nil
}

func (f *folder[T, R]) encode(keys []skeleton.Skeleton) (*roll.Targets, error) {
	if keys == nil {
		return nil, nil
	}
	targets := &roll.Targets{Len: len(keys), Sort: true}
	if len(keys) > 0 {
		f.space = keys[0].Space()
	}
	for range f.space.Len() {
		targets.Codes = append(targets.Codes, make([]uint32, 0, len(keys)))
	}
	for i, key := range keys {
		if err := checkCell(f.space, key); err != nil {
			return nil, fmt.Errorf("targets[%d]: %w", i, err)
		}
		appendCodes(targets.Codes, key)
	}
	return targets, nil
}

// checkCell refuses a key of another space, or one that only a fact can have.
func checkCell(space *skeleton.Space, key skeleton.Skeleton) error {
	if err := space.Check(key); err != nil {
		return err
	}
	for i := range space.Len() {
		if node := graph.Node(key.At(i)); node.Graph().Hidden(node.Code()) {
			return fmt.Errorf("%v is no cell: %s has several members labelled %q; name one by its id", key, node.Graph().Name(), key.At(i))
		}
	}
	return nil
}

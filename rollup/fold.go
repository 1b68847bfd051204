package rollup

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/skeleton"
)

// batchSize is how many facts go to the engine at once.
const batchSize = 1024

// A folder reads facts into base cells.
type folder[T, R any] struct {
	Aggregator[T, R]
	// space is nil until the first target or fact says what it is.
	space *skeleton.Space
	fold  *fold.Fold

	batch   cube.Chunk
	pending column[T] // the values of the batch
	size    int

	// These are for aggregators that do not merge.
	reducer  reducer[T, R]
	ids      int
	products *merged[product]
}

// read folds all facts, and stops at the first that is bad.
func (f *folder[T, R]) read(ctx context.Context, facts skeleton.Stream[T]) error {
	if err := f.check(); err != nil {
		return err
	}
	if facts == nil {
		return errors.New("the stream of facts is nil")
	}
	done := ctx.Done()
	for fact, err := range facts {
		if err == nil {
			err = f.add(fact)
		}
		if err != nil {
			return err
		}
		select {
		case <-done:
			return ctx.Err()
		default:
		}
	}
	if f.space == nil {
		return ctx.Err()
	}
	if err := f.start(); err != nil {
		return err
	}
	return errors.Join(f.flush(), f.fold.Finish())
}

// start makes the fold, once the space is known.
func (f *folder[T, R]) start() (err error) {
	if f.fold != nil {
		return nil
	}
	if err := f.checkWeights(f.space); err != nil {
		return err
	}
	keys := f.space.Len()
	f.pending = blank(f.values)
	f.batch.States = []cube.State{f.pending}
	if f.newReducer != nil {
		if f.reducer, err = f.newReducer(f.space); err != nil {
			return err
		}
		keys++
		f.batch.States[0] = unweighted[T]{f.pending}
		if slices.ContainsFunc(graphsOf(f.space), (*graph.Graph).Weighted) {
			f.products = newProducts()
			f.batch.States = append(f.batch.States, f.products)
		}
	}
	f.batch.Codes = make([][]uint32, keys)
	f.fold = fold.New(keys, f.batch.States, 1, nil)
	return nil
}

func (f *folder[T, R]) add(fact skeleton.Keyed[T]) error {
	if f.space == nil {
		f.space = fact.Key.Space()
	}
	if err := f.space.Check(fact.Key); err != nil {
		return fmt.Errorf("a fact's key: %w", err)
	}
	if err := f.start(); err != nil {
		return err
	}
	if err := f.pending.put(fact.Value); err != nil {
		return fmt.Errorf("a fact of %v: %w", fact.Key, err)
	}
	appendCodes(f.batch.Codes, fact.Key)
	if f.reducer != nil {
		if err := f.addID(fact.Key); err != nil {
			return err
		}
	}
	f.size++
	if f.size < batchSize {
		return nil
	}
	return f.flush()
}

func (f *folder[T, R]) addID(key skeleton.Skeleton) error {
	id, err := f.reducer.id(key)
	if err != nil {
		return err
	}
	if id >= math.MaxInt32 {
		return fmt.Errorf("more than the limit of %d facts are kept apart", math.MaxInt32)
	}
	ids := &f.batch.Codes[f.space.Len()]
	*ids, f.ids = append(*ids, uint32(id)), max(f.ids, id+1)
	if f.products == nil {
		return nil
	}
	return f.products.put(product{weight: one})
}

func (f *folder[T, R]) flush() error {
	if f.size == 0 {
		return nil
	}
	f.batch.Rows = cube.Sequence(f.size)
	err := f.fold.Add(0, &f.batch)
	empty(&f.batch)
	f.size = 0
	return err
}

func empty(batch *cube.Chunk) {
	for key, codes := range batch.Codes {
		batch.Codes[key] = codes[:0]
	}
	for _, state := range batch.States {
		state.Resize(0)
	}
}

// spec describes the rollup of what was read.
func (f *folder[T, R]) spec() roll.Spec {
	spec := roll.Spec{Layers: []roll.Layer{{Cells: f.fold}}}
	if f.reducer != nil {
		spec.Layers[0].Trailing = trailing(f.reducer, max(1, f.ids))
	}
	for _, g := range graphsOf(f.space) {
		spec.Axes = append(spec.Axes, roll.Axis{Graph: g})
	}
	return spec
}

func graphsOf(space *skeleton.Space) (graphs []*graph.Graph) {
	for _, f := range space.Frames() {
		graphs = append(graphs, (*graph.Graph)(f))
	}
	return graphs
}

// appendCodes adds a row to the columns of a key's dimensions.
func appendCodes(columns [][]uint32, key skeleton.Skeleton) {
	for i := range key.Space().Len() {
		columns[i] = append(columns[i], graph.Node(key.At(i)).Code())
	}
}

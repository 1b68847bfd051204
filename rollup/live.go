package rollup

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/skeleton"
)

// A Live cube is a rollup that is always up to date. [NewLive] makes one. Any
// number of goroutines may add facts to it and read it at once.
//
// Each fact is added to all its cells there and then, so it costs time, and at
// first memory, for the product of its bones' depths. If all facts are at hand,
// [Run] is much faster.
type Live[T any] struct {
	space *skeleton.Space
	cube  *roll.Live
	facts sync.Pool // of columns for one value
}

var errNoCube = errors.New("there is no live cube; rollup.NewLive makes one")

func (l *Live[T]) isZero() bool { return l == nil || l.cube == nil }

// NewLive returns an empty cube. The aggregator must be one that merges.
func NewLive[T any](space *skeleton.Space, aggregator Aggregator[T, T]) (*Live[T], error) {
	switch {
	case space == nil:
		return nil, errors.New("a live cube needs a space")
	case aggregator.newReducer != nil:
		return nil, fmt.Errorf("a live cube %w", errNotMerging)
	}
	if err := cmp.Or(aggregator.check(), aggregator.checkWeights(space)); err != nil {
		return nil, err
	}
	l := &Live[T]{space: space, cube: roll.NewLive(graphsOf(space), aggregator.values)}
	l.facts.New = func() any { return aggregator.values.Blank() }
	return l, nil
}

// Add counts a fact in all its cells. On an error it counts in none. If the
// aggregator panics half way, all later calls on the cube give an error.
func (l *Live[T]) Add(key skeleton.Skeleton, value T) error {
	if l.isZero() {
		return errNoCube
	}
	if err := l.space.Check(key); err != nil {
		return err
	}
	var codes [skeleton.MaxDimensions]uint32
	for i := range l.space.Len() {
		codes[i] = graph.Node(key.At(i)).Code()
	}
	fact := l.facts.Get().(column[T])
	err := fact.put(value)
	if err == nil {
		err = l.cube.Add(codes[:l.space.Len()], fact)
	}
	fact.Resize(0)
	l.facts.Put(fact)
	return err
}

// Get returns a cell's value now, or [ErrNoFacts]. While facts are being added,
// one cell may have a fact that another has yet to get; a [Snapshot] has no such cells.
func (l *Live[T]) Get(key skeleton.Skeleton) (value T, err error) {
	if l.isZero() {
		return value, errNoCube
	}
	if err := checkCell(l.space, key); err != nil {
		return value, err
	}
	cell, err := l.cube.Get(codesOf(key))
	if err != nil {
		return value, err
	}
	return valueOf[T](key, cell)
}

// Snapshot returns the cube as it is now, with every fact either in all its cells
// or in none. It shares memory with the cube until that changes.
func (l *Live[T]) Snapshot() *Snapshot[T] {
	if l.isZero() {
		return &Snapshot[T]{}
	}
	return &Snapshot[T]{l.space, l.cube.Snapshot()}
}

// A Snapshot is a live cube at one moment. It never changes, and is safe for concurrent use.
type Snapshot[T any] struct {
	space *skeleton.Space
	cube  *roll.Snapshot
}

func (s *Snapshot[T]) isZero() bool { return s == nil || s.cube == nil }

// Len counts the cells that have facts.
func (s *Snapshot[T]) Len() int {
	if s.isZero() {
		return 0
	}
	return s.cube.Len()
}

// Get returns a cell's value, or [ErrNoFacts].
func (s *Snapshot[T]) Get(key skeleton.Skeleton) (value T, err error) {
	if s.isZero() {
		return value, errNoCube
	}
	if err := checkCell(s.space, key); err != nil {
		return value, err
	}
	for cell, err := range s.Range(key, key) {
		return cell.Value, err
	}
	return value, noFacts(key)
}

// All yields the cells that have facts, in the order of a [Result]. A cell
// whose sum overflows is an error.
func (s *Snapshot[T]) All() skeleton.Stream[T] {
	if s.isZero() {
		return failed[T](errNoCube)
	}
	return s.scan(make([]uint32, s.space.Len()), func(skeleton.Skeleton) bool { return false })
}

// Range is [Snapshot.All] from one key to another, both included.
func (s *Snapshot[T]) Range(first, last skeleton.Skeleton) skeleton.Stream[T] {
	if s.isZero() {
		return failed[T](errNoCube)
	}
	if err := cmp.Or(s.space.Check(first), s.space.Check(last)); err != nil {
		return failed[T](err)
	}
	return s.scan(codesOf(first), func(key skeleton.Skeleton) bool { return key.Compare(last) > 0 })
}

func (s *Snapshot[T]) scan(first []uint32, past func(skeleton.Skeleton) bool) skeleton.Stream[T] {
	return func(yield func(skeleton.Keyed[T], error) bool) {
		if s.cube.Err != nil {
			yield(skeleton.Keyed[T]{}, s.cube.Err)
			return
		}
		keys := newDecoder(s.space)
		for codes, states := range s.cube.From(first) {
			key := keys.decode(func(axis int) uint32 { return codes[axis] })
			if past(key) {
				return
			}
			value, err := valueOf[T](key, states)
			if !yield(skeleton.Keyed[T]{Key: key, Value: value}, err) {
				return
			}
		}
	}
}

func failed[T any](err error) skeleton.Stream[T] {
	return func(yield func(skeleton.Keyed[T], error) bool) { yield(skeleton.Keyed[T]{}, err) }
}

func codesOf(key skeleton.Skeleton) []uint32 {
	codes := make([]uint32, key.Space().Len())
	for i := range codes {
		codes[i] = graph.Node(key.At(i)).Code()
	}
	return codes
}

// valueOf reads states that have one cell.
func valueOf[T any](key skeleton.Skeleton, states []cube.State) (T, error) {
	value, ok, err := states[0].(column[T]).get(0)
	if err != nil {
		return value, fmt.Errorf("cell %v: %w", key, err)
	}
	if !ok {
		return value, noFacts(key)
	}
	return value, nil
}

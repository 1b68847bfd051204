package rollup

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/skeleton"
)

// ErrNoFacts is the error of looking up a cell that no fact reaches. The value
// that comes with it is the zero value.
var ErrNoFacts = errors.New("has no facts")

// A Result is the cells of a rollup that have facts, in order: parents first,
// depth first, the first dimension slowest. It is safe for concurrent use.
type Result[R any] struct {
	// space is nil if there were neither facts nor targets.
	space *skeleton.Space
	// The cells stay in the stretches that they came in, none of which is empty.
	stretches [][]skeleton.Keyed[R]
	count     int

	targeted bool
	empty    []skeleton.Skeleton
}

func (r *Result[R]) take(s stretch[R]) {
	if r.empty = append(r.empty, s.empty...); len(s.cells) > 0 {
		r.stretches, r.count = append(r.stretches, s.cells), r.count+len(s.cells)
	}
}

// Len counts the cells.
func (r *Result[R]) Len() int { return r.count }

// All yields the cells in order.
func (r *Result[R]) All() iter.Seq2[skeleton.Skeleton, R] {
	return func(yield func(skeleton.Skeleton, R) bool) {
		for _, cells := range r.stretches {
			for _, cell := range cells {
				if !yield(cell.Key, cell.Value) {
					return
				}
			}
		}
	}
}

// Get returns a cell's value. The error is [ErrNoFacts] for an empty cell, and
// another for one that is of another space, or was not among the targets.
func (r *Result[R]) Get(key skeleton.Skeleton) (value R, err error) {
	if err := checkCell(cmp.Or(r.space, key.Space()), key); err != nil {
		return value, err
	}
	i, _ := slices.BinarySearchFunc(r.stretches, key, func(cells []skeleton.Keyed[R], key skeleton.Skeleton) int {
		return cells[len(cells)-1].Key.Compare(key)
	})
	if i < len(r.stretches) {
		cells := r.stretches[i]
		if j, ok := slices.BinarySearchFunc(cells, key, func(cell skeleton.Keyed[R], key skeleton.Skeleton) int { return cell.Key.Compare(key) }); ok {
			return cells[j].Value, nil
		}
	}
	if _, empty := slices.BinarySearchFunc(r.empty, key, skeleton.Skeleton.Compare); r.targeted && !empty {
		return value, fmt.Errorf("cell %v was not among the targets", key)
	}
	return value, noFacts(key)
}

func noFacts(key skeleton.Skeleton) error { return fmt.Errorf("cell %v %w", key, ErrNoFacts) }

package rollup

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/skeleton"
)

// ErrNoFacts is the error of looking up a cell that no fact reaches. The value
// that comes with it is the zero value.
var ErrNoFacts = errors.New("has no facts")

// A Result is the cells of a rollup that have facts, in order: parents first,
// depth first, the first dimension slowest. It is safe for concurrent use.
// A nil Result has no cells.
type Result[R any] struct {
	// space is nil if there were neither facts nor targets.
	space  *skeleton.Space
	blocks []*block[R]
	count  int
	// targeted says that the blocks have all cells that were worked out, even the empty ones.
	targeted bool
}

func (r *Result[R]) take(b *block[R]) {
	r.blocks = append(r.blocks, b)
	for _, filled := range b.filled {
		if filled {
			r.count++
		}
	}
}

// Len counts the cells.
func (r *Result[R]) Len() int {
	if r == nil {
		return 0
	}
	return r.count
}

// All yields the cells in order.
func (r *Result[R]) All() iter.Seq2[skeleton.Skeleton, R] {
	return func(yield func(skeleton.Skeleton, R) bool) {
		if r == nil {
			return
		}
		for _, b := range r.blocks {
			for cell := range b.cells(r.space) {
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
	if r == nil {
		return value, errors.New("the result is nil")
	}
	if err := checkCell(cmp.Or(r.space, key.Space()), key); err != nil {
		return value, err
	}
	codes := codesOf(key)
	i, _ := slices.BinarySearchFunc(r.blocks, codes, func(b *block[R], codes []uint32) int { return b.compare(len(b.values)-1, codes) })
	row, found := 0, false
	if i < len(r.blocks) {
		row, found = sort.Find(len(r.blocks[i].values), func(row int) int { return -r.blocks[i].compare(row, codes) })
	}
	switch {
	case found && r.blocks[i].filled[row]:
		return r.blocks[i].values[row], nil
	case !found && r.targeted:
		return value, fmt.Errorf("cell %v was not among the targets", key)
	}
	return value, noFacts(key)
}

func noFacts(key skeleton.Skeleton) error { return fmt.Errorf("cell %v %w", key, ErrNoFacts) }

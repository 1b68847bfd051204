// Package fold merges facts that have the same key into base cells.
//
// Each worker starts with a hashed table, and moves to a better one when its keys
// allow: a dense array where most keys occur, or a marked table for distinct ids.
// A large dense table gets a compact one before it, which keeps a cell's sums side by side.
// Past the memory budget, a table's cells are spilled and it starts afresh.
package fold

import (
	"context"
	"errors"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// A Fold merges facts that have the same key. Keys are small ids, which need
// not be known beforehand. Each worker has a table of its own, and nothing
// merges those until the cells are rolled up.
type Fold struct {
	keys    int
	budget  *cube.Budget
	workers []workerFold
}

// New returns an empty fold for that many keys and states like the given
// ones. A nil budget sets no limit.
func New(keys int, kinds []cube.State, workers int, budget *cube.Budget) *Fold {
	f := &Fold{keys: keys, budget: budget, workers: make([]workerFold, workers)}
	for i := range f.workers {
		own := cube.States(kinds).Blank()
		f.workers[i] = workerFold{
			keys: keys, kinds: own, budget: budget, spilled: cube.NewSpill(budget, keys, own),
			table: newHashed(keys, own), limits: make([]uint32, keys),
		}
	}
	budget.Join(workers)
	return f
}

// Add merges a chunk of facts. Calls for different workers may overlap.
func (f *Fold) Add(worker int, chunk *cube.Chunk) error { return f.workers[worker].add(chunk) }

// Finish must follow the last Add. It frees what memory it can.
func (f *Fold) Finish() error {
	err := parallel.Each(context.Background(), len(f.workers), len(f.workers), func(_, i int) error {
		f.workers[i].drain()
		return nil
	})
	first := &f.workers[0]
	for i := range f.workers {
		w := &f.workers[i]
		if w.spilled.Len() > 0 {
			err = errors.Join(err, w.spill())
		} else if i == 0 || !absorb(first.table, w.table, len(f.workers)) {
			continue
		}
		w.table = newHashed(w.keys, w.kinds)
		f.budget.Exceeded(&w.charged, 0)
	}
	return err
}

// absorb adds one table to another if that is as cheap as reading it.
func absorb(into, from table, workers int) bool {
	switch into := into.(type) {
	case *dense:
		from, same := from.(*dense)
		return same && into.absorb(from, workers)
	case *marked:
		from, same := from.(*marked)
		return same && into.absorb(from)
	}
	return false
}

// onlyTable returns the table that has all the fold's cells, each once, or nil.
func (f *Fold) onlyTable() (only table) {
	for i := range f.workers {
		w := &f.workers[i]
		if empty, ok := w.table.(*hashed); ok && empty.cells == 0 && w.spilled.Len() == 0 {
			continue
		}
		if only != nil || w.spilled.Len() > 0 {
			return nil
		}
		only = w.table
	}
	return only
}

// Release gives the fold's memory back to the budget.
func (f *Fold) Release() {
	for i := range f.workers {
		f.budget.Exceeded(&f.workers[i].charged, 0)
	}
	f.budget.Join(-len(f.workers))
}

// Keys is how many keys a cell has.
func (f *Fold) Keys() int { return f.keys }

// Len implements [cube.Cells].
func (f *Fold) Len() (cells int) {
	for i := range f.workers {
		cells += f.workers[i].table.len() + f.workers[i].spilled.Len()
	}
	return cells
}

// Blank implements [cube.Cells].
func (f *Fold) Blank() []cube.State {
	blanks := f.workers[0].kinds.Blank()
	for i := range f.workers {
		blanks.Learn(f.workers[i].kinds)
	}
	return blanks
}

// Each implements [cube.Cells].
func (f *Fold) Each(visit func(*cube.Chunk) error) error { return f.EachOf(cube.Whole, visit) }

// EachOf is for [cube.EachOf].
func (f *Fold) EachOf(share cube.Share, visit func(*cube.Chunk) error) error {
	for i := range f.workers {
		if err := f.workers[i].spilled.EachOf(share, visit); err != nil {
			return err
		}
		if err := f.workers[i].table.each(share, visit); err != nil {
			return err
		}
	}
	return nil
}

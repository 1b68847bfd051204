package fold

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
)

// A workerFold is one worker's part of a fold.
type workerFold struct {
	keys    int
	kinds   cube.States // blank, but told of the values so far
	budget  *cube.Budget
	spilled *cube.Spill

	table    table
	limits   []uint32 // above every id so far
	charged  int64    // to the budget
	added    int      // facts since the last spill
	unfolded int      // so many more facts go to the spill as they are
	packer   cube.Packer
	review   int    // at so many cells, see whether another kind of table suits
	free     uint64 // a bit for each key that the last is known not to fix

	// So many facts came since the last of so many tries at a compact table.
	uncompacted, compactions int

	_ [64]byte // keeps workers off each other's cache lines
}

// A table holds cells by key.
type table interface {
	// add merges a chunk, or says that it does not fit and must be added elsewhere.
	add(chunk *cube.Chunk, limits []uint32) (fits bool)
	each(share cube.Share, visit func(*cube.Chunk) error) error
	len() int
	bytes() int64
}

func (w *workerFold) add(chunk *cube.Chunk) error {
	w.kinds.Learn(chunk.States)
	if w.unfolded > 0 && chunk.Weights == nil {
		w.unfolded -= len(chunk.Rows)
		return w.spilled.Add(chunk, &w.packer)
	}
	w.added += len(chunk.Rows)
	for key, ids := range chunk.Codes {
		if key >= len(chunk.Limits) || chunk.Limits[key] > w.limits[key] {
			w.limits[key] = max(w.limits[key], greatest(ids)+1)
		}
	}
	if _, ok := w.table.(*hashed); ok && w.table.len() >= w.review {
		w.review = w.table.len() * 3 / 2
		w.improve(len(chunk.Rows))
	}
	for !w.table.add(chunk, w.limits) {
		if w.drain() || w.improve(len(chunk.Rows)) {
			continue
		}
		if plain := newHashed(w.keys, w.kinds); w.budget.Allows(int64(w.table.len()) * plain.cellBytes()) {
			w.moveTo(plain)
		} else if err := w.spill(); err != nil {
			return err
		}
	}
	w.compactIfDue(chunk)
	if w.mergesNothing() {
		w.unfolded = 8 * w.table.len()
		return w.spill()
	}
	const mostBytes = 32 << 30 // keeps a table's cell numbers within 32 bits
	if bytes := w.table.bytes(); w.budget.Exceeded(&w.charged, bytes) || bytes > mostBytes || w.mergesLittle() {
		return w.spill()
	}
	return nil
}

// mergesNothing reports whether facts had better skip the table for a while, since the
// rollup sorts them anyway. It goes by a trial: if fewer than 1 in 32 of n facts met an
// earlier one, there are likely over 16 n keys. The trials grow with what was spilled,
// so facts are folded again once they are about as many as the keys.
func (w *workerFold) mergesNothing() bool {
	// With 40M keys for 10M facts, as in the workload shares, an array takes twice the time and seven times the memory.
	const leastTrial, largestArray = 1 << 17, 1 << 24
	h, isHashed := w.table.(*hashed)
	if !isHashed || h.cells < max(leastTrial, w.spilled.Len()/16) || w.added > h.cells+h.cells/32 {
		return false
	}
	keys := 1.0
	for _, limit := range w.limits {
		keys *= float64(limit)
	}
	// Without states the table may yet become a marked one, and with fewer keys a dense one.
	mayBeMarked := len(w.kinds) == 0
	if mayBeMarked && w.keys > 0 {
		_, mayBeMarked = newLayout(w.limits[:w.keys-1], w.free)
	}
	return !mayBeMarked && keys > largestArray && w.budget.KeepsSpills()
}

// mergesLittle reports whether a large hashed table is not worth its memory, as
// nearly every fact is a cell of its own. The table may grow with what was
// spilled, so that it catches up with keys that do repeat in the end.
// Three million facts in 2.9 million cells are spilled; in 2.5 million, they stay.
func (w *workerFold) mergesLittle() bool {
	h, isHashed := w.table.(*hashed)
	return isHashed && w.budget != nil && h.cells > max(cube.ManyCells, w.spilled.Len()/4) && w.added < h.cells*9/8
}

func greatest(ids []uint32) uint32 {
	var a, b, c, d uint32
	for ; len(ids) >= 4; ids = ids[4:] {
		a, b, c, d = max(a, ids[0]), max(b, ids[1]), max(c, ids[2]), max(d, ids[3])
	}
	for _, id := range ids {
		a = max(a, id)
	}
	return max(a, b, c, d)
}

// improve moves the worker's cells to a table that is better than a hashed one for
// them and so many more, if there is one.
func (w *workerFold) improve(more int) bool {
	sizes, held := make(cube.Grid, w.keys), float64(w.table.len()+more)
	for key, limit := range w.limits {
		sizes[key] = roomFor(limit)
	}
	return w.moveToDense(sizes, held) || len(w.kinds) == 0 && w.keys > 0 && w.keys < 64 && w.moveToMarked(sizes, held)
}

func (w *workerFold) moveToDense(sizes cube.Grid, held float64) bool {
	// An array pays while it has no more than so many places for each cell. In
	// BenchmarkTables it takes 0.6 of a hashed table's time at 12 places, 0.9 at 24,
	// and 1.7 at 48. Without states a place is one bit, so many more will do.
	places, cells := 24.0, 1.0
	if len(w.kinds) == 0 {
		places = 256
	}
	for _, size := range sizes {
		cells *= float64(size)
	}
	if cells > min(1<<31, places*held) || !w.budget.Allows(2*int64(cells)*int64(8*w.kinds.Width()+1)/8) {
		return false
	}
	if old, ok := w.table.(*dense); ok && slices.Equal(old.grid[1:], sizes[1:]) {
		old.lengthen(sizes[0])
		return true
	}
	return w.moveTo(newDense(sizes, w.kinds))
}

func (w *workerFold) moveToMarked(sizes cube.Grid, held float64) bool {
	const wordsPerCell = 32 // ids may be sparse at first; a hashed cell takes 6 words and more
	if old, ok := w.table.(*marked); ok {
		w.free |= old.loose
		for i, key := range old.free {
			if sizes[key] > old.freeGrid[i] { // moving records is too slow to do often
				sizes[key] = max(sizes[key], 2*old.freeGrid[i])
			} else {
				sizes[key] = old.freeGrid[i]
			}
		}
	}
	for _, unsampled := w.table.(*hashed); ; unsampled = false {
		l, ok := newLayout(sizes[:w.keys-1], w.free)
		words := float64(l.words) * float64(sizes[w.keys-1])
		if !ok || words > min(1<<31, wordsPerCell*held) || !w.budget.Allows(16*int64(words)) {
			return false
		}
		if better := (&marked{layout: l}); unsampled {
			w.free |= looseKeys(w.table)
		} else if w.moveTo(better) {
			return true
		} else {
			w.free |= better.loose
		}
	}
}

// roomFor rounds up to a few binary digits, so that an array is laid out anew only
// a few times as ids appear, and all workers end with the same layout: 97 to 104
// ids all get room for 104.
func roomFor(limit uint32) uint32 {
	digits := 4
	if limit > 4096 { // more ids are likely to come, and moving costs more
		digits = 2
	}
	step := uint32(1) << max(0, bits.Len32(limit)-digits)
	return max(limit, (limit+step-1)/step*step)
}

var errMisfit = errors.New("the cells do not fit the table")

// moveTo makes another table the worker's, if its cells fit there.
func (w *workerFold) moveTo(other table) bool {
	err := w.table.each(cube.Whole, func(chunk *cube.Chunk) error {
		if !other.add(chunk, w.limits) {
			return errMisfit
		}
		return nil
	})
	if err == nil {
		w.table = other
	}
	return err == nil
}

func (w *workerFold) spill() error {
	w.drain()
	err := w.table.each(cube.Whole, func(chunk *cube.Chunk) error { return w.spilled.Add(chunk, &w.packer) })
	if full, ok := w.table.(*hashed); ok {
		full.clear() // it will most likely fill up again
	} else {
		w.table = newHashed(w.keys, w.kinds)
	}
	w.review, w.added = 0, 0
	w.budget.Exceeded(&w.charged, w.table.bytes())
	return err
}

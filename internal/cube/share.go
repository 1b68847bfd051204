package cube

import (
	"errors"
	"math/bits"
	"slices"
)

// A share is one worker's part of a fold.
type share struct {
	keys    int
	kinds   states // blank, but told of the values so far
	budget  *Budget
	spilled pile

	table   table
	limits  []uint32 // above every id so far
	charged int64    // to the budget
	added   int      // facts since the last spill
	review  int      // at so many cells, see whether another kind of table suits
	free    uint64   // a bit for each key that the last is known not to fix
	_       [64]byte // keeps workers off each other's cache lines
}

// A table holds cells by key.
type table interface {
	// add merges a chunk, or says that it does not fit and must be added elsewhere.
	add(chunk *Chunk, limits []uint32) (fits bool)
	each(visit func(*Chunk) error) error
	len() int
	bytes() int64
}

func (s *share) add(chunk *Chunk) error {
	s.kinds.learn(chunk.States)
	s.added += len(chunk.Rows)
	for key, ids := range chunk.Codes {
		if key >= len(chunk.Limits) || chunk.Limits[key] > s.limits[key] {
			s.limits[key] = max(s.limits[key], greatest(ids)+1)
		}
	}
	if _, ok := s.table.(*hashed); ok && s.table.len() >= s.review {
		s.review = s.table.len() * 3 / 2
		s.improve(len(chunk.Rows))
	}
	for !s.table.add(chunk, s.limits) {
		if s.improve(len(chunk.Rows)) {
			continue
		}
		if plain := newHashed(s.keys, s.kinds); s.budget.allows(int64(s.table.len()) * plain.cellBytes()) {
			s.moveTo(plain)
		} else if err := s.spill(); err != nil {
			return err
		}
	}
	const mostBytes = 32 << 30 // keeps a table's cell numbers within 32 bits
	if bytes := s.table.bytes(); s.budget.exceeded(&s.charged, bytes) || bytes > mostBytes || s.mergesLittle() {
		return s.spill()
	}
	return nil
}

// mergesLittle reports whether a large hashed table is not worth its memory, as
// nearly every fact is a cell of its own. The table may grow with what was
// spilled, so that it catches up with keys that do repeat in the end.
func (s *share) mergesLittle() bool {
	h, isHashed := s.table.(*hashed)
	return isHashed && s.budget != nil && h.cells > max(manyCells, s.spilled.cells/4) && s.added < h.cells*9/8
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

// improve moves the share's cells to a table that is better than a hashed one for
// them and so many more, if there is one.
func (s *share) improve(more int) bool {
	sizes, held := make(grid, s.keys), float64(s.table.len()+more)
	for key, limit := range s.limits {
		sizes[key] = roomFor(limit)
	}
	return s.moveToDense(sizes, held) || len(s.kinds) == 0 && s.keys > 0 && s.keys < 64 && s.moveToMarked(sizes, held)
}

func (s *share) moveToDense(sizes grid, held float64) bool {
	// An array pays while it has no more than so many places for each cell.
	places, cells := 24.0, 1.0
	if len(s.kinds) == 0 {
		places = 256 // of one bit each
	}
	for _, size := range sizes {
		cells *= float64(size)
	}
	if cells > min(1<<31, places*held) || !s.budget.allows(2*int64(cells)*int64(8*s.kinds.width()+1)/8) {
		return false
	}
	if old, ok := s.table.(*dense); ok && slices.Equal(old.grid[1:], sizes[1:]) {
		old.lengthen(sizes[0])
		return true
	}
	return s.moveTo(newDense(sizes, s.kinds))
}

func (s *share) moveToMarked(sizes grid, held float64) bool {
	const wordsPerCell = 32
	if old, ok := s.table.(*marked); ok {
		s.free |= old.loose
		for i, key := range old.free {
			if sizes[key] > old.freeGrid[i] { // moving records is too slow to do often
				sizes[key] = max(sizes[key], 2*old.freeGrid[i])
			} else {
				sizes[key] = old.freeGrid[i]
			}
		}
	}
	for _, unsampled := s.table.(*hashed); ; unsampled = false {
		l, ok := newLayout(sizes[:s.keys-1], s.free)
		words := float64(l.words) * float64(sizes[s.keys-1])
		if !ok || words > min(1<<31, wordsPerCell*held) || !s.budget.allows(16*int64(words)) {
			return false
		}
		if better := (&marked{layout: l}); unsampled {
			s.free |= looseKeys(s.table)
		} else if s.moveTo(better) {
			return true
		} else {
			s.free |= better.loose
		}
	}
}

// roomFor rounds up to a few binary digits, so that an array is laid out anew only
// a few times as ids appear, and all workers end with the same layout.
func roomFor(limit uint32) uint32 {
	digits := 4
	if limit > 4096 { // more ids are likely to come, and moving costs more
		digits = 2
	}
	step := uint32(1) << max(0, bits.Len32(limit)-digits)
	return max(limit, (limit+step-1)/step*step)
}

var errMisfit = errors.New("the cells do not fit the table")

// moveTo makes another table the share's, if its cells fit there.
func (s *share) moveTo(other table) bool {
	err := s.table.each(func(chunk *Chunk) error {
		if !other.add(chunk, s.limits) {
			return errMisfit
		}
		return nil
	})
	if err == nil {
		s.table = other
	}
	return err == nil
}

func (s *share) spill() error {
	var with packer
	err := s.table.each(func(chunk *Chunk) error { return s.spilled.add(chunk, &with) })
	if full, ok := s.table.(*hashed); ok {
		full.clear() // it will most likely fill up again
	} else {
		s.table = newHashed(s.keys, s.kinds)
	}
	s.review, s.added = 0, 0
	s.budget.exceeded(&s.charged, s.table.bytes())
	return err
}

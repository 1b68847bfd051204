package cube

import (
	"errors"
	"math/bits"
)

// A Fold merges facts that have the same key. Keys are small ids, which need
// not be known beforehand. Each worker has a table of its own, and nothing
// merges those until the cells are rolled up.
type Fold struct {
	keys   int
	kinds  states
	budget *Budget
	shares []share
}

// A share is one worker's part of a fold.
type share struct {
	table   table
	limits  []uint32 // above every id so far
	charged int64    // to the budget
	review  int      // at so many cells, see whether another kind of table suits
	free    uint64   // a bit for each key that the last is known not to fix
	spilled pile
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

// NewFold returns an empty fold for that many keys and states like the given
// ones. A nil budget sets no limit.
func NewFold(keys int, kinds []State, workers int, budget *Budget) *Fold {
	f := &Fold{keys: keys, kinds: kinds, budget: budget, shares: make([]share, workers)}
	for i := range f.shares {
		f.shares[i] = share{table: newHashed(keys, kinds), limits: make([]uint32, keys), spilled: pile{budget: budget, keys: keys, kinds: kinds}}
	}
	budget.join(workers)
	return f
}

// Add merges a chunk of facts. Calls for different workers may overlap.
func (f *Fold) Add(worker int, chunk *Chunk) error {
	s := &f.shares[worker]
	for key, ids := range chunk.Codes {
		if key >= len(chunk.Limits) || chunk.Limits[key] > s.limits[key] {
			s.limits[key] = max(s.limits[key], greatest(ids)+1)
		}
	}
	if _, ok := s.table.(*hashed); ok && s.table.len() >= s.review {
		s.review = s.table.len() * 3 / 2
		f.improve(s, len(chunk.Rows))
	}
	for !s.table.add(chunk, s.limits) {
		if f.improve(s, len(chunk.Rows)) {
			continue
		}
		if plain := newHashed(f.keys, f.kinds); f.budget.allows(int64(s.table.len()) * plain.cellBytes()) {
			s.moveTo(plain)
		} else if err := f.spill(s); err != nil {
			return err
		}
	}
	const mostBytes = 32 << 30 // keeps a table's cell numbers within 32 bits
	if bytes := s.table.bytes(); f.budget.exceeded(&s.charged, bytes) || bytes > mostBytes {
		return f.spill(s)
	}
	return nil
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
func (f *Fold) improve(s *share, more int) bool {
	// An array pays while it has no more than so many places for each cell, or
	// without states, so many bits.
	const places, bits = 24, 2048
	sizes, cells := make(grid, f.keys), 1.0
	for key, limit := range s.limits {
		sizes[key] = roomFor(limit)
		cells *= float64(sizes[key])
	}
	held := float64(s.table.len() + more)
	if cells <= 1<<31 && (cells <= places*held || len(f.kinds) == 0 && cells <= bits/8*held) && f.budget.allows(2*int64(cells)*int64(8*f.kinds.width()+1)/8) {
		return s.moveTo(newDense(sizes, f.kinds))
	}
	for sampled := false; len(f.kinds) == 0 && f.keys > 0 && f.keys < 64; {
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
		l, ok := newLayout(sizes[:f.keys-1], s.free)
		if words := float64(l.words) * float64(sizes[f.keys-1]); !ok || words > min(1<<31, bits/64*held) || !f.budget.allows(16*int64(words)) {
			return false
		}
		if _, isHashed := s.table.(*hashed); isHashed && !sampled {
			s.free, sampled = s.free|looseKeys(s.table), true
			continue
		}
		better := &marked{layout: l}
		if s.moveTo(better) {
			return true
		}
		s.free |= better.loose
	}
	return false
}

// roomFor rounds up to four binary digits, so that an array is laid out anew only
// a few times as ids appear, and all workers end with the same layout.
func roomFor(limit uint32) uint32 {
	step := uint32(1) << max(0, bits.Len32(limit)-4)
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

func (f *Fold) spill(s *share) error {
	var with packer
	err := s.table.each(func(chunk *Chunk) error { return s.spilled.add(chunk, &with) })
	if full, ok := s.table.(*hashed); ok {
		full.clear() // it will most likely fill up again
	} else {
		s.table = newHashed(f.keys, f.kinds)
	}
	s.review = 0
	f.budget.exceeded(&s.charged, s.table.bytes())
	return err
}

// Finish must follow the last Add. It frees what memory it can.
func (f *Fold) Finish() error {
	var err error
	first := &f.shares[0]
	for i := range f.shares {
		s := &f.shares[i]
		if len(s.spilled.chunks) > 0 {
			err = errors.Join(err, f.spill(s))
		} else if i == 0 || !absorb(first.table, s.table) {
			continue
		}
		s.table = newHashed(f.keys, f.kinds)
		f.budget.exceeded(&s.charged, 0)
	}
	return err
}

// absorb adds one table to another if that is as cheap as reading it.
func absorb(into, from table) bool {
	switch into := into.(type) {
	case *dense:
		from, same := from.(*dense)
		return same && into.absorb(from)
	case *marked:
		from, same := from.(*marked)
		return same && into.absorb(from)
	}
	return false
}

// onlyTable returns the table that has all the fold's cells, each once, or nil.
func (f *Fold) onlyTable() (only table) {
	for i := range f.shares {
		s := &f.shares[i]
		if empty, ok := s.table.(*hashed); ok && empty.cells == 0 && s.spilled.cells == 0 {
			continue
		}
		if only != nil || s.spilled.cells > 0 {
			return nil
		}
		only = s.table
	}
	return only
}

// release gives the fold's memory back to the budget.
func (f *Fold) release() {
	for i := range f.shares {
		f.budget.exceeded(&f.shares[i].charged, 0)
	}
	f.budget.join(-len(f.shares))
}

// Len implements [Cells].
func (f *Fold) Len() (cells int) {
	for i := range f.shares {
		cells += f.shares[i].table.len() + f.shares[i].spilled.cells
	}
	return cells
}

// Blank implements [Cells].
func (f *Fold) Blank() []State { return f.kinds.blank() }

// Each implements [Cells].
func (f *Fold) Each(visit func(*Chunk) error) error {
	for i := range f.shares {
		if err := f.shares[i].spilled.Each(visit); err != nil {
			return err
		}
		if err := f.shares[i].table.each(visit); err != nil {
			return err
		}
	}
	return nil
}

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
	spilled pile
	_       [64]byte // keeps workers off each other's cache lines
}

// A table holds cells by key.
type table interface {
	// add merges a chunk, or does nothing and says that it does not fit.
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
		s.limits[key] = max(s.limits[key], greatest(ids)+1)
	}
	if _, ok := s.table.(*hashed); ok && s.table.len() >= s.review {
		s.review = s.table.len() * 3 / 2
		if better := f.tableFor(s, len(chunk.Rows)); better != nil {
			s.moveTo(better)
		}
	}
	for !s.table.add(chunk, s.limits) {
		better := f.tableFor(s, len(chunk.Rows))
		if better == nil {
			better = newHashed(f.keys, f.kinds)
		}
		if s.moveTo(better); f.budget.exceeded(&s.charged, s.table.bytes()) {
			if err := f.spill(s); err != nil {
				return err
			}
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

// tableFor returns an empty table that is better than a hashed one for the
// share's cells and so many more, or nil.
func (f *Fold) tableFor(s *share, more int) table {
	// An array pays while it is not much emptier than this.
	const emptiness = 24
	sizes, cells := make([]uint32, f.keys), 1.0
	for key, limit := range s.limits {
		sizes[key] = roomFor(limit)
		cells *= float64(sizes[key])
	}
	if cells <= min(1<<31, float64(emptiness*(s.table.len()+more))) && f.budget.allows(2*int64(cells)*int64(f.kinds.width()+1)) {
		return newDense(sizes, f.kinds)
	}
	return nil
}

// roomFor rounds up to four binary digits, so that an array is laid out anew only
// a few times as ids appear, and all workers end with the same layout.
func roomFor(limit uint32) uint32 {
	step := uint32(1) << max(0, bits.Len32(limit)-4)
	return max(limit, (limit+step-1)/step*step)
}

func (s *share) moveTo(better table) {
	_ = s.table.each(func(chunk *Chunk) error {
		better.add(chunk, s.limits)
		return nil
	})
	s.table = better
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
	a, isDense := into.(*dense)
	b, alsoDense := from.(*dense)
	return isDense && alsoDense && a.absorb(b)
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

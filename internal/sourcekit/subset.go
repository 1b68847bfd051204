package sourcekit

import (
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A Subset is a batch without some of its rows. It serves one worker.
type Subset struct {
	source.Batch
	// Kept lists the rows that stay, in order.
	Kept []uint32

	picked []uint32
	mask   []uint64
}

// Visit delivers the rows that are kept, if there are any.
func (s *Subset) Visit(visit source.Visit, worker int) error {
	switch len(s.Kept) {
	case 0:
		source.RowFaults(s.Batch, source.Rows{}) // what is left out cannot be wrong
		return nil
	case s.Batch.Len():
		return visit(worker, s.Batch)
	}
	return visit(worker, s)
}

// inWhole turns rows of the subset into rows of the whole batch.
func (s *Subset) inWhole(rows source.Rows) source.Rows {
	switch {
	case rows == nil:
		return s.Kept
	case len(rows) == 0:
		return rows
	}
	s.picked = Translate(s.picked, rows, s.Kept)
	return s.picked
}

// Len implements [source.Batch].
func (s *Subset) Len() int { return len(s.Kept) }

// Place implements [source.Batch].
func (s *Subset) Place(row int) source.Place { return s.Batch.Place(int(s.Kept[row])) }

// Lead implements [source.Batch].
func (s *Subset) Lead(row int) []byte { return s.Batch.Lead(int(s.Kept[row])) }

// Texts implements [source.Batch].
func (s *Subset) Texts(need int, rows source.Rows) source.Texts {
	return s.Batch.Texts(need, s.inWhole(rows))
}

// Integers implements [source.Batch].
func (s *Subset) Integers(need int, rows source.Rows) ([]int64, bool) {
	return s.Batch.Integers(need, s.inWhole(rows))
}

// Numbers implements [source.Batch].
func (s *Subset) Numbers(need int, rows source.Rows) source.Numbers {
	return s.Batch.Numbers(need, s.inWhole(rows))
}

// Faults passes on [source.RowFaults].
func (s *Subset) Faults(rows source.Rows) []source.Fault {
	return source.RowFaults(s.Batch, s.inWhole(rows))
}

// Missing implements [ability.Sampled].
func (s *Subset) Missing() []string { return ability.Missing(s.Batch) }

// Defer implements [ability.Sampled].
func (s *Subset) Defer() *ability.Deferred { return ability.Defer(s.Batch) }

// Words implements [ability.Worder].
func (s *Subset) Words(need int, rows source.Rows) (words []int64, unsigned, ok bool) {
	return ability.Words(s.Batch, need, s.inWhole(rows))
}

// Spell implements [ability.Speller].
func (s *Subset) Spell(need int, rows source.Rows) (dictionary.Keys, bool) {
	return ability.Spell(s.Batch, need, s.inWhole(rows))
}

// Sift implements [ability.Sifter].
func (s *Subset) Sift(need int, accept func(*source.Dict) []bool, mask []uint64) bool {
	if mask == nil {
		return ability.Sift(s.Batch, need, accept, nil)
	}
	s.mask = append(s.mask[:0], make([]uint64, (s.Batch.Len()+63)/64)...)
	for _, row := range s.Kept {
		s.mask[row/64] |= 1 << (row % 64)
	}
	if !ability.Sift(s.Batch, need, accept, s.mask) {
		return false
	}
	for i, row := range s.Kept {
		mask[i/64] &^= (^s.mask[row/64] >> (row % 64) & 1) << (i % 64)
	}
	return true
}

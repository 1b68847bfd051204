package cube

import "errors"

// A Fold merges facts that have the same key. Keys are small ids, which need
// not be known beforehand. Each worker has a table of its own, and nothing
// merges those until the cells are rolled up.
type Fold struct {
	keys   int
	budget *Budget
	shares []share
}

// NewFold returns an empty fold for that many keys and states like the given
// ones. A nil budget sets no limit.
func NewFold(keys int, kinds []State, workers int, budget *Budget) *Fold {
	f := &Fold{keys: keys, budget: budget, shares: make([]share, workers)}
	for i := range f.shares {
		own := states(kinds).blank()
		f.shares[i] = share{
			keys: keys, kinds: own, budget: budget, spilled: pile{budget: budget, keys: keys, kinds: own},
			table: newHashed(keys, own), limits: make([]uint32, keys),
		}
	}
	budget.join(workers)
	return f
}

// Add merges a chunk of facts. Calls for different workers may overlap.
func (f *Fold) Add(worker int, chunk *Chunk) error { return f.shares[worker].add(chunk) }

// Finish must follow the last Add. It frees what memory it can.
func (f *Fold) Finish() error {
	var err error
	first := &f.shares[0]
	for i := range f.shares {
		s := &f.shares[i]
		if len(s.spilled.chunks) > 0 {
			err = errors.Join(err, s.spill())
		} else if i == 0 || !absorb(first.table, s.table) {
			continue
		}
		s.table = newHashed(s.keys, s.kinds)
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
func (f *Fold) Blank() []State {
	blanks := f.shares[0].kinds.blank()
	for i := range f.shares {
		blanks.learn(f.shares[i].kinds)
	}
	return blanks
}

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

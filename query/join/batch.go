package join

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A batch shows tuples as rows.
type batch struct {
	*pipeline
	tuples
	// driven is the driver's batch.
	driven source.Batch
	guard  sourcekit.FaultGuard

	// buffers are by need, and fetched by step and word.
	buffers []buffers
	fetched [][]fetched
	words   []uint64
	scratch []uint32

	// lost lists the rows that lack a match, and lostKeys has the driver's keys in them.
	lost     []uint32
	lostKeys map[ref]source.Texts
}

// fetched is one word of the records of all the rows.
type fetched struct {
	words []uint64
	valid bool
}

func newBatch(line *pipeline) batch {
	b := batch{pipeline: line, buffers: make([]buffers, len(line.served))}
	for _, s := range line.steps {
		b.fetched = append(b.fetched, make([]fetched, len(s.records.words)))
	}
	return b
}

func (b *batch) show(t tuples) {
	b.tuples = t
	if t.faulty {
		b.findLost()
	}
	for _, words := range b.fetched {
		for i := range words {
			words[i].valid = false
		}
	}
}

func (b *batch) Len() int { return b.length }

func (b *batch) count(rows source.Rows) int {
	if rows == nil {
		return b.length
	}
	return len(rows)
}

// rowOf returns the relation's row in a row of the batch.
func (b *batch) rowOf(m *relation, row int) uint32 { return m.rows[b.at[m.step.slot][row]] }

// driverRows turns rows of this batch into rows of the driver's.
func (b *batch) driverRows(need int, rows source.Rows) source.Rows {
	return compose(&b.buffers[need].rows, b.at[0], rows)
}

// recordWords returns the word that holds a field, for the rows.
func (b *batch) recordWords(s *step, f *field, rows source.Rows) []uint64 {
	all := &b.fetched[s.slot-1][f.word]
	if !all.valid {
		all.words, all.valid = s.records.fetch(all.words, f.word, b.at[s.slot]), true
	}
	return pick(&b.words, all.words, rows)
}

func (b *batch) Texts(need int, rows source.Rows) source.Texts {
	r, buffers := b.served[need], &b.buffers[need]
	if r.relation == b.driver {
		return b.driven.Texts(r.need, b.driverRows(need, rows))
	}
	f := &b.views[r].field
	codes, highest := f.unpack(buffers.codes, b.recordWords(r.relation.step, f, rows))
	buffers.codes = codes
	return f.texts(codes, highest, buffers)
}

func (b *batch) Integers(need int, rows source.Rows) (integers []int64, ok bool) {
	r, buffers := b.served[need], &b.buffers[need]
	if r.relation == b.driver {
		return b.driven.Integers(r.need, b.driverRows(need, rows))
	}
	f := &b.views[r].field
	if !f.integers {
		return nil, false
	}
	buffers.integers, ok = f.unpackIntegers(buffers.integers, b.recordWords(r.relation.step, f, rows))
	return buffers.integers, ok
}

func (b *batch) Spell(need int, rows source.Rows) (dictionary.Keys, bool) {
	if r := b.served[need]; r.relation == b.driver {
		return ability.Spell(b.driven, r.need, b.driverRows(need, rows))
	}
	return dictionary.Keys{}, false
}

func (b *batch) Words(need int, rows source.Rows) (words []int64, unsigned, ok bool) {
	if r := b.served[need]; r.relation == b.driver {
		return ability.Words(b.driven, r.need, b.driverRows(need, rows))
	}
	return nil, false, false
}

// Identify takes the codes of a joined column for ids. For a key of the facts it takes the position
// in a step, where each key has one of its own, and no fact counts without it.
func (b *batch) Identify(need int, rows source.Rows) (ids []uint32, size uint32, ok bool) {
	r, buffers := b.served[need], &b.buffers[need]
	if r.relation != b.driver {
		f := &b.views[r].field
		if c := r.column(); len(c.faults) > 0 || c.notations.areMixed() {
			return nil, 0, false
		}
		buffers.codes, _ = f.unpack(buffers.codes, b.recordWords(r.relation.step, f, rows))
		return buffers.codes, f.count, true
	}
	for _, s := range b.steps {
		head := s.head
		if slices.Equal(head.from, []ref{r}) && s.hasPositionByKey() && s.fates.at(head.index.size) != kept {
			return pick(&buffers.codes, b.at[s.slot], rows), head.index.size, true
		}
	}
	return nil, 0, false
}

func (b *batch) Numbers(need int, rows source.Rows) source.Numbers {
	r, buffers := b.served[need], &b.buffers[need]
	if r.relation == b.driver {
		return b.driven.Numbers(r.need, b.driverRows(need, rows))
	}
	positions := pick(&buffers.rows, b.at[r.relation.step.slot], rows)
	numbers := source.Numbers{Vector: &buffers.numbers}
	numbers.Take(&b.views[r].numbers, positions)
	if c := r.column(); b.faulty || len(c.faults) > 0 {
		for i, position := range positions {
			row := int(r.relation.rows[position])
			if faults := c.faultsIn(rowRange{row, row + 1}); len(faults) > 0 {
				numbers.Faults = append(numbers.Faults, source.Fault{Row: i, Err: faults[0].Err})
			} else if row == int(r.relation.table.lost()) {
				numbers.Faults = append(numbers.Faults, source.Fault{Row: i, Err: errUnmatched})
			}
		}
	}
	return numbers
}

func (b *batch) Place(row int) source.Place { return b.driven.Place(sourcekit.RowAt(b.at[0], row)) }

func (b *batch) Lead(row int) []byte { return b.driven.Lead(sourcekit.RowAt(b.at[0], row)) }

func (b *batch) Missing() []string        { return ability.Missing(b.driven) }
func (b *batch) Defer() *ability.Deferred { return ability.Defer(b.driven) }

// Notation is that of the facts. The dictionaries of joined columns have their own.
func (b *batch) Notation() *source.Notation { return b.driven.Notation() }

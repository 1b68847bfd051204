package join

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// shareWanted gives each relation the conditions on its own columns. A relation that
// some list does not mention gets none, since any of its rows may pass that list.
func (p *plan) shareWanted() {
	for _, m := range p.relations {
		for _, list := range p.request.Wanted {
			var own []condition
			for _, c := range list {
				if r := p.served[c.Need]; r.relation == m {
					c.Need = r.need
					own = append(own, condition{c, filter.Read(c, m.needs[r.need].Kind)})
				}
			}
			if own == nil {
				m.wanted = nil
				break
			}
			m.wanted = append(m.wanted, own)
		}
	}
}

// filter sets the state of each of a loaded relation's rows.
func (m *relation) filter(ctx context.Context, workers int) error {
	t := m.table
	m.states, m.passing = make([]fate, t.rows+spareRows), t.rows
	if m.isFiltered() {
		sieves := make([]sieve, workers)
		err := m.scan(ctx, workers, t.rangesAndBlank(), func(worker int, s *loadedBatch) error {
			return sieves[worker].sift(m, s, m.states[s.from:s.to])
		})
		if err != nil {
			return err
		}
		for _, state := range m.states[:t.rows] {
			m.passing -= mem.Bit(state == dropped)
		}
	}
	if m.Unmatched == Drop {
		m.states[t.blank()] = dropped
	}
	m.states[t.lost()] = faulty
	return nil
}

func (m *relation) isFiltered() bool { return m.wanted != nil || m.twins != nil }

// dropsOnlyUnmatched reports whether facts can be lost on the way, and by no filter.
func (p *plan) dropsOnlyUnmatched() bool {
	return slices.ContainsFunc(p.order, func(m *relation) bool { return m.Unmatched == Drop }) &&
		!slices.ContainsFunc(p.order, func(m *relation) bool { return m.wanted != nil })
}

// A sieve applies one relation's filters, for one worker.
type sieve struct {
	memos   []source.Memo[bool] // by condition, through all the lists
	passed  []uint32
	readers [][2]keyReader
}

// sift sets the state of each of the batch's rows.
func (s *sieve) sift(m *relation, b source.Batch, states []fate) error {
	s.passed = mem.Sized(s.passed, len(states))
	for row := range states {
		states[row] = fate(mem.Bit(m.wanted != nil)) * dropped
	}
	n := 0
	for _, list := range m.wanted {
		var rows source.Rows
		for i := range list {
			if n == len(s.memos) {
				s.memos = append(s.memos, source.Memo[bool]{})
			}
			rows = list[i].narrow(b, rows, s.passed, &s.memos[n])
			n++
		}
		for _, row := range rows {
			states[row] = kept
		}
	}
	return s.matchTwins(m, b, states)
}

func (s *sieve) matchTwins(m *relation, b source.Batch, states []fate) error {
	for i, twins := range m.twins {
		if i == len(s.readers) {
			reader := keyReader{lexicon: m.store.lexicon, learn: true}
			s.readers = append(s.readers, [2]keyReader{reader, reader})
		}
		left, right := s.readers[i][0].read(b, twins[0], nil), s.readers[i][1].read(b, twins[1], nil)
		for row, key := range left {
			if side := slices.Index([]int64{key, right[row]}, lostKey); side >= 0 && states[row] == kept {
				texts := b.Texts(twins[side], source.Rows{uint32(row)})
				return sourcekit.Placed(b.Place(row), texts.Dict.Fault(texts.Codes[0]))
			}
			if key != right[row] || key == noKey {
				states[row] = dropped
			}
		}
	}
	return nil
}

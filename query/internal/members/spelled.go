package members

import (
	"cmp"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A speller is what a worker needs for a column with so many values that they come
// row by row, without a dictionary. Most are spelled just as their member is named,
// and are found in the table that all workers share.
type speller struct {
	// texts are those of the picked rows. For levels, they are the values joined.
	texts  dictionary.Keys
	joined dictionary.List
	// copies outlast the batch, as a member's path and an error must.
	copies source.Dict

	// others has the texts that name a member in another way, or none.
	others    dictionary.Table
	idOfOther []uint32

	// waiting has the row of each of the worker's pending matches.
	waiting []waitingRow
	// absent has the rows that the shared table has no id for.
	absent, numbers, names []uint32
	spans                  []dictionary.Span
	key                    []byte
}

type waitingRow struct {
	row     uint32
	isOther bool
}

// readSpelled is [Encoder.Read] for the worker's spelled texts.
func (e *Encoder) readSpelled(w *worker, rows int) (inDoubt bool) {
	s := &w.spelled
	s.texts = w.join(rows)
	w.ids = mem.Sized(w.ids, rows)
	s.waiting = s.waiting[:0]
	if e.IsDeclared() {
		e.findDeclared(w)
	} else {
		e.findImplied(w)
	}
	if len(s.waiting) > 0 {
		e.numberWaiting(w)
		if e.IsDeclared() && e.expectsMostLeaves(w) && !e.hasAllLeaves.Swap(true) {
			e.numberLeaves(w)
		}
	}
	var flags uint32
	limit := w.limit
	for _, id := range w.ids {
		flags |= id
		if id &^= doubtful; id < None {
			limit = max(limit, id+1)
		}
	}
	w.limit = limit
	return flags&doubtful != 0
}

// join returns the id that the values of each row make, unless one of them is odd.
func (w *worker) join(rows int) dictionary.Keys {
	if len(w.columns) == 1 {
		return w.columns[0].spelled
	}
	joined := &w.spelled.joined
	for row := range rows {
		id := append(joined.Open(), cmp.Or(w.columns[0].valueAt(row), implied.Blank)...)
		for level := 1; level < len(w.columns); level++ {
			id = append(append(id, implied.LevelJoiner...), cmp.Or(w.columns[level].valueAt(row), implied.Blank)...)
		}
		joined.Close(id)
	}
	return joined.Take()
}

func (s *speller) listAbsent(ids []uint32) []uint32 {
	rows, count := mem.Sized(s.absent, len(ids)), 0
	for row, id := range ids {
		rows[count] = uint32(row)
		count += mem.Bit(id == dictionary.Absent)
	}
	s.absent = rows
	return rows[:count]
}

func (e *Encoder) findDeclared(w *worker) {
	s, idOfName := &w.spelled, e.idOfName()
	s.names = e.graph.NumberAll(s.texts, e.MatchLabel, s.names)
	for row, name := range s.names { // in a loop of its own, the cache misses overlap
		w.ids[row] = idOfName[name].Load() - 1 // which is dictionary.Absent for none
	}
	absent := s.listAbsent(w.ids)
	s.numbers = mem.Gather(s.numbers, s.names, absent)
	e.graph.NameAll(s.numbers, e.MatchLabel)
	for i, code := range s.numbers {
		if code == graph.Unnamed {
			e.matchSpelled(w, absent[i])
			continue
		}
		w.pending = append(w.pending, e.declaredMember(code))
		s.waiting = append(s.waiting, waitingRow{row: absent[i]})
	}
}

// findImplied needs nothing but the keys of most new members, which it adds all at once.
func (e *Encoder) findImplied(w *worker) {
	s := &w.spelled
	hasAll := e.keys.FindAll(s.texts, w.ids)
	e.identify(w, w.ids)
	if hasAll {
		return
	}
	s.spans = s.spans[:0]
	absent := s.listAbsent(w.ids)
	for _, row := range absent {
		if e.Shape.IsOwnPath(s.texts.At(int(row))) {
			absent[len(s.spans)] = row
			s.spans = append(s.spans, s.texts.Spans[row])
		} else {
			e.matchSpelled(w, row)
		}
	}
	s.numbers = mem.Sized(s.numbers, len(s.spans))
	e.addOwn(w, dictionary.Keys{Data: s.texts.Data, Spans: s.spans}, s.numbers)
	for i, id := range s.numbers {
		w.ids[absent[i]] = id
	}
}

// matchSpelled takes a row whose text the shared table lacks.
func (e *Encoder) matchSpelled(w *worker, row uint32) {
	s := &w.spelled
	if number, found := s.others.Find(w.otherKey(row)); found {
		w.ids[row] = s.idOfOther[number]
		return
	}
	m, _ := e.matchRow(w, int(row)) // Judge asks again for the error
	w.pending = append(w.pending, m)
	s.waiting = append(s.waiting, waitingRow{row, true})
}

func (e *Encoder) numberWaiting(w *worker) {
	s := &w.spelled
	s.numbers = e.number(w, s.numbers[:0])
	for i, waiting := range s.waiting {
		w.ids[waiting.row] = s.numbers[i]
		if waiting.isOther {
			w.remember(waiting.row, s.numbers[i])
		} else {
			e.idOfName()[s.names[waiting.row]].Store(s.numbers[i] + 1)
		}
	}
}

func (w *worker) remember(row, id uint32) {
	s := &w.spelled
	if _, isNew := s.others.Add(w.otherKey(row)); isNew {
		s.idOfOther = append(s.idOfOther, id)
	}
}

// otherKey ends each of a row's values with a byte that no text has.
func (w *worker) otherKey(row uint32) []byte {
	key := w.spelled.key[:0]
	for i := range w.columns {
		key = append(append(key, w.columns[i].valueAt(int(row))...), 0xff)
	}
	w.spelled.key = key
	return key
}

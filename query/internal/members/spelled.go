package members

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A speller is what a worker needs for a column with so many values that they come
// row by row, without a dictionary. Most are spelled just as their member is named,
// and are found in the table that all workers share.
type speller struct {
	// texts are those of the picked rows, or have no spans if the batch gave codes.
	texts dictionary.Keys
	// copies outlast the batch, as a member's path and an error must.
	copies source.Dict

	// others has the texts that name a member in another way, or none.
	others    dictionary.Table
	idOfOther []uint32

	// waiting has the row of each of the worker's pending matches.
	waiting        []waitingRow
	numbers, names []uint32
}

type waitingRow struct {
	row     int
	isOther bool
}

// readSpelled is [Encoder.Read] for the worker's spelled texts.
func (e *Encoder) readSpelled(w *worker) (inDoubt bool) {
	s := &w.spelled
	w.ids = mem.Sized(w.ids, len(s.texts.Spans))
	s.waiting = s.waiting[:0]
	if e.IsDeclared() {
		e.findDeclared(w)
	} else if e.idOfPath.FindAll(s.texts, w.ids) > 0 {
		for row, id := range w.ids {
			if id == dictionary.Absent {
				e.matchSpelled(w, row)
			}
		}
	}
	if len(s.waiting) > 0 {
		e.numberWaiting(w)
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

func (e *Encoder) findDeclared(w *worker) {
	s, idOfName := &w.spelled, e.idOfName()
	s.names = e.graph.NumberAll(s.texts, e.MatchLabel, s.names)
	for row, name := range s.names { // in a loop of its own, the cache misses overlap
		w.ids[row] = dictionary.Absent
		if int(name) < len(idOfName) {
			w.ids[row] = idOfName[name].Load() - 1
		}
	}
	for row, id := range w.ids {
		if id != dictionary.Absent {
			continue
		}
		if code, ok := e.graph.Named(s.names[row], e.MatchLabel); ok {
			w.pending = append(w.pending, e.declaredMember(code))
			s.waiting = append(s.waiting, waitingRow{row: row})
		} else {
			e.matchSpelled(w, row)
		}
	}
}

// matchSpelled takes a row whose text the shared table lacks.
func (e *Encoder) matchSpelled(w *worker, row int) {
	s := &w.spelled
	if number, found := s.others.Find(s.bytes(row)); found {
		w.ids[row] = s.idOfOther[number]
		return
	}
	m, _ := e.matchRow(w, row) // Judge asks again for the error
	w.pending = append(w.pending, m)
	s.waiting = append(s.waiting, waitingRow{row, !m.isSpelling})
}

func (e *Encoder) numberWaiting(w *worker) {
	s := &w.spelled
	s.numbers = e.number(w, s.numbers[:0])
	for i, waiting := range s.waiting {
		w.ids[waiting.row] = s.numbers[i]
		if waiting.isOther {
			s.remember(waiting.row, s.numbers[i])
		} else if e.IsDeclared() {
			e.idOfName()[s.names[waiting.row]].Store(s.numbers[i] + 1)
		}
	}
}

func (s *speller) remember(row int, id uint32) {
	if _, isNew := s.others.Add(s.bytes(row)); isNew {
		s.idOfOther = append(s.idOfOther, id)
	}
}

func (s *speller) bytes(row int) []byte {
	span := s.texts.Spans[row]
	return slices.Clip(s.texts.Data[span.Start:span.End])
}

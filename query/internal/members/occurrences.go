package members

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// firstOccurrences are where one worker's facts first name each implied member. A
// fault that only sealing shows, such as web beside Web, is reported there.
type firstOccurrences struct {
	seen []bool // by id
	// The lines are kept apart from their files, so that a million hold no pointer.
	list     []occurrence
	files    []source.Place
	wereSeen []bool // by row at hand
}

type occurrence struct {
	id, file uint32
	line     int64
}

// Keep notes the members of facts that stay. Only those become part of the graph.
func (e *Encoder) Keep(c *pass.Cursor, rows source.Rows, ids []uint32) {
	if !e.IsDeclared() {
		w := &e.workers[c.Worker]
		w.kept.note(c, rows, ids, w.limit)
	}
}

func (f *firstOccurrences) note(c *pass.Cursor, rows source.Rows, ids []uint32, limit uint32) {
	f.grow(limit)
	if len(f.list) == len(f.seen) {
		return
	}
	f.wereSeen = mem.Sized(f.wereSeen, len(ids))
	for i, id := range ids { // in a loop of its own, the cache misses overlap
		f.wereSeen[i] = f.seen[min(id&^doubtful, limit-1)]
	}
	for i, seen := range f.wereSeen {
		if id := ids[i] &^ doubtful; !seen && id < None && !f.seen[id] {
			f.add(id, c.Batch.Place(sourcekit.RowAt(rows, i)))
		}
	}
}

func (f *firstOccurrences) grow(limit uint32) {
	f.seen = append(f.seen, make([]bool, int(limit)-len(f.seen))...)
}

func (f *firstOccurrences) add(id uint32, place source.Place) {
	file := source.Place{File: place.File, Sheet: place.Sheet, Part: place.Part}
	if len(f.files) == 0 || f.files[len(f.files)-1] != file {
		f.files = append(f.files, file)
	}
	f.seen[id] = true
	f.list = append(mem.Reserve(f.list, len(f.list)+1), occurrence{id, uint32(len(f.files) - 1), place.Line})
}

func (f *firstOccurrences) placeOf(first occurrence) source.Place {
	place := f.files[first.file]
	place.Line = first.line
	return place
}

// keptIDs lists the members that were kept before some place, or anywhere if that is nil.
func (e *Encoder) keptIDs(before *source.Place) (ids []uint32) {
	kept := 0
	for i := range e.workers {
		kept += len(e.workers[i].kept.list)
	}
	ids = make([]uint32, 0, min(kept, len(e.members)))
	for id := range e.members {
		for i := range e.workers {
			seen := e.workers[i].kept.seen
			if id < len(seen) && seen[id] {
				ids = append(ids, uint32(id))
				break
			}
		}
	}
	if before != nil {
		firsts := e.firstPlaces()
		ids = slices.DeleteFunc(ids, func(id uint32) bool { return firsts[id].Compare(*before) >= 0 })
	}
	return ids
}

// firstPlaces returns, by id, where each kept member was first named.
func (e *Encoder) firstPlaces() []source.Place {
	places := slices.Repeat([]source.Place{{Part: math.MaxInt}}, len(e.members))
	for i := range e.workers {
		kept := &e.workers[i].kept
		for _, first := range kept.list {
			place := kept.placeOf(first)
			if place.Compare(places[first.id]) < 0 {
				places[first.id] = place
			}
		}
	}
	return places
}

// FirstPlace returns where a fact first names one of some sealed members, which are marked by code.
func (e *Encoder) FirstPlace(marked []bool) source.Place {
	first := source.Place{Part: math.MaxInt}
	for id, place := range e.firstPlaces() {
		if marked[e.members[id].Code] && place.Compare(first) < 0 {
			first = place
		}
	}
	return first
}

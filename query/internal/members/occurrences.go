package members

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// firstOccurrences are where one worker's facts first name each implied member. A
// fault that only sealing shows, such as web beside Web, is reported there.
type firstOccurrences struct {
	// seen has the ids that need no note, and all below floor are among them.
	seen  cube.Bitset
	floor uint32
	count int
	// The lines are kept apart from their files, so that a million hold no pointer.
	runs    []occurrenceRun
	entries []uint32

	// shown has the runs for other workers to read, and taken counts those of each that this one has.
	shown atomic.Pointer[[]occurrenceRun]
	taken []int
}

// An occurrenceRun has some occurrences in one file, whose lines are counted from a place.
type occurrenceRun struct {
	from source.Place
	list []occurrence
	// limit is above its ids, and mostLines the greatest of its lines.
	limit, mostLines uint32
	isShown          bool
}

type occurrence struct{ id, lines uint32 }

// Keep notes the members of facts that stay. Only those become part of the graph.
func (e *Encoder) Keep(c *pass.Cursor, rows source.Rows, ids []uint32) {
	if !e.IsDeclared() && e.recalled.whole == nil {
		w := &e.workers[c.Worker]
		e.takeEarlier(c)
		w.kept.note(c, rows, ids, w.limit)
		w.kept.show()
	}
}

// takeEarlier spares a worker the members that others have met before its batch.
func (e *Encoder) takeEarlier(c *pass.Cursor) {
	f := &e.workers[c.Worker].kept
	if c.Folded || c.Batch.Len() == 0 { // rows that stand for many facts come in no order
		return
	}
	if f.taken == nil {
		f.taken = make([]int, len(e.workers))
	}
	for i := range e.workers {
		shown := e.workers[i].kept.shown.Load()
		if i == c.Worker || shown == nil {
			continue
		}
		for _, run := range (*shown)[f.taken[i]:] {
			if !f.take(run, c.Batch.Place(0)) {
				break
			}
			f.taken[i]++
		}
	}
}

// take reports whether a run ends before some place, and then marks its ids as seen.
func (f *firstOccurrences) take(run occurrenceRun, before source.Place) bool {
	run.from.Line += int64(run.mostLines)
	if run.from.Compare(before) >= 0 {
		return false
	}
	f.grow(run.limit)
	for _, first := range run.list {
		f.seen[first.id/64] |= 1 << (first.id % 64)
	}
	return true
}

// show lets the others read the runs so far, which will not change any more.
func (f *firstOccurrences) show() {
	if last := len(f.runs) - 1; last >= 0 && !f.runs[last].isShown {
		f.runs[last].isShown = true
		f.shown.Store(new(f.runs))
	}
}

func (f *firstOccurrences) note(c *pass.Cursor, rows source.Rows, ids []uint32, limit uint32) {
	f.grow(limit)
	for f.floor < limit && f.seen.Has(f.floor) {
		f.floor++
	}
	if f.floor >= limit {
		return
	}
	unseen, count, floor := mem.Sized(f.entries, len(ids)), 0, max(f.floor, 1)-1
	for i, id := range ids { // no branch, since it could not be foreseen
		unseen[count] = uint32(i)
		count += mem.Bit(!f.seen.Has(min(max(id&^doubtful, floor), limit-1)))
	}
	f.entries = unseen
	for _, i := range unseen[:count] {
		if id := ids[i] &^ doubtful; id < None && !f.seen.Has(id) {
			f.add(id, c.Batch.Place(sourcekit.RowAt(rows, int(i))))
		}
	}
}

func (f *firstOccurrences) grow(limit uint32) {
	f.seen = append(f.seen, make(cube.Bitset, max(0, int(limit/64)+1-len(f.seen)))...)
}

func (f *firstOccurrences) add(id uint32, place source.Place) {
	if len(f.runs) == 0 || !f.runs[len(f.runs)-1].takes(place) {
		f.startRun(place)
	}
	run := &f.runs[len(f.runs)-1]
	lines := uint32(place.Line - run.from.Line)
	run.list = append(run.list, occurrence{id, lines})
	run.limit = max(run.limit, id+1)
	run.mostLines = max(run.mostLines, lines)
	f.seen[id/64] |= 1 << (id % 64)
	f.count++
}

func (r *occurrenceRun) takes(place source.Place) bool {
	lines := uint64(place.Line - r.from.Line)
	place.Line = r.from.Line
	return !r.isShown && len(r.list) < cap(r.list) && lines <= math.MaxUint32 && place == r.from
}

// startRun goes on in the memory that the last run has left, or in a new page. So nothing is ever copied.
func (f *firstOccurrences) startRun(place source.Place) {
	const largestPage = 1 << 15
	var spare []occurrence
	if len(f.runs) > 0 {
		last := f.runs[len(f.runs)-1].list
		spare = last[len(last):]
	}
	if cap(spare) == 0 {
		spare = mem.Make[occurrence](min(f.count+16, largestPage))[:0]
	}
	f.runs = append(f.runs, occurrenceRun{from: place, list: spare})
}

// each yields each id with its place.
func (f *firstOccurrences) each(yield func(uint32, source.Place) bool) {
	occurrenceRuns(f.runs).each(yield)
}

type occurrenceRuns []occurrenceRun

func (runs occurrenceRuns) each(yield func(uint32, source.Place) bool) {
	for _, run := range runs {
		for _, first := range run.list {
			place := run.from
			place.Line += int64(first.lines)
			if !yield(first.id, place) {
				return
			}
		}
	}
}

// keptRuns are those of all workers.
func (e *Encoder) keptRuns() (runs occurrenceRuns) {
	if e.recalled.whole != nil {
		return e.recalled.whole.kept
	}
	for i := range e.workers {
		runs = append(runs, e.workers[i].kept.runs...)
	}
	return runs
}

// keptIDs lists the members that were kept before some place, or anywhere if that is nil.
func (e *Encoder) keptIDs(before *source.Place) []uint32 {
	ids := e.allKeptIDs()
	if before == nil {
		return ids
	}
	firsts := e.firstPlaces()
	return slices.DeleteFunc(slices.Clone(ids), func(id uint32) bool { return firsts[id].Compare(*before) >= 0 })
}

func (e *Encoder) allKeptIDs() []uint32 {
	if e.recalled.whole != nil {
		return e.recalled.whole.ids
	}
	kept := make(cube.Bitset, e.members.Len()/64+1)
	for i := range e.workers {
		for at, word := range e.workers[i].kept.seen {
			kept[at] |= word
		}
	}
	ids := mem.Make[uint32](kept.Len())[:0]
	_ = kept.Each(cube.Whole, func(some []uint32) error {
		ids = append(ids, some...)
		return nil
	})
	return ids
}

// firstPlaces returns, by id, where each kept member was first named.
func (e *Encoder) firstPlaces() []source.Place {
	places := slices.Repeat([]source.Place{{Part: math.MaxInt}}, e.members.Len())
	for id, place := range e.keptRuns().each {
		if place.Compare(places[id]) < 0 {
			places[id] = place
		}
	}
	return places
}

// FirstPlace returns where a fact first names one of some sealed members, which are marked by code.
func (e *Encoder) FirstPlace(marked []bool) source.Place {
	first := source.Place{Part: math.MaxInt}
	for id, place := range e.firstPlaces() {
		if marked[e.members.Code(uint32(id))] && place.Compare(first) < 0 {
			first = place
		}
	}
	return first
}

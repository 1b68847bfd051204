package query

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// dropsLate reports whether facts are dropped that only the sealed graph shows to
// be inner ones. Until then, every fold must keep the members apart.
func (d *dimension) dropsLate() bool {
	monthsAndDays := slices.Contains(d.Calendar, "month") && slices.Contains(d.Calendar, "day")
	return d.Inner == Drop && (len(d.Prefixes) > 0 || d.Separator != "" || monthsAndDays)
}

// mayHaveChildren reports whether some other fact could name a member under this one.
func (d *dimension) mayHaveChildren(m *member) bool {
	return !m.inner && !m.blank && (d.Separator != "" || len(m.path) <= len(d.Prefixes) || len(m.path) < len(d.Calendar))
}

// revealTotals also sights the members under those that seem to be leaves, where only
// facts that are left out name them. A total stays one when a filter rejects its parts.
func (d *dimension) revealTotals(before *source.Place) {
	sighted := d.sighted(before)
	leaves := sync.OnceValue(func() map[string]bool { return d.seemingLeaves(sighted) })
	for i := range d.encoders {
		e := &d.encoders[i]
		e.sightings.seen = append(e.sightings.seen, make([]bool, int(e.limit)-len(e.sightings.seen))...)
		for _, first := range e.glimpses.firsts {
			if _, isSighted := slices.BinarySearch(sighted, first.id); isSighted {
				continue
			}
			if slices.ContainsFunc(d.members[first.id].ancestors(), func(id string) bool { return leaves()[d.caseless(id)] }) {
				e.sightings.add(first.id, e.glimpses.placeOf(first))
			}
		}
	}
}

// seemingLeaves returns the ids of those members that have none of the others under them.
func (d *dimension) seemingLeaves(ids []uint32) map[string]bool {
	leaves := map[string]bool{}
	for _, id := range ids {
		if m := &d.members[id]; d.mayHaveChildren(m) {
			leaves[d.caseless(m.path[len(m.path)-1])] = true
		}
	}
	for _, id := range ids {
		for _, ancestor := range d.members[id].ancestors() {
			delete(leaves, d.caseless(ancestor))
		}
	}
	return leaves
}

func (d *dimension) caseless(id string) string {
	if d.Case == Fold {
		return text.Fold(id)
	}
	return id
}

func (m *member) ancestors() []string { return m.path[:max(0, len(m.path)-1)] }

// suspects are one worker's facts that may yet be dropped as totals, in groups
// that will share their fate.
type suspects struct {
	groups  []suspectGroup
	numbers dictionary.Table
	keys    dictionary.List
	entries []int
	// groupOf has, by row of the batch, the group's number plus 1. It may be empty.
	groupOf []uint32
}

type suspectGroup struct {
	ids   []uint32 // by late dimension; noMember where it will not drop the facts
	facts int64    // but those that are counted as dropped already
	// problems count only if the facts stay.
	problems []*source.Error
}

// suspect puts those of the picked rows in groups that a dimension may drop late.
func (s *scan) suspect(r *reader, rows source.Rows, ids map[key][]uint32) {
	w := &r.suspects
	columns, members := make([][]uint32, len(s.late)), make([][]member, len(s.late))
	for i, d := range s.late {
		columns[i], members[i] = ids[d], d.known()
	}
	group := make([]uint32, len(s.late))
	groupAt := func(entry int) (some bool) {
		for i, d := range s.late {
			if group[i] = columns[i][entry]; group[i] < noMember && d.mayHaveChildren(&members[i][group[i]]) {
				some = true
			} else {
				group[i] = noMember
			}
		}
		return some
	}
	w.entries = w.entries[:0]
	for entry := range r.size(rows) {
		if groupAt(entry) {
			key := w.keys.Open()
			for _, id := range group {
				key = binary.LittleEndian.AppendUint32(key, id)
			}
			w.keys.Close(key)
			w.entries = append(w.entries, entry)
		}
	}
	if len(w.groupOf) == 0 {
		w.groupOf = mem.Sized(w.groupOf, r.batch.Len())
		clear(w.groupOf)
	}
	for i, number := range w.keys.AddTo(&w.numbers) {
		if int(number) == len(w.groups) {
			groupAt(w.entries[i])
			w.groups = append(w.groups, suspectGroup{ids: slices.Clone(group)})
		}
		row := rowAt(rows, w.entries[i])
		w.groupOf[row] = number + 1
		w.groups[number].facts += r.tally(row)
	}
}

// hold keeps a row's problem for later, if the row is a suspect. Of a group it
// keeps all the problems, or just the earliest.
func (w *suspects) hold(row int, problem *source.Error, all bool) bool {
	if len(w.groupOf) == 0 || w.groupOf[row] == 0 {
		return false
	}
	switch group := &w.groups[w.groupOf[row]-1]; {
	case all || len(group.problems) == 0:
		group.problems = append(group.problems, problem)
	case problem.Place.Compare(group.problems[0].Place) < 0:
		group.problems[0] = problem
	}
	return true
}

// settleSuspects counts the facts that the sealed dimensions drop, and returns the
// problems of the others.
func (s *scan) settleSuspects() (problems []*source.Error) {
	for worker := range s.readers {
	groups:
		for _, group := range s.readers[worker].suspects.groups {
			for i, d := range s.late {
				if id := group.ids[i]; id != noMember && d.members[id].inner {
					d.encoders[worker].inner += group.facts
					continue groups
				}
			}
			problems = append(problems, group.problems...)
		}
	}
	return problems
}

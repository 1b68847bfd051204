package members

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// DefersTotals reports whether only the sealed graph shows which facts to drop.
//
// With inner: drop, "Costs" is a total only if some fact names "Costs:Travel". That
// is known after the scan, so until then every fold keeps these members apart.
func (d *Dimension) DefersTotals() bool { return d.Inner == Drop && d.FindsTotalsLate() }

// FindsTotalsLate reports whether only the sealed graph shows which members are reported totals.
func (d *Dimension) FindsTotalsLate() bool {
	return d.HoldsTotals() && (len(d.Shape.Prefixes) > 0 || d.Shape.Separator != "" || len(d.Shape.Calendar) > 1)
}

// mayHaveChildren reports whether some other fact could name a member under this one.
func (d *Dimension) mayHaveChildren(known List, id uint32) bool {
	switch m, prefixes := known.entries[id], d.Shape.Prefixes; {
	case m.inner || m.blank:
		return false
	case d.Shape.Separator != "":
		return true
	case m.isOwn: // which spares making its path
		return len(prefixes) > 0 && len(known.keys.Text(m.at)) <= prefixes[len(prefixes)-1]
	}
	depth := len(known.At(id).Path)
	return depth <= len(d.Shape.Prefixes) || depth < len(d.Shape.Calendar)
}

// keepPartsOfTotals also keeps the members under those that would else seem to be
// leaves. So "Costs" stays a total when a filter rejects every "Costs:Travel".
func (e *Encoder) keepPartsOfTotals(before *source.Place) {
	kept := e.keptIDs(before)
	leaves := sync.OnceValue(func() map[string]bool { return e.seemingLeaves(kept) })
	for i := range e.workers {
		w := &e.workers[i]
		w.kept.grow(w.limit)
		for first, place := range w.all.each {
			if _, ok := slices.BinarySearch(kept, first); ok {
				continue
			}
			if slices.ContainsFunc(e.members.At(first).ancestors(), func(id string) bool { return leaves()[e.caseless(id)] }) {
				w.kept.add(first, place)
			}
		}
	}
}

// seemingLeaves returns the ids of those members that have none of the others under them.
func (e *Encoder) seemingLeaves(ids []uint32) map[string]bool {
	leaves := map[string]bool{}
	for _, id := range ids {
		if e.mayHaveChildren(e.members, id) {
			leaves[e.caseless(e.NameOf(e.members.At(id)))] = true
		}
	}
	for _, id := range ids {
		for _, ancestor := range e.members.At(id).ancestors() {
			delete(leaves, e.caseless(ancestor))
		}
	}
	return leaves
}

func (d *Dimension) caseless(id string) string {
	if d.Shape.Case == implied.Fold {
		return text.Caseless(id)
	}
	return id
}

func (m Member) ancestors() []string { return m.Path[:max(0, len(m.Path)-1)] }

// DeferredTotals follows the facts that may yet be dropped as totals. Their errors
// wait too: "n/a" as the amount of "Costs" is no error if that row is a total.
type DeferredTotals struct {
	// Encoders are those of the dimensions that defer totals.
	Encoders []*Encoder
	// Watched also has those that find totals late and drop none.
	Watched []*Encoder

	allProblems bool
	workers     []candidates
}

// candidates are one worker's facts that may be totals, in groups that will share their fate.
type candidates struct {
	groups  []candidateGroup
	numbers dictionary.Table
	keys    dictionary.List
	entries []int
	// groupOf has, by row of the batch, the group's number plus 1. It may be empty.
	groupOf []uint32
}

type candidateGroup struct {
	ids   []uint32 // by encoder; None where that one will not drop the facts
	facts int64    // but those that are counted as dropped already
	// problems count only if the facts stay.
	problems []*source.Error
}

// NewDeferredTotals follows those of the dimensions that defer totals.
func NewDeferredTotals(p *pass.Pass, dimensions []*Dimension) *DeferredTotals {
	t := &DeferredTotals{allProblems: p.Problems.WantsAll(), workers: make([]candidates, p.Workers())}
	for _, d := range dimensions {
		if d.FindsTotalsLate() {
			t.Watched = append(t.Watched, d.Encoder(p))
		}
		if d.DefersTotals() {
			t.Encoders = append(t.Encoders, d.Encoder(p))
		}
	}
	return t
}

// Begin notes the members of all a batch's facts, whatever becomes of those.
func (t *DeferredTotals) Begin(c *pass.Cursor) {
	t.workers[c.Worker].groupOf = t.workers[c.Worker].groupOf[:0]
	for _, e := range t.Watched {
		ids, _ := e.Read(c, nil)
		w := &e.workers[c.Worker]
		w.all.note(c, nil, ids, w.limit)
	}
}

// Group notes those of the picked rows that may be totals. It takes their ids in each of the Encoders.
func (t *DeferredTotals) Group(c *pass.Cursor, rows source.Rows, ids [][]uint32) {
	w := &t.workers[c.Worker]
	members := make([]List, len(t.Encoders))
	for i, e := range t.Encoders {
		members[i] = e.Known()
	}
	group := make([]uint32, len(t.Encoders))
	loadGroup := func(entry int) (mayBeTotal bool) {
		for i, e := range t.Encoders {
			id := ids[i][entry]
			group[i] = None
			if id < None && e.mayHaveChildren(members[i], id) {
				group[i], mayBeTotal = id, true
			}
		}
		return mayBeTotal
	}
	w.entries = w.entries[:0]
	for entry := range c.Size(rows) {
		if loadGroup(entry) {
			key := w.keys.Open()
			for _, id := range group {
				key = binary.LittleEndian.AppendUint32(key, id)
			}
			w.keys.Close(key)
			w.entries = append(w.entries, entry)
		}
	}
	if len(w.groupOf) == 0 {
		w.groupOf = mem.Zeroed(w.groupOf, c.Batch.Len())
	}
	for i, number := range w.keys.AddTo(&w.numbers) {
		if int(number) == len(w.groups) {
			loadGroup(w.entries[i])
			w.groups = append(w.groups, candidateGroup{ids: slices.Clone(group)})
		}
		row := sourcekit.RowAt(rows, w.entries[i])
		w.groupOf[row] = number + 1
		w.groups[number].facts += c.Tally(row)
	}
}

// Hold keeps a row's problem for later, if the row may be a total, and reports whether it did.
func (t *DeferredTotals) Hold(c *pass.Cursor, row int, problem *source.Error) bool {
	w := &t.workers[c.Worker]
	if len(w.groupOf) == 0 || w.groupOf[row] == 0 {
		return false
	}
	switch group := &w.groups[w.groupOf[row]-1]; {
	case t.allProblems || len(group.problems) == 0:
		group.problems = append(group.problems, problem)
	case problem.Place.Compare(group.problems[0].Place) < 0:
		group.problems[0] = problem
	}
	return true
}

// Settle follows [Encoder.Seal]. It counts the facts that turned out to be totals,
// and returns the problems of the others.
func (t *DeferredTotals) Settle() (problems []*source.Error) {
	for worker := range t.workers {
		for _, group := range t.workers[worker].groups {
			e, member := t.dropper(group)
			if e == nil {
				problems = append(problems, group.problems...)
			} else {
				e.workers[worker].droppedInner.add(e.NameOf(member), group.facts)
			}
		}
	}
	return problems
}

// dropper returns the first dimension in which a group names a total, or nil, and that total.
func (t *DeferredTotals) dropper(group candidateGroup) (*Encoder, Member) {
	for i, e := range t.Encoders {
		if group.ids[i] != None && e.members.IsInner(group.ids[i]) {
			return e, e.members.At(group.ids[i])
		}
	}
	return nil, Member{}
}

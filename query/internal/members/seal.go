package members

import (
	"errors"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// Seal makes the graph of the implied members, and returns what is wrong with them:
// the first problem, or if asked for all, as many as can be found in a moment.
//
// After a scan that failed, before is the place of that failure. Only members that
// were named earlier are sealed, to see whether one of them is the earlier error.
func (e *Encoder) Seal(before *source.Place, all bool) (problems []*source.Error) {
	if e.IsDeclared() {
		return nil
	}
	if e.FindsTotalsLate() {
		e.keepPartsOfTotals(before)
	}
	shape, ids := e.Shape, e.keptIDs(before)
	if e.recallSealing(ids, before == nil) {
		return nil
	}
	firsts := sync.OnceValue(e.firstPlaces)
	// In part of the facts, 01 beside 0211 may be a parent whose children come later,
	// and not a code that lost its zeros.
	if before != nil && len(shape.Prefixes) > 0 && e.Inner != Refuse {
		shape.Ragged = shape.Ragged || slices.ContainsFunc(ids, func(id uint32) bool { return e.mayHaveChildren(e.members, id) })
	}
	if e.sealAs(shape, ids) != nil {
		// Only in the order of the facts is the right one blamed.
		slices.SortStableFunc(ids, func(a, b uint32) int { return firsts()[a].Compare(firsts()[b]) })
		ids, problems = e.sealSound(shape, ids, firsts(), all)
	}
	for i := 0; i < len(ids) && !e.IsFlat(); i++ {
		id := ids[i]
		m := &e.members.entries[id]
		if m.inner || e.graph.IsLeaf(m.code) {
			continue
		}
		m.inner = true
		if e.Inner == Refuse {
			problems = append(problems, sourcekit.Placed(firsts()[id], e.innerFault(e.members.At(id))))
		}
	}
	if before == nil && problems == nil {
		e.keepSealing(ids)
	}
	return problems
}

// sealSound leaves out one member at fault after another, until the rest make a graph.
func (e *Encoder) sealSound(shape implied.Shape, ids []uint32, firsts []source.Place, all bool) (sound []uint32, problems []*source.Error) {
	const patience = 4 << 20 // members sealed in vain
	for err := e.sealAs(shape, ids); err != nil; err = e.sealAs(shape, ids) {
		blame, ok := errors.AsType[*implied.PathError](err)
		if !ok {
			problems = append(problems, sourcekit.Placed(e.At, e.inColumn(err)))
			ids = nil
			continue
		}
		problems = append(problems, sourcekit.Placed(firsts[ids[blame.Index]], e.inColumn(err)))
		if all && len(problems)*len(ids) < patience {
			ids = slices.Delete(ids, blame.Index, blame.Index+1)
		} else {
			ids = ids[:blame.Index]
			shape.Ragged = true
		}
	}
	return ids, problems
}

// sealAs makes the graph of some members.
func (e *Encoder) sealAs(shape implied.Shape, ids []uint32) error {
	if !e.IsCalendar() && e.sealNumbered(shape, ids) {
		return nil
	}
	paths := make([][]string, len(ids))
	for i, id := range ids {
		paths[i] = e.members.At(id).Path
	}
	g, codes, err := shape.Seal(e.Name, paths)
	for i, code := range codes {
		e.members.entries[ids[i]].code = code
	}
	e.graph = g
	return err
}

// sealNumbered is the quick way of sealAs, and may decline.
func (e *Encoder) sealNumbered(shape implied.Shape, ids []uint32) bool {
	entries := e.members.entries
	given := implied.Numbered{Table: e.members.keys, Keys: mem.Make[uint32](len(ids))[:0]}
	for _, id := range ids {
		if entries[id].isOwn {
			given.Keys = append(given.Keys, entries[id].at)
		} else {
			given.Paths = append(given.Paths, e.members.At(id).Path)
		}
	}
	g, codes, ok := shape.SealNumbered(e.Name, given, len(e.workers))
	if !ok {
		return false
	}
	ofPaths := codes[given.Table.Limit():]
	for _, id := range ids {
		if m := &entries[id]; m.isOwn {
			m.code = codes[m.at]
		} else {
			m.code = ofPaths[0]
			ofPaths = ofPaths[1:]
		}
	}
	e.graph = g
	return true
}

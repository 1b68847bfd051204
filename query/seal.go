package query

import (
	"errors"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/source"
)

// sealFound makes the graph of the members that facts named before some place,
// or anywhere, and returns what is wrong with those members: if asked for all,
// as much as can be found in a moment.
func (d *dimension) sealFound(before *source.Place, all bool) (problems []*source.Error) {
	if d.isDeclared() {
		return nil
	}
	if d.dropsLate() {
		d.revealTotals(before)
	}
	shape, ids, firsts := d.shape, d.sighted(before), sync.OnceValue(d.firstPlaces)
	// In part of the facts, a short code may be a parent whose children come later, and not one that lost its zeros.
	if before != nil && len(d.Prefixes) > 0 && d.Inner != "" {
		shape.Ragged = d.Ragged || slices.ContainsFunc(ids, func(id uint32) bool { return d.mayHaveChildren(&d.members[id]) })
	}
	if d.sealAs(shape, ids) != nil {
		// Only in the order of the facts is the right one blamed.
		slices.SortStableFunc(ids, func(a, b uint32) int { return firsts()[a].Compare(firsts()[b]) })
		ids, problems = d.sealSound(shape, ids, firsts(), all)
	}
	for _, id := range ids {
		if m := &d.members[id]; !m.inner && !d.graph.IsLeaf(m.code) {
			if m.inner = true; d.Inner == "" {
				problems = append(problems, placed(firsts()[id], d.innerFault(*m)))
			}
		}
	}
	return problems
}

// sealSound leaves out one member at fault after another, until the rest make a graph.
func (d *dimension) sealSound(shape implied.Shape, ids []uint32, firsts []source.Place, all bool) (sound []uint32, problems []*source.Error) {
	const patience = 4 << 20 // members sealed in vain
	for err := d.sealAs(shape, ids); err != nil; err = d.sealAs(shape, ids) {
		blame, ok := errors.AsType[*implied.PathError](err)
		if !ok {
			problems, ids = append(problems, placed(d.At, d.inColumn(err))), nil
			continue
		}
		problems = append(problems, placed(firsts[ids[blame.Index]], d.inColumn(err)))
		if all && len(problems)*len(ids) < patience {
			ids = slices.Delete(ids, blame.Index, blame.Index+1)
		} else {
			ids, shape.Ragged = ids[:blame.Index], true
		}
	}
	return ids, problems
}

// sealAs makes the graph of some members.
func (d *dimension) sealAs(shape implied.Shape, ids []uint32) error {
	paths := make([][]string, len(ids))
	for i, id := range ids {
		paths[i] = d.members[id].path
	}
	g, codes, err := shape.Seal(d.Name, paths)
	for i, code := range codes {
		d.members[ids[i]].code = code
	}
	d.graph = g
	return err
}

// seal implements [key]. A scan seals its dimensions beforehand, to put their problems in order.
func (d *dimension) seal() {}

func (d *dimension) drops(m member) bool { return m.inner && d.Inner == Drop }

func (d *dimension) droppedFacts() (reasons []Dropped) {
	var unknown, inner int64
	for i := range d.encoders {
		e := &d.encoders[i]
		unknown, inner = unknown+e.unknown, inner+e.inner
	}
	if unknown > 0 {
		reasons = append(reasons, Dropped{"naming no member of " + d.Name + " (unknown: drop)", unknown})
	}
	if inner > 0 {
		reasons = append(reasons, Dropped{"naming a total in " + d.Name + " (inner: drop)", inner})
	}
	return reasons
}

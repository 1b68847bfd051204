package query

import (
	"errors"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/found"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/source"
)

// sealFound makes the graph of the members that facts named before some place,
// or anywhere, and returns what is wrong with those members.
func (d *dimension) sealFound(before *source.Place) (problems []*source.Error) {
	if d.isDeclared() {
		return nil
	}
	shape, ids, firsts := d.shape, d.sighted(), sync.OnceValue(d.firstPlaces)
	if before != nil {
		ids = slices.DeleteFunc(ids, func(id uint32) bool { return firsts()[id].Compare(*before) >= 0 })
		// A short code may be a parent whose children come later, and not one that lost its zeros.
		if len(d.Prefixes) > 0 && d.Inner != "" && slices.ContainsFunc(ids, func(id uint32) bool { return d.mayHaveChildren(&d.members[id]) }) {
			shape.Ragged = true
		}
	}
	if d.sealAs(shape, ids, graph.MaxDepth) != nil {
		// Only in the order of the facts is the right one blamed.
		slices.SortStableFunc(ids, func(a, b uint32) int { return firsts()[a].Compare(firsts()[b]) })
		err, at := d.sealAs(shape, ids, graph.MaxDepth), d.At
		if blame := new(found.PathError); errors.As(err, &blame) {
			at = firsts()[ids[blame.Index]]
		}
		// Whoever collects problems goes on, and needs some graph. A flat one has no rules to break.
		err = errors.Join(err, d.sealAs(found.Shape{Case: found.Keep, Total: "\x00"}, ids, 1))
		return []*source.Error{placed(at, d.inColumn(err))}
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

// sealAs makes the graph of some members, from at most so many last steps of their paths.
func (d *dimension) sealAs(shape found.Shape, ids []uint32, steps int) error {
	paths := make([][]string, len(ids))
	for i, id := range ids {
		path := d.members[id].path
		paths[i] = path[max(0, len(path)-steps):]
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

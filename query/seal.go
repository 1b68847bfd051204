package query

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/found"
	"github.com/marrow-olap/marrow/source"
)

// sealFound makes the graph of the members that facts named before some place,
// or anywhere, and returns what is wrong with those members.
func (d *dimension) sealFound(before *source.Place) (problems []*source.Error) {
	if d.isDeclared() {
		return nil
	}
	used := slices.DeleteFunc(slices.Clone(d.members), func(m *member) bool {
		return !m.used || before != nil && m.first.Compare(*before) >= 0
	})
	slices.SortStableFunc(used, func(a, b *member) int { return a.first.Compare(b.first) })
	paths := make([][]string, len(used))
	for i, m := range used {
		paths[i] = m.path
	}
	g, codes, err := d.shape.Seal(d.Name, paths)
	if err != nil {
		at := d.At
		if blame := new(found.PathError); errors.As(err, &blame) {
			at = used[blame.Index].first
		}
		problems = append(problems, placed(at, d.inColumn(err)))
		// Whoever collects problems goes on, and needs some graph.
		lenient := found.Shape{Case: found.Keep, Total: "\x00"}
		for i, path := range paths {
			paths[i] = path[max(0, len(path)-1):]
		}
		if g, codes, err = lenient.Seal(d.Name, paths); err != nil {
			return append(problems, placed(d.At, err))
		}
	}
	d.graph = g
	for i, m := range used {
		m.code = codes[i]
		if !m.inner && !g.IsLeaf(m.code) {
			if m.inner, m.late = true, true; d.Inner == "" {
				problems = append(problems, placed(m.first, d.innerFault(m)))
			}
		}
	}
	return problems
}

// seal implements [key]. A scan seals its dimensions beforehand, to put their problems in order.
func (d *dimension) seal() {}

func (d *dimension) drops(m *member) bool { return m.inner && d.Inner == Drop }

func (d *dimension) droppedFacts() (reasons []Dropped) {
	var unknown, inner int64
	for i := range d.encoders {
		e := &d.encoders[i]
		unknown, inner = unknown+e.unknown, inner+e.inner
		for id, facts := range e.facts {
			if d.members[id].late {
				inner += facts
			}
		}
	}
	if unknown > 0 {
		reasons = append(reasons, Dropped{"that name no member of " + d.Name + " (unknown: drop)", unknown})
	}
	if inner > 0 {
		reasons = append(reasons, Dropped{"that are totals in " + d.Name + " (inner: drop)", inner})
	}
	return reasons
}

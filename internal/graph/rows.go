package graph

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
)

// Last is the place after all members, for [Graph.WithRow].
const Last = none

// WithRow returns a graph with one more leaf, which reaches no parent. It follows
// the members under another, at that one's level. The codes are those of the old
// members, and then that of the new one.
func (g *Graph) WithRow(id string, after uint32) (with *Graph, codes []uint32) {
	o := g.copyOutline()
	row := o.ids.add(id)
	switch {
	case after == Last:
		o.roots = append(slices.Clip(o.roots), row)
	case g.Level(after) == 0:
		o.roots = slices.Insert(slices.Clone(o.roots), slices.Index(o.roots, after)+1, row)
	default:
		parent := g.Parents(after)[0].Member
		at := slices.Index(o.arcs, arc{parent, after}) + 1
		o.addArc(arc{parent, row}, decimal.Decimal{})
		moveLast(o.arcs, at)
		moveLast(o.weights.Of, at)
	}
	with, codes, _ = o.arrange(g.name)
	with.timeline = g.timeline.recoded(codes)
	return with.WithNaming(g.naming), codes
}

// moveLast moves the last value forward to some place.
func moveLast[T any](values []T, to int) {
	last := values[len(values)-1]
	copy(values[to+1:], values[to:])
	values[to] = last
}

// Listing returns a graph of a root, with some of its members and then one more as its children.
func (g *Graph) Listing(root uint32, members []uint32, last string) *Graph {
	o := outline{ids: listOf(g.ID(root)), labels: []string{g.Label(root)}, roots: []uint32{0}, derived: true}
	for _, m := range members {
		o.addLeaf(g.ID(m), o.roots)
		o.labels = append(o.labels, g.Label(m))
	}
	o.addLeaf(last, o.roots)
	return o.rearrange(g.name)
}

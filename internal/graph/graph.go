// Package graph holds one dimension's members and the weighted links between
// them. A graph is immutable, and safe for concurrent use.
//
// A member is known by its code: its position in depth-first order, a shared
// member standing at its first place. So in a plain tree a member's descendants
// are one run of codes, and in general a short list of runs: see [Graph.Under].
package graph

import (
	"iter"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// MaxDepth is the most links that may lie between a member and a root.
const MaxDepth = 1000

// A Graph is a validated hierarchy.
type Graph struct {
	name string
	outline
	level []uint16
	// end is the code after the last member that has its first place below this one.
	end []uint32
	// plain says that what reaches a member is just the codes up to its end, at weight 1.
	plain []bool
	inner []bool

	shared, weighted, hasWeights bool
	naming                       Naming
	timeline                     *timeline // nil without stretches

	// These are built on first use, since a large flat dimension needs none of them.
	up, down          func() *Adjacency
	parents, children func() edgeList
	byID, byLabel     func() *index
	routes            func() *routes
	mostGain          func() Gain
}

// An outline is members and links, numbered in any order.
type outline struct {
	ids    idList
	labels []string // nil if there are none
	hidden []bool   // nil if there are none
	roots  []uint32
	// arcs has each parent's children in order.
	arcs    []arc
	weights Weights // by arc
	overlap Overlap
	// terms has the links that hold only for a time. The arc of each has the weight of its first term.
	terms map[pair][]term
	// derived says that the outline is part of a valid graph, with at most some more leaves.
	derived bool
}

type arc struct{ parent, child uint32 }

// Name is the dimension's name.
func (g *Graph) Name() string { return g.name }

// Len counts the members, hidden ones too.
func (g *Graph) Len() int { return g.ids.len() }

// ID returns a member's id.
func (g *Graph) ID(c uint32) string { return g.ids.at(c) }

// PrefetchIDs starts to fetch the ids of a few hundred members from c on, or fewer. Those of a
// large hierarchy lie in the order of its file.
func (g *Graph) PrefetchIDs(c uint32, members int) {
	g.ids.prefetch(min(c, uint32(g.Len())), uint32(min(int(c)+min(members, mem.Stretch), g.Len())))
}

// Label returns a member's label, or its id if it has none.
func (g *Graph) Label(c uint32) string {
	if g.labels == nil || g.labels[c] == "" {
		return g.ID(c)
	}
	return g.labels[c]
}

// Level counts the links from a member's first place up to its root.
func (g *Graph) Level(c uint32) int { return int(g.level[c]) }

// End returns the code after the last member that has its first place below c.
func (g *Graph) End(c uint32) uint32 { return g.end[c] }

// Ends is [Graph.End] for all members. The caller must not change them.
func (g *Graph) Ends() []uint32 { return g.end }

// IsLeaf reports whether a member has no children but hidden ones.
func (g *Graph) IsLeaf(c uint32) bool { return !g.inner[c] }

// Hidden reports whether c was added by [Graph.WithSharedLabels] or [Graph.WithStretches].
func (g *Graph) Hidden(c uint32) bool { return g.hidden != nil && g.hidden[c] }

// Roots returns the members without a parent. The caller must not change them.
func (g *Graph) Roots() []uint32 { return g.roots }

// Parents returns a member's links upward, that of its first place first. The
// caller must not change them.
func (g *Graph) Parents(c uint32) []Edge { return g.parents().of(c) }

// Upward is [Graph.Parents] for those who go through a large graph.
func (g *Graph) Upward() *Adjacency { return g.up() }

// Downward is the same for [Graph.Children].
func (g *Graph) Downward() *Adjacency { return g.down() }

// Children returns a member's links downward, in order. The caller must not change them.
func (g *Graph) Children(c uint32) []Edge { return g.children().of(c) }

// IsTree reports whether no member has two parents.
func (g *Graph) IsTree() bool { return !g.shared }

// ExtraLinks counts the links beyond each member's first.
func (g *Graph) ExtraLinks() int { return len(g.arcs) + len(g.roots) - g.Len() }

// Weighted reports whether [Graph.Under] may give a weight other than 1: some
// link weighs neither 0 nor 1, or the paths from shared members add up.
func (g *Graph) Weighted() bool { return g.weighted || g.shared && g.overlap == OverlapSum }

// AddsPaths reports whether a member's weights add up where it reaches an ancestor by several
// paths. Otherwise they agree, and it counts once.
func (g *Graph) AddsPaths(c uint32) bool { return g.overlap == OverlapSum && !g.Hidden(c) }

// HasWeights reports whether some link's weight is not 1.
func (g *Graph) HasWeights() bool { return g.hasWeights }

// SumsDependOnMember reports whether a table that does not show the dimension must
// still stand at one of its members, since facts do not simply add up in it.
func (g *Graph) SumsDependOnMember() bool {
	if g.timeline != nil {
		return g.timeline.hasWeights || g.Weighted()
	}
	return g.HasWeights() || g.Weighted()
}

// IDs yields the ids of the members that are not hidden.
func (g *Graph) IDs() iter.Seq[string] { return g.texts(g.ID) }

// Labels yields the labels of the members that are not hidden.
func (g *Graph) Labels() iter.Seq[string] { return g.texts(g.Label) }

func (g *Graph) texts(of func(uint32) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for c := range uint32(g.Len()) {
			if !g.Hidden(c) && !yield(of(c)) {
				return
			}
		}
	}
}

// A Node is a member together with its graph.
type Node struct {
	graph *Graph
	code  uint32
}

// Node returns the member with that code.
func (g *Graph) Node(c uint32) Node { return Node{g, c} }

// Graph returns the member's graph. That of the zero Node has one nameless member.
func (n Node) Graph() *Graph {
	if n.graph == nil {
		return nowhere()
	}
	return n.graph
}

// Empty returns a graph without a name or members.
var Empty = sync.OnceValue(func() *Graph { return new(outline).rearrange("") })

var nowhere = sync.OnceValue(func() *Graph {
	return (&outline{ids: listOf(""), roots: []uint32{0}}).rearrange("")
})

// Code is the member's code in its graph.
func (n Node) Code() uint32 { return n.code }

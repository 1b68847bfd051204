package graph

import (
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An Adjacency lists each member's links in one direction, as columns. The links of member m
// are those from Start[m] up to Start[m+1]. Its users must not change it.
type Adjacency struct {
	Start []uint32
	// Ends has the member that each link leads to.
	Ends    []uint32
	Weights Weights
}

// Of returns the members that a member's links lead to.
func (a *Adjacency) Of(m uint32) []uint32 { return a.Ends[a.Start[m]:a.Start[m+1]] }

func (o *outline) downward() *Adjacency { return o.groupArcs(false) }
func (o *outline) upward() *Adjacency   { return o.groupArcs(true) }

// groupArcs sorts the arcs stably by one end.
func (o *outline) groupArcs(upward bool) *Adjacency {
	start, ends := mem.Make[uint32](o.ids.len()+2), mem.Make[uint32](len(o.arcs))
	for _, a := range o.arcs {
		from, _ := a.ends(upward)
		start[from+2]++
	}
	for m := 2; m < len(start); m++ {
		start[m] += start[m-1]
	}
	weights := Weights{Values: o.weights.Values}
	if o.weights.Of != nil {
		weights.Of = mem.Make[uint32](len(o.arcs))
	}
	for i, a := range o.arcs {
		from, to := a.ends(upward)
		link := start[from+1]
		start[from+1]++
		ends[link] = to
		if weights.Of != nil {
			weights.Of[link] = o.weights.Of[i]
		}
	}
	return &Adjacency{start[:o.ids.len()+1], ends, weights}
}

func (a arc) ends(upward bool) (from, to uint32) {
	if upward {
		return a.child, a.parent
	}
	return a.parent, a.child
}

// An Edge leads to a parent or a child.
type Edge struct {
	Member uint32
	Weight decimal.Decimal
}

// An edgeList is an [Adjacency] as rows, which are handier and eight times the size.
type edgeList struct {
	start []uint32
	edges []Edge
}

func (l edgeList) of(c uint32) []Edge { return l.edges[l.start[c]:l.start[c+1]:l.start[c+1]] }

// edgesOf prepares a list that is made on first use.
func edgesOf(adjacency func() *Adjacency) func() edgeList {
	return sync.OnceValue(func() edgeList {
		a := adjacency()
		edges := mem.Make[Edge](len(a.Ends))
		for link, member := range a.Ends {
			edges[link] = Edge{member, a.Weights.At(uint32(link))}
		}
		return edgeList{a.Start, edges}
	})
}

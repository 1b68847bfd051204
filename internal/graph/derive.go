package graph

import "slices"

// Unknown is the id of the member that [Graph.WithUnknown] adds.
const Unknown = "(unknown)"

// WithUnknown returns a graph with [Unknown] as the last child of the first
// root, unless it has such a member already. Codes may change.
func (g *Graph) WithUnknown() *Graph {
	if _, ok := g.byID().exactly(Unknown); ok {
		return g
	}
	o := g.copyOutline()
	o.addLeaf(Unknown, g.roots[:1])
	return o.rearrange(g.name).WithNaming(g.naming)
}

// WithSharedLabels returns a graph with a hidden leaf under the bearers of each
// repeated label, which [Graph.Match] then gives for that label. The leaf counts
// once in shared ancestors, so its bearers must weigh the same there. Codes may change.
func (g *Graph) WithSharedLabels() (*Graph, error) {
	repeated := g.RepeatedLabels()
	if g.hidden != nil || len(repeated) == 0 {
		return g, nil
	}
	o := g.copyOutline()
	o.hidden = make([]bool, g.Len())
	for _, bearers := range repeated {
		o.addLeaf(g.Label(bearers[0]), bearers)
		o.hidden = append(o.hidden, true)
	}
	shared := o.rearrange(g.name)
	if err := shared.checkOverlaps(); err != nil {
		return nil, err
	}
	return shared.WithNaming(g.naming), nil
}

// Renamed returns the same members as another dimension.
func (g *Graph) Renamed(name string) *Graph {
	renamed := *g
	renamed.name = name
	return &renamed
}

// Branch returns a graph of c and all that lies below it.
func (g *Graph) Branch(c uint32) *Graph {
	members := g.Closure(c, (*Graph).Children)
	number := func(member uint32) uint32 {
		m, _ := slices.BinarySearch(members, member)
		return uint32(m)
	}
	o := outline{roots: []uint32{number(c)}, overlap: g.overlap, terms: g.terms, derived: true}
	for m, member := range members {
		o.ids.add(g.ID(member))
		o.labels = append(o.labels, g.Label(member))
		if g.hidden != nil {
			o.hidden = append(o.hidden, g.hidden[member])
		}
		for _, edge := range g.Children(member) {
			o.addArc(arc{uint32(m), number(edge.Member)}, edge.Weight)
		}
	}
	return o.rearrange(g.name).WithNaming(g.naming)
}

// copyOutline returns an outline that can be added to.
func (g *Graph) copyOutline() outline {
	o := g.outline
	o.ids = o.ids.clipped()
	o.arcs = slices.Clip(o.arcs)
	o.weights = Weights{slices.Clip(o.weights.Values), slices.Clip(o.weights.Of)}
	o.derived = true
	return o
}

func (o *outline) addLeaf(id string, parents []uint32) {
	leaf := o.ids.add(id)
	for _, parent := range parents {
		o.addArc(arc{parent, leaf}, one)
	}
}

// rearrange is arrange for a derived outline, which has no faults to find.
func (o *outline) rearrange(name string) *Graph {
	g, _, _ := o.arrange(name)
	return g
}

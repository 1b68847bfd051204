package disclosure

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
)

// addCrossings protects what follows from two groupings of one thing. If one table has the
// sizes 0-9 and 10+, and another 0-19 and 20+, a reader has 10-19. Seen as a graph with
// the members as nodes, such a crossing is an edge that lies on no cycle.
func (b *builder) addCrossings(ctx context.Context, a *atoms) error {
	seen := map[string]bool{}
	columns := slices.Concat(a.columns, a.borrowed)
	classes, classOf := b.classes(a, columns)
	for i, c := range columns {
		for j, other := range columns[:i] {
			shared, own := split(c.axes, other.axes)
			_, others := split(other.axes, c.axes)
			var taken []bool
			for _, class := range classes {
				taken = append(taken, class[i] == 1 && class[j] == 1)
			}
			name := fmt.Sprint(keysOf(shared), keysOf(own), keysOf(others), c.Unweighted, taken)
			if own == nil || others == nil || seen[name] {
				continue
			}
			seen[name] = true
			v := view{shown: c, cut: bridge, atoms: slices.DeleteFunc(a.all(), func(atom int32) bool { return !taken[classOf[atom]] })}
			v.axes = shared
			if err := b.cross(ctx, a, v, b.cutsOf(a, own), b.cutsOf(a, others)); err != nil {
				return err
			}
		}
	}
	return nil
}

// split returns the axes whose dimensions the others have too, and the rest.
func split(axes, others []axis) (shared, own []axis) {
	for _, a := range axes {
		if slices.ContainsFunc(others, func(other axis) bool { return other.Dimension == a.Dimension }) {
			shared = append(shared, a)
		} else {
			own = append(own, a)
		}
	}
	return shared, own
}

// A grouping is one level of an axis.
type grouping struct {
	axis
	members []uint32 // by atom
}

// cutsOf returns each level of each axis, from the finest up. A member that lies above
// a level stands for itself there, and one with several parents goes with the first.
func (b *builder) cutsOf(a *atoms, axes []axis) (groupings []grouping) {
	for _, along := range axes {
		w := &walk{view: view{shown: shown{axes: []axis{along}}}, keys: b.keys, source: a}
		members, deepest := make([]uint32, a.count()), 0
		for atom := range members {
			members[atom] = w.code(0, int32(atom))
			deepest = max(deepest, along.Graph.Level(members[atom]))
		}
		for level := deepest; level >= 0; level-- {
			members = raised(along.Graph, members, level)
			if slices.ContainsFunc(members, func(member uint32) bool { return member != members[0] }) {
				groupings = append(groupings, grouping{along, members})
			}
		}
	}
	return groupings
}

func raised(g *graph.Graph, members []uint32, level int) []uint32 {
	members = slices.Clone(members)
	for i := range members {
		for g.Level(members[i]) > level && len(g.Parents(members[i])) > 0 {
			members[i] = g.Parents(members[i])[0].Member
		}
	}
	return members
}

// cross looks, in each cell of the shared axes, at each grouping of one table against each of the other.
func (b *builder) cross(ctx context.Context, a *atoms, shared view, own, others []grouping) error {
	w := &walk{view: shared, keys: b.keys, source: a}
	if _, err := w.prepare(); err != nil || len(shared.atoms) == 0 {
		return err
	}
	var finder bridgeFinder
	w.visit = func(members []uint32, parts []part) error {
		for _, y := range others {
			for _, x := range own {
				for _, crossing := range finder.find(parts, y.members, x.members) {
					v := shared
					v.axes = append(slices.Clone(shared.axes), y.axis, x.axis)
					at := append(slices.Clone(members), y.members[crossing[0].atom], x.members[crossing[0].atom])
					if _, err := b.addCell(a, &v, at, crossing); err != nil {
						return err
					}
				}
			}
		}
		return ctx.Err()
	}
	return w.run()
}

// A bridgeFinder finds the edges of a graph that lie on no cycle, by depth-first search.
type bridgeFinder struct {
	nodes   map[uint64]int
	edges   map[[2]int]int
	parts   [][]part // by edge
	links   [][]link // by node
	entered []int    // by node, when the search reached it, from 1
	clock   int
	bridges [][]part
}

type link struct{ to, edge int }

// find returns the parts of each bridge. It leaves out those that are all of one
// member, since the tables have them as cells.
func (f *bridgeFinder) find(parts []part, left, right []uint32) [][]part {
	const fewest = 3 // edges, for one to have a neighbour at both ends
	if len(parts) < fewest {
		return nil
	}
	*f = bridgeFinder{nodes: map[uint64]int{}, edges: map[[2]int]int{}}
	for _, p := range parts {
		ends := [2]int{f.node(uint64(left[p.atom]) << 1), f.node(uint64(right[p.atom])<<1 | 1)}
		edge, known := f.edges[ends]
		if !known {
			edge = len(f.parts)
			f.edges[ends] = edge
			f.parts = append(f.parts, nil)
			f.links[ends[0]] = append(f.links[ends[0]], link{ends[1], edge})
			f.links[ends[1]] = append(f.links[ends[1]], link{ends[0], edge})
		}
		f.parts[edge] = append(f.parts[edge], p)
	}
	f.entered = make([]int, len(f.links))
	for node := range f.links {
		if f.entered[node] == 0 {
			f.search(node, -1)
		}
	}
	return f.bridges
}

func (f *bridgeFinder) node(name uint64) int {
	number, known := f.nodes[name]
	if !known {
		number = len(f.links)
		f.nodes[name] = number
		f.links = append(f.links, nil)
	}
	return number
}

// search returns the earliest entry that a node leads back to, without the edge that it came by.
func (f *bridgeFinder) search(node, by int) int {
	f.clock++
	f.entered[node] = f.clock
	earliest := f.clock
	for _, l := range f.links[node] {
		if l.edge == by {
			continue
		}
		if f.entered[l.to] > 0 {
			earliest = min(earliest, f.entered[l.to])
			continue
		}
		back := f.search(l.to, l.edge)
		if back > f.entered[node] && len(f.links[node]) > 1 && len(f.links[l.to]) > 1 {
			f.bridges = append(f.bridges, f.parts[l.edge])
		}
		earliest = min(earliest, back)
	}
	return earliest
}

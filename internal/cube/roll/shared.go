package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
)

// An ancestry lists the wanted members above the members of a graph that is no plain
// tree. It goes by the links: a member's list is those of its parents, merged.
type ancestry struct {
	*axis
	// lists has, by code, those that were kept. A leaf's is needed only once.
	lists   [][]graph.Edge
	visited []bool
	// order has the visited members, each after all above it.
	order        []uint32
	merged, next []graph.Edge
}

func (a *axis) newAncestry() *ancestry {
	return &ancestry{axis: a, lists: make([][]graph.Edge, a.size()), visited: make([]bool, a.size())}
}

// isTangled reports whether many members are shared, and most lie under a wanted one.
func (a *axis) isTangled() bool { return !a.plain && 8*a.graph.ExtraLinks() > a.size() && a.fan >= 1 }

// spansByLinks returns, by code, what lies under each wanted member. It takes the codes
// in order, and adds each to the spans of all its ancestors.
func (a *axis) spansByLinks() ([][]graph.Span, error) {
	y, all := a.newAncestry(), make([][]graph.Span, a.size())
	extend := func(above graph.Edge, code uint32) {
		spans := all[above.Member]
		if last := len(spans) - 1; last >= 0 && spans[last].To == code && spans[last].Weight == above.Weight {
			spans[last].To++
		} else {
			all[above.Member] = append(spans, graph.Span{From: code, To: code + 1, Weight: above.Weight})
		}
	}
	for code := range uint32(a.size()) {
		above, err := y.above(code)
		if err != nil {
			return nil, a.graph.TooLong(code, err)
		}
		if a.wanted[code] {
			extend(graph.Edge{Member: code, Weight: one}, code)
		}
		for _, edge := range above {
			extend(edge, code)
		}
	}
	return all, nil
}

// linkMoves is [axis.moves] for such a graph.
//
// A member with one parent is added into that parent, children first. That would bring
// a member with several into a common ancestor twice. So each of those is then added
// into every ancestor directly, parents first: it is passed on before it gains more.
// With Turkey in both Europe and Asia, World takes those two as they are without Turkey.
// Then all three take Turkey.
func (a *axis) linkMoves() (m moves, err error) {
	y := a.newAncestry()
	for code := range uint32(a.size()) {
		y.visit(code)
	}
	needed := slices.Clone(a.wanted)
	for _, code := range y.order {
		for _, parent := range a.graph.Parents(code) {
			needed[code] = needed[code] || needed[parent.Member]
		}
	}
	for _, code := range slices.Backward(y.order) {
		if parents := a.graph.Parents(code); len(parents) == 1 && needed[parents[0].Member] && parents[0].Weight.Sign() != 0 {
			m.addOne(parents[0].Member, code, parents[0].Weight)
		}
	}
	for _, code := range y.order {
		if len(a.graph.Parents(code)) < 2 {
			continue
		}
		above, err := y.above(code)
		if err != nil {
			return m, a.graph.TooLong(code, err)
		}
		for _, edge := range above {
			m.addOne(edge.Member, code, edge.Weight)
		}
	}
	return m, nil
}

func (y *ancestry) visit(code uint32) {
	if y.visited[code] {
		return
	}
	y.visited[code] = true
	for _, parent := range y.graph.Parents(code) {
		y.visit(parent.Member)
	}
	y.order = append(y.order, code)
}

// above lists the wanted members strictly above one, in order, until it is called again.
func (y *ancestry) above(code uint32) (_ []graph.Edge, err error) {
	parents := y.graph.Parents(code)
	for _, parent := range parents {
		if y.lists[parent.Member] == nil && parent.Weight.Sign() != 0 {
			if err := y.keep(parent.Member); err != nil {
				return nil, err
			}
		}
	}
	y.merged = y.merged[:0]
	for _, parent := range parents {
		if parent.Weight.Sign() == 0 {
			continue
		}
		if y.next, err = y.graph.MergePaths(y.next[:0], code, y.merged, y.lists[parent.Member], parent.Weight); err != nil {
			return nil, err
		}
		y.merged, y.next = y.next, y.merged
	}
	return y.merged, nil
}

// keep makes the list of a parent, which has the parent itself if that is wanted.
func (y *ancestry) keep(code uint32) error {
	above, err := y.above(code)
	list := append(make([]graph.Edge, 0, len(above)+1), above...)
	if y.wanted[code] {
		at, _ := slices.BinarySearchFunc(list, code, func(e graph.Edge, code uint32) int { return int(e.Member) - int(code) })
		list = slices.Insert(list, at, graph.Edge{Member: code, Weight: one})
	}
	y.lists[code] = list
	return err
}

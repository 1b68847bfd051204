package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
)

// isTangled reports whether many members are shared, and most lie under a wanted one.
func (a *axis) isTangled() bool { return !a.plain && 8*a.graph.ExtraLinks() > a.size() && a.fan >= 1 }

// spansByLinks returns, by rank, what lies under each wanted member. It takes the codes
// in order, and adds each to the spans of all its ancestors.
func (a *axis) spansByLinks() ([][]graph.Span, error) {
	y, err := a.ancestry()
	if err != nil {
		return nil, err
	}
	t, all := y.newTracer(), make([][]graph.Span, len(a.members))
	for code := range uint32(a.size()) {
		l, err := t.trace(code)
		if err != nil {
			return nil, err
		}
		for i, rank := range l.ranks {
			spans := all[rank]
			if last := len(spans) - 1; last >= 0 && spans[last].To == code && spans[last].Weight == l.weight(i) {
				spans[last].To++
			} else {
				all[rank] = append(spans, graph.Span{From: code, To: code + 1, Weight: l.weight(i)})
			}
		}
	}
	return all, nil
}

// linkMoves is [axis.moves] for a graph that is no plain tree.
//
// A member with one parent is added into that parent, children first. That would bring
// a member with several into a common ancestor twice. So each of those is then added
// into every ancestor directly, parents first: it is passed on before it gains more.
// With Turkey in both Europe and Asia, World takes those two as they are without Turkey.
// Then all three take Turkey.
func (a *axis) linkMoves() (m moves, err error) {
	up := a.graph.Upward()
	order, needed := parentsFirst(up), slices.Clone(a.wanted)
	for _, code := range order {
		for _, parent := range up.Of(code) {
			needed[code] = needed[code] || needed[parent]
		}
	}
	for _, code := range slices.Backward(order) {
		if parents := up.Of(code); len(parents) == 1 && needed[parents[0]] {
			if weight := up.Weights.At(up.Start[code]); weight.Sign() != 0 {
				m.addOne(parents[0], code, weight)
			}
		}
	}
	shared := slices.DeleteFunc(order, func(code uint32) bool { return len(up.Of(code)) < 2 })
	if len(shared) > 0 {
		err = a.addSharedMoves(&m, shared)
	}
	return m, err
}

func (a *axis) addSharedMoves(m *moves, shared []uint32) error {
	y, err := a.ancestry()
	if err != nil {
		return err
	}
	t := y.newTracer()
	for _, code := range shared {
		l, err := t.trace(code)
		if err != nil {
			return err
		}
		for i, rank := range l.ranks {
			if above := a.members[rank]; above != code {
				m.addOne(above, code, l.weight(i))
			}
		}
	}
	return nil
}

// parentsFirst lists all members, each after all above it.
func parentsFirst(up *graph.Adjacency) []uint32 {
	visited := make([]bool, len(up.Start)-1)
	order := make([]uint32, 0, len(visited))
	var visit func(code uint32)
	visit = func(code uint32) {
		if visited[code] {
			return
		}
		visited[code] = true
		for _, parent := range up.Of(code) {
			visit(parent)
		}
		order = append(order, code)
	}
	for code := range visited {
		visit(uint32(code))
	}
	return order
}

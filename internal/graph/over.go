package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/internal/text"
)

// Over is the converse of [Graph.Under]: it lists the members that the facts of
// c reach, itself included, with c's weight in their sums. They are in
// ascending order, and overwrite the buffer.
func (g *Graph) Over(c uint32, buffer []Edge) ([]Edge, error) {
	over, err := g.climb(c, buffer[:0])
	if err != nil {
		return nil, g.TooLong(c, err)
	}
	slices.SortFunc(over, func(a, b Edge) int { return cmp.Compare(a.Member, b.Member) })
	return slices.CompactFunc(over, func(a, b Edge) bool { return a.Member == b.Member }), nil
}

// TooLong is the error for a member whose weight overflowed on the way up.
func (g *Graph) TooLong(c uint32, err error) error {
	return fmt.Errorf("%s has too long a weight in its ancestors: %w", text.Quote(g.ID(c)), err)
}

// climb appends c and what it reaches. Only a hidden leaf appends a member
// twice, and then at one weight.
func (g *Graph) climb(c uint32, over []Edge) (_ []Edge, err error) {
	if g.isSharedLabel(c) {
		over = append(over, Edge{c, one})
		for _, bearer := range g.Parents(c) {
			if bearer.Weight.Sign() == 0 {
				continue
			}
			if over, err = g.climb(bearer.Member, over); err != nil {
				return nil, err
			}
		}
		return over, nil
	}
	// Ranks are inverted, so that children come before their parents.
	waiting := append(make(queue, 0, 8), arrival{rank: ^g.rank(c), weight: one})
	for len(waiting) > 0 {
		var here, other arrival
		here, waiting = waiting.pop()
		for len(waiting) > 0 && waiting[0].rank == here.rank {
			if other, waiting = waiting.pop(); g.overlap != OverlapSum {
				continue
			}
			if here.weight, err = Plus(here.weight, other.weight); err != nil {
				return nil, err
			}
		}
		over = append(over, Edge{^here.member(), here.weight})
		for _, edge := range g.Parents(^here.member()) {
			weight, err := Times(here.weight, edge.Weight)
			if err != nil {
				return nil, err
			}
			if edge.Weight.Sign() != 0 {
				waiting = waiting.push(arrival{rank: ^g.rank(edge.Member), weight: weight})
			}
		}
	}
	return over, nil
}

// Closure lists c and all members that any links lead to from it, in ascending
// order. Pass [Graph.Parents] or [Graph.Children] as the links.
func (g *Graph) Closure(c uint32, links func(*Graph, uint32) []Edge) []uint32 {
	seen := map[uint32]bool{c: true}
	for waiting := []uint32{c}; len(waiting) > 0; waiting = waiting[1:] {
		for _, edge := range links(g, waiting[0]) {
			if !seen[edge.Member] {
				seen[edge.Member], waiting = true, append(waiting, edge.Member)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

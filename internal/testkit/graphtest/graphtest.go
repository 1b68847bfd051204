// Package graphtest makes random hierarchies, and says what they mean by
// walking every path.
package graphtest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
)

// A Hierarchy is the input of [graph.Build].
type Hierarchy struct {
	IDs     []string
	Links   []graph.Link
	Overlap graph.Overlap
}

// Random returns a ragged hierarchy of up to that many members, which may have
// several roots, shared members, weights and repeated labels. It has no cycle,
// but may be in doubt: see [Hierarchy.InDoubt].
func Random(r *rand.Rand, most int) Hierarchy {
	weights := []decimal.Decimal{decimal.New(1, 0), decimal.New(0, 0), decimal.New(-1, 0), decimal.New(50, 2), decimal.New(2, 0)}
	weights = weights[:1+r.IntN(len(weights))]
	sharing := r.IntN(3)
	h := Hierarchy{Overlap: []graph.Overlap{"", graph.OverlapOnce, graph.OverlapSum}[r.IntN(3)]}
	for m := range 1 + r.IntN(most) {
		link := graph.Link{ID: fmt.Sprint("m", m), Label: fmt.Sprint("label ", r.IntN(2*most))}
		h.IDs = append(h.IDs, link.ID)
		if m == 0 || r.IntN(12) == 0 {
			h.Links = append(h.Links, link)
			continue
		}
		for _, parent := range r.Perm(m)[:min(m, 1+r.IntN(3)*sharing/2)] {
			link.Parent, link.Weight = h.IDs[parent], nil
			if r.IntN(3) == 0 {
				link.Weight = &weights[r.IntN(len(weights))]
			}
			h.Links = append(h.Links, link)
		}
	}
	r.Shuffle(len(h.Links), func(i, j int) { h.Links[i], h.Links[j] = h.Links[j], h.Links[i] })
	return h
}

// Valid is [Random] for a hierarchy that is not in doubt.
func Valid(r *rand.Rand, most int) Hierarchy {
	for {
		if h := Random(r, most); !h.InDoubt() {
			return h
		}
	}
}

// Paths returns the weight of each path from a member up to another that has no link of weight 0.
func (h Hierarchy) Paths(member, ancestor string) []*big.Rat {
	if member == ancestor {
		return []*big.Rat{big.NewRat(1, 1)}
	}
	var paths []*big.Rat
	for _, link := range h.Links {
		if link.ID != member || link.Parent == "" || weightOf(link).Sign() == 0 {
			continue
		}
		for _, rest := range h.Paths(link.Parent, ancestor) {
			paths = append(paths, rest.Mul(rest, weightOf(link)))
		}
	}
	return paths
}

func weightOf(link graph.Link) *big.Rat {
	if link.Weight == nil {
		return big.NewRat(1, 1)
	}
	return link.Weight.Rat()
}

// Weight returns a member's weight in an ancestor's sums, or nil if its facts do not reach there.
func (h Hierarchy) Weight(member, ancestor string) *big.Rat {
	paths := h.Paths(member, ancestor)
	if len(paths) == 0 {
		return nil
	}
	if h.Overlap == graph.OverlapSum {
		for _, other := range paths[1:] {
			paths[0].Add(paths[0], other)
		}
	}
	return paths[0]
}

// InDoubt reports whether Overlap leaves some member's weight open.
func (h Hierarchy) InDoubt() bool {
	weighted := slices.ContainsFunc(h.Links, func(link graph.Link) bool {
		return weightOf(link).Sign() != 0 && weightOf(link).RatString() != "1"
	})
	if !weighted || h.Overlap == graph.OverlapSum {
		return false
	}
	for _, member := range h.IDs {
		for _, ancestor := range h.IDs {
			paths := h.Paths(member, ancestor)
			if len(paths) > 1 && (h.Overlap == "" || Differ(paths)) {
				return true
			}
		}
	}
	return false
}

// Differ reports whether the weights are not all the same.
func Differ(weights []*big.Rat) bool {
	return slices.ContainsFunc(weights, func(w *big.Rat) bool { return w.Cmp(weights[0]) != 0 })
}

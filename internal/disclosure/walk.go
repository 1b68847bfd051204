package disclosure

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
)

// A walk visits every cell of a view that has atoms. Beside a graph's members it
// knows one more for each parent that has facts of its own, which stands for just
// those. Its code is the parent's plus the graph's length.
type walk struct {
	view
	keys    [][]uint32
	source  *atoms
	over    []map[uint32][]graph.Edge // by axis and code, the members that a fact reaches
	members []uint32
	visit   func(members []uint32, parts []part) error
}

// A part is an atom's share in a cell.
type part struct {
	atom   int32
	weight decimal.Decimal
}

var one = decimal.New(1, 0)

// prepare returns how many parts all the cells have together.
func (w *walk) prepare() (parts float64, err error) {
	w.members = make([]uint32, len(w.axes))
	for range w.axes {
		w.over = append(w.over, map[uint32][]graph.Edge{})
	}
	for _, atom := range w.atoms {
		cells := 1.0
		for i, axis := range w.axes {
			code := w.code(i, atom)
			if w.over[i][code] == nil {
				if w.over[i][code], err = axis.Graph.Over(code, nil); err != nil {
					return 0, err
				}
				if !axis.Graph.IsLeaf(code) || hasHiddenChild(axis.Graph, code) {
					w.over[i][code] = append(w.over[i][code], graph.Edge{Member: code + uint32(axis.Graph.Len()), Weight: one})
				}
			}
			cells *= float64(len(w.over[i][code]))
		}
		parts += cells
	}
	return parts, nil
}

func hasHiddenChild(g *graph.Graph, leaf uint32) bool {
	return !g.IsTree() && len(g.Children(leaf)) > 0
}

func (w *walk) code(axis int, atom int32) uint32 {
	a := &w.axes[axis]
	code := w.keys[a.key][w.source.sample(atom)]
	if a.Recode != nil {
		return a.Recode[code]
	}
	return code
}

func (w *walk) run() error {
	parts := make([]part, len(w.atoms))
	for i, atom := range w.atoms {
		parts[i] = part{atom, one}
	}
	return w.descend(0, parts)
}

// descend fixes the member of one more axis. Parts stay in the order of their atoms.
func (w *walk) descend(axis int, parts []part) (err error) {
	if axis == len(w.axes) {
		return w.visit(w.members, parts)
	}
	var (
		shares   []part
		order    []uint64 // a member, and then the place of a share in it
		weighted = !w.Unweighted && w.axes[axis].Graph.Weighted()
	)
	for _, p := range parts {
		for _, edge := range w.over[axis][w.code(axis, p.atom)] {
			share := p
			if weighted {
				if share.weight, err = graph.Times(p.weight, edge.Weight); err != nil {
					return err
				}
			}
			order, shares = append(order, uint64(edge.Member)<<32|uint64(len(shares))), append(shares, share)
		}
	}
	slices.Sort(order)
	var inside []part
	for i, entry := range order {
		inside = append(inside, shares[uint32(entry)])
		if i+1 == len(order) || order[i+1]>>32 != entry>>32 {
			w.members[axis] = uint32(entry >> 32)
			if err := w.descend(axis+1, inside); err != nil {
				return err
			}
			inside = inside[:0]
		}
	}
	return nil
}

// parents returns the members that add up one of the walk's.
func parents(g *graph.Graph, member uint32) []graph.Edge {
	if size := uint32(g.Len()); member >= size {
		return []graph.Edge{{Member: member - size, Weight: one}}
	}
	return g.Parents(member)
}

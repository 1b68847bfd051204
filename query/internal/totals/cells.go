package totals

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// writtenCells tells which facts meet in a cell that some tables write. It knows a fact
// by its id in each of some encoders.
type writtenCells struct {
	tables   []*table.Table
	encoders []*members.Encoder
	known    []members.List // by encoder
	codes    map[*members.Axis][]uint32
}

func newWrittenCells(tables []*table.Table, encoders []*members.Encoder) *writtenCells {
	w := &writtenCells{tables: tables, encoders: encoders, codes: map[*members.Axis][]uint32{}}
	for _, e := range encoders {
		w.known = append(w.known, e.Known())
	}
	return w
}

// isInner reports whether a fact names a total, or a member with children, in some dimension.
func (w *writtenCells) isInner(ids []uint32) bool {
	for e, id := range ids {
		if w.known[e].IsInner(id) {
			return true
		}
	}
	return false
}

// adds reports whether a written cell adds two facts together.
func (w *writtenCells) adds(a, b []uint32) bool {
	return slices.ContainsFunc(w.tables, func(t *table.Table) bool { return w.addsIn(t, a, b) })
}

func (w *writtenCells) addsIn(t *table.Table, a, b []uint32) bool {
	// meet has, by axis, the members in which both count. It is nil where their members are not known.
	meet := make([][]uint32, len(t.Axes))
	for i, axis := range t.Axes {
		e := slices.IndexFunc(w.encoders, func(e *members.Encoder) bool { return e.Dimension == axis.Dimension })
		if e < 0 {
			continue
		}
		if w.codes[axis] == nil {
			w.codes[axis] = axis.Codes()
		}
		if meet[i] = wantedAbove(axis, w.codes[axis][a[e]], w.codes[axis][b[e]]); meet[i] == nil {
			return false
		}
	}
	targets := t.Cells()
	if targets == nil {
		return true
	}
	for target := range targets.Len {
		inside := true
		for i := 0; i < len(targets.Codes) && inside; i++ {
			inside = meet[i] == nil || slices.Contains(meet[i], targets.Codes[i][target])
		}
		if inside {
			return true
		}
	}
	return false
}

// wantedAbove lists the wanted members that two others both reach, with weights of one sign.
func wantedAbove(axis *members.Axis, a, b uint32) (common []uint32) {
	overA, _ := axis.Graph.Over(a, nil) // a weight that overflows is the rollup's to report
	overB, _ := axis.Graph.Over(b, nil)
	for _, above := range overA {
		alike := func(other graph.Edge) bool {
			return other.Member == above.Member && other.Weight.Sign()*above.Weight.Sign() > 0
		}
		if (axis.Wanted == nil || axis.Wanted[above.Member]) && slices.ContainsFunc(overB, alike) {
			common = append(common, above.Member)
		}
	}
	return common
}

// addsSiblings reports whether a table may write a cell above the leaves of a dimension.
func addsSiblings(t *table.Table, d *members.Dimension) bool {
	for _, axis := range t.Axes {
		if axis.Dimension != d || axis.Wanted == nil {
			continue
		}
		for code, wanted := range axis.Wanted {
			if wanted && !axis.Graph.IsLeaf(uint32(code)) {
				return true
			}
		}
		return false
	}
	return true
}

package totals

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
)

// writtenCells tells which facts meet in a cell that some tables write or read. It knows a fact
// by its id in each of some encoders.
type writtenCells struct {
	scan     *scan.Scan
	scopes   []scope
	encoders []*members.Encoder
	known    []members.List // by encoder
	codes    map[*members.Axis][]uint32
	passing  map[derive.Filter]map[uint32]bool
}

type scope struct {
	derive.Scope
	table *table.Table
}

// cellsWith returns those into which a feed's facts bring an input.
func (r *Run) cellsWith(feed *scan.Feed, input *measure.Input, encoders []*members.Encoder) *writtenCells {
	w := &writtenCells{scan: r.scan, encoders: encoders, codes: map[*members.Axis][]uint32{}, passing: map[derive.Filter]map[uint32]bool{}}
	for _, t := range r.tablesWith(feed, input) {
		for _, s := range t.Scopes(input) {
			w.scopes = append(w.scopes, scope{s, t})
		}
	}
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
	return slices.ContainsFunc(w.scopes, func(s scope) bool { return w.addsIn(s, a, b) })
}

func (w *writtenCells) encoderOf(d *members.Dimension) int {
	return slices.IndexFunc(w.encoders, func(e *members.Encoder) bool { return e.Dimension == d })
}

// passes reports whether some fact of a member, by its id, passes a filter on its dimension.
func (w *writtenCells) passes(t *table.Table, f derive.Filter, id uint32) bool {
	if w.passing[f] == nil {
		w.passing[f] = map[uint32]bool{}
		cells := w.scan.View(t.Fold(), []pass.Key{f.On, f.Key}, nil, func(pass.Key) []uint32 { return nil })
		_ = cells.Each(func(chunk *cube.Chunk) error { // the rollup reports cells that cannot be read back
			for entry := range chunk.Rows {
				if chunk.Codes[1][entry] == 1 {
					w.passing[f][chunk.Codes[0][entry]] = true
				}
			}
			return nil
		})
	}
	return w.passing[f][id]
}

func (w *writtenCells) addsIn(s scope, a, b []uint32) bool {
	for _, f := range s.Filters {
		if e := w.encoderOf(f.On); e >= 0 && (!w.passes(s.table, f, a[e]) || !w.passes(s.table, f, b[e])) {
			return false
		}
	}
	// meet has, by axis, the members in which both count. It is nil where their members are not known.
	meet := make([][]uint32, len(s.Axes))
	for i, axis := range s.Axes {
		e := w.encoderOf(axis.Dimension)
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
	targets := s.table.Cells()
	if targets == nil {
		return true
	}
	for target := range targets.Len {
		inside := true
		for i := 0; i < len(targets.Codes) && inside; i++ {
			inside = meet[i] == nil || s.Moved[i] || slices.Contains(meet[i], targets.Codes[i][target])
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

// addsSiblings reports whether some of the cells may lie above the leaves of a dimension.
func (s scope) addsSiblings(d *members.Dimension) bool {
	for _, axis := range s.Axes {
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

package table

import (
	"slices"

	"github.com/marrow-olap/marrow/query/internal/members"
)

// FoldOnlyWanted lets the scan leave facts out of the fold that reach none of the members
// which the table names. It is for a table that has its scan to itself, and whose cells nothing protects.
func (t *Table) FoldOnlyWanted() {
	holdsTotals := slices.ContainsFunc(t.Scan.Dimensions, (*members.Dimension).HoldsTotals)
	if holdsTotals || t.Derives() || t.Check != nil || t.Targets != nil || len(t.layers) > 1 {
		return
	}
	keys := t.Fold().Keys
	for _, a := range t.axes {
		// The search for totals goes through all the cells of an implied dimension whose members are added.
		isSearched := func(other plannedAxis) bool {
			return other.dimension != a.dimension && !other.dimension.IsDeclared() && !other.dimension.IsCalendar()
		}
		if len(keys) == len(t.axes) && !slices.ContainsFunc(t.axes, isSearched) {
			t.scan.Narrow(t.Fold(), a.dimension, a.selection, len(keys) > 1)
		}
	}
}

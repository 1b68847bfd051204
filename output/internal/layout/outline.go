package layout

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query"
)

// An Outline nests the members that a result shows of one key. Members that it
// leaves out do not count, so a list of leaves is flat.
type Outline struct {
	*graph.Graph
	shown, above []bool
}

// Outlines has an outline for each key of a result.
type Outlines []*Outline

// NewOutlines returns outlines that show nothing yet.
func NewOutlines(result *query.Result) Outlines {
	outlines := make(Outlines, len(result.Keys))
	for i, key := range result.Keys {
		outlines[i] = newOutline(&key)
	}
	return outlines
}

func newOutline(key *query.Key) *Outline {
	members := (*graph.Graph)(key.Frame)
	return &Outline{members, make([]bool, members.Len()), make([]bool, members.Len())}
}

// PivotOutline nests the members that a pivot made columns of. It is nil for other columns.
func PivotOutline(columns []query.Column) *Outline {
	if len(columns) == 0 || slices.ContainsFunc(columns, func(c query.Column) bool { return c.Pivot == nil }) {
		return nil
	}
	o := newOutline(columns[0].Pivot.Key)
	for _, c := range columns {
		o.show(c.Pivot.Member)
	}
	return o
}

// Show adds the members of a block.
func (outlines Outlines) Show(block *query.Block) {
	for key, o := range outlines {
		for _, member := range block.Members[key][:block.Len] {
			o.show(member)
		}
	}
}

func (o *Outline) show(member uint32) {
	if !o.shown[member] {
		o.shown[member] = true
		o.markAbove(member)
	}
}

func (o *Outline) markAbove(member uint32) {
	for _, parent := range o.Parents(member) {
		if !o.above[parent.Member] {
			o.above[parent.Member] = true
			o.markAbove(parent.Member)
		}
	}
}

// IsTotal reports whether a row is a total along any of its keys.
func (outlines Outlines) IsTotal(block *query.Block, row int) bool {
	for key, o := range outlines {
		if o.IsTotal(block.Members[key][row]) {
			return true
		}
	}
	return false
}

// IsShown reports whether some row has the member.
func (o *Outline) IsShown(member uint32) bool { return o.shown[member] }

// IsTotal reports whether something that is shown lies below the member.
func (o *Outline) IsTotal(member uint32) bool { return o.above[member] }

// Depth counts the shown members above a member's first place.
func (o *Outline) Depth(member uint32) int {
	depth := 0
	for parents := o.Parents(member); len(parents) > 0; parents = o.Parents(parents[0].Member) {
		if o.shown[parents[0].Member] {
			depth++
		}
	}
	return depth
}

// Covers reports whether a member is upper, or has its first place below it.
func (o *Outline) Covers(upper, member uint32) bool {
	return upper <= member && member < o.End(upper)
}

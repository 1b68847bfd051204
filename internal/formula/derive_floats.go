package formula

import (
	"context"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// Floats implements [ability.Floater]: those of the source, and the columns that
// compute a number.
func (d *derived) Floats(ctx context.Context) (map[string]int, error) {
	inner, err := ability.Floats(ctx, d.source)
	if err != nil {
		return nil, err
	}
	e, err := d.expandFor(ctx, source.Request{})
	if err != nil {
		return nil, err
	}
	floats := map[string]int{}
	maps.Copy(floats, inner)
	for i, formula := range e.expanded {
		delete(floats, d.names[i])
		asText, errText := formula.As(Text)
		_, errNumber := formula.As(Number)
		switch {
		case formula.Op == OpColumn && inner[formula.Text] > 0:
			floats[d.names[i]] = inner[formula.Text]
		case errText == nil && errNumber == nil && printsNumber(asText, inner):
			floats[d.names[i]] = ability.Computed + leastPlaces(asText, inner)
		}
	}
	return floats, nil
}

// printsNumber reports whether a tree of text may give a float, or what
// arithmetic comes to. A literal says nothing, as it may be a code.
func printsNumber(n *Node, floats map[string]int) bool {
	inBranch := func(branch *Node) bool { return printsNumber(branch, floats) }
	switch n.Op {
	case OpColumn:
		return floats[n.Text] > 0
	case OpConvert:
		return n.Args[0].Type == Number && len(n.Args[0].Columns()) > 0
	case OpIf:
		return slices.ContainsFunc(n.Args[1:], inBranch)
	case OpCoalesce:
		return slices.ContainsFunc(n.Args, inBranch)
	}
	return false
}

// leastPlaces is how many places the numbers that a tree of text gives always show.
func leastPlaces(n *Node, floats map[string]int) int {
	switch n.Op {
	case OpColumn:
		return ability.Places(floats[n.Text])
	case OpConvert:
		if from := n.Args[0]; from.Op == OpRound || from.Op == OpNumber {
			return from.scale(nil)
		}
	case OpIf, OpCoalesce:
		branches := n.Args[len(n.Args)-2:]
		return min(leastPlaces(branches[0], floats), leastPlaces(branches[1], floats))
	}
	return 0
}

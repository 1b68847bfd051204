package members

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// Named marks the members that a selection names.
func (a *Axis) Named(s Selection) []bool {
	named := make([]bool, a.Graph.Len())
	for _, name := range s.names() {
		if code, err := a.Find(name); err == nil {
			named[code] = true
		}
	}
	return named
}

// WantsAllFacts reports whether the axis has a wanted member under which every fact lies.
func (a *Axis) WantsAllFacts() bool {
	return len(a.Graph.Roots()) == 1 && !a.HasWeights() && (a.Wanted == nil || a.Wanted[0])
}

// Covered marks members whose facts surely reach some wanted member.
func (a *Axis) Covered() []bool {
	covered := make([]bool, a.Graph.Len())
	for code := range covered {
		parents := a.Graph.Parents(uint32(code))
		underCovered := len(parents) > 0 && parents[0].Weight.Sign() != 0 && covered[parents[0].Member]
		covered[code] = a.Wanted == nil || a.Wanted[code] || underCovered
	}
	return covered
}

// MarkWantedAbove marks the wanted members of a tree that are among some, or above them.
func (a *Axis) MarkWantedAbove(some, marks []bool) {
	reached := slices.Clone(some)
	for code := len(reached) - 1; code >= 0; code-- {
		marks[code] = marks[code] || reached[code] && (a.Wanted == nil || a.Wanted[code])
		for _, parent := range a.Graph.Parents(uint32(code)) {
			reached[parent.Member] = reached[parent.Member] || reached[code]
		}
	}
}

// Without returns the axis that no longer wants some members.
func (a Axis) Without(unwanted []bool) *Axis {
	wanted := make([]bool, len(unwanted))
	for code := range wanted {
		wanted[code] = !unwanted[code] && (a.Wanted == nil || a.Wanted[code])
	}
	a.Wanted = wanted
	return &a
}

// Narrowed returns the axis with only some implied members and their ancestors, and the
// new code of each old one. The facts of a member that goes become its parent's own.
// With gaps, a calendar keeps the periods between those that stay.
func (a Axis) Narrowed(kept []bool, gaps bool) (narrowed *Axis, newCodes []uint32, err error) {
	g := a.Graph
	kept = slices.Clone(kept)
	if gaps && a.IsCalendar() {
		a.keepBetween(kept)
	}
	kept[0] = true
	for code := uint32(g.Len() - 1); code > 0; code-- {
		parent := g.Parents(code)[0].Member
		kept[parent] = kept[parent] || kept[code]
	}
	if !slices.Contains(kept, false) {
		return &a, cube.Sequence(g.Len()), nil
	}
	paths := a.paths()
	for code := uint32(1); int(code) < g.Len(); code++ {
		if !kept[code] {
			paths[code] = paths[g.Parents(code)[0].Member]
		}
	}
	if a.Graph, newCodes, err = a.reseal(paths); err != nil {
		return nil, nil, err
	}
	wanted := make([]bool, a.Graph.Len())
	for code, stays := range kept {
		wanted[newCodes[code]] = wanted[newCodes[code]] || stays && (a.Wanted == nil || a.Wanted[code])
	}
	a.Wanted = wanted
	if a.Recode == nil {
		a.Recode = newCodes
	} else {
		a.Recode = mem.Gather(nil, newCodes, a.Recode)
	}
	return &a, newCodes, nil
}

// keepBetween relies on the codes of a calendar being in the order of time.
func (a *Axis) keepBetween(kept []bool) {
	first, last := len(kept), 0
	for code := 1; code < len(kept); code++ {
		if kept[code] && a.Graph.ID(uint32(code)) != implied.Blank {
			first, last = min(first, code), code
		}
	}
	for code := first; code < last; code++ {
		kept[code] = true
	}
}

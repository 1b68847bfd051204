package members

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/cube"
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
	a.keepAncestors(kept)
	if gaps && a.IsCalendar() {
		a.keepRun(kept)
		a.keepAncestors(kept)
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

func (a *Axis) keepAncestors(kept []bool) {
	kept[0] = true
	for code := uint32(len(kept) - 1); code > 0; code-- {
		parent := a.Graph.Parents(code)[0].Member
		kept[parent] = kept[parent] || kept[code]
	}
}

// keepRun keeps the periods of the run that the kept ones make. Their ancestors have
// no part in it: beside a kept 2024-03, a January would tell of a fact before March.
func (a *Axis) keepRun(kept []bool) {
	run, ok := a.runOf(kept)
	for code := 1; ok && code < len(kept); code++ {
		days, unit, isPeriod := a.Shape.Periods().Parse(a.Graph.ID(uint32(code)))
		kept[code] = kept[code] || isPeriod && unit == a.Finest() && run.Overlaps(days)
	}
}

// runOf returns the days that a calendar surely has if some periods have facts. The facts of
// a year without a kept month may be anywhere in it, so the run starts after it, or ends before it.
// It relies on the codes being in the order of time.
func (a *Axis) runOf(kept []bool) (run calendar.Period, ok bool) {
	hasParts := make([]bool, len(kept))
	for code := 1; code < len(kept); code++ {
		parent := a.Graph.Parents(uint32(code))[0].Member
		hasParts[parent] = hasParts[parent] || kept[code]
	}
	periods := a.Shape.Periods()
	run = calendar.Period{First: calendar.LastDay, Last: calendar.FirstDay}
	for code := 1; code < len(kept); code++ {
		days, unit, isPeriod := periods.Parse(a.Graph.ID(uint32(code)))
		switch {
		case !isPeriod || !kept[code] || hasParts[code]:
		case unit == a.Finest():
			run.First = min(run.First, periods.Period(a.Reporting(), days.First).First)
			run.Last = days.Last
		default:
			run.First = min(run.First, days.Last+1)
			run.Last = days.First - 1
		}
	}
	if a.Until != "" {
		run.Last = a.lastDay
	}
	return run, run.First <= run.Last
}

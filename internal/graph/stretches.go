package graph

import (
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Stretch is a time during which no link above a member changes. It lasts until
// the member's next one starts.
type Stretch struct {
	From calendar.Day
	// Code is the hidden member that takes the facts of that time.
	Code uint32
	// Rooted says that some way leads up to a root.
	Rooted bool
}

// A timeline has the stretches of a graph's members.
type timeline struct {
	stretches [][]Stretch // by member, and nil where nothing above it ever changes
	owner     []uint32    // by code, the member of a stretch, or else itself
	// hasWeights says that a link weighs other than 1 while it holds.
	hasWeights bool
}

// WithStretches returns a graph in which facts count along the links of their date.
//
// A member under a dated link gets a hidden child for each of its stretches, and its
// own links then weigh 0: they only give it its place. Each stretch is linked to the
// parents of its time, or to their stretches. For a mill that moves in October:
//
//	North ← Mill (until September) → Mill ← Mill (from October) → South
//
// Codes may change. It is an error if shared members' weights are in doubt at some time.
func (g *Graph) WithStretches() (*Graph, error) {
	if !g.IsDated() {
		return g, nil
	}
	s := stretcher{from: g, outline: g.copyOutline(), done: make([]bool, g.Len()), stretches: make([][]Stretch, g.Len())}
	s.terms = nil
	s.hidden = append(make([]bool, 0, g.Len()), g.hidden...)[:g.Len()]
	s.arcs = nil
	s.weights = Weights{}
	for c := range uint32(g.Len()) {
		s.divide(c)
	}
	for i, a := range g.arcs {
		weight := g.weights.At(uint32(i))
		if s.stretches[a.child] != nil {
			weight = decimal.New(0, 0)
		}
		s.addArc(a, weight)
	}
	for c := range uint32(g.Len()) {
		s.link(c)
	}
	stretched, codes, _ := s.arrange(g.name)
	stretched.timeline = s.timeline(codes)
	stretched.naming = g.naming
	return stretched, stretched.checkOverlaps()
}

// A stretcher adds stretches to the outline of a dated graph.
type stretcher struct {
	outline
	from      *Graph
	done      []bool
	stretches [][]Stretch
}

// divide adds a member's stretches, after those of all above it.
func (s *stretcher) divide(c uint32) {
	if s.done[c] {
		return
	}
	s.done[c] = true
	starts := []calendar.Day{calendar.FirstDay}
	for _, parent := range s.from.Parents(c) {
		s.divide(parent.Member)
		for _, t := range s.from.termsOf(c, parent) {
			starts = append(starts, t.days.First, t.days.Last+1)
			for _, above := range s.stretches[parent.Member] {
				if t.days.First < above.From && above.From <= t.days.Last {
					starts = append(starts, above.From)
				}
			}
		}
	}
	slices.Sort(starts)
	starts = slices.DeleteFunc(slices.Compact(starts), func(day calendar.Day) bool { return day > calendar.LastDay })
	for i := 0; i < len(starts) && len(starts) > 1; i++ {
		isRooted := slices.ContainsFunc(s.parentsOn(c, starts[i]), func(parent datedParent) bool { return parent.Rooted })
		s.stretches[c] = append(s.stretches[c], Stretch{starts[i], s.ids.add(s.ids.at(c)), isRooted})
		s.hidden = append(s.hidden, true)
	}
}

// A datedParent is where a link leads on some day.
type datedParent struct {
	Stretch
	weight decimal.Decimal
}

func (s *stretcher) parentsOn(c uint32, day calendar.Day) (parents []datedParent) {
	for _, parent := range s.from.Parents(c) {
		for _, t := range s.from.termsOf(c, parent) {
			if t.days.First <= day && day <= t.days.Last {
				parents = append(parents, datedParent{stretchOn(s.stretches[parent.Member], parent.Member, day), t.weight})
				break
			}
		}
	}
	return parents
}

// link puts each of a member's stretches under that member, and under its parents of the time.
func (s *stretcher) link(c uint32) {
	for _, stretch := range s.stretches[c] {
		s.addArc(arc{c, stretch.Code}, one)
		for _, parent := range s.parentsOn(c, stretch.From) {
			s.addArc(arc{parent.Code, stretch.Code}, parent.weight)
		}
	}
}

// timeline turns the outline's numbers into codes.
func (s *stretcher) timeline(codes []uint32) *timeline {
	t := &timeline{stretches: s.stretches, hasWeights: s.from.HasWeights()}
	for _, terms := range s.from.terms {
		t.hasWeights = t.hasWeights || slices.ContainsFunc(terms, func(t term) bool { return t.weight != one })
	}
	return t.recoded(codes)
}

// recoded returns the timeline of a new arrangement, which may have more members. Nil stays nil.
func (t *timeline) recoded(codes []uint32) *timeline {
	if t == nil {
		return nil
	}
	made := &timeline{stretches: make([][]Stretch, len(codes)), owner: mem.AppendRange(nil, 0, len(codes)), hasWeights: t.hasWeights}
	for m, stretches := range t.stretches {
		for _, stretch := range stretches {
			stretch.Code = codes[stretch.Code]
			made.stretches[codes[m]] = append(made.stretches[codes[m]], stretch)
			made.owner[stretch.Code] = codes[m]
		}
	}
	return made
}

func stretchOn(stretches []Stretch, member uint32, day calendar.Day) Stretch {
	if stretches == nil {
		return Stretch{calendar.FirstDay, member, true}
	}
	return stretches[sort.Search(len(stretches), func(i int) bool { return stretches[i].From > day })-1]
}

// HasStretches reports whether [Graph.WithStretches] made the graph.
func (g *Graph) HasStretches() bool { return g.timeline != nil }

// StretchOn returns where a member's facts of some day belong. If no link above the
// member ever changes, that is the member itself.
func (g *Graph) StretchOn(c uint32, day calendar.Day) Stretch {
	return stretchOn(g.stretchesOf(c), c, day)
}

// Stretches lists all that [Graph.StretchOn] may return for a member, in order. The list must not be changed.
func (g *Graph) Stretches(c uint32) []Stretch {
	if !g.Moves(c) {
		return []Stretch{g.StretchOn(c, calendar.FirstDay)}
	}
	return g.stretchesOf(c)
}

func (g *Graph) stretchesOf(c uint32) []Stretch {
	if g.timeline == nil {
		return nil
	}
	return g.timeline.stretches[c]
}

// Owner returns the member of a stretch. Any other code is its own.
func (g *Graph) Owner(c uint32) uint32 {
	if g.timeline == nil {
		return c
	}
	return g.timeline.owner[c]
}

// Moves reports whether some link above a member is dated. Its own links then carry no facts.
func (g *Graph) Moves(c uint32) bool { return g.stretchesOf(c) != nil }

// isSharedLabel is true of a leaf from [Graph.WithSharedLabels], and of its stretches.
func (g *Graph) isSharedLabel(c uint32) bool { return g.Hidden(g.Owner(c)) }

// Ancestors is the converse of [Graph.Descendants] for the code of some facts: that
// code, and all that it lies under, in ascending order.
func (g *Graph) Ancestors(c uint32) []uint32 {
	return g.Closure(c, func(g *Graph, member uint32) []Edge {
		if g.Moves(member) {
			return nil
		}
		return g.Parents(member)
	})
}

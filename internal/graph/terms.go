package graph

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/text"
)

// A term is a time during which a link holds, and what it weighs then.
type term struct {
	days   calendar.Period
	weight decimal.Decimal
}

// A pair is the ids at the two ends of a link. Unlike codes, they outlast a new arrangement.
type pair struct{ parent, child string }

// IsDated reports whether some link holds only for a time. Such a graph has every link
// that ever holds, so facts can be added up only in [Graph.WithStretches].
func (g *Graph) IsDated() bool { return g.terms != nil }

// CheckUndated is for those who add up facts that have no date.
func (g *Graph) CheckUndated() error {
	if g.IsDated() {
		return fmt.Errorf("dimension %s has dated links, and these facts have no dates; use package query", g.name)
	}
	return nil
}

// termsOf returns those of the link from a child to one of its parents.
func (g *Graph) termsOf(child uint32, parent Edge) []term {
	if terms, ok := g.terms[pair{g.ID(parent.Member), g.ID(child)}]; ok && !g.Hidden(child) {
		return terms
	}
	return []term{{calendar.Always, parent.Weight}}
}

// collectTerms notes the terms of all the links of each member that has a dated one.
func (b *builder) collectTerms() error {
	c := &b.links.columns
	earlier := map[uint32][]term{} // by the number of an id
	for i, days := range c.Days {
		if days != calendar.Always {
			earlier[c.IDs[i]] = nil
		}
	}
	for i, days := range c.Days {
		child := c.IDs[i]
		if _, isDated := earlier[child]; !isDated || c.Parents[i] == NoID || c.Parents[i] == child {
			continue
		}
		t, ends := term{days, c.Weights.At(uint32(i))}, b.ends(i)
		if err := t.check(ends, earlier[child], b.terms[ends]); err != nil {
			return &LinkError{i, err}
		}
		if b.terms == nil {
			b.terms = map[pair][]term{}
			b.firstTerm = map[pair]int{}
		}
		if b.terms[ends] == nil {
			b.firstTerm[ends] = i
		}
		earlier[child] = append(earlier[child], t)
		b.terms[ends] = append(b.terms[ends], t)
	}
	return nil
}

func (b *builder) ends(link int) pair {
	return pair{b.links.name(b.links.columns.Parents[link]), b.links.name(b.links.columns.IDs[link])}
}

// weighedAs gives all the terms of a link the weight of the first, so that they make one arc.
func (b *builder) weighedAs(link int) int {
	if b.terms != nil && b.terms[b.ends(link)] != nil {
		return b.firstTerm[b.ends(link)]
	}
	return link
}

// check holds a term against the earlier ones of its member, and of its link.
func (t term) check(ends pair, ofMember, ofLink []term) error {
	child, parent := text.Quote(ends.child), text.Quote(ends.parent)
	if t.days.First > t.days.Last {
		return fmt.Errorf("the link from %s to %s ends on %v, before it starts on %v", child, parent, t.days.Last, t.days.First)
	}
	for _, other := range ofMember {
		if other.days != t.days && (other.days.Last == t.days.First || t.days.Last == other.days.First) {
			day := max(t.days.First, other.days.First)
			return fmt.Errorf("one link of %s ends on %v and another starts on that day, whose facts would count along both; end the first on %v", child, day, day-1)
		}
	}
	if i := slices.IndexFunc(ofLink, func(other term) bool { return other.weight != t.weight && other.days.Overlaps(t.days) }); i >= 0 {
		return fmt.Errorf("the link from %s to %s has two weights at one time, %v and %v", child, parent, ofLink[i].weight, t.weight)
	}
	return nil
}

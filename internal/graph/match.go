package graph

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/text"
)

// An index finds members by their ids, or by their labels.
type index struct {
	first map[string]uint32
	// all has the texts that several members bear.
	all map[string][]uint32
	// folded leads from a folded text to its spelling, or to "" if it has several.
	folded func() map[string]string
}

func newIndex(first map[string]uint32, all map[string][]uint32) *index {
	return &index{first, all, sync.OnceValue(func() map[string]string {
		spellings := make(map[string]string, len(first))
		for spelling := range first {
			key := text.Fold(spelling)
			if _, taken := spellings[key]; taken {
				spelling = ""
			}
			spellings[key] = spelling
		}
		return spellings
	})}
}

func (g *Graph) prepareIndexes() {
	g.byID = sync.OnceValue(func() *index { return g.index(g.ID) })
	g.byLabel = sync.OnceValue(func() *index { return g.index(g.Label) })
}

func (g *Graph) index(textOf func(uint32) string) *index {
	first, all := make(map[string]uint32, g.Len()), map[string][]uint32{}
	for c := range uint32(g.Len()) {
		if g.Hidden(c) {
			continue
		}
		name := textOf(c)
		if earlier, taken := first[name]; !taken {
			first[name] = c
		} else if bearers := all[name]; bearers == nil {
			all[name] = []uint32{earlier, c}
		} else {
			all[name] = append(bearers, c)
		}
	}
	return newIndex(first, all)
}

// adoptIndex reuses the map with which the members were numbered.
func (g *Graph) adoptIndex(numbers map[string]uint32, codes []uint32) {
	for m, c := range codes {
		if uint32(m) != c {
			numbers[g.ids[c]] = c
		}
	}
	byID := newIndex(numbers, nil)
	g.byID = func() *index { return byID }
}

// Find is [Graph.Match] for a text that must name just one member. It does not
// allocate when the text is spelled exactly.
func (g *Graph) Find(name string, byLabel bool) (c uint32, ok bool) {
	c, all, ok := g.lookUp(name, byLabel)
	if all == nil || g.hidden == nil {
		return c, ok && all == nil
	}
	// A bearer's hidden leaf is among its last children.
	for _, edge := range slices.Backward(g.Children(c)) {
		if g.Hidden(edge.Member) {
			return edge.Member, true
		}
	}
	return c, false
}

// Match returns the members with that id or label: spelled exactly, else in
// another letter case if that fits just one spelling.
func (g *Graph) Match(name string, byLabel bool) []uint32 {
	if c, ok := g.Find(name, byLabel); ok {
		return []uint32{c}
	}
	_, all, _ := g.lookUp(name, byLabel)
	return slices.Clone(all)
}

// Bearers is [Graph.Match] by label, but never gives a hidden leaf. The caller
// must not change them.
func (g *Graph) Bearers(label string) []uint32 {
	c, all, ok := g.lookUp(label, true)
	if ok && all == nil {
		return []uint32{c}
	}
	return all
}

// lookUp returns the first member of that name, and all of them if there are several.
func (g *Graph) lookUp(name string, byLabel bool) (first uint32, all []uint32, ok bool) {
	build := g.byID
	if byLabel && g.labels != nil {
		build = g.byLabel
	}
	x := build()
	if first, ok = x.first[name]; !ok {
		name = text.Clean(name)
		if first, ok = x.first[name]; !ok {
			name = x.folded()[text.Fold(name)]
			first, ok = x.first[name]
		}
	}
	if len(x.all) > 0 {
		all = x.all[name]
	}
	return first, all, ok
}

// RepeatedLabels returns the bearers of each label that has several, in order.
func (g *Graph) RepeatedLabels() [][]uint32 {
	var groups [][]uint32
	for _, bearers := range g.byLabel().all {
		groups = append(groups, bearers)
	}
	slices.SortFunc(groups, slices.Compare)
	return groups
}

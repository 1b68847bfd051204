package graph

import (
	"cmp"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
)

// An index finds members by their ids, or by their labels.
type index struct {
	names *lexicon.Table
	// more has the numbers of a few names that the table lacks.
	more map[string]uint32
	// first has, by a name's number, its first bearer or none. All has the bearers of those with several.
	first []uint32
	all   map[uint32][]uint32
	// folded leads from a folded name to its number, or to none if it has several spellings.
	folded func() map[string]uint32
}

func newIndex(names *lexicon.Table, textOf func(uint32) string) *index {
	x := &index{names: names}
	x.folded = sync.OnceValue(func() map[string]uint32 {
		numbers := make(map[string]uint32, len(x.first))
		for number, c := range x.first {
			if c == none {
				continue
			}
			key := text.Caseless(textOf(c))
			if _, taken := numbers[key]; taken {
				numbers[key] = none
			} else {
				numbers[key] = uint32(number)
			}
		}
		return numbers
	})
	return x
}

func (g *Graph) prepareIndexes() {
	g.byID = sync.OnceValue(g.indexIDs)
	g.byLabel = sync.OnceValue(func() *index { return g.index(g.Label) })
}

// indexIDs uses the table that holds the ids, if there is one.
func (g *Graph) indexIDs() *index {
	ids := &g.ids
	if ids.table == nil {
		return g.index(g.ID)
	}
	x := newIndex(ids.table, g.ID)
	x.first = slices.Repeat([]uint32{none}, int(ids.inTable)+len(ids.more))
	x.more = map[string]uint32{}
	for c, number := range ids.numbers {
		if g.Hidden(uint32(c)) {
			continue
		}
		if number >= ids.inTable {
			id := g.ID(uint32(c))
			number = cmp.Or(ids.table.Find(id), x.more[id], number)
			x.more[id] = number
		}
		x.addBearer(number, uint32(c))
	}
	return x
}

func (g *Graph) index(textOf func(uint32) string) *index {
	x := newIndex(new(lexicon.Table), textOf)
	var names dictionary.List
	var members, numbers []uint32
	for c := range uint32(g.Len()) {
		if !g.Hidden(c) {
			names.Append(textOf(c))
			members = append(members, c)
		}
		if len(members) < mem.Stretch && int(c) < g.Len()-1 {
			continue
		}
		numbers = mem.Sized(numbers, len(members))
		x.names.AddAll(names.Take(), numbers)
		x.first = append(x.first, slices.Repeat([]uint32{none}, x.names.Limit()-len(x.first))...)
		for i, number := range numbers {
			x.addBearer(number, members[i])
		}
		members = members[:0]
	}
	return x
}

func (x *index) addBearer(number, c uint32) {
	if x.first[number] == none {
		x.first[number] = c
		return
	}
	if x.all == nil {
		x.all = map[uint32][]uint32{}
	}
	if x.all[number] == nil {
		x.all[number] = []uint32{x.first[number]}
	}
	x.all[number] = append(x.all[number], c)
}

// exactly finds a name as it is spelled.
func (x *index) exactly(name string) (number uint32, ok bool) {
	if number = x.names.Find(name); number == lexicon.Absent {
		number = x.more[name]
	}
	return number, number != lexicon.Absent && x.first[number] != none
}

// loosely finds a name that is not spelled exactly.
func (x *index) loosely(name string) (number uint32, ok bool) {
	name = text.Clean(name)
	if number, ok = x.exactly(name); !ok {
		number, ok = x.folded()[text.Caseless(name)]
	}
	return number, ok && number != none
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
		if g.Hidden(edge.Member) && g.Owner(edge.Member) == edge.Member {
			return edge.Member, true
		}
	}
	return c, false
}

// NumberAll finds many names at once, which is far quicker in a large graph. Each
// gets a number for [Graph.NameAll], which is 0 unless the name is spelled exactly.
func (g *Graph) NumberAll(names dictionary.Keys, byLabel bool, buffer []uint32) []uint32 {
	numbers := mem.Sized(buffer, len(names.Spans))
	g.indexFor(byLabel).names.FindAll(names, numbers)
	return numbers
}

// NameLimit is above the numbers of all names.
func (g *Graph) NameLimit(byLabel bool) int { return len(g.indexFor(byLabel).first) }

// Unnamed is what [Graph.NameAll] gives where it declines.
const Unnamed = none

// NameAll is [Graph.Resolve] for the numbers of names, which it replaces with codes.
// It may decline where that would not.
func (g *Graph) NameAll(numbers []uint32, byLabel bool) {
	x := g.indexFor(byLabel)
	mem.Preload(x.first, numbers)
	for i, number := range numbers {
		numbers[i] = Unnamed
		if x.first[number] != none && (x.all == nil || x.all[number] == nil) && !g.isAlias(x.first[number]) {
			numbers[i] = x.first[number]
		}
	}
}

func (g *Graph) indexFor(byLabel bool) *index {
	if byLabel && g.labels != nil {
		return g.byLabel()
	}
	return g.byID()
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
	x := g.indexFor(byLabel)
	number, ok := x.exactly(name)
	if !ok {
		if number, ok = x.loosely(name); !ok {
			return 0, nil, false
		}
	}
	if x.all != nil {
		all = x.all[number]
	}
	return x.first[number], all, true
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

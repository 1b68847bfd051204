package graph

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
)

const none = math.MaxUint32

// ErrTooDeep reports a hierarchy past [MaxDepth].
var ErrTooDeep = errors.New("the hierarchy is deeper than the limit of 1,000 levels")

// Tree makes a graph whose only root is member 0. Siblings lists all the other
// members, those of one parent in the order they should have. The ids must be
// clean and distinct. It returns each member's code.
func Tree(name string, ids []string, parents, siblings []uint32) (g *Graph, codes []uint32, err error) {
	o := outline{ids: ids, roots: []uint32{0}, arcs: make([]arc, len(siblings))}
	for i, m := range siblings {
		o.arcs[i] = arc{parents[m], m}
	}
	return o.arrange(name)
}

// arrange puts the members that the roots reach in depth-first order, and
// returns each one's code. Any other member with a parent hangs from a cycle.
func (o *outline) arrange(name string) (*Graph, []uint32, error) {
	n := len(o.ids)
	g := &Graph{name: name, level: make([]uint16, n), end: mem.Make[uint32](n), plain: make([]bool, n), inner: make([]bool, n)}
	g.overlap, g.ids, g.arcs = o.overlap, mem.Make[string](n)[:0], mem.Make[arc](len(o.arcs))[:0]
	g.terms = o.terms
	if o.labels != nil {
		g.labels = make([]string, n)
	}
	if o.hidden != nil {
		g.hidden = make([]bool, n)
	}
	a := arranger{from: o, to: g, codes: slices.Repeat([]uint32{none}, n), height: mem.Make[uint16](n), lowest: mem.Make[uint32](n)}
	a.start, a.order = o.groupArcs(parentOf)
	if err := a.dropRepeats(); err != nil {
		return nil, nil, err
	}
	for _, root := range o.roots {
		g.roots = append(g.roots, uint32(g.Len()))
		if err := a.place(root, 0); err != nil {
			return nil, nil, err
		}
	}
	if g.Len() < n {
		return nil, nil, a.strandedCycle()
	}
	compact(g.ids)
	g.parents, g.children = g.adjacency(childOf, parentOf), g.adjacency(parentOf, childOf)
	g.routes = sync.OnceValue(g.findRoutes)
	g.prepareIndexes()
	return g, a.codes, nil
}

// compact moves many texts into one string, in their order. Every later pass over the
// members, the garbage collector's too, then reads memory from one end to the other.
func compact(texts []string) {
	if !mem.Uncached(texts) {
		return
	}
	size := 0
	for _, s := range texts {
		size += len(s)
	}
	all := mem.Make[byte](size)[:0]
	for some := range slices.Chunk(texts, mem.Stretch) {
		mem.PrefetchStrings(some)
		for i, s := range some {
			all = append(all, s...)
			some[i] = unsafe.String(unsafe.SliceData(all[len(all)-len(s):]), len(s))
		}
	}
}

// An arranger walks an outline depth first, and copies it into a graph.
type arranger struct {
	from         *outline
	to           *Graph
	start, order []uint32
	codes        []uint32
	path         []uint32
	// By code: the longest way down, and the lowest code that is reached by links
	// of weight 1 that count once. Any other link below makes lowest none.
	height []uint16
	lowest []uint32
}

// dropRepeats strikes out each arc that an earlier one already states.
func (a *arranger) dropRepeats() error {
	o := a.from
	latest := slices.Repeat([]uint32{none}, len(o.ids))
	for i, this := range a.order {
		link := o.arcs[this]
		earlier := latest[link.child]
		if earlier == none || o.arcs[earlier].parent != link.parent {
			latest[link.child] = this
			continue
		}
		if weight := o.weight(this); weight != o.weight(earlier) {
			parent, child := o.ids[link.parent], o.ids[link.child]
			return &arcError{parent, child, &weight, fmt.Errorf("the link from %s to %s has two weights, %v and %v",
				text.Quote(child), text.Quote(parent), o.weight(earlier), weight)}
		}
		a.order[i] = none
	}
	return nil
}

// place gives the next code to a member, and then to all below it that have none.
func (a *arranger) place(m uint32, level int) error {
	o, g := a.from, a.to
	c := uint32(g.Len())
	a.codes[m], a.lowest[c], g.level[c], g.ids = c, c, uint16(level), append(g.ids, o.ids[m])
	if int(m) < len(o.labels) {
		g.labels[c] = o.labels[m]
	}
	if int(m) < len(o.hidden) {
		g.hidden[c] = o.hidden[m]
	}
	a.path = append(a.path, m)
	links := a.order[a.start[m]:a.start[m+1]]
	for i, link := range links {
		if i%family == 0 && len(links)-i > 4 {
			a.prefetch(links[i:min(i+family, len(links))])
		}
		if link == none {
			continue
		}
		if err := a.follow(link, level+1); err != nil {
			return err
		}
	}
	a.path = a.path[:len(a.path)-1]
	g.end[c], g.plain[c] = uint32(g.Len()), a.lowest[c] == c
	return nil
}

// family is how many children are fetched ahead.
const family = 64

// prefetch asks for all that following some arcs will read, which in a large outline lies all over.
func (a *arranger) prefetch(links []uint32) {
	o := a.from
	if !mem.Uncached(o.arcs) {
		return
	}
	var buffer [family]uint32
	at := buffer[:0]
	mem.Prefetch(o.weights, links, 1)
	for _, link := range links {
		at = append(at, o.arcs[min(link, uint32(len(o.arcs)-1))].child) // one that was struck out is none
	}
	mem.Prefetch(a.start, at, 1)
	mem.Prefetch(o.ids, at, 1)
	for i, child := range at {
		at[i] = min(a.codes[child], uint32(a.to.Len()-1))
	}
	mem.Prefetch(a.to.end, at, 1)
	mem.Prefetch(a.height, at, 1)
	mem.Prefetch(a.lowest, at, 1)
}

// follow copies an arc, and places its child if this is the first way to it.
func (a *arranger) follow(link uint32, level int) error {
	o, g := a.from, a.to
	ends, weight := o.arcs[link], o.weight(link)
	parent, child := a.codes[ends.parent], a.codes[ends.child]
	first := child == none
	if first {
		child = uint32(g.Len())
	} else if g.end[child] == 0 {
		return a.cycle(a.path[slices.Index(a.path, ends.child):])
	}
	if level+int(a.height[child]) > MaxDepth && !o.derived {
		return &arcError{parent: o.ids[ends.parent], child: o.ids[ends.child], error: ErrTooDeep}
	}
	g.addArc(arc{parent, child}, weight)
	if first {
		if err := a.place(ends.child, level); err != nil {
			return err
		}
	}
	g.shared = g.shared || !first
	g.weighted = g.weighted || weight != one && weight.Sign() != 0
	g.inner[parent] = g.inner[parent] || !g.Hidden(child)
	a.height[parent] = max(a.height[parent], a.height[child]+1)
	if weight != one || a.lowest[child] == none || !first && g.overlap == OverlapSum {
		a.lowest[parent] = none
	} else if a.lowest[parent] != none {
		a.lowest[parent] = min(a.lowest[parent], a.lowest[child])
	}
	return nil
}

// strandedCycle climbs from a member that no root reaches until it comes round.
func (a *arranger) strandedCycle() error {
	above := make([]uint32, len(a.codes))
	for _, link := range a.from.arcs {
		above[link.child] = link.parent
	}
	m := uint32(slices.Index(a.codes, none))
	for range above {
		m = above[m]
	}
	members := []uint32{m}
	for next := above[m]; next != m; next = above[next] {
		members = append(members, next)
	}
	slices.Reverse(members)
	return a.cycle(members)
}

// cycle spells out members of which each is the parent of the next, and the last of the first.
func (a *arranger) cycle(members []uint32) error {
	const longest = 50
	ids := a.from.ids
	steps := []string{text.Quote(ids[members[0]])}
	for i, m := range slices.Backward(members) {
		if len(steps) < longest || i == 0 {
			steps = append(steps, text.Quote(ids[m]))
		} else if len(steps) == longest {
			steps = append(steps, fmt.Sprintf("%d more", i))
		}
	}
	return &arcError{parent: ids[members[len(members)-1]], child: ids[members[0]],
		error: fmt.Errorf("the hierarchy has a cycle: %s", strings.Join(steps, " under "))}
}

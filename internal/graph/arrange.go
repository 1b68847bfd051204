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
	o := outline{ids: listOf(ids...), roots: []uint32{0}, arcs: make([]arc, len(siblings))}
	for i, m := range siblings {
		o.arcs[i] = arc{parents[m], m}
	}
	if g, codes, err = o.arrange(name); err == nil {
		g.ids = listOf(mem.Gather(nil, ids, g.ids.numbers)...)
		Compact(g.ids.more)
	}
	return g, codes, err
}

// Indented is [Tree] for members that are in depth-first order already, each with its level.
// It does not read the ids.
func Indented(name string, ids []string, levels []uint16) *Graph {
	g := newGraph(name, len(ids))
	g.ids = listOf(ids...)
	g.roots = []uint32{0}
	g.arcs = mem.Make[arc](len(ids) - 1)
	var above []uint32
	for i, level := range levels {
		c := uint32(i)
		for ; len(above) > int(level); above = above[:len(above)-1] {
			g.end[above[len(above)-1]] = c
		}
		if level > 0 {
			g.arcs[c-1] = arc{above[level-1], c}
			g.inner[above[level-1]] = true
		}
		g.placeLeaf(c, int(level))
		above = append(above, c)
	}
	for _, c := range above {
		g.end[c] = uint32(len(ids))
	}
	return g
}

// Compact moves many texts into one string, in their order. Every later pass over the
// members, the garbage collector's too, then reads memory from one end to the other.
func Compact(texts []string) {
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

// newGraph returns a graph with room for so many members, and an empty outline.
func newGraph(name string, members int) *Graph {
	g := &Graph{
		name: name, level: mem.Make[uint16](members), end: mem.Make[uint32](members),
		plain: mem.Make[bool](members), inner: mem.Make[bool](members),
	}
	g.up = sync.OnceValue(g.upward)
	g.down = sync.OnceValue(g.downward)
	g.parents = edgesOf(g.up)
	g.children = edgesOf(g.down)
	g.routes = sync.OnceValue(g.findRoutes)
	g.mostGain = sync.OnceValue(g.findMostGain)
	g.prepareIndexes()
	return g
}

func (g *Graph) placeLeaf(c uint32, level int) {
	g.level[c] = uint16(level)
	g.end[c] = c + 1
	g.plain[c] = true
}

// arrange puts the members that the roots reach in depth-first order, and
// returns each one's code. Any other member with a parent hangs from a cycle.
func (o *outline) arrange(name string) (*Graph, []uint32, error) {
	a := o.newArranger(name)
	if err := a.dropRepeats(); err != nil {
		return nil, nil, err
	}
	for _, root := range o.roots {
		a.to.roots = append(a.to.roots, uint32(len(a.placed)))
		if err := a.place(root, 0); err != nil {
			return nil, nil, err
		}
	}
	if len(a.placed) < o.ids.len() {
		return nil, nil, a.strandedCycle()
	}
	return a.finish(), a.codes, nil
}

// An arranger walks an outline depth first, and copies it into a graph.
type arranger struct {
	from *outline
	to   *Graph
	down *Adjacency
	// codes has each member's code or else unplaced, and the flag childless. So following a
	// link to a leaf, as most do, reads one number that is not in the cache.
	codes []uint32
	// placed has the members by code.
	placed []uint32
	path   []uint32
	// below is by code, for members with children.
	below []reach
}

const (
	childless = 1 << 31
	unplaced  = childless - 1
)

// A reach is what lies below a member: the longest way down, and the lowest code that is reached
// by links of weight 1 that count once. Any other link below makes lowest none.
type reach struct{ height, lowest uint32 }

func (o *outline) newArranger(name string) *arranger {
	n := o.ids.len()
	a := &arranger{from: o, to: newGraph(name, n), down: o.downward(), codes: mem.Make[uint32](n), placed: mem.Make[uint32](n)[:0]}
	a.below = make([]reach, n)
	for m := range a.codes {
		a.codes[m] = unplaced | childless*uint32(mem.Bit(a.down.Start[m] == a.down.Start[m+1]))
	}
	g := a.to
	g.overlap = o.overlap
	g.terms = o.terms
	g.arcs = mem.Make[arc](len(o.arcs))[:0]
	if o.weights.Of != nil {
		g.weights = Weights{o.weights.Values, mem.Make[uint32](len(o.arcs))[:0]}
	}
	return a
}

// finish brings the members' texts into their new order, and clears the flags of the codes.
func (a *arranger) finish() *Graph {
	o, g := a.from, a.to
	g.labels = reordered(o.labels, a.placed)
	g.hidden = reordered(o.hidden, a.placed)
	g.ids = o.ids.clipped()
	g.ids.numbers = mem.Gather(a.placed, o.ids.numbers, a.placed)
	if !g.hasWeights {
		g.weights = Weights{}
	}
	for m := range a.codes {
		a.codes[m] &^= childless
	}
	return g
}

// reordered is for a column that may be nil, or lack the last members.
func reordered[T any](column []T, members []uint32) []T {
	if column == nil {
		return nil
	}
	values := make([]T, len(members))
	for c, m := range members {
		if int(m) < len(column) {
			values[c] = column[m]
		}
	}
	return values
}

// dropRepeats strikes out each link that an earlier one already states.
func (a *arranger) dropRepeats() error {
	o, down := a.from, a.down
	if len(o.arcs)+len(o.roots) == o.ids.len() { // each has one parent
		return nil
	}
	after := a.to.end // by child, the place after its latest link; it is not in use yet
	defer clear(after)
	for parent := range uint32(o.ids.len()) {
		for link := down.Start[parent]; link < down.Start[parent+1]; link++ {
			child := down.Ends[link]
			if after[child] <= down.Start[parent] {
				after[child] = link + 1
				continue
			}
			if earlier, weight := down.Weights.At(after[child]-1), down.Weights.At(link); weight != earlier {
				return &arcError{o.ids.at(parent), o.ids.at(child), &weight, fmt.Errorf("the link from %s to %s has two weights, %v and %v",
					text.Quote(o.ids.at(child)), text.Quote(o.ids.at(parent)), earlier, weight)}
			}
			down.Ends[link] = none
		}
	}
	return nil
}

// place gives the next code to a member, and then to all below it that have none.
func (a *arranger) place(m uint32, level int) error {
	g, c, flag := a.to, uint32(len(a.placed)), a.codes[m]&childless
	a.codes[m] = c | flag
	a.placed = append(a.placed, m)
	if flag != 0 {
		g.placeLeaf(c, level)
		return nil
	}
	g.level[c] = uint16(level)
	a.below[c].lowest = c
	a.path = append(a.path, m)
	for first, end := a.down.Start[m], a.down.Start[m+1]; first < end; first += mem.Stretch {
		children := a.down.Ends[first:min(first+mem.Stretch, end)]
		mem.Preload(a.codes, children)
		for i, child := range children {
			if child == none {
				continue
			}
			if err := a.follow(c, first+uint32(i), level+1); err != nil {
				return err
			}
		}
	}
	a.path = a.path[:len(a.path)-1]
	g.end[c] = uint32(len(a.placed))
	g.plain[c] = a.below[c].lowest == c
	return nil
}

// follow copies a link, and places its child if this is the first way to it.
func (a *arranger) follow(parent, link uint32, level int) error {
	o, g, m := a.from, a.to, a.down.Ends[link]
	child, hasChildren := a.codes[m]&^childless, a.codes[m] < childless
	first := child == unplaced
	if first {
		child = uint32(len(a.placed))
	}
	below := reach{lowest: child}
	if hasChildren && !first {
		if g.end[child] == 0 {
			return a.cycle(a.path[slices.Index(a.path, m):])
		}
		below = a.below[child]
	}
	if level+int(below.height) > MaxDepth && !o.derived {
		return &arcError{parent: o.ids.at(a.placed[parent]), child: o.ids.at(m), error: ErrTooDeep}
	}
	g.arcs = append(g.arcs, arc{parent, child})
	weighsOne := g.weights.Of == nil || a.copyWeight(link)
	if first {
		if err := a.place(m, level); err != nil {
			return err
		}
	}
	if hasChildren {
		below = a.below[child]
	}
	g.shared = g.shared || !first
	g.inner[parent] = g.inner[parent] || int(m) >= len(o.hidden) || !o.hidden[m]
	a.below[parent].add(below, weighsOne && (first || g.overlap != OverlapSum))
	return nil
}

// copyWeight reports whether the link's weight is 1.
func (a *arranger) copyWeight(link uint32) bool {
	g, weight := a.to, a.down.Weights.At(link)
	g.weights.Of = append(g.weights.Of, a.down.Weights.Of[link])
	g.hasWeights = g.hasWeights || weight != one
	g.weighted = g.weighted || weight != one && weight.Sign() != 0
	return weight == one
}

// add takes in what lies below a child.
func (r *reach) add(child reach, countsOnce bool) {
	r.height = max(r.height, child.height+1)
	if !countsOnce || child.lowest == none {
		r.lowest = none
	} else if r.lowest != none {
		r.lowest = min(r.lowest, child.lowest)
	}
}

// strandedCycle climbs from a member that no root reaches until it comes round.
func (a *arranger) strandedCycle() error {
	above := make([]uint32, len(a.codes))
	for _, link := range a.from.arcs {
		above[link.child] = link.parent
	}
	m := uint32(slices.IndexFunc(a.codes, func(code uint32) bool { return code&^childless == unplaced }))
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
	id := a.from.ids.at
	steps := []string{text.Quote(id(members[0]))}
	for i, m := range slices.Backward(members) {
		if len(steps) < longest || i == 0 {
			steps = append(steps, text.Quote(id(m)))
		} else if len(steps) == longest {
			steps = append(steps, fmt.Sprintf("%d more", i))
		}
	}
	return &arcError{parent: id(members[len(members)-1]), child: id(members[0]),
		error: fmt.Errorf("the hierarchy has a cycle: %s", strings.Join(steps, " under "))}
}

package roll

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

var one = decimal.New(1, 0)

// An axis answers the two questions of a rollup: which wanted members lie above
// a code, and which codes lie under a member.
type axis struct {
	graph    *graph.Graph
	wanted   []bool
	members  []uint32 // the wanted ones
	isRolled bool
	// fan is about how many wanted members a fact reaches, and mostFan no less than that.
	fan, mostFan float64

	// In a plain tree, without shared members or weights, arrays answer both.
	plain      bool
	onlyLeaves bool     // are wanted
	end        []uint32 // the codes under m are m up to end[m]
	lowest     []int32  // the nearest wanted member at or above a code, or -1
	up         []int32  // the same, but strictly above
	height     []uint16 // how many wanted members are at or above a code

	// In any other graph, spans are worked out when first needed.
	spans func() []atomic.Pointer[[]graph.Span]
	// allSpans, if set, works out those of all wanted members at once, by rank.
	allSpans func() ([][]graph.Span, error)
	ancestry func() (*ancestry, error)
}

func newAxis(given Axis) *axis {
	g := given.Graph
	a := &axis{graph: g, wanted: make([]bool, g.Len()), plain: g.IsTree() && !g.HasWeights()}
	for code := range a.wanted {
		a.wanted[code] = (given.Wanted == nil || given.Wanted[code]) && !g.Hidden(uint32(code))
	}
	a.listMembers()
	if given.Rolled {
		return a.rolled()
	}
	if !a.plain {
		a.spans = sync.OnceValue(func() []atomic.Pointer[[]graph.Span] { return make([]atomic.Pointer[[]graph.Span], g.Len()) })
		a.ancestry = sync.OnceValues(a.newAncestry)
		a.sampleFan()
		if a.isTangled() {
			a.allSpans = sync.OnceValues(a.spansByLinks)
		}
		return a
	}
	a.index(g.Ends())
	return a
}

// only returns the axis with just the wanted members from first to last.
func (a *axis) only(first, last uint32) *axis {
	wanted := make([]bool, len(a.wanted))
	copy(wanted[first:], a.wanted[first:last+1])
	return newAxis(Axis{a.graph, wanted, a.isRolled})
}

// rolled returns the axis for cells that are rolled up along it already: nothing
// lies under a member but itself.
func (a *axis) rolled() *axis {
	flat := &axis{graph: a.graph, wanted: a.wanted, members: a.members, plain: true, isRolled: true}
	flat.index(mem.AppendRange(nil, 1, a.size()))
	return flat
}

func (a *axis) size() int { return len(a.wanted) }

func (a *axis) listMembers() {
	count := 0
	for _, wanted := range a.wanted {
		count += mem.Bit(wanted)
	}
	a.members = mem.Make[uint32](count)[:0]
	for code, wanted := range a.wanted {
		if wanted {
			a.members = append(a.members, uint32(code))
		}
	}
}

func (a *axis) index(end []uint32) {
	size := a.size()
	a.end = end
	a.height = mem.Make[uint16](size)
	a.lowest = mem.Make[int32](size)
	a.up = mem.Make[int32](size)
	var above []uint32
	var leaves, heights, most int
	a.onlyLeaves = true
	for code := range uint32(size) {
		for len(above) > 0 && end[above[len(above)-1]] <= code {
			above = above[:len(above)-1]
		}
		nearest, height := int32(-1), 0
		if len(above) > 0 {
			nearest = a.lowest[above[len(above)-1]]
			height = int(a.height[above[len(above)-1]])
		}
		a.up[code] = nearest
		if a.wanted[code] {
			nearest = int32(code)
			height++
		}
		a.lowest[code] = nearest
		a.height[code] = uint16(height)
		if end[code] > code+1 {
			above = append(above, code)
			a.onlyLeaves = a.onlyLeaves && !a.wanted[code]
			continue
		}
		leaves++
		heights += height
		most = max(most, height)
	}
	a.fan = float64(heights) / float64(max(1, leaves))
	a.mostFan = float64(most)
}

func (a *axis) sampleFan() {
	const samples = 64
	var c climber
	tried := 0.0
	for code := a.size() - 1; code >= 0; code -= 1 + a.size()/samples {
		a.fan += float64(len(c.reach(a, uint32(code))))
		tried++
	}
	a.fan, a.mostFan = a.fan/max(1, tried), float64(len(a.members))
}

// under returns the codes whose facts reach a member.
func (a *axis) under(member uint32) ([]graph.Span, error) {
	if a.plain {
		return []graph.Span{{From: member, To: a.end[member], Weight: one}}, nil
	}
	if a.allSpans != nil && a.wanted[member] {
		all, err := a.allSpans()
		if err != nil {
			return nil, err
		}
		y, _ := a.ancestry()
		return all[y.rank[member]], nil
	}
	if known := a.spans()[member].Load(); known != nil {
		return *known, nil
	}
	spans, err := a.graph.Under(member, nil)
	if err == nil {
		a.spans()[member].Store(&spans)
	}
	return spans, err
}

// SpanOf finds the span that holds a code.
func SpanOf(spans []graph.Span, code uint32) (index int, found bool) {
	return slices.BinarySearchFunc(spans, code, func(span graph.Span, code uint32) int {
		switch {
		case span.To <= code:
			return -1
		case span.From > code:
			return 1
		}
		return 0
	})
}

// A climber lists the wanted members at or above some codes. It is for one
// worker and one axis.
type climber struct {
	found, visited []uint32
	seen           cube.Bitset
}

// reach lists the members for one code, in order. The list is the climber's.
func (c *climber) reach(a *axis, code uint32) []uint32 {
	c.found = c.found[:0]
	c.add(a, code)
	return c.finish(a)
}

// add takes codes in ascending order.
func (c *climber) add(a *axis, code uint32) {
	if a.plain {
		// In depth-first order, an ancestor that is new comes after all found so far.
		had, last := len(c.found), int32(-1)
		if had > 0 {
			last = int32(c.found[had-1])
		}
		for member := a.lowest[code]; member > last; member = a.up[member] {
			c.found = append(c.found, uint32(member))
		}
		slices.Reverse(c.found[had:])
		return
	}
	if len(c.seen)*64 < a.size() {
		c.seen = cube.NewBitset(a.size())
	}
	up, next := a.graph.Upward(), len(c.visited)
	for c.visit(a, code); next < len(c.visited); next++ {
		for link := up.Start[c.visited[next]]; link < up.Start[c.visited[next]+1]; link++ {
			if up.Weights.At(link).Sign() != 0 {
				c.visit(a, up.Ends[link])
			}
		}
	}
}

func (c *climber) visit(a *axis, code uint32) {
	if c.seen.Has(code) {
		return
	}
	c.seen[code/64] |= 1 << (code % 64)
	c.visited = append(c.visited, code)
	if a.wanted[code] {
		c.found = append(c.found, code)
	}
}

func (c *climber) finish(a *axis) []uint32 {
	if !a.plain {
		for _, code := range c.visited {
			c.seen[code/64] = 0
		}
		c.visited = c.visited[:0]
		slices.Sort(c.found)
	}
	return c.found
}

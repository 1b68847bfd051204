package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A narrowing is a plain tree cut down to its few wanted members, under a root that is not wanted.
// So the rollup of one member among a million takes no array of a million.
//
//	code    0 World   1 Europe   2 Paris   3 Lyon   4 Asia   5 Pune     with Europe and Lyon wanted
//	small   0         1          1         2        0        0
type narrowing struct {
	axis int
	// members has the code of each small one.
	members []uint32
	// The codes from bounds[i] up to bounds[i+1] come to small[i]. Coarse has that i for every 64th code.
	bounds, small, coarse []uint32
}

// narrowed returns the same rollup with each axis narrowed that can be.
func narrowed(spec Spec, newPart func() Part) (Spec, func() Part) {
	const leastMembers, leastPart = 256, 16 // so that a code is about four bounds from its coarse one, at most
	if slices.ContainsFunc(spec.Layers, func(l Layer) bool { return l.Trailing != nil }) {
		return spec, newPart
	}
	var narrowings []*narrowing
	for i, given := range spec.Axes {
		g := given.Graph
		if g.Len() < leastMembers || !g.IsTree() || g.HasWeights() || given.Rolled {
			continue
		}
		if members, ok := spec.fewWanted(i, g.Len()/leastPart); ok {
			n := &narrowing{axis: i, members: append([]uint32{0}, members...)}
			spec = n.apply(spec)
			narrowings = append(narrowings, n)
		}
	}
	if narrowings == nil {
		return spec, newPart
	}
	return spec, func() Part {
		return &widener{Part: newPart(), narrowings: narrowings, codes: make([][]uint32, len(narrowings))}
	}
}

// fewWanted lists an axis's wanted members, unless they are more than so many or one is hidden.
func (s *Spec) fewWanted(axis, most int) (members []uint32, ok bool) {
	wanted := s.Axes[axis].Wanted
	switch {
	case s.Targets != nil && s.Targets.Len <= most:
		members = slices.Compact(slices.Sorted(slices.Values(s.Targets.Codes[axis])))
	case s.Targets != nil || wanted == nil:
		return nil, false
	default:
		for code := 0; code < len(wanted) && len(members) <= most; code++ {
			if wanted[code] {
				members = append(members, uint32(code))
			}
		}
	}
	return members, len(members) <= most && !slices.ContainsFunc(members, s.Axes[axis].Graph.Hidden)
}

func (n *narrowing) apply(spec Spec) Spec {
	levels := n.divide(spec.Axes[n.axis].Graph)
	wanted := slices.Repeat([]bool{true}, len(levels))
	wanted[0] = false
	spec.Axes = slices.Clone(spec.Axes)
	spec.Axes[n.axis] = Axis{Graph: graph.Indented("", make([]string, len(levels)), levels), Wanted: wanted}
	spec.Layers = slices.Clone(spec.Layers)
	for i := range spec.Layers {
		spec.Layers[i].Cells = narrowCells{spec.Layers[i].Cells, n}
	}
	if spec.Targets != nil {
		targets := *spec.Targets
		targets.Codes = slices.Clone(targets.Codes)
		targets.Codes[n.axis] = n.recode(nil, targets.Codes[n.axis])
		spec.Targets = &targets
	}
	return spec
}

// divide works out the bounds, and returns the level of each small code.
func (n *narrowing) divide(g *graph.Graph) (levels []uint16) {
	above := []uint32{0}
	bound := func(code uint32) {
		n.bounds = append(n.bounds, code)
		n.small = append(n.small, above[len(above)-1])
	}
	leave := func(code uint32) { // all that end before it
		for len(above) > 1 && g.End(n.members[above[len(above)-1]]) <= code {
			end := g.End(n.members[above[len(above)-1]])
			above = above[:len(above)-1]
			bound(end)
		}
	}
	bound(0)
	levels = []uint16{0}
	for _, member := range n.members[1:] {
		leave(member)
		above = append(above, uint32(len(levels)))
		levels = append(levels, uint16(len(above)-1))
		bound(member)
	}
	leave(uint32(g.Len()))
	bound(uint32(g.Len()))
	n.coarse = make([]uint32, (g.Len()+63)/64)
	for i := range n.coarse {
		n.coarse[i] = n.find(n.coarse[max(i, 1)-1], uint32(64*i))
	}
	return levels
}

// find returns the last bound that is not past a code, looking from an earlier one.
func (n *narrowing) find(from, code uint32) uint32 {
	for n.bounds[from+1] <= code {
		from++
	}
	return from
}

func (n *narrowing) recode(buffer, codes []uint32) []uint32 {
	buffer = mem.Sized(buffer, len(codes))
	for i, code := range codes {
		buffer[i] = n.small[n.find(n.coarse[code/64], code)]
	}
	return buffer
}

// narrowCells are base cells by their small codes.
type narrowCells struct {
	cube.Cells
	*narrowing
}

func (c narrowCells) Each(visit func(*cube.Chunk) error) error { return c.EachOf(cube.Whole, visit) }

func (c narrowCells) EachOf(share cube.Share, visit func(*cube.Chunk) error) error {
	var recoded cube.Chunk
	var codes []uint32
	return cube.EachOf(c.Cells, share, func(chunk *cube.Chunk) error {
		recoded.Slice(chunk, 0, len(chunk.Rows))
		codes = c.recode(codes, recoded.Codes[c.axis])
		recoded.Codes[c.axis] = codes
		return visit(&recoded)
	})
}

// A widener gives the cells of a result their own codes again.
type widener struct {
	Part
	narrowings []*narrowing
	codes      [][]uint32 // by narrowing
	block      Block
}

func (w *widener) Add(block *Block) error {
	w.block = Block{block.Len, append(w.block.Codes[:0], block.Codes...), block.States}
	for i, n := range w.narrowings {
		w.codes[i] = mem.Gather(w.codes[i], n.members, block.Codes[n.axis][:block.Len])
		w.block.Codes[n.axis] = w.codes[i]
	}
	return w.Part.Add(&w.block)
}

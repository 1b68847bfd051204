package graph

import "slices"

// routes are the links downward, with the parts that need no walk cut short. So
// one odd link deep in a large tree costs its ancestors little.
type routes struct {
	// unshared says that no member below has two parents.
	unshared []bool
	// The steps from member c are steps[start[c]:start[c+1]].
	start []uint32
	steps []step
}

// A step is a link to a child. If end is set, it stands for all codes from that
// child up to end, at one weight, and no other link leads among them.
type step struct {
	Edge
	end uint32
}

func (g *Graph) findRoutes() *routes {
	r := &routes{unshared: make([]bool, g.Len()), start: make([]uint32, 1, g.Len()+1)}
	ways := make([]uint8, g.Len()) // 2 for two parents or more
	for _, a := range g.arcs {
		ways[a.child] = min(2, ways[a.child]+1)
	}
	private := func(c uint32) bool { return ways[c] == 1 && r.unshared[c] }
	down := g.down()
	for c := g.Len() - 1; c >= 0; c-- {
		r.unshared[c] = !slices.ContainsFunc(down.Of(uint32(c)), func(child uint32) bool { return !private(child) })
	}
	for c := range g.Len() {
		for link := down.Start[c]; link < down.Start[c+1]; link++ {
			next := step{Edge: Edge{down.Ends[link], down.Weights.At(link)}}
			if private(next.Member) && g.plain[next.Member] {
				next.end = g.end[next.Member]
			}
			r.add(next)
		}
		r.start = append(r.start, uint32(len(r.steps)))
	}
	return r
}

// add appends a step of the latest member, or makes its last step longer.
func (r *routes) add(next step) {
	own := r.steps[r.start[len(r.start)-1]:]
	switch last := len(own) - 1; {
	case next.Weight.Sign() == 0:
	case next.end != 0 && last >= 0 && own[last].end == next.Member && own[last].Weight == next.Weight:
		own[last].end = next.end
	default:
		r.steps = append(r.steps, next)
	}
}

func (r *routes) from(c uint32) []step { return r.steps[r.start[c]:r.start[c+1]] }

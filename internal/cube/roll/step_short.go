package roll

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// These are [step.split] for the two commonest cases, in which nothing merges.
// Each takes consecutive groups, and returns the first that it left.

// cutAtLeaves is for an axis that wants only leaves.
func (s *step) cutAtLeaves(group, end int) int {
	in, out, m := &s.in.layers[0], &s.out.layers[0], &s.merges[0]
	last := group + 1
	for last < end && in.starts[last]-in.starts[group] < cube.ChunkSize {
		last++
	}
	room := int(in.starts[last] - in.starts[group])
	firstGroup, parents := mem.Lengthen(&s.parents, room)
	_, members := mem.Lengthen(&s.members, room)
	_, ends := mem.Lengthen(&out.starts, room)
	_, from := mem.Lengthen(&m.from, room)
	firstCell, keys := mem.Lengthen(&out.keys, room)

	// Both are fetched beforehand, so that the cache misses overlap, and then moved up in place.
	first, endings := in.starts[group], s.layers[0].suffixes[s.in.depth]
	codes, tails := mem.Gather(members, endings.head, in.keys[first:][:room]), mem.Gather(keys, endings.tail, in.keys[first:][:room])
	newest, cells, wanted := -1, 0, s.axis.wanted
	for ; group < last; group++ {
		previous := uint32(cube.Omitted)
		for cell := in.starts[group]; cell < in.starts[group+1]; cell++ {
			if code := codes[cell-first]; wanted[code] {
				newest += int(min(code^previous, 1))
				from[cells], keys[cells], previous = cell, tails[cell-first], code
				cells++
				parents[newest], members[newest], ends[newest] = uint32(group), code, uint32(firstCell+cells)
			}
		}
	}
	s.trim(firstGroup+newest+1, firstCell, cells)
	return last
}

// repeatLoneCells is for groups of one cell, which most groups of a sparse cube are.
func (s *step) repeatLoneCells(group, end int) int {
	in, out, m := &s.in.layers[0], &s.out.layers[0], &s.merges[0]
	endings, a := s.layers[0].suffixes[s.in.depth], s.axis
	room := cube.ChunkSize + int(a.mostFan)
	firstGroup, parents := mem.Lengthen(&s.parents, room)
	_, members := mem.Lengthen(&s.members, room)
	_, from := mem.Lengthen(&m.from, room)
	firstCell, keys := mem.Lengthen(&out.keys, room)

	n := 0
	for ; group < end && n < cube.ChunkSize && in.size(group) == 1; group++ {
		cell := in.starts[group]
		code, tail := endings.head[in.keys[cell]], endings.tail[in.keys[cell]]
		n += int(a.height[code])
		for member, i := a.lowest[code], n-1; member >= 0; member, i = a.up[member], i-1 {
			parents[i], members[i], from[i], keys[i] = uint32(group), uint32(member), cell, tail
		}
	}
	out.starts = mem.AppendRange(out.starts, firstCell+1, n)
	s.trim(firstGroup+n, firstCell, n)
	return group
}

// trim keeps so many new groups, and after the first cells so many plain copies.
func (s *step) trim(groups, firstCell, copies int) {
	out, m := &s.out.layers[0], &s.merges[0]
	s.parents, s.members, out.starts, out.keys = s.parents[:groups], s.members[:groups], out.starts[:groups+1], out.keys[:firstCell+copies]
	m.into = mem.AppendRange(m.into, firstCell, copies)
	m.from = m.from[:len(m.into)]
}

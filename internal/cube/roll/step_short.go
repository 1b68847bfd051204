package roll

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// These are [step.split] for the commonest cases, in which no endings need sorting.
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

// isSmallAndLast reports whether a group's cells all end alike, and reach few members.
func (s *step) isSmallAndLast(group int) bool {
	return s.layers[0].count(s.in.depth+1) == 1 && int(s.in.layers[0].size(group))*int(s.axis.mostFan) <= cube.ChunkSize
}

// climbFromCells is for such groups. Each cell merges into all the members above it, with no
// branch on which are new. In depth-first order, those come after all members so far.
func (s *step) climbFromCells(group, end int) int {
	in, out, m := &s.in.layers[0], &s.out.layers[0], &s.merges[0]
	heads, a := s.layers[0].suffixes[s.in.depth].head, s.axis
	const room = 2 * cube.ChunkSize
	firstGroup, parents := mem.Lengthen(&s.parents, room)
	_, members := mem.Lengthen(&s.members, room)
	firstMerge, into := mem.Lengthen(&m.into, room)
	_, from := mem.Lengthen(&m.from, room)
	s.path, s.rows = mem.Sized(s.path, int(a.mostFan)), mem.Sized(s.rows, int(a.mostFan))

	firstCell, groups, merges := len(out.keys), 0, 0
	for ; group < end && merges < cube.ChunkSize && s.isSmallAndLast(group); group++ {
		unseen := uint32(0)
		for cell := in.starts[group]; cell < in.starts[group+1]; cell++ {
			path := a.pathTo(heads[in.keys[cell]], s.path)
			for height, member := range path {
				row, isNew := s.rows[height], mem.Bit(member >= unseen)
				if isNew == 1 {
					row = uint32(firstCell + groups)
				}
				parents[groups], members[groups] = uint32(group), member
				s.rows[height], into[merges], from[merges] = row, row, cell
				groups += isNew
				merges++
				unseen = max(unseen, member+1)
			}
		}
	}
	s.parents, s.members = s.parents[:firstGroup+groups], s.members[:firstGroup+groups]
	m.into, m.from = m.into[:firstMerge+merges], m.from[:firstMerge+merges]
	out.starts = mem.AppendRange(out.starts, firstCell+1, groups)
	_, keys := mem.Lengthen(&out.keys, groups)
	clear(keys)
	return group
}

// pathTo lists the wanted members from the top down to a code, in a plain tree.
func (a *axis) pathTo(code uint32, buffer []uint32) []uint32 {
	path, member := buffer[:a.height[code]], a.lowest[code]
	for height := len(path) - 1; height >= 0; height-- {
		path[height], member = uint32(member), a.up[member]
	}
	return path
}

// trim keeps so many new groups, and after the first cells so many plain copies.
func (s *step) trim(groups, firstCell, copies int) {
	out, m := &s.out.layers[0], &s.merges[0]
	s.parents, s.members, out.starts, out.keys = s.parents[:groups], s.members[:groups], out.starts[:groups+1], out.keys[:firstCell+copies]
	m.into = mem.AppendRange(m.into, firstCell, copies)
	m.from = m.from[:len(m.into)]
}

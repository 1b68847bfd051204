package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// A segment is cells with packed keys. Once sorted, those with digit d begin at starts[d].
type segment struct {
	words  [][]uint64
	states cube.States
	starts []uint32
}

// A sortSpace is the memory that one worker reuses.
type sortSpace struct {
	sorter *sorter
	held   *segment
	merged cube.States
	codes  [][]uint32

	keys                      []uint64
	rows, from, into, samples []uint32
	radix                     radix.Sorter
}

// gather copies a range of digits from all segments into one that is not sorted.
func (space *sortSpace) gather(s *sorter, segments []*segment, from, to int) *segment {
	if space.sorter != s {
		space.sorter, space.held = s, s.newSegment()
		space.merged, space.codes = s.kinds(), make([][]uint32, len(s.axes))
	}
	held := space.held
	held.clear()
	for _, g := range segments {
		first, end := int(g.starts[from]), int(g.starts[to])
		for word, keys := range g.words {
			held.words[word] = append(held.words[word], keys[first:end]...)
		}
		space.from = mem.AppendRange(space.from[:0], first, end-first)
		held.addStates(g.states, space.from)
	}
	return held
}

func (g *segment) len() int { return len(g.words[0]) }

func (g *segment) clear() {
	for word := range g.words {
		g.words[word] = g.words[word][:0]
	}
	g.states.Resize(0)
}

// addStates copies the states of the keys that were added last.
func (g *segment) addStates(states cube.States, rows []uint32) {
	g.states.Append(g.len()-len(rows), states, rows)
}

// sortedBy returns a copy of the cells, in the order of one digit.
func (g *segment) sortedBy(by digit, space *sortSpace) *segment {
	digits, order := mem.Sized(space.from, g.len()), mem.Sized(space.rows, g.len())
	space.from, space.rows = digits, order
	for i, key := range g.words[by.word] {
		digits[i] = uint32(key<<(by.after&63)>>(64-digitBits)) + 1 // so that a digit starts where the one before ends
	}
	sorted := &segment{states: g.states.Blank(), starts: radix.Order(order, digits, 1<<digitBits+1)}
	for _, keys := range g.words {
		sorted.words = append(sorted.words, mem.Gather(nil, keys, order))
	}
	sorted.states.Take(g.states, order)
	return sorted
}

// sort orders rows that agree in the words before one, given their keys in that word.
func (g *segment) sort(keys []uint64, rows []uint32, word int, with *radix.Sorter) {
	if word+1 == len(g.words) {
		with.Sort(keys, rows)
		return
	}
	with.SortThen(keys, rows, func(keys []uint64, tied []uint32) {
		g.sort(mem.Gather(keys, g.words[word+1], tied), tied, word+1, with)
	})
}

// number gives the sorted keys from first on the number of their cell in a block, and
// notes one key of each cell. It returns where the next block begins.
func (g *segment) number(first int, space *sortSpace) (end int) {
	differs := func(i int) bool {
		return slices.ContainsFunc(g.words, func(keys []uint64) bool { return keys[i] != keys[i-1] })
	}
	for end = min(first+cube.ChunkSize, g.len()); end < g.len() && !differs(end); {
		end++
	}
	into, samples := mem.Zeroed(space.into, end-first), mem.Sized(space.samples, end-first)
	for _, keys := range g.words {
		for i := first + 1; i < end; i++ {
			into[i-first] |= uint32(mem.Bit(keys[i] != keys[i-1]))
		}
	}
	cell := uint32(0)
	for i, isNew := range into {
		cell += isNew
		into[i], samples[cell] = cell, uint32(first+i)
	}
	space.into, space.samples = into, samples[:cell+1]
	return end
}

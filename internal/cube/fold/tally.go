package fold

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// CountIDs returns the cells without their last key, the id, each with a count of
// its ids. Such counts add up only if no id meets itself, so keptApart must hold for
// every key that the id does not fix: a client who buys in May and in June counts
// twice in the year. It returns nil if not, or if the counts take over so many bytes.
func (f *Fold) CountIDs(keptApart func(key int) bool, bytes int64) cube.Cells {
	ids, ok := f.onlyTable().(*marked)
	if !ok {
		return nil
	}
	for _, key := range ids.free {
		if !keptApart(key) {
			return nil
		}
	}
	if counts := ids.tally(min(bytes/8, 4*ids.bytes())); counts != nil {
		return counts
	}
	return nil
}

// tallies are the cells of a marked table without its ids, each with how many it had.
type tallies struct {
	layout
	homes  []uint32
	counts state.Numbers // by home, and then by spot
}

// tally returns nil if that would take more than so many counters.
func (m *marked) tally(most int64) *tallies {
	t, width := &tallies{layout: m.layout, counts: state.Numbers{Op: state.Count}}, m.freeGrid.Cells()
	// Sorted by home, the ids of one home count into the same few cache lines.
	homes, starts := mem.Make[uint64](len(m.records) / m.words)[:0], mem.Make[uint32](len(m.records) / m.words)[:0]
	for start := 0; start < len(m.records); start += m.words {
		if home := m.home(m.records[start]); home != 0 {
			homes, starts = append(homes, uint64(home-1)), append(starts, uint32(start))
		}
	}
	radix.Sort(homes, starts)
	for i, home := range homes {
		if i == 0 || home != homes[i-1] {
			t.homes = append(t.homes, uint32(home))
		}
	}
	if int64(len(t.homes)*width) > min(most, 1<<31) {
		return nil
	}
	t.counts.Resize(len(t.homes) * width)
	var spots []uint32
	counts := t.counts.Values.Ints
	for i, start := range starts {
		if i%mem.Stretch == 0 {
			mem.Prefetch(m.records, starts[i:min(len(starts), i+mem.Stretch)], 1)
		}
		if i > 0 && homes[i] != homes[i-1] {
			counts = counts[width:]
		}
		spots = m.appendSpots(spots[:0], m.records[start:][:m.words])
		for _, spot := range spots {
			counts[spot]++
		}
	}
	return t
}

func (t *tallies) Len() int { return t.counts.Values.Len() }

func (t *tallies) Blank() []cube.State { return []cube.State{t.counts.Blank()} }

func (t *tallies) Each(visit func(*cube.Chunk) error) error {
	chunk := cube.Chunk{Codes: make([][]uint32, len(t.fixed)+len(t.free)), States: []cube.State{&t.counts}}
	all, columns := cube.Grid{uint32(len(t.homes)), uint32(t.freeGrid.Cells())}, make([][]uint32, 2)
	for first := 0; first < t.Len(); first += cube.ChunkSize {
		chunk.Rows = mem.Reserve(chunk.Rows[:0], cube.ChunkSize)
		for i, count := range t.counts.Values.Ints[first:min(first+cube.ChunkSize, t.Len())] {
			if count > 0 {
				chunk.Rows = append(chunk.Rows, uint32(first+i))
			}
		}
		all.Keys(columns, chunk.Rows)
		t.keys(chunk.Codes, mem.Gather(columns[0], t.homes, columns[0]), columns[1])
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}

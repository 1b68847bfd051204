package fold

import (
	"context"
	"math/bits"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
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
	if counts := ids.tally(min(bytes/8, 4*ids.bytes()), len(f.workers)); counts != nil {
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
func (m *marked) tally(most int64, workers int) *tallies {
	const mostParts = 8 // each reads all the records
	t, width := &tallies{layout: m.layout, counts: state.Numbers{Op: state.Count}}, m.freeGrid.Cells()
	parts := make([]neighbourhood, min(workers, mostParts))
	_ = parallel.Each(context.Background(), workers, len(parts), func(_, i int) error {
		parts[i] = m.neighbourhood(uint64(i), uint64(len(parts)))
		return nil
	})
	firsts := make([]int, len(parts))
	for i, part := range parts {
		firsts[i] = len(t.homes) * width
		t.homes = append(t.homes, part.homes...)
	}
	if int64(len(t.homes)*width) > min(most, 1<<31) {
		return nil
	}
	t.counts.Resize(len(t.homes) * width)
	_ = parallel.Each(context.Background(), workers, len(parts), func(_, i int) error {
		m.count(&parts[i], t.counts.Values.Ints[firsts[i]:])
		return nil
	})
	return t
}

// A neighbourhood is some of the homes, with all their ids.
type neighbourhood struct {
	homes []uint32
	// sizes counts the ids of each home.
	sizes []uint32
	// Where records have spots, these are the ids, and the place of each one's home.
	ids, places []uint32
}

// neighbourhood returns one of so many, which together have all the homes.
func (m *marked) neighbourhood(part, parts uint64) (n neighbourhood) {
	numbers, total := newHashed(1, nil), len(m.records)/m.words
	ids, homes := make([]uint32, cube.ChunkSize), make([]uint32, cube.ChunkSize)
	if len(m.free) > 0 {
		likely := total / int(parts) * 9 / 8
		n.ids, n.places = mem.Reserve(n.ids, likely), mem.Reserve(n.places, likely)
	}
	for first := 0; first < total; first += cube.ChunkSize {
		count := 0
		for id := first; id < min(first+cube.ChunkSize, total); id++ {
			home := m.home(m.records[id*m.words])
			ids[count], homes[count] = uint32(id), home-1
			count += mem.Bit(home != 0) & mem.Bit(uint64(home*0x9e3779b1)*parts>>32 == part)
		}
		numbers.add(&cube.Chunk{Codes: [][]uint32{homes[:count]}, Rows: cube.Sequence(count)}, nil)
		n.sizes = append(n.sizes, make([]uint32, numbers.cells-len(n.sizes))...)
		for _, place := range numbers.into[:count] {
			n.sizes[place]++
		}
		if len(m.free) > 0 {
			n.ids, n.places = append(n.ids, ids[:count]...), append(n.places, numbers.into[:count]...)
		}
	}
	n.homes = numbers.keys[:numbers.cells]
	return n
}

// byHome sorts the ids, so that those of one home count into the same few cache lines.
func (n *neighbourhood) byHome() []uint32 {
	next, total := make([]uint32, len(n.sizes)), uint32(0)
	for place, size := range n.sizes {
		next[place] = total
		total += size
	}
	sorted := mem.Make[uint32](len(n.ids))
	for i, place := range n.places {
		sorted[next[place]] = n.ids[i]
		next[place]++
	}
	return sorted
}

// count adds up the ids of a neighbourhood by home, and then by spot.
func (m *marked) count(n *neighbourhood, counts []int64) {
	if len(m.free) == 0 {
		for place, size := range n.sizes {
			counts[place] = int64(size)
		}
		return
	}
	const ahead = 16 // ids
	ids, width, i := n.byHome(), m.freeGrid.Cells(), 0
	for place, size := range n.sizes {
		for end := i + int(size); i < end; i++ {
			if i%ahead == 0 {
				mem.Prefetch(m.records, ids[min(i+ahead, len(ids)):min(i+2*ahead, len(ids))], m.words)
			}
			m.countSpots(counts[place*width:], m.records[int(ids[i])*m.words:][:m.words])
		}
	}
}

func (l *layout) countSpots(counts []int64, record []uint64) {
	first := -int(l.homeBits)
	for i, word := range record {
		if i == 0 {
			word ^= uint64(l.home(word))
		}
		for ; word != 0; word &= word - 1 {
			counts[first+bits.TrailingZeros64(word)]++
		}
		first += 64
	}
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

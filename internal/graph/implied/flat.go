package implied

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/text"
)

// Flat is the values of a flat dimension, as keys of a table. For each, [Shape.IsOwnPath] holds.
type Flat struct {
	Shape
	Table    *dictionary.Table
	Keys     []uint32
	HasBlank bool
}

// Seal is [Shape.Seal] on several workers, without paths and without a second table. It puts the
// keys in the order of their codes, which start at 1; the blank is the last. It declines if two
// values may differ only in letter case.
func (f Flat) Seal(name string, workers int) (g *graph.Graph, ok bool) {
	c := newCrew(f.Table, f.Keys, workers)
	all := c.survey()
	if f.HasBlank && text.Caseless(f.Root()) == Blank || f.Case != Keep && c.mayDifferInCase(&all, f.Root()) {
		return nil, false
	}
	c.sort(len(all.prefix))
	ids := mem.Make[string](1 + len(f.Keys) + mem.Bit(f.HasBlank))
	ids[len(ids)-1] = Blank
	ids[0] = f.Root()
	c.do(1+c.pieces(), func(_ *sorter, task int) {
		if task == 0 {
			g = graph.Flat(name, ids)
			return
		}
		from, to := c.piece(task - 1)
		graph.Compact(f.Table.Texts(ids[1+from:1+to], f.Keys[from:to]))
	})
	return g, true
}

// A crew works on many members at once. Each has a key, for sorting.
type crew struct {
	table   *dictionary.Table
	sorters []sorter // by worker
	members []uint32
	keys    []uint64
}

// pieceSize is how many members make a task: a millisecond's work or so.
const pieceSize = 1 << 15

func newCrew(table *dictionary.Table, members []uint32, workers int) *crew {
	sorters := slices.Repeat([]sorter{{fetch: table.Texts}}, max(1, min(workers, len(members)/pieceSize)))
	return &crew{table: table, sorters: sorters, members: members, keys: mem.Make[uint64](len(members))}
}

func (c *crew) pieces() int { return (len(c.members) + pieceSize - 1) / pieceSize }

func (c *crew) piece(i int) (from, to int) {
	return i * pieceSize, min((i+1)*pieceSize, len(c.members))
}

func (c *crew) do(tasks int, work func(s *sorter, task int)) {
	_ = parallel.Each(context.Background(), len(c.sorters), tasks, func(worker, task int) error {
		work(&c.sorters[worker], task)
		return nil
	})
}

// A job is some work on members and their keys.
type job func(s *sorter, keys []uint64, members []uint32)

func (c *crew) inPieces(work job) {
	c.do(c.pieces(), func(s *sorter, task int) {
		from, to := c.piece(task)
		work(s, c.keys[from:to], c.members[from:to])
	})
}

// inRanges cuts the members into ranges of keys, and has each sorted by a job.
func (c *crew) inRanges(work job) {
	ends := []int{0, len(c.keys)}
	for len(ends) <= 4*len(c.sorters) && len(c.sorters) > 1 { // more ranges than workers even the work out
		halved := make([]int, 2*len(ends)-1)
		c.do(len(ends)-1, func(_ *sorter, i int) {
			halved[2*i+1] = ends[i] + halve(c.keys[ends[i]:ends[i+1]], c.members[ends[i]:ends[i+1]])
			halved[2*i+2] = ends[i+1]
		})
		ends = halved
	}
	c.do(len(ends)-1, func(s *sorter, i int) { work(s, c.keys[ends[i]:ends[i+1]], c.members[ends[i]:ends[i+1]]) })
}

// halve moves about half of the keys, the lower ones, to the front, and counts them.
func halve(keys []uint64, members []uint32) (lower int) {
	const samples = 63
	if len(keys) < samples {
		return 0
	}
	var sample [samples]uint64
	for i := range sample {
		sample[i] = keys[len(keys)/samples*i]
	}
	slices.Sort(sample[:])
	middle := sample[samples/2]
	for i, key := range keys {
		keys[i], keys[lower] = keys[lower], key
		members[i], members[lower] = members[lower], members[i]
		lower += mem.Bit(key < middle)
	}
	return lower
}

// sort is [sorter.sort] for texts that agree in their first so many bytes.
func (c *crew) sort(agreed int) {
	var hasText atomic.Bool
	c.inPieces(func(s *sorter, keys []uint64, members []uint32) {
		if !hasText.Load() && !s.numberKeys(keys, members) {
			hasText.Store(true)
		}
	})
	if !hasText.Load() {
		c.inRanges((*sorter).sortNumbers)
		return
	}
	c.inPieces(func(s *sorter, keys []uint64, members []uint32) { s.textKeys(keys, members, agreed) })
	c.inRanges(func(s *sorter, keys []uint64, members []uint32) { s.sortKeyedTexts(keys, members, agreed) })
}

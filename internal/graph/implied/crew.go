package implied

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// A crew is the workers that go through many members at once.
type crew struct {
	sorters []sorter // by worker
	// sortKeys has one for each of the members at hand.
	sortKeys []uint64
}

// pieceSize is how many members make a task: a millisecond's work or so.
const pieceSize = 1 << 15

func newCrew(fetch func([]string, []uint32) []string, members, workers int) *crew {
	return &crew{sorters: slices.Repeat([]sorter{{fetch: fetch}}, max(1, min(workers, members/pieceSize)))}
}

func pieces(members int) int { return (members + pieceSize - 1) / pieceSize }

func piece(i, members int) (from, to int) { return i * pieceSize, min((i+1)*pieceSize, members) }

func (c *crew) do(tasks int, work func(s *sorter, task int)) {
	_ = parallel.Each(context.Background(), len(c.sorters), tasks, func(worker, task int) error {
		work(&c.sorters[worker], task)
		return nil
	})
}

func (c *crew) inPieces(members int, work func(s *sorter, from, to int)) {
	c.do(pieces(members), func(s *sorter, task int) {
		from, to := piece(task, members)
		work(s, from, to)
	})
}

// inRanges cuts some members into ranges of their keys, and has each range sorted.
func (c *crew) inRanges(keys []uint64, members []uint32, sort func(s *sorter, keys []uint64, members []uint32)) {
	ends := []int{0, len(keys)}
	for len(ends) <= 4*len(c.sorters) && len(c.sorters) > 1 { // more ranges than workers even the work out
		halved := make([]int, 2*len(ends)-1)
		c.do(len(ends)-1, func(_ *sorter, i int) {
			halved[2*i+1] = ends[i] + halve(keys[ends[i]:ends[i+1]], members[ends[i]:ends[i+1]])
			halved[2*i+2] = ends[i+1]
		})
		ends = halved
	}
	c.do(len(ends)-1, func(s *sorter, i int) { sort(s, keys[ends[i]:ends[i+1]], members[ends[i]:ends[i+1]]) })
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

// sort is [sorter.sort] by all workers.
func (c *crew) sort(members []uint32, skip int) {
	c.sortKeys = mem.Sized(c.sortKeys, len(members))
	keys := c.sortKeys
	var hasText atomic.Bool
	c.inPieces(len(members), func(s *sorter, from, to int) {
		if !hasText.Load() && !s.numberKeys(keys[from:to], members[from:to], skip) {
			hasText.Store(true)
		}
	})
	if !hasText.Load() {
		c.inRanges(keys, members, func(s *sorter, keys []uint64, members []uint32) { s.sortNumbers(keys, members, skip) })
		return
	}
	agreed := c.agreement(members)
	c.inPieces(len(members), func(s *sorter, from, to int) { s.textKeys(keys[from:to], members[from:to], agreed) })
	c.inRanges(keys, members, func(s *sorter, keys []uint64, members []uint32) { s.sortKeyedTexts(keys, members, agreed) })
}

// agreement counts the first bytes that the texts of some members all have in common.
func (c *crew) agreement(members []uint32) int {
	var lock sync.Mutex
	first := c.sorters[0].fetch(nil, members[:1])[0]
	agreed := len(first)
	c.inPieces(len(members), func(s *sorter, from, to int) {
		prefix := first
		s.each(members[from:to], func(_ int, text string) bool {
			for !strings.HasPrefix(text, prefix) {
				prefix = prefix[:len(prefix)-1]
			}
			return prefix != ""
		})
		lock.Lock()
		defer lock.Unlock()
		agreed = min(agreed, len(prefix))
	})
	return agreed
}

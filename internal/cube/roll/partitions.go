package roll

import (
	"slices"
	"sort"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

// partitions are spills of base cells, by consecutive ranges of one key's codes.
type partitions struct {
	budget *cube.Budget
	key    int
	firsts []uint32        // by partition, its first code
	sizes  []int           // by partition, its cells in all layers
	spills [][]*cube.Spill // by layer and partition
}

// partition makes partitions of about that many cells, or of one code.
func (p *problem) partition(key, size int) (*partitions, error) {
	counts, err := p.countByCode(key)
	if err != nil {
		return nil, err
	}
	s, partitionOf := &partitions{budget: p.budget, key: key}, make([]uint32, len(counts))
	for code, count := range counts {
		if code == 0 || count > 0 && s.sizes[len(s.sizes)-1]+count > size {
			s.firsts, s.sizes = append(s.firsts, uint32(code)), append(s.sizes, 0)
		}
		s.sizes[len(s.sizes)-1] += count
		partitionOf[code] = uint32(len(s.sizes) - 1)
	}
	for _, layer := range p.layers {
		spills, err := p.distribute(layer, key, partitionOf, len(s.sizes), 2*size)
		if err != nil {
			return nil, err
		}
		s.spills = append(s.spills, spills)
	}
	return s, nil
}

// countByCode counts the base cells of all layers by one key.
func (p *problem) countByCode(key int) ([]int, error) {
	counts := make([]int, p.axes[key].size())
	var counting sync.Mutex // to read the cells takes far longer
	for _, layer := range p.layers {
		cells := &cube.View{Of: layer.Cells, Keys: []int{key}}
		if err := cube.EachAtOnce(p.ctx, cells, cube.Readers(cells, p.workers), func(_ int, chunk *cube.Chunk) error {
			counting.Lock()
			defer counting.Unlock()
			for _, code := range chunk.Codes[0] {
				counts[code]++
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// distribute sorts a layer into partitions, and holds about that many cells at a time.
func (p *problem) distribute(layer Layer, key int, partitionOf []uint32, count, most int) ([]*cube.Spill, error) {
	keys, kinds := len(p.axes), cube.States(layer.Cells.Blank())
	if layer.Trailing != nil {
		keys++
	}
	spills := make([]*cube.Spill, count)
	for i := range spills {
		spills[i] = cube.NewSpill(p.budget, keys, kinds)
	}
	dealers := make([]cube.Dealer, cube.Readers(layer.Cells, p.workers))
	// A smaller load is nearer the cache, but leaves each partition a smaller chunk.
	load := min(most/len(dealers), count*packed.BlockSize+cube.ChunkSize)
	place := func(partitions []uint32, held *cube.Chunk) { mem.Gather(partitions, partitionOf, held.Codes[key]) }
	for i := range dealers {
		dealers[i] = cube.Dealer{Spills: spills, Load: load, Place: place}
	}
	err := cube.EachAtOnce(p.ctx, layer.Cells, len(dealers), func(reader int, chunk *cube.Chunk) error { return dealers[reader].Add(chunk) })
	for i := 0; i < len(dealers) && err == nil; i++ {
		err = dealers[i].Deal()
	}
	return spills, err
}

// holding lists the partitions that have any of the codes.
func (s *partitions) holding(spans []graph.Span) (numbers []int) {
	for _, span := range spans {
		first := sort.Search(len(s.firsts), func(i int) bool { return s.firsts[i] > span.From }) - 1
		for partition := first; partition < len(s.firsts) && s.firsts[partition] < span.To; partition++ {
			numbers = append(numbers, partition)
		}
	}
	return slices.Compact(numbers)
}

func (s *partitions) size(numbers []int) (cells int) {
	for _, partition := range numbers {
		cells += s.sizes[partition]
	}
	return cells
}

// cells returns one layer of some partitions as one spill.
func (s *partitions) cells(layer int, numbers []int) *cube.Spill {
	first := s.spills[layer][0]
	all := cube.NewSpill(s.budget, first.Keys(), first.Blank())
	for _, partition := range numbers {
		all.Include(s.spills[layer][partition])
	}
	return all
}

package roll

import (
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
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
	counts := make([]int, p.axes[key].size())
	for _, layer := range p.layers {
		if err := p.each(layer.Cells, func(chunk *cube.Chunk) error {
			for _, code := range chunk.Codes[key] {
				counts[code]++
			}
			return nil
		}); err != nil {
			return nil, err
		}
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

// distribute sorts a layer into partitions, a load of that many cells at a time.
func (p *problem) distribute(layer Layer, key int, partitionOf []uint32, count, load int) ([]*cube.Spill, error) {
	keys, kinds := len(p.axes), cube.States(layer.Cells.Blank())
	if layer.Trailing != nil {
		keys++
	}
	spills := make([]*cube.Spill, count)
	for i := range spills {
		spills[i] = cube.NewSpill(p.budget, keys, kinds)
	}
	var (
		held          = newList(keys, kinds)
		with          cube.Packer
		picked        cube.Chunk
		places, order []uint32
	)
	unload := func() error {
		places, order = mem.Gather(places, partitionOf, held.codes[key]), mem.AppendRange(order[:0], 0, held.count)
		ends := radix.Starts(places, count)
		for entry, partition := range places {
			order[ends[partition]] = uint32(entry)
			ends[partition]++
		}
		all, start := cube.Chunk{Codes: held.codes, Rows: mem.AppendRange(places[:0], 0, held.count), States: held.states}, uint32(0)
		for partition, end := range ends {
			for entries := range slices.Chunk(order[start:end], cube.ChunkSize) {
				picked.Pick(&all, entries)
				if err := spills[partition].Add(&picked, &with); err != nil {
					return err
				}
			}
			start = end
		}
		held.clear()
		return nil
	}
	err := p.each(layer.Cells, func(chunk *cube.Chunk) error {
		if err := held.add(chunk); err != nil || held.count < load {
			return err
		}
		return unload()
	})
	if err != nil {
		return nil, err
	}
	return spills, unload()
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

package cube

import (
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// shelves are piles of base cells, by consecutive ranges of one key's codes.
type shelves struct {
	key    int
	firsts []uint32 // by shelf, its first code
	sizes  []int    // by shelf, its cells in all layers
	piles  [][]pile // by layer and shelf
}

// shelve makes shelves of about that many cells, or of one code.
func (p *problem) shelve(key, size int) (*shelves, error) {
	counts := make([]int, p.axes[key].size())
	for _, layer := range p.layers {
		if err := p.each(layer.Cells, func(chunk *Chunk) error {
			for _, code := range chunk.Codes[key] {
				counts[code]++
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	s, shelfOf := &shelves{key: key}, make([]uint32, len(counts))
	for code, count := range counts {
		if code == 0 || count > 0 && s.sizes[len(s.sizes)-1]+count > size {
			s.firsts, s.sizes = append(s.firsts, uint32(code)), append(s.sizes, 0)
		}
		s.sizes[len(s.sizes)-1] += count
		shelfOf[code] = uint32(len(s.sizes) - 1)
	}
	for _, layer := range p.layers {
		piles, err := p.distribute(layer, key, shelfOf, len(s.sizes), 2*size)
		if err != nil {
			return nil, err
		}
		s.piles = append(s.piles, piles)
	}
	return s, nil
}

// distribute sorts a layer onto shelves, a load of that many cells at a time.
func (p *problem) distribute(layer Layer, key int, shelfOf []uint32, shelves, load int) ([]pile, error) {
	keys, kinds := len(p.axes), states(layer.Cells.Blank())
	if layer.Trailing != nil {
		keys++
	}
	piles := make([]pile, shelves)
	for i := range piles {
		piles[i] = pile{budget: p.budget, keys: keys, kinds: kinds}
	}
	var (
		held          = newList(keys, kinds)
		with          packer
		picked        Chunk
		places, order []uint32
	)
	unload := func() error {
		places, order = mem.Gather(places, shelfOf, held.codes[key]), count(order[:0], 0, held.count)
		ends := radix.Starts(places, shelves)
		for entry, shelf := range places {
			order[ends[shelf]] = uint32(entry)
			ends[shelf]++
		}
		all, start := Chunk{Codes: held.codes, Rows: count(places[:0], 0, held.count), States: held.states}, uint32(0)
		for shelf, end := range ends {
			for entries := range slices.Chunk(order[start:end], chunkSize) {
				picked.Pick(&all, entries)
				if err := piles[shelf].add(&picked, &with); err != nil {
					return err
				}
			}
			start = end
		}
		held.clear()
		return nil
	}
	err := p.each(layer.Cells, func(chunk *Chunk) error {
		if err := held.add(chunk); err != nil || held.count < load {
			return err
		}
		return unload()
	})
	if err != nil {
		return nil, err
	}
	return piles, unload()
}

// holding lists the shelves that have any of the codes.
func (s *shelves) holding(spans []graph.Span) (shelves []int) {
	for _, span := range spans {
		first := sort.Search(len(s.firsts), func(i int) bool { return s.firsts[i] > span.From }) - 1
		for shelf := first; shelf < len(s.firsts) && s.firsts[shelf] < span.To; shelf++ {
			shelves = append(shelves, shelf)
		}
	}
	return slices.Compact(shelves)
}

func (s *shelves) size(shelves []int) (cells int) {
	for _, shelf := range shelves {
		cells += s.sizes[shelf]
	}
	return cells
}

// cells returns one layer of some shelves as one pile.
func (s *shelves) cells(layer int, shelves []int) *pile {
	first := &s.piles[layer][0]
	all := &pile{budget: first.budget, keys: first.keys, kinds: first.kinds}
	for _, shelf := range shelves {
		all.chunks = append(all.chunks, s.piles[layer][shelf].chunks...)
		all.cells += s.piles[layer][shelf].cells
	}
	return all
}

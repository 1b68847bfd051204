package measure

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// A partitioner sorts cells into spills. It holds a load of them at a time, so that
// each spill gets a few long chunks and not many short ones.
type partitioner struct {
	parts []*cube.Spill
	load  int
	// partOf says which part an entry of the held cells goes to.
	partOf func(held *cube.Chunk, entry int) int

	held, picked  cube.Chunk
	packer        cube.Packer
	places, order []uint32
}

func newPartitioner(budget *cube.Budget, keys int, kinds cube.States, parts, load int, partOf func(*cube.Chunk, int) int) *partitioner {
	p := &partitioner{load: load, partOf: partOf, held: cube.Chunk{Codes: make([][]uint32, keys), States: kinds.Blank()}}
	for range parts {
		p.parts = append(p.parts, cube.NewSpill(budget, keys, kinds))
	}
	return p
}

func (p *partitioner) add(chunk *cube.Chunk) error {
	appendChunk(&p.held, chunk)
	if len(p.held.Rows) < p.load {
		return nil
	}
	return p.unload()
}

// unload must also follow the last add.
func (p *partitioner) unload() error {
	p.places = mem.Sized(p.places, len(p.held.Rows))
	for entry := range p.places {
		p.places[entry] = uint32(p.partOf(&p.held, entry))
	}
	p.order = mem.Sized(p.order, len(p.places))
	ends := radix.Order(p.order, p.places, len(p.parts))
	start := uint32(0)
	for part, end := range ends {
		for entries := range slices.Chunk(p.order[start:end], cube.ChunkSize) {
			p.picked.Pick(&p.held, entries)
			if err := p.parts[part].Add(&p.picked, &p.packer); err != nil {
				return err
			}
		}
		start = end
	}
	emptyChunk(&p.held)
	return nil
}

// appendChunk copies more entries to a chunk that has a cell for each of its own.
func appendChunk(all, more *cube.Chunk) {
	had := len(all.Rows)
	for key, codes := range more.Codes {
		all.Codes[key] = append(mem.Reserve(all.Codes[key], had+len(more.Rows)), codes[:len(more.Rows)]...)
	}
	all.Rows = mem.AppendRange(all.Rows, had, len(more.Rows))
	cube.States(all.States).Resize(len(all.Rows))
	cube.States(all.States).Merge(all.Rows[had:], more.States, more.Rows, nil)
}

func emptyChunk(c *cube.Chunk) {
	for key := range c.Codes {
		c.Codes[key] = c.Codes[key][:0]
	}
	c.Rows = c.Rows[:0]
	cube.States(c.States).Resize(0)
}

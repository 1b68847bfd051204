package roll

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An idCount is how many ids a cell has met, and the last of them plus 1.
type idCount struct{ count, last uint32 }

// idCounts has an array for each worker, or nil for one that had no bucket.
type idCounts [][]idCount

func (p *problem) countByID(b *idBuckets, workers int) (sweptLayer, error) {
	counts := make(idCounts, workers)
	return counts, p.eachBucket(b, workers, func(worker int, entries []uint64) { counts.add(worker, b, entries) })
}

func (c idCounts) add(worker int, b *idBuckets, entries []uint64) {
	if c[worker] == nil {
		c[worker] = mem.Make[idCount](b.cells)
	}
	cells := c[worker]
	for i := 0; i < len(entries); i += b.width {
		id := uint32(entries[i]>>32) + 1
		outer, inner := b.above(uint32(entries[i]))
		for _, first := range outer {
			for _, second := range inner {
				cell := &cells[first+second]
				cell.count += uint32(mem.Bit(cell.last != id))
				cell.last = id
			}
		}
	}
}

func (c idCounts) of(cell uint32) (count int) {
	for _, cells := range c {
		if cells != nil {
			count += int(cells[cell].count)
		}
	}
	return count
}

func (c idCounts) fill(into cube.States, cells []uint32) error {
	counts := into[0].(*state.Numbers).Values.Ints
	for i, cell := range cells {
		counts[i] = int64(c.of(cell))
	}
	return nil
}

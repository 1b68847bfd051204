package roll

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An idTotal is an [idCount], and the sum of those ids' values.
type idTotal struct {
	idCount
	sum int64
}

type idTotals struct {
	*Trailing
	arrays [][]idTotal // by worker, and nil for one that had no bucket
}

func (p *problem) totalByID(b *idBuckets, t *Trailing, workers int) (sweptLayer, error) {
	totals := &idTotals{t, make([][]idTotal, workers)}
	return totals, p.eachBucket(b, workers, func(worker int, entries []uint64) {
		if totals.arrays[worker] == nil {
			totals.arrays[worker] = mem.Make[idTotal](b.cells)
		}
		b.addOnce(totals.arrays[worker], t.Values, entries)
	})
}

func (b *idBuckets) addOnce(cells []idTotal, values []int64, entries []uint64) {
	for i := 0; i < len(entries); i += b.width {
		id := uint32(entries[i] >> 32)
		value := values[id]
		outer, inner := b.above(uint32(entries[i]))
		for _, first := range outer {
			for _, second := range inner {
				cell := &cells[first+second]
				isNew := mem.Bit(cell.last != id+1)
				cell.count += uint32(isNew)
				cell.sum += value & -int64(isNew)
				cell.last = id + 1
			}
		}
	}
}

func (t *idTotals) fill(into cube.States, cells []uint32) error {
	for i, cell := range cells {
		var all idTotal
		for _, array := range t.arrays {
			if array != nil {
				all.count += array[cell].count
				all.sum += array[cell].sum
			}
		}
		if all.count > 0 {
			t.Total(into, i, int(all.count), all.sum)
		}
	}
	return nil
}

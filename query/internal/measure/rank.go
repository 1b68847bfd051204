package measure

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// rankingOf ranks values that have their ids already.
func rankingOf(byID *decimal.Vector) *rankingReader {
	ranks, firsts := rank(byID)
	r := &rankingReader{ranks: ranks}
	r.sorted.Take(byID, firsts)
	return r
}

// rank returns the rank of each row that has a value, and a row of each rank. It sorts
// one range of values at a time, so that only those need keys and room to be sorted in.
func rank(values *decimal.Vector) (ranks, firsts []uint32) {
	exactly := func(a, b uint32) int {
		if values.Form != decimal.Wide {
			return 0
		}
		return values.Decimals[a].Cmp(values.Decimals[b])
	}
	ranks = make([]uint32, values.Len())
	all, ends := byRange(values, ranks)
	firsts = all[:0] // it never overtakes the row at hand
	var sorter radix.Sorter
	var keys []uint64
	start := uint32(0)
	for _, end := range ends {
		rows := all[start:end]
		keys = mem.Sized(keys, len(rows))
		for i, row := range rows {
			keys[i] = sortKey(values, int(row))
		}
		sorter.SortThen(keys, rows, func(_ []uint64, near []uint32) { slices.SortFunc(near, exactly) })
		for i, row := range rows {
			if i == 0 || keys[i] != keys[i-1] || exactly(firsts[len(firsts)-1], row) != 0 {
				firsts = append(firsts, row)
			}
			ranks[row] = uint32(len(firsts) - 1)
		}
		start = end
	}
	return ranks, firsts
}

// byRange lists the rows that have values, by rising ranges of about one size, and says
// where each range ends. It writes a number for each row into scratch.
func byRange(values *decimal.Vector, scratch []uint32) (rows, ends []uint32) {
	const ranges, samples = 8, 512
	var sample []uint64
	for row := 0; row < values.Len(); row += 1 + values.Len()/samples {
		if !values.IsEmpty(row) {
			sample = append(sample, sortKey(values, row))
		}
	}
	slices.Sort(sample)
	var bounds [ranges - 1]uint64
	for i := 0; i < len(bounds) && sample != nil; i++ {
		bounds[i] = sample[(i+1)*len(sample)/ranges]
	}
	for row := range scratch {
		inRange := ranges // the empty ones go last
		if !values.IsEmpty(row) {
			key := sortKey(values, row)
			inRange = 0
			for _, bound := range bounds {
				inRange += mem.Bit(key >= bound)
			}
		}
		scratch[row] = uint32(inRange)
	}
	ends = radix.Starts(scratch, ranges+1)
	rows = make([]uint32, len(scratch))
	for row, inRange := range scratch {
		rows[ends[inRange]] = uint32(row)
		ends[inRange]++
	}
	clear(scratch)
	return rows, ends[:ranges]
}

// sortKey rises with the values, as far as floats tell them apart.
func sortKey(values *decimal.Vector, row int) uint64 {
	if values.Form == decimal.Narrow {
		return uint64(values.Ints[row]) ^ 1<<63
	}
	return radix.FloatKey(values.Float64(row))
}

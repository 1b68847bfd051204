package measure

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// rankingOf ranks values that have their ids already.
func rankingOf(byID *decimal.Vector, workers int) *rankingReader {
	r := &rankingReader{byID: byID}
	r.ranks, r.firsts = rank(byID, workers)
	return r
}

// ranges is how many a ranker cuts the values into: enough for all workers, and for each to be sorted near the cache.
const ranges = 128

// A ranker sorts one range of values at a time, so that only those need keys and room to be sorted in.
type ranker struct {
	values  *decimal.Vector
	workers int
	rangeOf []uint8 // by row; the empty ones come after all ranges
	// rows lists them by range, and starts says where each range begins.
	rows   []uint32
	starts [ranges + 1]int
	ranks  []uint32
}

// rank returns the rank of each row that has a value, and a row of each rank.
func rank(values *decimal.Vector, workers int) (ranks, firsts []uint32) {
	const leastPerWorker = 1 << 12
	count := values.Len()
	r := &ranker{values: values, workers: max(1, min(workers, count/leastPerWorker))}
	r.rangeOf = mem.Make[uint8](count)
	r.rows = mem.Make[uint32](count)
	r.ranks = mem.Make[uint32](count)
	r.byRange()
	var firstsOf [ranges][]uint32
	spaces := make([]rankSpace, r.workers)
	r.each(ranges, func(worker, i int) { firstsOf[i] = r.rankWithin(r.rows[r.starts[i]:r.starts[i+1]], &spaces[worker]) })
	var below [ranges + 1]uint32
	firsts = r.rows[:0] // it never overtakes the range at hand
	for i, own := range firstsOf {
		below[i] = uint32(len(firsts))
		firsts = append(firsts, own...)
	}
	r.inParts(func(_, from, to int) {
		for row := from; row < to; row++ {
			r.ranks[row] += below[r.rangeOf[row]]
		}
	})
	return r.ranks, firsts
}

func (r *ranker) each(tasks int, do func(worker, task int)) {
	_ = parallel.Each(context.Background(), r.workers, tasks, func(worker, task int) error {
		do(worker, task)
		return nil
	})
}

// inParts gives each worker an equal part of the rows.
func (r *ranker) inParts(do func(part, from, to int)) {
	r.each(r.workers, func(_, part int) { do(part, len(r.rows)*part/r.workers, len(r.rows)*(part+1)/r.workers) })
}

// bounds returns the least key of each range, so that they are of about one size.
func (r *ranker) bounds() (bounds [ranges]uint64) {
	const samples = 16 * ranges
	var sample []uint64
	for row := 0; row < r.values.Len(); row += 1 + r.values.Len()/samples {
		if !r.values.IsEmpty(row) {
			sample = append(sample, sortKey(r.values, row))
		}
	}
	slices.Sort(sample)
	for i := 1; i < ranges && sample != nil; i++ {
		bounds[i] = sample[i*len(sample)/ranges]
	}
	return bounds
}

func (r *ranker) byRange() {
	bounds := r.bounds()
	next := make([][ranges + 1]int, r.workers) // by part and range, where its next row goes
	r.inParts(func(part, from, to int) {
		for row := from; row < to; row++ {
			at := ranges
			if !r.values.IsEmpty(row) {
				at = rangeOf(&bounds, sortKey(r.values, row))
			}
			r.rangeOf[row] = uint8(at)
			next[part][at]++
		}
	})
	total := 0
	for i := range r.starts {
		r.starts[i] = total
		for part := range next {
			next[part][i], total = total, total+next[part][i]
		}
	}
	r.inParts(func(part, from, to int) {
		for row := from; row < to; row++ {
			place := &next[part][r.rangeOf[row]]
			r.rows[*place] = uint32(row)
			*place++
		}
	})
}

// rangeOf is a binary search without a branch to mispredict.
func rangeOf(bounds *[ranges]uint64, key uint64) (at int) {
	for step := ranges / 2; step > 0; step /= 2 {
		at += step & -mem.Bit(bounds[(at+step)%ranges] <= key)
	}
	return at
}

// A rankSpace is the memory in which one worker sorts.
type rankSpace struct {
	sorter radix.Sorter
	keys   []uint64
}

// rankWithin ranks some rows among themselves. It returns a row of each rank, in their memory.
func (r *ranker) rankWithin(rows []uint32, space *rankSpace) (firsts []uint32) {
	values := r.values
	exactly := func(a, b uint32) int {
		if values.Form != decimal.Wide {
			return 0
		}
		return values.Decimals[a].Cmp(values.Decimals[b])
	}
	keys := mem.Sized(space.keys, len(rows))
	space.keys = keys
	for i, row := range rows {
		if i%mem.Stretch == 0 { // only one of these has values
			mem.Prefetch(values.Ints, rows[i:min(i+mem.Stretch, len(rows))], 1)
			mem.Prefetch(values.Floats, rows[i:min(i+mem.Stretch, len(rows))], 1)
		}
		keys[i] = sortKey(values, int(row))
	}
	space.sorter.SortThen(keys, rows, func(_ []uint64, near []uint32) {
		if values.Form == decimal.Wide {
			slices.SortFunc(near, exactly)
		}
	})
	firsts = rows[:0] // it never overtakes the row at hand
	for i, row := range rows {
		if i == 0 || keys[i] != keys[i-1] || exactly(firsts[len(firsts)-1], row) != 0 {
			firsts = append(firsts, row)
		}
		r.ranks[row] = uint32(len(firsts) - 1)
	}
	return firsts
}

// sortKey rises with the values, as far as floats tell them apart.
func sortKey(values *decimal.Vector, row int) uint64 {
	if values.Form == decimal.Narrow {
		return uint64(values.Ints[row]) ^ 1<<63
	}
	return radix.FloatKey(values.Float64(row))
}

package roll

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// idPicks has the ids that [Trailing.Pick] will ask of each cell. A first pass counts the facts
// of each cell, which says the how-manieth are wanted. A second counts them again in the order
// of their ids, and notes the id at which a count passes such a number.
type idPicks struct {
	*Trailing
	facts []int64
	// wanted and ids have so many elements for each cell.
	each   int
	wanted []int64
	ids    []uint32
}

// A countdown is a worker's progress in one cell: so many facts are left before the next that is wanted.
type countdown struct{ left, next []int64 }

func (p *problem) pickByID(b *idBuckets, t *Trailing, workers int) (sweptLayer, error) {
	picks := &idPicks{Trailing: t, each: len(t.Picks(nil, 1)), facts: mem.Make[int64](b.cells)}
	picks.wanted = mem.Make[int64](b.cells * picks.each)
	picks.ids = mem.Make[uint32](b.cells * picks.each)
	starts := b.stretches(workers)
	counts := make([][]int64, workers)
	err := parallel.Each(p.ctx, workers, workers, func(_, stretch int) error {
		counts[stretch] = b.countFacts(starts[stretch], starts[stretch+1])
		return nil
	})
	if err == nil {
		err = parallel.Each(p.ctx, p.workers, p.workers, func(_, part int) error {
			picks.want(counts, b.cells*part/p.workers, b.cells*(part+1)/p.workers)
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return picks, parallel.Each(p.ctx, workers, workers, func(_, stretch int) error {
		progress := picks.start(counts[stretch])
		var sorter bucketSorter
		for bucket := starts[stretch]; bucket < starts[stretch+1] && p.ctx.Err() == nil; bucket++ {
			picks.find(progress, b, sorter.sort(b, bucket))
		}
		return p.ctx.Err()
	})
}

// countFacts counts those of some buckets, by cell.
func (b *idBuckets) countFacts(from, to int) []int64 {
	counts := mem.Make[int64](b.cells)
	for _, load := range b.loads {
		entries := load.words[load.starts[from]:load.starts[to]]
		for i := 0; i < len(entries); i += b.width {
			facts := int64(entries[i+1])
			outer, inner := b.above(uint32(entries[i]))
			for _, first := range outer {
				for _, second := range inner {
					counts[first+second] += facts
				}
			}
		}
	}
	return counts
}

// want settles what is wanted of some cells. It turns each stretch's counts into those of all before it.
func (k *idPicks) want(counts [][]int64, from, to int) {
	for cell := from; cell < to; cell++ {
		facts := int64(0)
		for _, own := range counts {
			own[cell], facts = facts, facts+own[cell]
		}
		k.facts[cell] = facts
		if facts > 0 {
			k.Picks(k.wantedOf(cell)[:0], facts)
		}
	}
}

func (k *idPicks) wantedOf(cell int) []int64 { return k.wanted[cell*k.each:][:k.each] }

// start takes over the counts of the facts before a stretch.
func (k *idPicks) start(before []int64) countdown {
	progress := countdown{left: before, next: mem.Make[int64](len(before))}
	for cell, seen := range before {
		k.await(progress, cell, seen)
	}
	return progress
}

func (k *idPicks) await(progress countdown, cell int, seen int64) {
	next := int64(math.MaxInt64)
	for _, n := range k.wantedOf(cell) {
		if n >= seen {
			next = min(next, n)
		}
	}
	progress.next[cell] = next
	progress.left[cell] = next - seen
}

func (k *idPicks) find(progress countdown, b *idBuckets, entries []uint64) {
	left := progress.left
	for i := 0; i < len(entries); i += b.width {
		facts := int64(entries[i+1])
		outer, inner := b.above(uint32(entries[i]))
		for _, first := range outer {
			for _, second := range inner {
				cell := first + second
				left[cell] -= facts
				if left[cell] < 0 {
					k.note(progress, int(cell), uint32(entries[i]>>32))
				}
			}
		}
	}
}

// note gives an id to all the wanted facts that a cell has just passed.
func (k *idPicks) note(progress countdown, cell int, id uint32) {
	seen := progress.next[cell] - progress.left[cell]
	for i, n := range k.wantedOf(cell) {
		if progress.next[cell] <= n && n < seen {
			k.ids[cell*k.each+i] = id
		}
	}
	k.await(progress, cell, seen)
}

func (k *idPicks) fill(into cube.States, cells []uint32) error {
	var cell int
	nth := func(n int64) uint32 { return k.ids[cell*k.each+slices.Index(k.wantedOf(cell), n)] }
	for i := range cells {
		cell = int(cells[i])
		if k.facts[cell] == 0 {
			continue
		}
		if err := k.Pick(into, i, k.facts[cell], nth); err != nil {
			return err
		}
	}
	return nil
}

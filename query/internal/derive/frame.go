package derive

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A frame is the stretches that a sliding window now holds.
type frame []stretch

// moveTo tells of what enters the frame, by 1, and of what leaves it, by -1.
func (f *frame) moveTo(next []stretch, change func(s stretch, by int32)) {
	for len(*f) < len(next) {
		*f = append(*f, stretch{})
	}
	without := func(a, b stretch, by int32) {
		if before := min(a.to, b.from); a.from < before {
			change(stretch{a.from, before}, by)
		}
		if after := max(a.from, b.to); after < a.to {
			change(stretch{after, a.to}, by)
		}
	}
	for slot, old := range *f {
		var now stretch
		if slot < len(next) {
			now = next[slot]
		}
		without(now, old, 1)
		without(old, now, -1)
		(*f)[slot] = now
	}
}

// slide moves a frame of entries from question to question.
func (q questions) slide(ctx context.Context, change func(entries stretch, by int32), answer func(cell uint32) error) error {
	firstOf := q.firstOf()
	var held frame
	var next []stretch
	for i, line := range q.lines {
		next = next[:0]
		for _, dates := range q.windows[q.numbers[i]].dates {
			next = append(next, q.positions(line, stretch{firstOf[dates.from], firstOf[dates.to]}, stretch{}))
		}
		held.moveTo(next, change)
		if err := answer(q.cells[i]); err != nil {
			return err
		}
		if i%cube.ChunkSize == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// denseIDs returns the ids in a column in order, and each row's position among them.
func denseIDs(column []uint32) (ids, positions []uint32) {
	positions = make([]uint32, len(column))
	for _, tuple := range sorted(len(column), column) {
		if len(ids) == 0 || ids[len(ids)-1] != column[tuple] {
			ids = append(ids, column[tuple])
		}
		positions[tuple] = uint32(len(ids) - 1)
	}
	return ids, positions
}

// reduce answers the questions for a layer with a trailing key.
func (q questions) reduce(ctx context.Context, into cube.States, trailing *roll.Trailing) error {
	switch {
	case trailing.Counts():
		return q.countIDs(ctx, into[0].(*state.Numbers).Values.Ints)
	case trailing.Pick != nil:
		return q.pick(ctx, into, trailing)
	}
	return q.reduceRuns(ctx, into, trailing)
}

// countIDs keeps count of how often each id is in the window.
func (q questions) countIDs(ctx context.Context, counts []int64) error {
	ids, positions := q.denseIDs()
	times, present := make([]int32, len(ids)), 0
	change := func(entries stretch, by int32) {
		for _, tuple := range q.entries[entries.from:entries.to] {
			count := &times[positions[tuple]]
			present += mem.Bit(*count == 0) - mem.Bit(*count+by == 0)
			*count += by
		}
	}
	return q.slide(ctx, change, func(cell uint32) error {
		counts[cell] = int64(present)
		return nil
	})
}

// pick keeps the window's facts in a Fenwick tree, which finds the nth in order of their ids.
func (q questions) pick(ctx context.Context, into cube.States, trailing *roll.Trailing) error {
	ids, positions := q.denseIDs()
	facts := q.states[0].(*state.Numbers).Values.Ints
	tree, total := make([]int64, len(ids)+1), int64(0)
	change := func(entries stretch, by int32) {
		for entry := entries.from; entry < entries.to; entry++ {
			count := int64(by) * facts[entry]
			total += count
			for node := int(positions[q.entries[entry]]) + 1; node < len(tree); node += node & -node {
				tree[node] += count
			}
		}
	}
	nth := func(n int64) uint32 {
		node := 0
		for step := 1 << bits.Len(uint(len(ids))); step > 0; step /= 2 {
			if node+step < len(tree) && tree[node+step] <= n {
				node += step
				n -= tree[node]
			}
		}
		return ids[node]
	}
	return q.slide(ctx, change, func(cell uint32) error {
		if total == 0 {
			return nil
		}
		return trailing.Pick(into, int(cell), total, nth)
	})
}

// reduceRuns hands each window's run of ids to the layer, which suits any trailing key.
// A window that only grows adds to the last one's run.
func (q questions) reduceRuns(ctx context.Context, into cube.States, trailing *roll.Trailing) error {
	times := make([]int32, len(q.entries))
	var held, added []uint32
	shrank := false
	change := func(entries stretch, by int32) {
		shrank = shrank || by < 0
		for entry := entries.from; entry < entries.to; entry++ {
			times[entry] += by
			if by > 0 {
				added = append(added, entry)
			}
		}
	}
	run, reduced := growingRun{sheet: q.sheet, states: q.states.Blank(), spare: q.states.Blank()}, cube.States(trailing.Kinds).Blank()
	return q.slide(ctx, change, func(cell uint32) error {
		held = append(held, added...)
		if shrank {
			slices.Sort(held)
			held = slices.DeleteFunc(slices.Compact(held), func(entry uint32) bool { return times[entry] == 0 })
			added = append(added[:0], held...)
			run.ids = nil
		}
		run.add(added)
		added, shrank = added[:0], false
		reduced.Resize(0)
		reduced.Resize(1)
		err := trailing.Reduce(reduced, &roll.Runs{Starts: []uint32{0, uint32(len(run.ids))}, IDs: run.ids, States: run.states})
		into.Merge([]uint32{cell}, reduced, []uint32{0}, nil)
		return err
	})
}

// A growingRun is the ids of some entries, ascending and without repeats, and their states.
type growingRun struct {
	sheet         *sheet
	ids           []uint32
	states, spare cube.States
	old, fresh    merges
}

// add merges more entries in, and changes their order.
func (r *growingRun) add(entries []uint32) {
	idOf := func(entry uint32) uint32 { return r.sheet.tuples.at[1][r.sheet.entries[entry]] }
	slices.SortFunc(entries, func(a, b uint32) int { return cmp.Compare(idOf(a), idOf(b)) })
	ids := make([]uint32, 0, len(r.ids)+len(entries))
	for old := 0; old < len(r.ids) || len(entries) > 0; {
		if old < len(r.ids) && (len(entries) == 0 || r.ids[old] <= idOf(entries[0])) {
			r.old.add(uint32(len(ids)), uint32(old))
			ids = append(ids, r.ids[old])
			old++
			continue
		}
		if len(ids) == 0 || ids[len(ids)-1] != idOf(entries[0]) {
			ids = append(ids, idOf(entries[0]))
		}
		r.fresh.add(uint32(len(ids)-1), entries[0])
		entries = entries[1:]
	}
	r.spare.Resize(0)
	r.spare.Resize(len(ids))
	r.old.apply(r.spare, r.states)
	r.fresh.apply(r.spare, r.sheet.states)
	r.ids = ids
	r.states, r.spare = r.spare, r.states
}

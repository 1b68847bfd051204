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
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// questions each ask what a window holds of a line, for a cell of some states. They
// are in the order of their lines, and then of their windows' numbers.
type questions struct {
	*sheet
	windows               []window
	lines, numbers, cells []uint32
}

// opensLine reports whether a question is the first about its line.
func (q questions) opensLine(i int) bool { return i == 0 || q.lines[i] != q.lines[i-1] }

// merges are the pairs of cells for one call of [cube.State.Merge].
type merges struct{ into, from []uint32 }

func (m *merges) add(into, from uint32) {
	m.into = append(m.into, into)
	m.from = append(m.from, from)
}

func (m *merges) addAll(into uint32, from stretch) {
	for cell := from.from; cell < from.to; cell++ {
		m.add(into, cell)
	}
}

func (m *merges) apply(into, from cube.States) {
	into.Merge(m.into, from, m.from, nil)
	m.into, m.from = m.into[:0], m.from[:0]
}

// mergesAtOnce keeps the lists of merges within the cache.
const mergesAtOnce = 1 << 14

// addUp answers the questions for states that merge.
func (q questions) addUp(into cube.States) {
	a := adder{partial: q.states.Blank()}
	for i, line := range q.lines {
		if q.opensLine(i) {
			a.slides = a.slides[:0]
			if len(a.direct.into)+len(a.results.into) > mergesAtOnce {
				a.flush(into, q.states)
			}
		}
		for slot, dates := range q.windows[q.numbers[i]].dates {
			a.add(q.cells[i], slot, stretch{q.position(line, dates.from), q.position(line, dates.to)})
		}
	}
	a.flush(into, q.states)
}

// An adder merges sliding windows in a few steps each, however long they are. It never
// subtracts, so it serves minima too. A window is cut at a pivot: what lies before that
// was added up backwards when the pivot was set, and what lies after is a running total.
type adder struct {
	slides []slide // one for each stretch of a window
	// partial has those totals. They are loaded from entries, and then chained.
	partial         cube.States
	size            uint32
	loads, chains   merges
	direct, results merges
}

type slide struct {
	stretch
	pivot uint32
	// backwards is the partial total from the stretch's start to the pivot, and the
	// next cells those from later starts. running is the one from the pivot to the end.
	backwards, running uint32
}

func (a *adder) add(cell uint32, slot int, entries stretch) {
	const few = 2
	for len(a.slides) <= slot {
		a.slides = append(a.slides, slide{})
	}
	if entries.to-entries.from <= few {
		a.direct.addAll(cell, entries)
		return
	}
	s := &a.slides[slot]
	if s.to == 0 || entries.from < s.from || entries.from > s.pivot || entries.to < s.to {
		a.setPivot(s, entries)
	}
	if entries.to > s.to {
		a.loads.addAll(a.size, stretch{s.to, entries.to})
		if s.to > s.pivot {
			a.chains.add(a.size, s.running)
		}
		s.running, s.to = a.size, entries.to
		a.size++
	}
	if entries.from < s.pivot {
		a.results.add(cell, s.backwards+entries.from-s.from)
	}
	if s.to > s.pivot {
		a.results.add(cell, s.running)
	}
}

func (a *adder) setPivot(s *slide, entries stretch) {
	*s = slide{stretch: entries, pivot: entries.to, backwards: a.size}
	for entry := entries.from; entry < entries.to; entry++ {
		a.loads.add(a.size, entry)
		a.size++
	}
	for cell := a.size - 1; cell > s.backwards; cell-- {
		a.chains.add(cell-1, cell)
	}
}

func (a *adder) flush(into, entries cube.States) {
	a.partial.Resize(0)
	a.partial.Resize(int(a.size))
	a.size = 0
	a.loads.apply(a.partial, entries)
	a.chains.apply(a.partial, a.partial)
	a.results.apply(into, a.partial)
	a.direct.apply(into, entries)
}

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
	firstOf := radix.Starts(q.tuples.at[0], len(q.clock.all)+1)
	var held frame
	var next []stretch
	for i, line := range q.lines {
		next = next[:0]
		for _, dates := range q.windows[q.numbers[i]].dates {
			next = append(next, stretch{q.position(line, firstOf[dates.from]), q.position(line, firstOf[dates.to])})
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

// denseIDs returns the ids of the layer's trailing key in order, and each tuple's position among them.
func (q questions) denseIDs() (ids, positions []uint32) {
	column := q.tuples.at[1]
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

// reduceRuns gathers each window's run of ids afresh, which suits any trailing key.
func (q questions) reduceRuns(ctx context.Context, into cube.States, trailing *roll.Trailing) error {
	times := make([]int32, len(q.entries))
	var held []uint32
	change := func(entries stretch, by int32) {
		for entry := entries.from; entry < entries.to; entry++ {
			times[entry] += by
			held = append(held, entry)
		}
	}
	idOf := func(entry uint32) uint32 { return q.tuples.at[1][q.entries[entry]] }
	runs, reduced := roll.Runs{States: q.states.Blank()}, cube.States(trailing.Kinds).Blank()
	var gather merges
	return q.slide(ctx, change, func(cell uint32) error {
		held = slices.DeleteFunc(held, func(entry uint32) bool { return times[entry] == 0 })
		slices.SortFunc(held, func(a, b uint32) int { return cmp.Or(cmp.Compare(idOf(a), idOf(b)), cmp.Compare(a, b)) })
		held = slices.Compact(held)
		runs.IDs = runs.IDs[:0]
		for i, entry := range held {
			if i == 0 || idOf(entry) != idOf(held[i-1]) {
				runs.IDs = append(runs.IDs, idOf(entry))
			}
			gather.add(uint32(len(runs.IDs)-1), entry)
		}
		runs.Starts = []uint32{0, uint32(len(runs.IDs))}
		cube.States(runs.States).Resize(0)
		cube.States(runs.States).Resize(len(runs.IDs))
		gather.apply(runs.States, q.states)
		reduced.Resize(0)
		reduced.Resize(1)
		err := trailing.Reduce(reduced, &runs)
		into.Merge([]uint32{cell}, reduced, []uint32{0}, nil)
		return err
	})
}

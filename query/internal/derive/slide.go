package derive

import "github.com/marrow-olap/marrow/internal/cube"

// questions each ask what a window holds of a line, for a cell of some states. They
// stand together by line, in the order of their windows' numbers.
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
const mergesAtOnce = 1 << 12

// addUp answers the questions for states that merge.
func (q questions) addUp(into cube.States) {
	a := adder{partial: q.states.Blank()}
	var entries stretch
	for i, line := range q.lines {
		if q.opensLine(i) {
			a.slides = a.slides[:0]
			if len(a.direct.into)+len(a.results.into) > mergesAtOnce {
				a.flush(into, q.states)
			}
		}
		for slot, dates := range q.windows[q.numbers[i]].dates {
			entries = q.positions(line, dates, entries)
			a.add(q.cells[i], slot, entries)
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

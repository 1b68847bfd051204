package derive

import (
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// rowsIn returns the rows of a box in their order, as positions among the places of the shown axes.
func (w *work) rowsIn(b box) (cells, error) {
	if w.Empty {
		return w.allIn(b)
	}
	f := &finder{work: w, found: newCells(w.Shown)}
	for i, a := range w.axes {
		positions := a.wanted
		if i < w.Shown {
			positions = b[i]
		}
		marked := make([]bool, a.size())
		for _, position := range positions {
			a.calculated.markOperands(a.places[position], marked)
		}
		f.needed = append(f.needed, marked)
	}
	if err := f.find(0, 0); err != nil {
		return cells{}, err
	}
	rows := f.found
	for i := range w.Shown {
		w.axes[i].addCalculated(&rows, i, f.needed[i])
	}
	for i := range w.Shown {
		rows = w.axes[i].keep(rows, i, b[i])
	}
	var all grid
	for _, axis := range w.order {
		all = append(all, len(w.axes[axis].places))
	}
	ordered := all.sortedSet(cells{rows.count, mem.Choose(nil, rows.at, w.order)})
	rows.count = ordered.count
	for i, axis := range w.order {
		rows.at[axis] = ordered.at[i]
	}
	return rows, nil
}

// allIn returns every row of a box.
func (w *work) allIn(b box) (cells, error) {
	if w.split >= 0 && b.size() > float64(w.limit) {
		return cells{}, errTooLarge
	}
	rows := cells{count: int(b.size()), at: make([][]uint32, w.Shown)}
	repeats := rows.count
	for _, axis := range w.order {
		repeats /= len(b[axis])
		for row := range rows.count {
			rows.at[axis] = append(rows.at[axis], b[axis][row/repeats%len(b[axis])])
		}
	}
	return rows, nil
}

// addCalculated gives each needed calculated row a cell wherever a member that it names has one.
func (a *axis) addCalculated(rows *cells, axis int, needed []bool) {
	for place := range a.calculated {
		if !needed[place] {
			continue
		}
		operands := make([]bool, a.size())
		a.calculated.markOperands(place, operands)
		copies := rows.pick(rows.where(axis, func(place uint32) bool { return operands[place] && a.calculated[place] == nil }))
		copies.at[axis] = slices.Repeat([]uint32{place}, copies.count)
		rows.concat(copies)
	}
}

// keep turns places into their positions, and drops the cells that are at none of these.
func (a *axis) keep(rows cells, axis int, positions []uint32) cells {
	positionOf := slices.Repeat([]uint32{absent}, a.size())
	for _, position := range positions {
		positionOf[a.places[position]] = position
	}
	var all uint32
	rows.at[axis], all = mem.Translate(rows.at[axis], positionOf, rows.at[axis])
	if all != absent {
		return rows
	}
	return rows.pick(rows.where(axis, func(position uint32) bool { return position != absent }))
}

// A finder gathers the cells that have facts, by their places and with repeats.
type finder struct {
	*work
	needed [][]bool // by axis and place
	found  cells
}

// find goes through the axes, and takes those with (other) both ways.
func (f *finder) find(axis int, others uint64) error {
	if axis == f.Shown {
		return f.findUnder(others)
	}
	if err := f.find(axis+1, others); err != nil || !f.needed[axis][f.axes[axis].other()] {
		return err
	}
	return f.find(axis+1, others|1<<axis)
}

func (f *finder) findUnder(others uint64) error {
	s, err := f.sheetUnder(f.own.view, others)
	if err != nil {
		return err
	}
	f.addLines(s, cube.Sequence(s.lines.count), nil)
	var done []*route
	for _, r := range f.routes {
		if !r.givesRows() || slices.Contains(done, r) {
			continue
		}
		if s, err = f.sheetUnder(r.view, others); err != nil {
			return err
		}
		alike := slices.DeleteFunc(slices.Clone(f.routes), func(other *route) bool { return !other.givesRows() || !other.view.is(r.view) })
		done = append(done, alike...)
		if err := f.addWindows(s, alike); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) sheetUnder(v view, others uint64) (*sheet, error) {
	v.others = others
	v.consolidated = nil // a fact that is left out still gives its members a row
	needed := slices.Clone(f.needed)
	if v.byWindow != nil {
		needed[v.clock.axis] = f.windowsNeeded(v.byWindow)
	}
	return f.sheetOf(v, 0, f.wantedUnder(v, needed))
}

// windowsNeeded marks those of a route that the needed places of its calendar read.
func (f *finder) windowsNeeded(r *route) (needed []bool) {
	places := f.axes[r.clock.axis].places
	for _, w := range r.windows {
		needed = append(needed, f.needed[r.clock.axis][places[w.from]])
	}
	return needed
}

// addLines adds a cell for each of some lines. With a clock, places has its place for each.
func (f *finder) addLines(s *sheet, lines, places []uint32) {
	more := cells{count: len(lines), at: make([][]uint32, f.Shown)}
	for axis := range more.at {
		switch at := slices.Index(s.axes, axis); {
		case at < 0:
			more.at[axis] = places
		case s.others>>axis&1 == 1:
			more.at[axis] = slices.Repeat([]uint32{f.axes[axis].other()}, len(lines))
		default:
			more.at[axis] = mem.Gather(nil, s.lines.at[at], lines)
		}
	}
	f.found.concat(more)
}

// addWindows adds the cells in which any of some routes with one view reads a fact.
func (f *finder) addWindows(s *sheet, routes []*route) error {
	windows, a := routes[0].windows, f.axes[s.clock.axis]
	if !s.slides() {
		places := make([]uint32, s.lines.count)
		for line, number := range s.lines.at[len(s.axes)] {
			places[line] = a.places[windows[number].from]
		}
		f.addLines(s, cube.Sequence(s.lines.count), places)
		return nil
	}
	needed := cube.NewBitset(len(windows))
	for number, is := range f.windowsNeeded(routes[0]) {
		needed[number/64] |= uint64(mem.Bit(is)) << (number % 64)
	}
	mark := windowsOfDates(s, routes)
	marked := cube.NewBitset(len(windows))
	lines, places := make([]uint32, 0, len(s.entries)), make([]uint32, 0, len(s.entries))
	for line := range uint32(s.lines.count) {
		mark(line, marked)
		for i, word := range marked {
			for word &= needed[i]; word != 0; word &= word - 1 {
				lines = append(lines, line)
				places = append(places, a.places[windows[64*i+bits.TrailingZeros64(word)].from])
			}
		}
		clear(marked)
		if f.exceeds(len(lines)) {
			return errTooLarge
		}
	}
	f.addLines(s, lines, places)
	return nil
}

// windowsOfDates returns a function that marks the windows which hold a date of a line.
func windowsOfDates(s *sheet, routes []*route) func(line uint32, marked cube.Bitset) {
	holders := holdersOf(routes...)
	return func(line uint32, marked cube.Bitset) {
		dates, _ := s.line(line)
		var joined stretch // neighbouring dates have mostly the same windows, which are marked once
		for _, date := range dates {
			for _, windows := range holders[date] {
				if windows.from > joined.to || windows.to < joined.from {
					markAll(marked, joined)
					joined = windows
				}
				joined = stretch{min(joined.from, windows.from), max(joined.to, windows.to)}
			}
		}
		markAll(marked, joined)
	}
}

func markAll(marked cube.Bitset, s stretch) {
	for s.from < s.to {
		count := min(s.to-s.from, 64-s.from%64)
		marked[s.from/64] |= ^uint64(0) >> (64 - count) << (s.from % 64)
		s.from += count
	}
}

package derive

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// A view is one way to roll a table's base cells up.
type view struct {
	axes []int
	// released are the lifted filters that do not apply.
	released []pass.Key
	// consolidated is as in a path.
	consolidated []*members.Dimension
	// others has a bit for each axis whose root stands for (other).
	others uint64
	// clock, unless nil, is not among the axes. Its dates ride in the trailing key,
	// or else the windows of the route byWindow follow the axes as one more.
	clock    *clock
	byWindow *route
}

// keys lists the axes of the table by which a sheet's lines are found.
func (v view) keys() []int {
	if v.byWindow == nil {
		return v.axes
	}
	return append(slices.Clip(v.axes), v.clock.axis)
}

func (v view) isBalance() bool { return v.byWindow != nil && v.byWindow.balance != nil }

// slides reports whether a line is a run of dates.
func (v view) slides() bool { return v.clock != nil && v.byWindow == nil }

func (v view) is(other view) bool {
	return slices.Equal(v.axes, other.axes) && slices.Equal(v.released, other.released) && slices.Equal(v.consolidated, other.consolidated) &&
		v.others == other.others && v.clock == other.clock && v.byWindow == other.byWindow
}

// A sheet is one layer, rolled up under a view. It has a line for each cell with facts.
//
// A line is one cell of the states, unless the view slides. Then it is a run of entries:
// a date, or a tuple that starts with one, and its cell of the states.
type sheet struct {
	view
	layer  int
	wanted [][]bool // by key of the view

	lines   index
	starts  []uint32 // by line, and one more
	entries []uint32
	states  cube.States
	tuples  *tuples // of a date and the layer's trailing key, if it has one
	// denseIDs returns that key's ids in order, and each tuple's position among them.
	denseIDs func() (ids, positions []uint32)
	// firstOf returns the first tuple of each date, and one more.
	firstOf func() []uint32
}

// sheets are those that the rows in hand have needed.
type sheets struct {
	lock sync.Mutex
	list []*sheet
}

func (s *sheet) covers(wanted [][]bool) bool {
	for axis, codes := range wanted {
		for code, is := range codes {
			if is && !s.wanted[axis][code] {
				return false
			}
		}
	}
	return true
}

// sheetOf returns a sheet with at least the wanted members.
func (w *work) sheetOf(v view, layer int, wanted [][]bool) (*sheet, error) {
	w.sheets.lock.Lock()
	defer w.sheets.lock.Unlock()
	for _, s := range w.sheets.list {
		if s.is(v) && s.layer == layer && s.covers(wanted) {
			return s, nil
		}
	}
	s := &sheet{view: v, layer: layer, wanted: wanted}
	if err := w.fill(s, nil); err != nil {
		return nil, err
	}
	w.sheets.list = append(w.sheets.list, s)
	return s, nil
}

// sheetFor returns a sheet with at least some cells, which have a place or window for each key of the view.
func (r reading) sheetFor(layer int, needed cells) (*sheet, error) {
	v := r.view
	places := make([][]bool, len(r.axes))
	for i, axis := range v.keys() {
		places[axis] = make([]bool, r.sizeOn(r.route, axis))
		if ofAll := r.reached[r.route]; ofAll != nil {
			copy(places[axis], ofAll[axis])
		}
		for _, place := range needed.at[i] {
			places[axis][place] = true
		}
	}
	wanted := r.wantedUnder(v, places)
	// Targets may be few among all the crossings of their members. A guard must see no other cell.
	if !r.targeted && r.Layers[layer].Guards == nil || len(v.axes) == 0 {
		return r.sheetOf(v, layer, wanted)
	}
	for i, axis := range v.axes {
		needed = needed.pick(needed.where(i, func(place uint32) bool { return place < r.axes[axis].other() }))
	}
	s := &sheet{view: v, layer: layer, wanted: wanted}
	return s, r.fill(s, &roll.Targets{Len: needed.count, Codes: needed.at, Sort: true})
}

// wantedUnder returns what to roll up for some places and windows, which are marked by axis of the table.
func (t *Table) wantedUnder(v view, places [][]bool) (wanted [][]bool) {
	for _, axis := range v.axes {
		codes := places[axis][:t.axes[axis].other()]
		if v.others>>axis&1 == 1 {
			codes = make([]bool, len(codes))
			codes[0] = true
		}
		wanted = append(wanted, codes)
	}
	if v.byWindow != nil {
		wanted = append(wanted, places[v.clock.axis])
	}
	return wanted
}

// line returns the entries of a line, and the position of the first among all.
func (s *sheet) line(number uint32) (entries []uint32, first uint32) {
	return s.entries[s.starts[number]:s.starts[number+1]], s.starts[number]
}

// position returns where the entries of a line reach a number, among all the sheet's. It
// first looks at an earlier answer and just after it, where that of a sliding window mostly is.
func (s *sheet) position(line, number, earlier uint32) uint32 {
	entries, first := s.line(line)
	if at := int(earlier) - int(first); at >= 0 && at < len(entries) && (at == 0 || entries[at-1] < number) {
		at += mem.Bit(entries[at] < number)
		if at == len(entries) || entries[at] >= number {
			return first + uint32(at)
		}
	}
	at, _ := slices.BinarySearch(entries, number)
	return first + uint32(at)
}

// positions is [sheet.position] for both ends of a stretch.
func (s *sheet) positions(line uint32, numbers, earlier stretch) stretch {
	return stretch{s.position(line, numbers.from, earlier.from), s.position(line, numbers.to, earlier.to)}
}

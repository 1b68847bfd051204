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
	// clock, unless nil, is not among the axes, since it rides in the trailing key.
	clock *clock
	// balance, unless nil, has that route's reports for the trailing key.
	balance *route
}

func (v view) is(other view) bool {
	return slices.Equal(v.axes, other.axes) && slices.Equal(v.released, other.released) && slices.Equal(v.consolidated, other.consolidated) &&
		v.others == other.others && v.clock == other.clock && v.balance == other.balance
}

// A sheet is one layer, rolled up under a view. It has a line for each cell with facts.
//
// Without a clock, a line is one cell of the states. With one, it is a run of entries:
// a date, or a tuple that starts with one, and its cell of the states.
type sheet struct {
	view
	layer  int
	wanted [][]bool // by axis of the view

	lines   index
	starts  []uint32 // by line, and one more
	entries []uint32
	states  cube.States
	tuples  *tuples // of a date and the layer's trailing key, if it has one
}

// sheets are those that the rows in hand have needed.
type sheets struct {
	lock sync.Mutex
	list []*sheet
}

func (s *sheets) clear() { s.list = nil }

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

// sheetFor returns a sheet with at least some cells, which have a place on each axis of the view.
func (w *work) sheetFor(v view, layer int, needed cells) (*sheet, error) {
	// Targets may be few among all the crossings of their members. A guard must see no other cell.
	if (w.targeted || w.Layers[layer].Guards) && len(v.axes) > 0 {
		for i, axis := range v.axes {
			needed = needed.pick(needed.where(i, func(place uint32) bool { return place < w.axes[axis].other() }))
		}
		s := &sheet{view: v, layer: layer, wanted: make([][]bool, len(v.axes))}
		return s, w.fill(s, &roll.Targets{Len: needed.count, Codes: needed.at, Sort: true})
	}
	var wanted [][]bool
	for i, axis := range v.axes {
		marked := make([]bool, w.axes[axis].size())
		for _, place := range needed.at[i] {
			marked[place] = true
		}
		wanted = append(wanted, marked[:w.axes[axis].other()])
	}
	return w.sheetOf(v, layer, wanted)
}

// fill has the engine roll a sheet up.
func (w *work) fill(s *sheet, targets *roll.Targets) error {
	layer, err := w.layerOf(s)
	if err != nil {
		return err
	}
	spec := roll.Spec{Targets: targets, Strategy: w.Strategy, Workers: w.Scan.Workers, Budget: w.Scan.Budget}
	var all grid
	for i, axis := range s.axes {
		all = append(all, w.axes[axis].size())
		spec.Axes = append(spec.Axes, roll.Axis{Graph: w.axes[axis].Graph, Wanted: s.wanted[i], Rolled: slices.Contains(s.consolidated, w.axes[axis].Dimension)})
	}
	s.lines = newIndex(all, min(4*w.limit, 1<<22))
	s.starts = []uint32{0}
	s.states = layer.Cells.Blank()
	f := &filler{sheet: s, work: w}
	if s.clock != nil {
		layer.Trailing.Reduce = func(_ []cube.State, runs *roll.Runs) error { return f.addRuns(runs) }
	} else if layer.Trailing != nil {
		s.states = cube.States(layer.Trailing.Kinds).Blank()
	}
	if targets != nil && targets.Len == 0 {
		return nil
	}
	spec.Layers = []roll.Layer{layer}
	return roll.Run(w.ctx, spec, func() roll.Part { return f })
}

// layerOf returns the base cells as a sheet's view shows them.
func (w *work) layerOf(s *sheet) (_ roll.Layer, err error) {
	l := w.Layers[s.layer]
	var keys []pass.Key
	for _, axis := range s.axes {
		keys = append(keys, w.axes[axis].Dimension)
	}
	codes := func(k pass.Key) []uint32 { return w.codesIn(s.view, k) }
	plain := func(keys ...pass.Key) *cube.View { return w.Scan.View(l.Fold, keys, l.Partials, codes) }
	show := func(keys ...pass.Key) cube.Cells { return w.consolidate(s, keys, plain) }
	switch c := s.clock; {
	case s.balance != nil:
		all := s.balance.reports
		return roll.Layer{Cells: ranked{all.valued(show(append(keys, all.keys...)...)), all.tuples}, Trailing: &roll.Trailing{Size: all.count}}, nil
	case c == nil && l.Trailing == nil:
		return roll.Layer{Cells: w.withRemainders(s, show(keys...))}, nil
	case c == nil:
		return roll.Layer{Cells: show(append(keys, l.Trailing)...), Trailing: l.Reduce}, nil
	case l.Trailing == nil:
		return roll.Layer{Cells: w.withRemainders(s, show(append(keys, c.dates)...)), Trailing: &roll.Trailing{Size: len(c.all)}}, nil
	}
	s.tuples, err = tuplesOf(plain(s.clock.dates, l.Trailing), 2)
	return roll.Layer{Cells: ranked{show(append(keys, s.clock.dates, l.Trailing)...), s.tuples}, Trailing: &roll.Trailing{Size: s.tuples.count}}, err
}

// codesIn says what the ids of a fold's key stand for under a view.
func (t *Table) codesIn(v view, k pass.Key) []uint32 {
	if slices.Contains(v.released, k) {
		return nil
	}
	if v.clock != nil && k == v.clock.dates {
		return v.clock.numbers
	}
	d, _ := k.(*members.Dimension)
	axis := t.axisOf(d)
	if axis < 0 {
		return t.Codes(k)
	}
	codes := t.axes[axis].Codes()
	for id, code := range codes {
		if v.others>>axis&1 == 1 && code != cube.Omitted && t.axes[axis].tops[code] {
			codes[id] = cube.Omitted
		}
	}
	return codes
}

// A filler is the part through which all workers add to one sheet.
type filler struct {
	*sheet
	work *work
	lock sync.Mutex
	into []uint32
}

func (f *filler) Add(block *roll.Block) error {
	if f.clock != nil {
		return nil // addRuns has had these cells
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	f.addStates(f.lines.count, block.States, block.Len)
	return f.addLines(block.Len, block.Codes)
}

func (f *filler) Flush() error { return nil }

func (f *filler) addRuns(runs *roll.Runs) error {
	f.lock.Lock()
	defer f.lock.Unlock()
	had := len(f.entries)
	f.addStates(had, runs.States, len(runs.IDs))
	f.entries = append(f.entries, runs.IDs...)
	for _, end := range runs.Starts[1:] {
		f.starts = append(f.starts, uint32(had)+end)
	}
	// Fewer rows on the calendar would not make the lines shorter.
	if f.work.split != f.clock.axis && f.work.exceeds(len(f.entries)) {
		return errTooLarge
	}
	return f.addLines(len(runs.Starts)-1, runs.Codes)
}

func (f *filler) addStates(had int, from cube.States, count int) {
	f.states.Resize(had + count)
	f.into = mem.AppendRange(f.into[:0], had, count)
	f.states.Merge(f.into, from, cube.Sequence(count), nil)
}

func (f *filler) addLines(count int, codes [][]uint32) error {
	f.lines.addAll(count, codes)
	if f.work.exceeds(f.lines.count) {
		return errTooLarge
	}
	return nil
}

// line returns the entries of a line, and the position of the first among all.
func (s *sheet) line(number uint32) (entries []uint32, first uint32) {
	return s.entries[s.starts[number]:s.starts[number+1]], s.starts[number]
}

// position returns where the entries of a line reach a number, among all the sheet's.
func (s *sheet) position(line, number uint32) uint32 {
	entries, first := s.line(line)
	if len(entries) == 0 {
		return first
	}
	// A line without gaps, as most totals have, needs no search.
	if guess := number - entries[0]; guess < uint32(len(entries)) && entries[guess] == number {
		return first + guess
	}
	at, _ := slices.BinarySearch(entries, number)
	return first + uint32(at)
}

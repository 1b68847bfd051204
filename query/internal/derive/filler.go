package derive

import (
	"errors"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// fill has the engine roll a sheet up.
func (w *work) fill(s *sheet, targets *roll.Targets) (err error) {
	f := &filler{sheet: s, work: w, placeOf: make([][]uint32, len(s.keys()))}
	spec := roll.Spec{Targets: targets, Strategy: w.Strategy, Workers: w.Scan.Workers, Budget: w.Scan.Budget}
	// Otherwise something else reads the same dimension by its own codes.
	mayList := targets == nil && s.consolidated == nil && !s.isBalance() && w.Layers[s.layer].Guards == nil
	var all grid
	for i, axis := range s.axes {
		a := w.axes[axis]
		made := roll.Axis{Graph: a.Graph, Wanted: s.wanted[i], Rolled: slices.Contains(s.consolidated, a.Dimension)}
		if mayList && a.topSuffices(made.Wanted) {
			made = a.topAxis(made.Wanted)
			f.placeOf[i] = a.places
		}
		all = append(all, a.size())
		spec.Axes = append(spec.Axes, made)
	}
	if last := len(s.axes); s.byWindow != nil {
		if f.windows, err = newWindowAxis(s.byWindow, s.wanted[last]); err != nil {
			return err
		}
		all = append(all, len(s.byWindow.windows))
		spec.Axes = append(spec.Axes, f.windows.Axis)
		f.placeOf[last] = f.windows.windowOf
		if targets != nil {
			targets.Codes[last] = mem.Gather(nil, f.windows.codeOf, targets.Codes[last])
		}
	}
	s.lines = newIndex(all, min(4*w.limit, 1<<22))
	s.starts = []uint32{0}
	layer, err := f.baseCells()
	switch {
	case err != nil:
		return err
	case s.isBalance():
		return f.runBalance(spec, layer.Cells)
	}
	return f.run(spec, layer)
}

// baseCells returns the base cells as a sheet's view shows them. Those of a balance end in their report.
func (f *filler) baseCells() (_ roll.Layer, err error) {
	w, s, windows := f.work, f.sheet, f.windows
	l := w.Layers[s.layer]
	var keys []pass.Key
	for _, axis := range s.axes {
		keys = append(keys, w.axes[axis].Dimension)
	}
	codes := func(k pass.Key) []uint32 {
		if i := slices.Index(keys[:len(s.axes)], k); i >= 0 && f.placeOf[i] != nil {
			return w.axes[s.axes[i]].topCodes(w.codesIn(s.view, k))
		}
		return w.codesIn(s.view, k)
	}
	plain := func(keys ...pass.Key) *cube.View { return w.Scan.View(l.Fold, keys, l.Partials, codes) }
	show := func(keys ...pass.Key) cube.Cells { return w.consolidate(s, keys, plain) }
	switch c := s.clock; {
	case s.isBalance():
		all := s.byWindow.reports
		return roll.Layer{Cells: ranked{all.valued(show(append(keys, all.keys...)...)), all.tuples}}, nil
	case windows != nil:
		return roll.Layer{Cells: windows.under(show(append(keys, c.dates, l.Trailing)...), len(keys)), Trailing: l.Reduce}, nil
	case c == nil && l.Trailing == nil:
		return roll.Layer{Cells: f.withRemainders(show(keys...))}, nil
	case c == nil:
		return roll.Layer{Cells: show(append(keys, l.Trailing)...), Trailing: l.Reduce}, nil
	case l.Trailing == nil:
		return roll.Layer{Cells: f.withRemainders(show(append(keys, c.dates)...)), Trailing: &roll.Trailing{Size: len(c.all)}}, nil
	}
	if s.tuples, err = tuplesOf(w.ctx, plain(s.clock.dates, l.Trailing), grid{len(s.clock.all), l.Reduce.Size}, w.Scan.Workers); err != nil {
		return roll.Layer{}, err
	}
	s.denseIDs = sync.OnceValues(func() (ids, positions []uint32) { return denseIDs(s.tuples.at[1]) })
	s.firstOf = sync.OnceValue(func() []uint32 { return radix.Starts(s.tuples.at[0], len(s.clock.all)+1) })
	return roll.Layer{Cells: ranked{show(append(keys, s.clock.dates, l.Trailing)...), s.tuples}, Trailing: &roll.Trailing{Size: s.tuples.count}}, nil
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
	return t.withoutTops(v, axis, t.axes[axis].Codes())
}

// withoutTops omits the top members among some codes, if the axis's root stands for (other).
func (t *Table) withoutTops(v view, axis int, codes []uint32) []uint32 {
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
	work    *work
	windows *windowAxis // nil unless they are an axis
	// placeOf has, by key of the view, the place of each code that the engine knows, or nil if they are the same.
	placeOf [][]uint32
	lock    sync.Mutex
	into    []uint32
}

func (f *filler) run(spec roll.Spec, layer roll.Layer) error {
	f.states = layer.Cells.Blank()
	if f.slides() {
		layer.Trailing.Reduce = func(_ []cube.State, runs *roll.Runs) error { return f.addRuns(runs) }
	} else if layer.Trailing != nil {
		f.states = cube.States(layer.Trailing.Kinds).Blank()
	}
	if spec.Targets != nil && spec.Targets.Len == 0 {
		return nil
	}
	spec.Layers = []roll.Layer{layer}
	return roll.Run(f.work.ctx, spec, func() roll.Part { return f })
}

func (f *filler) runBalance(spec roll.Spec, byReport cube.Cells) (err error) {
	budget := spec.Budget.Scratch()
	defer func() { err = errors.Join(err, budget.Close()) }()
	folded, err := f.work.foldByWindow(byReport, len(spec.Axes), f.byWindow.usesOfReports(f.windows), budget)
	defer folded.Release()
	if err != nil {
		return err
	}
	return f.run(spec, roll.Layer{Cells: folded})
}

func (f *filler) Add(block *roll.Block) error {
	if f.slides() {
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
	codes = slices.Clone(codes)
	for key, places := range f.placeOf {
		if places != nil {
			codes[key] = mem.Gather(nil, places, codes[key][:count])
		}
	}
	f.lines.addAll(count, codes)
	if f.work.exceeds(f.lines.count) {
		return errTooLarge
	}
	return nil
}

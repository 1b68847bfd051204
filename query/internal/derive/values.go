package derive

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// follow works out a route's aggregates for some rows, and puts them among all the table's.
func (w *work) follow(r *route, rows cells, all []*decimal.Vector, noSums [][]bool) error {
	reached := r.reach(rows)
	marked := r.noSums(reached)
	var read []int
	for _, i := range r.aggregates {
		noSums[i] = marked
		if w.aggregates[i].Exists {
			all[i] = w.exists(r, reached)
		} else {
			read = append(read, i)
		}
	}
	values, err := reading{w, r, r.view, read}.at(reached)
	for n, i := range read {
		if err == nil {
			all[i] = values[n]
		}
	}
	return err
}

// reach returns the cells that some rows lead to, with a place on every axis.
func (r *route) reach(rows cells) cells {
	reached := cells{count: rows.count}
	for axis, to := range r.to {
		if axis < len(rows.at) {
			reached.at = append(reached.at, mem.Gather(nil, to, rows.at[axis]))
		} else {
			reached.at = append(reached.at, slices.Repeat(to, rows.count))
		}
	}
	return reached
}

// exists is 1 for the cells that are somewhere, and else empty.
func (t *Table) exists(r *route, reached cells) *decimal.Vector {
	counts := slices.Repeat([]int64{1}, reached.count)
	for axis, a := range t.axes {
		onClock, nowhere := r.clock != nil && r.clock.axis == axis, a.nowhere()
		for cell, place := range reached.at[axis] {
			if onClock && !r.windows[place].exists || !onClock && place == nowhere {
				counts[cell] = decimal.EmptyInt
			}
		}
	}
	return &decimal.Vector{Ints: counts}
}

// A reading is some aggregates of a route, under a view.
type reading struct {
	*work
	route *route
	view  view
	read  []int
}

// at returns each aggregate's values in some cells. It peels off the cells that no sheet
// has, an axis at a time. So where calculated rows cross, the first is worked out last.
func (r reading) at(c cells) ([]*decimal.Vector, error) {
	for _, on := range r.route.calculations {
		if slices.ContainsFunc(c.at[on.axis], func(place uint32) bool { return on.rows[place] != nil }) {
			return r.calculate(c, on)
		}
	}
	for _, axis := range r.view.axes {
		if r.axes[axis].tops != nil && slices.Contains(c.at[axis], r.axes[axis].other()) {
			return r.withOthers(c, axis)
		}
	}
	return r.fromSheets(c)
}

func scatter(into *decimal.Vector, cells []uint32, from *decimal.Vector) {
	for i, cell := range cells {
		into.SetFrom(int(cell), from, i)
	}
}

// withOthers reads (other) as the root of a view without the top members.
func (r reading) withOthers(c cells, axis int) ([]*decimal.Vector, error) {
	a := r.axes[axis]
	which := c.where(axis, func(place uint32) bool { return place == a.other() })
	others, rest := c.pick(which), c.pick(cube.Sequence(c.count))
	clear(others.at[axis])
	for _, cell := range which {
		rest.at[axis][cell] = a.unseen()
	}
	values, err := r.at(rest)
	if err != nil {
		return nil, err
	}
	r.view.others |= 1 << axis
	ofOthers, err := r.at(others)
	for n := range ofOthers {
		scatter(values[n], which, ofOthers[n])
	}
	return values, err
}

func (r reading) fromSheets(c cells) ([]*decimal.Vector, error) {
	var layers []int
	for _, i := range r.read {
		layers = scan.Union(layers, r.Aggregates[i].Layer)
	}
	values := make([]*decimal.Vector, len(r.read))
	for _, layer := range layers {
		states, err := r.statesOf(layer, c)
		for n, i := range r.read {
			if err == nil && r.Aggregates[i].Layer == layer {
				values[n], err = r.settle(i, states)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return values, r.guard(c)
}

// guard has the table's guards judge the cells that a function reads, as they have judged the table's own.
func (r reading) guard(c cells) error {
	r.view.byWindow = nil
	for layer, l := range r.Layers {
		if l.Guards == nil || !slices.Contains(r.route.aggregates, l.Guards[0]) {
			continue
		}
		if _, err := r.statesOf(layer, c); err != nil {
			return err
		}
	}
	return nil
}

// settle gives an aggregate memory of its own, since several may share a state.
func (r reading) settle(aggregate int, states cube.States) (*decimal.Vector, error) {
	values, err := r.Settle(aggregate, states)
	if err != nil {
		return nil, &Error{err}
	}
	if len(r.read) == 1 {
		return values, nil
	}
	own := new(decimal.Vector)
	own.Take(values, cube.Sequence(values.Len()))
	return own, nil
}

// inRuns reports whether the questions about each line stand together, in the order of
// their windows, as they do where a table's last axis is the calendar's leaves.
func inRuns(lines, windows []uint32, size int) bool {
	seen := make([]bool, size)
	for i, line := range lines {
		continues := i > 0 && line == lines[i-1]
		if continues && windows[i] < windows[i-1] || !continues && seen[line] {
			return false
		}
		seen[line] = true
	}
	return true
}

// statesOf returns a layer's states, with a cell for each of some.
func (r reading) statesOf(layer int, c cells) (cube.States, error) {
	if r.route.byWindow[layer] {
		r.view.byWindow = r.route
	}
	needed := cells{c.count, mem.Choose(nil, c.at, r.view.keys())}
	s, err := r.sheetFor(layer, needed)
	if err != nil {
		return nil, err
	}
	lines := s.lines.find(needed.count, needed.at)
	found := cells{c.count, [][]uint32{lines}}.where(0, func(line uint32) bool { return line != absent })
	lines = mem.Gather(lines, lines, found)
	trailing := r.Layers[layer].Reduce
	states := s.states.Blank()
	if trailing != nil {
		states = cube.States(trailing.Kinds).Blank()
	}
	states.Resize(c.count)
	if !s.slides() {
		states.Merge(found, s.states, lines, nil)
		if s.byWindow != nil && r.route.mayRefuse {
			return states, r.checkReports(r.route, c.at[s.clock.axis])
		}
		return states, nil
	}
	windows := c.at[s.clock.axis]
	asked := cells{len(found), [][]uint32{lines, mem.Gather(nil, windows, found), found}}
	if !inRuns(asked.at[0], asked.at[1], s.lines.count) {
		asked = asked.pick(sorted(asked.count, asked.at[:2]...))
	}
	q := questions{sheet: s, windows: r.route.windows, lines: asked.at[0], numbers: asked.at[1], cells: asked.at[2]}
	if trailing == nil {
		q.addUp(states)
		return states, nil
	}
	return states, q.reduce(r.ctx, states, trailing)
}

package derive

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A route is a path, followed from each member that the table may write.
type route struct {
	*path
	view view
	// to has, by axis, the place that each of the axis's places leads to. On the clock's
	// axis it has the number of a window.
	to [][]uint32
	// calculations are in the order in which their dimensions are declared.
	calculations []calculation

	clock *clock
	// windows are in an order in which each mostly starts and ends no earlier than the last.
	windows []window
	// byWindow marks the layers that have the windows for an axis.
	byWindow []bool
	reports  *reports // of a balance
	// mayRefuse says that the balance would be wrong in some window, which a row may or may not read.
	mayRefuse bool
}

// A window is the days that a route reads for one member of the calendar.
type window struct {
	days  calendar.Set
	dates []stretch
	// from is that member's position among the places.
	from uint32
	// exists is false where a function is empty.
	exists bool
}

func (t *Table) newRoute(ctx context.Context, planned *path, c *clock) (_ *route, err error) {
	r := &route{path: planned, clock: c, view: view{clock: c, consolidated: planned.consolidated}}
	for i, a := range t.axes {
		places, moved := a.places, slices.Contains(planned.consolidated, a.Dimension)
		for _, s := range planned.steps {
			if s.on != a.Dimension || s.InTime() {
				continue
			}
			moved = true
			if places, err = t.moveAll(a, places, s); err != nil {
				return nil, err
			}
		}
		r.to = append(r.to, places)
		if (c == nil || c.axis != i) && (i < len(t.Axes) || moved && places[0] != a.whole()) {
			r.view.axes = append(r.view.axes, i)
		}
	}
	for _, f := range t.lifted {
		if t.releases(planned, f.Filter) {
			r.view.released = append(r.view.released, f.key)
		}
	}
	if c != nil {
		t.openWindows(r)
	}
	for layer := range t.Layers {
		r.byWindow = append(r.byWindow, t.windowsPay(r, layer))
	}
	t.addCalculations(r)
	if planned.balance != nil {
		r.view.byWindow = r
		if r.reports, err = t.readReports(ctx, r); err != nil {
			return nil, fmt.Errorf("%s: %w", t.aggregates[r.aggregates[0]], err)
		}
		r.mayRefuse = t.checkReports(r, cube.Sequence(len(r.windows))) != nil
	}
	return r, nil
}

// sizeOn is above every place or window that a route leads to on an axis.
func (t *Table) sizeOn(r *route, axis int) int {
	if r.clock != nil && r.clock.axis == axis {
		return len(r.windows)
	}
	return t.axes[axis].size()
}

func (t *Table) openWindows(r *route) {
	c := r.clock
	moments := t.start(c)
	order := mem.AppendRange(nil, 0, len(moments))
	slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(moments[a].unit, moments[b].unit) })
	r.to[c.axis] = make([]uint32, len(moments))
	for number, from := range order {
		m := moments[from]
		exists := true
		for _, s := range r.steps {
			if s.on == c.Dimension {
				m = c.move(m, s)
				exists = exists && (m.days != nil || s.Kind == formula.At || s.Kind == formula.Total)
			}
		}
		if !exists {
			m.days = nil
		}
		if r.balance != nil {
			m.days = r.balance.daysRead(m.days, c)
		}
		r.to[c.axis][from] = uint32(number)
		r.windows = append(r.windows, window{days: m.days, dates: c.within(m.days), from: from, exists: exists})
	}
}

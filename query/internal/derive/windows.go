package derive

import (
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
)

// holdersOf lists, for each date, the windows of some routes that hold it. As a window
// slides, each date enters and leaves it once, so its windows are a few stretches.
func holdersOf(routes ...*route) [][]stretch {
	holders := make([][]stretch, len(routes[0].clock.all))
	for _, r := range routes {
		var held frame
		var number uint32
		depth := make([]int32, len(holders))
		change := func(dates stretch, by int32) {
			for date := dates.from; date < dates.to; date++ {
				depth[date] += by
				switch {
				case depth[date] == 0:
					holders[date][len(holders[date])-1].to = number
				case depth[date] == 1 && by > 0:
					holders[date] = append(holders[date], stretch{from: number})
				}
			}
		}
		for ; int(number) < len(r.windows); number++ {
			held.moveTo(r.windows[number].dates, change)
		}
		held.moveTo(nil, change)
	}
	return holders
}

// windowsPay reports whether a distinct count or a percentile had better have a route's windows
// for an axis, as parents of their dates, than slide along each line. The engine can then sweep
// it by id, which is the quicker while a date is in few windows and the cells are fewer than the base cells.
func (t *Table) windowsPay(r *route, layer int) bool {
	const mostWindows = 40 // for each date: sliding takes as long as so many additions in BenchmarkMeasures
	l := t.Layers[layer]
	if r.clock == nil || l.Reduce == nil || !l.Reduce.Counts() && l.Reduce.Picks == nil {
		return false
	}
	links, cells := 0, float64(len(r.windows))
	for _, w := range r.windows {
		for _, dates := range w.dates {
			links += int(dates.to - dates.from)
		}
	}
	for _, axis := range r.view.axes {
		cells *= float64(t.axes[axis].Graph.Len())
	}
	return links <= mostWindows*len(r.clock.all) && cells <= float64(t.Scan.BaseCells(l.Fold).Len())
}

// A windowAxis has a root for each window of a route. Its dates may hang under those that hold them.
type windowAxis struct {
	roll.Axis
	// codeOf is by window, and windowOf by code.
	codeOf, windowOf []uint32
	// dates has the code of each date, if they hang there.
	dates []uint32
}

func newWindowAxis(r *route, wanted []bool) (*windowAxis, error) {
	windowID := func(number uint32) string { return "w" + strconv.Itoa(int(number)) }
	var links []graph.Link
	for number, w := range r.windows {
		id := windowID(uint32(number))
		links = append(links, graph.Link{ID: id})
		for i := 0; i < len(w.dates) && r.balance == nil && wanted[number]; i++ {
			for date := w.dates[i].from; date < w.dates[i].to; date++ {
				links = append(links, graph.Link{ID: strconv.Itoa(int(date)), Parent: id})
			}
		}
	}
	g, err := graph.Build("windows", links, graph.Options{})
	if err != nil {
		return nil, err
	}
	a := &windowAxis{Axis: roll.Axis{Graph: g, Wanted: make([]bool, g.Len())}, windowOf: make([]uint32, g.Len())}
	for number := range uint32(len(r.windows)) {
		code, _ := g.Find(windowID(number), false)
		a.codeOf = append(a.codeOf, code)
		a.windowOf[code] = number
		a.Wanted[code] = wanted[number]
	}
	a.dates = slices.Repeat([]uint32{cube.Omitted}, len(r.clock.all))
	for date := range a.dates {
		if code, found := g.Find(strconv.Itoa(date), false); found {
			a.dates[date] = code
		}
	}
	return a, nil
}

// under hangs base cells under the windows. They have so many keys, and then a date and a trailing key.
func (a *windowAxis) under(cells cube.Cells, keys int) cube.Cells {
	view := &cube.View{Of: cells, Codes: make([][]uint32, keys+2)}
	view.Codes[keys] = a.dates
	for key := range view.Codes {
		view.Keys = append(view.Keys, key)
	}
	for state := range cells.Blank() {
		view.States = append(view.States, state)
	}
	return view
}

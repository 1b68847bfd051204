package derive

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// RowsPerTask is about how many rows a worker takes at a time: few enough that their
// lists and values stay in its cache. Tests lower it.
var RowsPerTask = 1 << 14

// A task has a worker deliver some rows to its part.
type task func(Part) error

type deliverer struct{ Part }

func (d deliverer) Do(t task) error { return t(d.Part) }

// deliver has the aggregates of some rows worked out and handed on. It takes the sheets in hand with it.
func (w *work) deliver(rows cells) error {
	w.delivered += int64(rows.count)
	if w.MaxCells > 0 && w.delivered > w.MaxCells {
		return &roll.TooManyCellsError{Limit: w.MaxCells}
	}
	own := *w
	own.split = -1
	w.sheets = &sheets{}
	ends := own.cut(rows)
	if len(ends) < 2 {
		return own.deliverTogether(rows)
	}
	own.reached = own.placesReached(rows)
	start := 0
	for _, end := range ends {
		some := rows.slice(start, end)
		start = end
		if err := w.submit(func(part Part) error {
			all, err := own.aggregatesOf(some, 1)
			if err != nil {
				return err
			}
			return all.addTo(part)
		}); err != nil {
			return err
		}
	}
	return nil
}

// deliverTogether is for rows that cannot be cut. The workers share their routes instead.
func (w *work) deliverTogether(rows cells) error {
	all, err := w.aggregatesOf(rows, w.Scan.Workers)
	const rowsPerBlock = 2 * cube.ChunkSize
	for first := 0; first < rows.count && err == nil; first += rowsPerBlock {
		err = w.submit(all.slice(first, min(first+rowsPerBlock, rows.count)).addTo)
	}
	return err
}

// cut says where each stretch of rows ends that can be worked out alone, or returns nil. A window
// slides along all periods of a member, so by shop and day a stretch ends only between two shops.
func (w *work) cut(rows cells) (ends []int) {
	// These need all the cells at once, to know which to roll up or to refuse.
	if w.targeted || w.MayRefuse() {
		return nil
	}
	slower := w.order
	for _, r := range w.routes {
		if r.clock != nil && slices.Contains(slower, r.clock.axis) {
			slower = slower[:slices.Index(slower, r.clock.axis)]
		}
	}
	differs := func(row int) bool {
		return slices.ContainsFunc(slower, func(axis int) bool { return rows.at[axis][row] != rows.at[axis][row-1] })
	}
	const mostTasks = 256 // each has some work in proportion to a whole sheet
	for end := 0; end < rows.count && len(slower) > 0; {
		end = min(rows.count, end+max(RowsPerTask, rows.count/mostTasks))
		for end < rows.count && !differs(end) {
			end++
		}
		ends = append(ends, end)
	}
	return ends
}

// placesReached marks, by route and axis, the places or windows that some rows lead to.
func (w *work) placesReached(rows cells) map[*route][][]bool {
	used := make([][]bool, len(w.axes))
	for axis, a := range w.axes {
		used[axis] = make([]bool, len(a.places))
		if axis >= w.Shown {
			used[axis][0] = true
			continue
		}
		for _, position := range rows.at[axis] {
			used[axis][position] = true
		}
	}
	reached := map[*route][][]bool{}
	for _, r := range w.routes {
		reached[r] = make([][]bool, len(w.axes))
		for axis, places := range r.to {
			marked := make([]bool, w.sizeOn(r, axis))
			for position, place := range places {
				marked[place] = marked[place] || used[axis][position]
			}
			reached[r][axis] = marked
		}
		for _, on := range r.calculations {
			marked := reached[r][on.axis]
			for place, row := range on.rows {
				for i := 0; marked[place] && i < len(row.operands); i++ {
					on.rows.markOperands(row.operands[i], marked)
				}
			}
		}
	}
	return reached
}

// A block is some rows, as a [Part] takes them.
type block struct {
	members    cells
	aggregates []*decimal.Vector
	noSums     [][]bool
}

func (w *work) aggregatesOf(rows cells, workers int) (block, error) {
	all := block{members: cells{count: rows.count}, aggregates: make([]*decimal.Vector, len(w.aggregates)), noSums: make([][]bool, len(w.aggregates))}
	for _, axis := range w.order {
		all.members.at = append(all.members.at, rows.at[axis])
	}
	return all, parallel.Each(w.ctx, workers, len(w.routes), func(_, i int) error {
		return w.follow(w.routes[i], rows, all.aggregates, all.noSums)
	})
}

func (b block) slice(first, end int) block {
	some := block{members: b.members.slice(first, end)}
	for i, all := range b.aggregates {
		values := all.Slice(first, end)
		some.aggregates = append(some.aggregates, &values)
		some.noSums = append(some.noSums, partOf(b.noSums[i], first, end))
	}
	return some
}

func (b block) addTo(part Part) (err error) {
	for first := 0; first < b.members.count && err == nil; first += cube.ChunkSize {
		some := b.slice(first, min(first+cube.ChunkSize, b.members.count))
		err = part.AddAggregates(some.members.count, some.members.at, some.aggregates, some.noSums)
	}
	return err
}

package derive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// A Read is a cell that some aggregates of a table's one row read, for marrow explain.
type Read struct {
	Aggregates []int
	// Cell names its members and days.
	Cell string

	table *Table
	route *route
	view  view
	// spans has, by axis of the view, the members that reach the cell.
	spans  [][]graph.Span
	window uint32
	// places has the cell's place in each dimension that the view consolidates.
	places []uint32
	codes  map[pass.Key][]uint32
}

// Reads takes a table that wants one member of each axis. A calculated row has a read for each member that it names.
func (t *Table) Reads() (reads []*Read, err error) {
	row := cells{count: 1}
	for _, a := range t.axes[:t.Shown] {
		if len(a.wanted) != 1 {
			return nil, fmt.Errorf("%s stands at %d members; name one by its id, as in %s=%s", a.Name, len(a.wanted), a.Name, a.Graph.ID(0))
		}
		row.at = append(row.at, a.wanted)
	}
	for _, r := range t.routes {
		aggregates := slices.DeleteFunc(slices.Clone(r.aggregates), func(i int) bool { return t.aggregates[i].Exists })
		if len(aggregates) == 0 {
			continue
		}
		reached := r.reach(row)
		if t.exists(r, reached).IsEmpty(0) {
			reads = append(reads, &Read{Aggregates: aggregates, Cell: "no cell, so it is empty"})
			continue
		}
		reached = r.operandsOf(reached)
		for cell := range reached.count {
			read := &Read{Aggregates: aggregates, table: t, route: r, view: r.view}
			if err := read.standAt(reached, cell); err != nil {
				return nil, err
			}
			reads = append(reads, read)
		}
	}
	return reads, nil
}

// operandsOf puts the members that calculated rows name in their place.
func (r *route) operandsOf(c cells) cells {
	for _, on := range r.calculations {
		axis, more := on.axis, newCells(len(c.at))
		marked := make([]bool, on.size)
		on.rows.markOperands(c.at[axis][0], marked)
		for place := range uint32(len(marked)) {
			if marked[place] && on.rows[place] == nil {
				c.at[axis] = slices.Repeat([]uint32{place}, c.count)
				more.concat(c)
			}
		}
		c = more
	}
	return c
}

func (r *Read) standAt(c cells, cell int) (err error) {
	var words []string
	r.spans = make([][]graph.Span, len(r.view.axes))
	for i, axis := range r.view.axes {
		a, place := r.table.axes[axis], c.at[axis][cell]
		name := "a member without facts"
		switch {
		case place == a.other():
			name = Other
			r.view.others |= 1 << axis
			r.spans[i], err = a.Graph.Under(0, nil)
		case place < a.other():
			name = a.Graph.ID(place)
			r.spans[i], err = a.Graph.Under(place, nil)
		}
		if err != nil {
			return err
		}
		words = append(words, a.Name+" "+name)
	}
	for _, d := range r.view.consolidated {
		axis := r.table.axisOf(d)
		place := c.at[axis][cell]
		if place == r.table.axes[axis].other() {
			place = 0
		}
		r.places = append(r.places, place)
		words = append(words, "without the facts whose "+d.Partner+" lies within")
	}
	if clock := r.route.clock; clock != nil {
		r.window = c.at[clock.axis][cell]
		days := r.route.windows[r.window].days.String()
		if r.route.balance != nil {
			days = "the last reports of " + days
		}
		words = append(words, days)
	}
	r.Cell = cmp.Or(strings.Join(words, ", "), "all facts")
	r.codes = map[pass.Key][]uint32{}
	for _, k := range r.table.Layers[0].Fold.Keys {
		r.codes[k] = r.table.codesIn(r.view, k)
	}
	return nil
}

// Weight returns what a fact counts for in the cell, given its id for each key, and whether it counts at all.
func (r *Read) Weight(idOf func(pass.Key) uint32) (weight decimal.Decimal, counts bool, err error) {
	if r.route == nil {
		return weight, false, nil
	}
	codeOf := func(k pass.Key) uint32 {
		codes, id := r.codes[k], idOf(k)
		switch {
		case codes == nil:
			return id
		case int(id) < len(codes):
			return codes[id]
		}
		return cube.Omitted
	}
	for k := range r.codes {
		if codeOf(k) == cube.Omitted {
			return weight, false, nil
		}
	}
	for i, d := range r.view.consolidated {
		if !r.table.consolidationOn(r.view, d).keeps(r.places[i], codeOf(d), idOf(d.Partners)) {
			return weight, false, nil
		}
	}
	if clock := r.route.clock; clock != nil && !r.holds(codeOf(clock.dates)) || r.route.balance != nil && !r.isLastReport(codeOf) {
		return weight, false, nil
	}
	return r.weigh(func(axis int) uint32 { return codeOf(r.table.axes[axis].Dimension) })
}

// RemainderWeight is [Read.Weight] for what a reported total has beyond its parts.
func (r *Read) RemainderWeight(cell uint32) (weight decimal.Decimal, counts bool, err error) {
	if r.route == nil {
		return weight, false, nil
	}
	rest := r.table.Remainders()
	codeOn := func(axis int) uint32 { return rest.CodesOn(r.table.axes[axis].Axis)[cell] }
	isTop := func(axis int) bool {
		return r.table.withoutTops(r.view, axis, []uint32{codeOn(axis)})[0] == cube.Omitted
	}
	if !rest.counts(cell, r.view.released) || slices.ContainsFunc(r.view.axes, isTop) {
		return weight, false, nil
	}
	if clock := r.route.clock; clock != nil {
		number, ok := r.table.dateOf(clock, codeOn(clock.axis))
		if !ok || !r.holds(number) {
			return weight, false, nil
		}
	}
	return r.weigh(codeOn)
}

func (r *Read) holds(date uint32) bool {
	return r.route.windows[r.window].days.Contains(r.route.clock.all[date].Period)
}

func (r *Read) isLastReport(codeOf func(pass.Key) uint32) bool {
	all := r.route.reports
	var tuple [][]uint32
	for _, k := range all.keys {
		tuple = append(tuple, []uint32{codeOf(k)})
	}
	number := all.find(1, tuple)[0]
	return number != absent && all.counts(all.ranks[number], r.route.windows[r.window], all.starts[r.window])
}

func (r *Read) weigh(codeOn func(axis int) uint32) (weight decimal.Decimal, counts bool, err error) {
	weight = decimal.New(1, 0)
	for i, spans := range r.spans {
		at, ok := roll.SpanOf(spans, codeOn(r.view.axes[i]))
		if !ok {
			return weight, false, nil
		}
		if weight, err = graph.Times(weight, spans[at].Weight); err != nil {
			return weight, false, err
		}
	}
	return weight, true, nil
}

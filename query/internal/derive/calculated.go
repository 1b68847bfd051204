package derive

import (
	"fmt"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/where"
)

type calculatedRow struct {
	members.Calculated
	formula  *formula.Row
	operands []uint32 // the place of each member that it names
}

// calculatedRows are those of an axis, by place.
type calculatedRows map[uint32]*calculatedRow

// markOperands marks a place, and all that its formula reads if it is a calculated row.
func (rows calculatedRows) markOperands(place uint32, marked []bool) {
	if marked[place] {
		return
	}
	marked[place] = true
	if row := rows[place]; row != nil {
		for _, operand := range row.operands {
			rows.markOperands(operand, marked)
		}
	}
}

// A calculation is the calculated rows that a route may meet on one axis. On its
// clock's axis, the places are the numbers of windows.
type calculation struct {
	axis int
	rows calculatedRows
	// blank is a place without facts, and size is above every place.
	blank uint32
	size  int
}

// reads reports whether a test holds for a place, or for any that its formula reads.
func (c calculation) reads(place uint32, test func(place uint32) bool) bool {
	marked := make([]bool, c.size)
	c.rows.markOperands(place, marked)
	return slices.ContainsFunc(cube.Sequence(c.size), func(at uint32) bool { return marked[at] && test(at) })
}

// refuseCalculated stops a filter that names a calculated row, and would let no fact through.
func (p *Plan) refuseCalculated(f where.Filter) error {
	for _, d := range p.facts.Declared {
		for _, name := range f.Values {
			if f.Name == d.Name && d.CalculatedNamed(name) >= 0 {
				return fmt.Errorf("where chooses facts, and the calculated row %s has none; name it in by, as in %s: {members: [%s]}", text.Quote(name), d.Name, name)
			}
		}
	}
	return nil
}

// refuseDaysOfRow stops at(to_date(m), period, 'Change'), which would need the days of a calculated row.
func (route *path) refuseDaysOfRow() error {
	for _, s := range route.steps {
		if route.clock != nil && s.on == route.clock.Dimension && s.Kind == formula.At && s.on.CalculatedNamed(s.Member) >= 0 {
			return fmt.Errorf("at: the calculated row %s has no days for a balance or a function of time; use at with each period that it names", text.Quote(s.Member))
		}
	}
	return nil
}

func (t *Table) addCalculations(r *route) {
	for _, axis := range r.view.axes {
		if a := t.axes[axis]; len(a.calculated) > 0 {
			r.calculations = append(r.calculations, calculation{axis, a.calculated, a.unseen(), a.size()})
		}
	}
	if c := r.clock; c != nil && c.axis < t.Shown && len(c.Calculated) > 0 && t.axes[c.axis].tops == nil {
		r.calculateWindows(t.axes[c.axis])
	}
	rank := func(c calculation) int { return slices.Index(t.facts.Dimensions, t.axes[c.axis].Dimension) }
	slices.SortFunc(r.calculations, func(a, b calculation) int { return rank(a) - rank(b) })
}

// calculateWindows has a calendar's calculated rows, which have no days, read the windows
// of their members. So the closing balance of `2026` - `2025` is the change in it.
func (r *route) calculateWindows(a *axis) {
	first := slices.IndexFunc(r.steps, func(s step) bool { return s.on == a.Dimension })
	on := calculation{axis: r.clock.axis, rows: calculatedRows{}, blank: uint32(len(r.windows)), size: len(r.windows) + 1}
	r.windows = append(r.windows, window{exists: first < 0})
	if first >= 0 && !r.steps[first].InTime() {
		return // the route has left the row for another member
	}
	for place, row := range a.calculated {
		moved := &calculatedRow{Calculated: row.Calculated, formula: row.formula}
		for _, operand := range row.operands {
			number := on.blank
			if operand != a.unseen() {
				number = r.to[on.axis][operand]
			}
			moved.operands = append(moved.operands, number)
		}
		on.rows[r.to[on.axis][place]] = moved
	}
	for number := range on.rows {
		r.windows[number].exists = !on.reads(number, func(at uint32) bool { return on.rows[at] == nil && !r.windows[at].exists })
	}
	r.calculations = append(r.calculations, on)
}

// noSums marks the cells in a calculated row that does more than add and subtract. It may be nil if there are none.
func (r *route) noSums(c cells) (marked []bool) {
	for _, on := range r.calculations {
		for place := range on.rows {
			if !on.reads(place, func(at uint32) bool { return on.rows[at] != nil && !on.rows[at].formula.IsSum() }) {
				continue
			}
			if marked == nil {
				marked = make([]bool, c.count)
			}
			for cell, at := range c.at[on.axis] {
				marked[cell] = marked[cell] || at == place
			}
		}
	}
	return marked
}

// partOf takes a stretch of marks that may be nil.
func partOf(marked []bool, first, end int) []bool {
	if marked == nil {
		return nil
	}
	return marked[first:end]
}

// calculate reads the members that an axis's calculated rows name, and applies their formulas.
func (r reading) calculate(c cells, on calculation) ([]*decimal.Vector, error) {
	type use struct {
		*calculatedRow
		cells []uint32
		first int // of its operands among the cells that are read
	}
	read := c.pick(cube.Sequence(c.count))
	var uses []use
	for _, place := range slices.Sorted(maps.Keys(on.rows)) {
		u := use{on.rows[place], c.where(on.axis, func(at uint32) bool { return at == place }), read.count}
		uses = append(uses, u)
		for _, cell := range u.cells {
			read.at[on.axis][cell] = on.blank
		}
		copies := c.pick(u.cells)
		for _, operand := range u.operands {
			copies.at[on.axis] = slices.Repeat([]uint32{operand}, copies.count)
			read.concat(copies)
		}
	}
	values, err := r.at(read)
	allNoSums := r.route.noSums(read)
	for n, all := range values {
		values[n] = new(decimal.Vector)
		values[n].Take(all, cube.Sequence(c.count))
		for _, u := range uses {
			var operands []*decimal.Vector
			var noSums [][]bool
			for i := range u.operands {
				first, end := u.first+i*len(u.cells), u.first+(i+1)*len(u.cells)
				operand := all.Slice(first, end)
				operands = append(operands, &operand)
				noSums = append(noSums, partOf(allNoSums, first, end))
			}
			results, err := u.formula.Apply(r.aggregates[r.read[n]].Func, len(u.cells), operands, noSums)
			if err != nil {
				return nil, u.Fail(err)
			}
			scatter(values[n], u.cells, results)
		}
	}
	return values, err
}

package derive

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// StaysWithin reports whether the functions read only facts that pass the table's
// filters, and tell them apart by no more than some dimensions.
func (p *Plan) StaysWithin(has func(*members.Dimension) bool) bool {
	return p.lifted == nil &&
		!slices.ContainsFunc(p.Dimensions, func(d *members.Dimension) bool { return !has(d) }) &&
		!slices.ContainsFunc(p.paths, func(route *path) bool { return route.balance != nil }) &&
		!slices.ContainsFunc(p.clocks, func(c *clockPlan) bool { return c.dates != c.Dimension })
}

// dateOf returns the number of the date that a member of the calendar is, if a fact has it.
func (t *Table) dateOf(c *clock, code uint32) (number uint32, ok bool) {
	days, unit, _ := c.Parse(t.axes[c.axis].Graph.ID(code))
	number, ok = c.numberOf[date{days, unit}]
	return number, ok
}

// withRemainders adds what reported totals have beyond their parts. The plan stays within the table's axes.
func (t *Table) withRemainders(s *sheet, base cube.Cells) cube.Cells {
	rest := t.Remainders()
	if rest == nil || s.layer != 0 {
		return base
	}
	all := cube.Chunk{Rows: rest.Rows, States: rest.States}
	for _, axis := range s.axes {
		all.Codes = append(all.Codes, rest.Codes[axis])
	}
	if s.clock == nil {
		return &cube.Extended{Cells: base, More: all}
	}
	var dated, numbers []uint32
	for cell, code := range rest.Codes[s.clock.axis] {
		number, ok := t.dateOf(s.clock, code)
		numbers = append(numbers, number)
		if ok {
			dated = append(dated, uint32(cell))
		}
	}
	all.Codes = append(all.Codes, numbers)
	extended := &cube.Extended{Cells: base}
	extended.More.Pick(&all, dated)
	return extended
}

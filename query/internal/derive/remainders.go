package derive

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/where"
)

// Remainders are the base cells that inner: rest adds to the first layer.
type Remainders struct {
	Len    int
	States cube.States
	// CodesOn returns the code of each on an axis of any dimension. The caller must not change them.
	CodesOn func(*members.Axis) []uint32
	// Passes has, for the key of each of [Plan.Lifted], which of them pass that filter.
	Passes map[pass.Key][]bool
}

// Extend adds the remainders to some base cells, with a column of codes for each of their keys.
// It leaves out those with an omitted code, and those that fail a lifted filter which is not released.
func (r *Remainders) Extend(base cube.Cells, codes [][]uint32, released []pass.Key) cube.Cells {
	taken := slices.DeleteFunc(slices.Clone(cube.Sequence(r.Len)), func(cell uint32) bool {
		return !r.counts(cell, released) || slices.ContainsFunc(codes, func(column []uint32) bool { return column[cell] == cube.Omitted })
	})
	states := r.States.Blank()
	states.Resize(len(taken))
	more := cube.Chunk{Rows: cube.Sequence(len(taken)), States: states}
	states.Merge(more.Rows, r.States, taken, nil)
	for _, column := range codes {
		more.Codes = append(more.Codes, mem.Gather(nil, column, taken))
	}
	return &cube.Extended{Cells: base, More: more}
}

func (r *Remainders) counts(cell uint32, released []pass.Key) bool {
	for key, passes := range r.Passes {
		if !passes[cell] && !slices.Contains(released, key) {
			return false
		}
	}
	return true
}

// Lifted lists the filters that some function looks past, each as the key that marks the facts which pass it.
func (p *Plan) Lifted() (keys []*where.Set) {
	for _, f := range p.lifted {
		keys = append(keys, f.key)
	}
	return keys
}

// RefuseRemainders stops what needs more than a remainder has: a reporter, or a day within the calendar's periods.
func (p *Plan) RefuseRemainders() error {
	if slices.ContainsFunc(p.paths, func(route *path) bool { return route.balance != nil }) {
		return errors.New("closing and opening do not go with inner: rest, since no one reported a remainder; say inner: drop, or leave the totals out with the source's where")
	}
	for _, c := range p.clocks {
		if c.dates != c.Dimension {
			return errors.New("with inner: rest, a filter or until cannot end within a period that a function reads; add day to the calendar " + c.Name)
		}
	}
	return nil
}

// dateOf returns the number of the date that a member of the calendar is, if a fact has it.
func (t *Table) dateOf(c *clock, code uint32) (number uint32, ok bool) {
	days, unit, _ := c.Parse(t.axes[c.axis].Graph.ID(code))
	number, ok = c.numberOf[date{days, unit}]
	return number, ok
}

// withRemainders adds what reported totals have beyond their parts to the base cells of a sheet.
func (f *filler) withRemainders(base cube.Cells) cube.Cells {
	t, rest := f.work.Table, f.work.Remainders()
	if rest == nil || f.layer != 0 {
		return base
	}
	var columns [][]uint32
	for i, axis := range f.axes {
		codes := t.withoutTops(f.view, axis, slices.Clone(rest.CodesOn(t.axes[axis].Axis)))
		if f.placeOf[i] != nil {
			codes = t.axes[axis].topCodes(codes)
		}
		columns = append(columns, codes)
	}
	if f.clock != nil {
		numbers := slices.Clone(rest.CodesOn(t.axes[f.clock.axis].Axis))
		for cell, code := range numbers {
			numbers[cell] = cube.Omitted
			if number, ok := t.dateOf(f.clock, code); ok {
				numbers[cell] = number
			}
		}
		columns = append(columns, numbers)
	}
	return rest.Extend(base, columns, f.released)
}

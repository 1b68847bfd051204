package table

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// Over returns the rollup along other axes of the same dimensions, for a table without
// targets. It has no empty cells, and passes over the facts that the first axis does not want.
func (r Rollup) Over(axes []*members.Axis) Rollup {
	r.axes = axes
	r.adjust = func(spec *roll.Spec) {
		spec.Empty = false
		covered := axes[0].Covered()
		view := spec.Layers[0].Cells.(*cube.View)
		codes := view.Codes[view.Keys[0]]
		for id, code := range codes {
			if code != cube.Omitted && !covered[code] {
				codes[id] = cube.Omitted
			}
		}
	}
	return r
}

// BaseCells returns those of the plain layer, by the codes of the table's axes.
func (t *Table) BaseCells() cube.Cells { return t.Rollup().spec().Layers[0].Cells }

// Workers is how many may read them at once.
func (t *Table) Workers() int { return t.scan.Workers }

// Mentioned marks the members of an axis that the job or its targets name.
func (t *Table) Mentioned(axis int) []bool {
	a := t.Axes[axis]
	mentioned := a.Named(t.axes[axis].selection)
	if !t.Empty {
		clear(mentioned) // such a member is on the axis only if it has facts
	}
	if t.targets != nil {
		for _, code := range t.targets.Codes[axis] {
			mentioned[code] = true
		}
	}
	return mentioned
}

// Narrowed returns the table as if some implied members had never occurred, although
// their facts count in their ancestors. Visible is nil for an axis that stays as it is.
func (t *Table) Narrowed(visible [][]bool) (*Table, error) {
	narrowed := *t
	narrowed.Axes = slices.Clone(t.Axes)
	if t.targets != nil {
		narrowed.targets = &targets{Targets: t.targets.Targets}
		narrowed.targets.Codes = slices.Clone(t.targets.Codes)
	}
	for axis, kept := range visible {
		if kept == nil {
			continue
		}
		a, newCodes, err := t.Axes[axis].Narrowed(kept, t.Empty)
		if err != nil {
			return nil, t.Fail(err)
		}
		narrowed.Axes[axis] = a
		if t.targets != nil {
			narrowed.targets.Codes[axis] = mem.Gather(nil, newCodes, t.targets.Codes[axis])
		}
	}
	return &narrowed, nil
}

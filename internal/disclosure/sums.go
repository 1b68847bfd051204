package disclosure

import (
	"context"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// Sums visits the rows of a table that have facts, in the order of their members,
// each with its exact sum in one column. It takes the walk that [Study.Protect]
// takes, so these are the very sums that are protected.
func (s *Study) Sums(ctx context.Context, table, column int, visit func(members []uint32, sum decimal.Decimal)) error {
	l, err := s.layOut()
	if err != nil {
		return err
	}
	t, c := &l.tables[table], l.shown(table, column)
	a := l.group(l.Measures[c.Measure], []shown{c}, []shown{c})
	values, targets := a.values(), t.targetRows()
	w := &walk{view: view{shown: c, atoms: a.all()}, keys: l.keys, source: a}
	if _, err := w.prepare(); err != nil || a.count() == 0 {
		return err
	}
	w.visit = func(members []uint32, parts []part) error {
		row := members[:len(t.By)]
		_, targeted := targets[string(mem.Bytes(row))]
		if !t.mayWrite(members) || t.Targets != nil && !targeted {
			return ctx.Err()
		}
		sum, err := sumOf(parts, values)
		if err != nil {
			return err
		}
		visit(row, sum)
		return ctx.Err()
	}
	return w.run()
}

// sumOf adds up the values of some atoms, each times its weight.
func sumOf(parts []part, values *decimal.Vector) (decimal.Decimal, error) {
	from, weights := make([]uint32, len(parts)), make([]decimal.Decimal, len(parts))
	for i, p := range parts {
		from[i], weights[i] = uint32(p.atom), p.weight
	}
	sum := addUp(&state.Numbers{}, 1, make([]uint32, len(parts)), values, from, weights)
	if sum.Form == decimal.Float {
		return decimal.Decimal{}, fmt.Errorf("a cell's sum: %w", decimal.ErrOverflow)
	}
	return sum.Decimal(0).Trim(0), nil
}

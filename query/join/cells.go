package join

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
)

// chooseSummed marks the relations whose rows are worth adding up. It goes from the
// last to the first, since a relation must keep apart the keys that later ones need.
func (p *plan) chooseSummed(ctx context.Context) error {
	listed := p.mustList()
	for need, r := range p.served[:len(p.request.Needs)] {
		if !slices.Contains(p.request.Tested, need) {
			r.keepApart()
		}
	}
	// gains marks the relations that multiply rows, or have a follower that does.
	gains := map[*relation]bool{}
	for _, m := range slices.Backward(p.order) {
		gains[m] = gains[m] || m.multiplies()
		if !listed[m] && (m.apart == nil || m.multiplies()) {
			if err := m.findCells(ctx, p.workers()); err != nil {
				return err
			}
		}
		if parent := m.parent(); m.cells != nil && m.apart == nil && parent != nil {
			gains[parent] = gains[parent] || gains[m]
			continue
		}
		for _, r := range m.from {
			r.keepApart()
		}
	}
	for _, m := range p.order {
		m.summed = m.cells != nil && (gains[m] || m.parent() != nil && m.parent().summed)
	}
	return nil
}

// mustList marks the relations whose rows are needed one by one.
func (p *plan) mustList() map[*relation]bool {
	listed := map[*relation]bool{}
	for _, r := range p.served {
		if r.relation.table != nil && len(r.column().faults) > 0 {
			listed[r.relation] = true
		}
	}
	for _, a := range p.partials {
		for _, m := range a.owners {
			listed[m] = listed[m] || len(a.owners) > 1
		}
	}
	return listed
}

func (r ref) keepApart() {
	if !slices.Contains(r.relation.apart, r) {
		r.relation.apart = append(r.relation.apart, r)
	}
}

// findCells groups the rows that agree in the key and in what is kept apart. It
// gives up where that would not halve them.
func (m *relation) findCells(ctx context.Context, workers int) error {
	cells := m.index.index
	for _, r := range m.apart {
		if r.column().numbers.Form != decimal.Narrow || r.column().notations.areMixed() || 2*cells.distinct > m.table.rows {
			return nil
		}
		x, err := r.column().index(ctx, workers)
		if err != nil || 2*x.distinct > m.table.rows {
			return err
		}
		if cells, err = newIndex(ctx, workers, plainRuns(cells.refine(x))); err != nil || 2*cells.distinct > m.table.rows {
			return err
		}
	}
	m.cells = cells
	return nil
}

// refine returns keys that split each group by the groups of another index, in
// which an empty value is one like any other.
func (x *index) refine(by *index) []int64 {
	keys := make([]int64, len(x.groups))
	for row, group := range x.groups {
		switch {
		case group < x.size:
			keys[row] = int64(group)*int64(by.size+spareRows) + int64(by.groups[row])
		case group == x.size:
			keys[row] = noKey
		default:
			keys[row] = lostKey
		}
	}
	return keys
}

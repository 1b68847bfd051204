package join

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// A step takes a key to positions. A position stands for a row of the step's head
// together with the rows of its followers, and whatever batches need of those rows
// is laid out by position.
type step struct {
	head *relation
	// slot is where a batch keeps its positions in this step.
	slot int
	// starts says where the positions of each group begin. It is nil where each
	// group is itself a position.
	starts []uint32
	fates  fates
	// smooth says that facts are simply kept at all positions but those of the spare groups.
	smooth  bool
	records records
	// A head that is summed has totals, and the cell of each position in them.
	totals *totals
	cells  []uint32
}

// hasPositionByKey reports whether each group is itself a position.
func (s *step) hasPositionByKey() bool { return s.starts == nil && !s.head.summed }

// A view is a column by position.
type view struct {
	keys    []int64
	numbers decimal.Vector
	field   field
}

// listRows makes a step with a position for each row of the head.
func (p *plan) listRows(ctx context.Context, head *relation) (*step, error) {
	family := head.family()
	for _, m := range slices.Backward(family[1:]) {
		if err := m.follow(ctx, p.workers()); err != nil {
			return nil, err
		}
	}
	s := newStep(head, head.multiplies())
	for _, m := range family[1:] {
		m.rows, m.matches = layOut(m.matches, m.parent().rows), nil
	}
	return s, nil
}

// newStep gives positions to the head's rows: to several for a key, or to just one.
func newStep(head *relation, several bool) *step {
	s, regular := &step{head: head}, head.index.size
	if several {
		s.starts, head.rows = head.rowsByGroup()
		regular = s.starts[regular]
	} else {
		head.rows = head.rowByGroup()
	}
	var leading int
	s.fates, leading = packFates(head.states, head.rows)
	s.smooth = leading >= int(regular)
	return s
}

// unmatched is the row for a key that the relation does not have.
func (m *relation) unmatched() uint32 {
	if m.Unmatched == "" {
		return m.table.lost()
	}
	return m.table.blank()
}

// rowByGroup returns a row of each group, the spare groups included. It is a dropped
// one only if they all are.
func (m *relation) rowByGroup() []uint32 {
	x := m.index
	unmatched := m.unmatched()
	rows := mem.Make[uint32](int(x.size) + spareRows)
	// No key leads to a free slot of a hash table. Such holes keep row 0, so that they leave a step smooth.
	for group := len(x.hash); group < len(rows); group++ {
		rows[group] = unmatched
	}
	for row, group := range x.groups {
		if group < x.size {
			rows[group] = uint32(row)
		}
	}
	for row := 0; x.repeats && row < len(x.groups); row++ {
		if group := x.groups[row]; group < x.size && m.states[row] != dropped {
			rows[group] = uint32(row)
		}
	}
	rows[x.size+1] = m.table.lost()
	return rows
}

// rowsByGroup sorts the rows that are not dropped by group. Where a group never
// had any, it gets the row for no match.
func (m *relation) rowsByGroup() (starts, rows []uint32) {
	x := m.index
	each := func(add func(group, row uint32)) {
		for row, group := range x.groups {
			if group < x.size && m.states[row] != dropped {
				add(group, uint32(row))
			}
		}
		if m.states[m.unmatched()] != dropped {
			for group := range x.size + 1 {
				if group == x.size || !x.present[group] {
					add(group, m.unmatched())
				}
			}
		}
		add(x.size+1, m.table.lost())
	}
	// Counting two places ahead leaves each start in its own place once the rows are filled in.
	starts = make([]uint32, x.size+spareRows+2)
	each(func(group, _ uint32) { starts[group+2]++ })
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	rows = make([]uint32, starts[len(starts)-1])
	each(func(group, row uint32) {
		rows[starts[group+1]] = row
		starts[group+1]++
	})
	return starts, rows
}

// follow looks up the relation's row for each of its parent's, and passes on to the
// parent's rows what becomes of them.
func (m *relation) follow(ctx context.Context, workers int) error {
	const blockRows = 1 << 14
	parent, byGroup := m.parent(), m.rowByGroup()
	m.matches = mem.Make[uint32](len(parent.states))
	finders := make([]finder, workers)
	return parallel.Each(ctx, workers, (len(m.matches)+blockRows-1)/blockRows, func(worker, block int) error {
		from, to := block*blockRows, min((block+1)*blockRows, len(m.matches))
		f := &finders[worker]
		groups, _ := f.find(m.index, func(i int) []int64 {
			c := m.from[i].column()
			f.keys = c.keys.keysOf(f.keys, c.keys.groups[from:to])
			if m.isDateKey(i) {
				return f.dates.ofKeys(c.lexicon, f.keys)
			}
			return f.keys
		})
		states := parent.states[from:to]
		for i, row := range gather(m.matches[from:to], byGroup, groups) {
			states[i] = max(states[i], m.states[row])
		}
		return nil
	})
}

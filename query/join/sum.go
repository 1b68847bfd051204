package join

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/cube"
)

// totals hold, for each of some cells, a number of rows and their partials.
type totals struct {
	counts cube.Numbers
	// values are by partial, and nil for those that these rows have no part in.
	values []*cube.Numbers
}

func (p *plan) newTotals() *totals {
	return &totals{counts: cube.Numbers{Op: cube.Count}, values: make([]*cube.Numbers, len(p.partials))}
}

// reset leaves that many cells, all empty.
func (t *totals) reset(cells int) {
	for _, numbers := range append([]*cube.Numbers{&t.counts}, t.values...) {
		if numbers != nil {
			numbers.Values.Reset(0)
			numbers.Resize(0)
			numbers.Resize(cells)
		}
	}
}

// value returns the state of a partial, which it makes if need be.
func (t *totals) value(i int, f expr.Func) *cube.Numbers {
	if t.values[i] == nil {
		t.values[i] = &cube.Numbers{Op: [...]cube.Op{expr.Sum: cube.Sum, expr.Count: cube.Sum, expr.Min: cube.Min, expr.Max: cube.Max}[f]}
		t.values[i].Resize(t.counts.Values.Len())
	}
	return t.values[i]
}

// sumRows makes a step with a position for each key of the head, which has the
// totals of all the rows that the head's family would make of that key.
func (p *plan) sumRows(ctx context.Context, head *member) (*step, error) {
	x, t := head.index, head.table
	s := &step{head: head, totals: p.newTotals()}
	s.totals.reset(int(x.size) + spareRows)
	for row, group := range x.groups[:t.rows] {
		if group >= x.size {
			head.states[row] = dropped
		}
	}
	if head.Unmatched != Keep {
		head.states[t.blank()] = dropped
	}
	if err := p.addUp(ctx, head, s.totals); err != nil {
		return nil, err
	}
	s.totals.counts.Values.Ints[x.size+1] = 1
	s.placeTotals()
	return s, nil
}

// addUp takes the head's rows past its followers, and adds them up by key.
func (p *plan) addUp(ctx context.Context, head *member, into *totals) error {
	line, err := p.pipeline(ctx, head, head.followers)
	if err != nil {
		return err
	}
	var (
		w      *weigher
		buffer []uint32
	)
	visit := line.visitor(ctx, 1, func(_ int, b *batch) error {
		if w == nil {
			w = p.newWeigher(b)
		}
		s := b.driven.(*span)
		err := w.addTo(into, pick(&buffer, head.index.groups[s.from:s.to], b.at[0]))
		// Whether a fault matters depends on the facts, and totals cannot carry it to them.
		if err == nil && (b.faulty || w.hasFaults()) {
			return errors.ErrUnsupported
		}
		return err
	})
	return head.scan(ctx, 1, head.table.stretchesAndBlank(), func(worker int, s *span) error { return visit(worker, s) })
}

// placeTotals gives each position its cell, its state and rows that pass the filters.
func (s *step) placeTotals() {
	head, x := s.head, s.head.index
	lost, unmatched := x.size+1, x.size
	if head.Unmatched == "" {
		unmatched = lost
	}
	for _, m := range head.family() {
		passing := slices.IndexFunc(m.states, func(s state) bool { return s != dropped })
		m.rows = slices.Repeat([]uint32{uint32(passing)}, int(lost)+1)
	}
	s.cells = make([]uint32, lost+1)
	states, counts := make([]state, lost+1), s.totals.counts.Values.Ints
	for position := range lost + 1 {
		cell := position
		if position == x.size || position < x.size && !x.present[position] {
			cell = unmatched
		}
		switch s.cells[position] = cell; {
		case cell == lost:
			states[position], head.rows[position] = faulty, head.table.lost()
		case counts[cell] == 0:
			states[position] = dropped
		}
	}
	s.setStates(states)
}

package join

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// totals hold, for each of some cells, a number of rows and their partials.
type totals struct {
	counts state.Numbers
	// values are by partial, and nil for those that these rows have no part in.
	values []*state.Numbers
	picked []state.Numbers
}

func (p *plan) newTotals() *totals {
	n := len(p.partials)
	return &totals{counts: state.Numbers{Op: state.Count}, values: make([]*state.Numbers, n), picked: make([]state.Numbers, n)}
}

// reset leaves that many cells, all empty.
func (t *totals) reset(cells int) {
	for _, numbers := range append([]*state.Numbers{&t.counts}, t.values...) {
		if numbers != nil {
			numbers.Values.Reset(0)
			numbers.Resize(0)
			numbers.Resize(cells)
		}
	}
}

// value returns the state of a partial, which it makes if need be.
func (t *totals) value(i int, f formula.Func) *state.Numbers {
	if t.values[i] == nil {
		t.values[i] = &state.Numbers{Op: [...]state.Op{formula.Sum: state.Sum, formula.Count: state.Sum, formula.Min: state.Min, formula.Max: state.Max}[f]}
		t.values[i].Resize(t.counts.Values.Len())
	}
	return t.values[i]
}

// unrounded returns some cells of a partial for [source.Numbers.Unrounded]. Three
// times the float 0.1 is no float, and rounded here it would differ from three facts.
func (t *totals) unrounded(i int, rows source.Rows) any {
	all := t.values[i]
	switch {
	case all == nil || all.IsWhole():
		return nil
	case rows == nil:
		return all
	}
	picked := &t.picked[i]
	picked.Values.Reset(0)
	cube.States{picked}.Take(cube.States{all}, rows)
	return picked
}

// sumRows makes a step in which one row stands for each cell of the head. The cell
// has the totals of all that the head's family would make of its rows.
func (p *plan) sumRows(ctx context.Context, head *relation) (*step, error) {
	t, cells := head.table, head.cells
	for row, cell := range cells.groups[:t.rows] {
		if cell >= cells.size {
			head.states[row] = dropped
		}
	}
	if head.Unmatched != Keep {
		head.states[t.blank()] = dropped
	}
	totals := p.newTotals()
	totals.reset(int(cells.size) + spareRows)
	if err := p.addUp(ctx, head, totals); err != nil {
		return nil, err
	}
	counts, taken := totals.counts.Values.Ints, make([]bool, cells.size+spareRows)
	counts[cells.groups[t.lost()]] = 1
	for row, cell := range cells.groups {
		if head.states[row] == dropped {
			continue
		}
		if taken[cell] || counts[cell] == 0 {
			head.states[row] = dropped
		}
		taken[cell] = true
	}
	s := newStep(head, head.apart != nil)
	s.totals, s.cells = totals, layOut(cells.groups, head.rows)
	// Followers show only columns that are tested, so any row that passes will do.
	for _, m := range head.family()[1:] {
		passing := slices.IndexFunc(m.states, func(s fate) bool { return s != dropped })
		m.rows = slices.Repeat([]uint32{uint32(passing)}, len(head.rows))
	}
	return s, nil
}

// addUp takes the head's rows past its followers, and adds them up by cell.
func (p *plan) addUp(ctx context.Context, head *relation, into *totals) error {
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
		s := b.driven.(*loadedBatch)
		err := w.addTo(into, pick(&buffer, head.cells.groups[s.from:s.to], b.at[0]))
		// Whether a fault matters depends on the facts, and totals cannot carry it to them.
		if err == nil && (b.faulty || w.hasFaults()) {
			return errors.ErrUnsupported
		}
		return err
	})
	return head.scan(ctx, 1, head.table.rangesAndBlank(), func(worker int, s *loadedBatch) error { return visit(worker, s) })
}

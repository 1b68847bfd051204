package engine

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// A foldedBatch has the partials after the request's needs. It takes them from
// the server, but for the groups that the server left to be worked out here.
type foldedBatch struct {
	*batch
	totals []total
}

type total struct {
	*partial
	// need is where the batch reads the server's result.
	need         int
	reader, mask *formula.Reader

	vector decimal.Vector
	faults []source.Fault
	picker sourcekit.Picker
}

func newFoldedBatch(b *batch) *foldedBatch {
	f := &foldedBatch{b, make([]total, len(b.statement.partials))}
	for i := range f.totals {
		p, t := &b.statement.partials[i], &f.totals[i]
		if t.partial = p; p.input == nil {
			continue
		}
		if p.isLocal {
			p.total = output{at: -1, field: b.statement.total(Decimal)}
		}
		t.reader, t.need, b.columns = p.input.NewReader(), len(b.columns), append(b.columns, column{output: p.total})
		if p.mask != nil {
			t.mask = p.mask.NewReader()
		}
	}
	return f
}

func (f *foldedBatch) Numbers(need int, rows source.Rows) source.Numbers {
	i := need - len(f.statement.request.Needs)
	if i < 0 {
		return f.batch.Numbers(need, rows)
	}
	t := &f.totals[i]
	if t.input == nil {
		return f.batch.Numbers(f.statement.count, rows)
	}
	if !f.columns[t.need].current {
		f.settle(t)
	}
	return t.picker.Numbers(source.Numbers{Vector: &t.vector, Faults: t.faults}, rows)
}

// settle works a partial out for all rows.
func (f *foldedBatch) settle(t *total) {
	served := f.batch.Numbers(t.need, nil)
	t.vector.Take(served.Vector, cube.Sequence(f.rows))
	t.faults = append(t.faults[:0], served.Faults...)
	if t.mask != nil {
		holds := t.mask.Numbers(f.batch, nil)
		for row := range f.rows {
			if holds.IsEmpty(row) {
				t.clear(row)
			}
		}
		t.faults = append(t.faults, holds.Faults...)
	}
	f.settleOdd(t)
	slices.SortStableFunc(t.faults, func(a, b source.Fault) int { return a.Row - b.Row })
	t.faults = slices.CompactFunc(t.faults, func(a, b source.Fault) bool { return a.Row == b.Row })
	for _, fault := range t.faults {
		t.vector.SetEmpty(fault.Row)
	}
}

// settleOdd works out the rows whose inputs were sent. Even where there are none,
// this gives the result the scale that the formula has on its columns.
func (f *foldedBatch) settleOdd(t *total) {
	odd := source.Rows{}
	for row := range f.rows {
		if t.isLocal || f.value(&f.columns[f.statement.odd], row) != "" {
			odd = append(odd, uint32(row))
		}
	}
	values, counts := t.reader.Numbers(f.batch, odd), f.batch.Numbers(f.statement.count, nil)
	if t.Func != formula.Count {
		t.vector.Widen(values.Form)
		t.vector.Rescale(values.Scale)
	}
	for _, fault := range values.Faults {
		t.faults = append(t.faults, source.Fault{Row: int(odd[fault.Row]), Err: fault.Err})
	}
	for i, row := range odd {
		if err := t.set(int(row), values.Vector, i, counts.Decimal(int(row))); err != nil {
			t.faults = append(t.faults, source.Fault{Row: int(row), Err: fmt.Errorf("in %s, %w", t.Aggregate, err)})
		}
	}
}

func (t *total) clear(row int) {
	if t.vector.SetEmpty(row); t.Func == formula.Count {
		t.vector.Set(row, decimal.Decimal{})
	}
}

// set gives a row the total of so many facts that all have the same value.
func (t *total) set(row int, values *decimal.Vector, at int, facts decimal.Decimal) error {
	switch {
	case values.IsEmpty(at):
		t.clear(row)
	case t.Func == formula.Count:
		t.vector.Set(row, facts)
	case t.Func != formula.Sum:
		t.vector.SetFrom(row, values, at)
	case values.Form == decimal.Float:
		t.vector.SetFloat(row, values.Floats[at]*facts.Float64())
	default:
		sum, err := values.Decimal(at).Trim(0).Mul(facts)
		t.vector.Set(row, sum)
		return err
	}
	return nil
}

package engine

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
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

// A total is a partial's values in one batch.
type total struct {
	*partial
	// need is where the batch reads the server's result.
	need         int
	reader, mask *formula.Reader

	vector decimal.Vector
	faults []source.Fault
	picker sourcekit.Picker
	// rest has, by row, the terms of a sum after the one in vector.
	rest map[int][]term
}

func newFoldedBatch(b *batch) *foldedBatch {
	f := &foldedBatch{b, make([]total, len(b.statement.partials))}
	for i := range f.totals {
		p, t := &b.statement.partials[i], &f.totals[i]
		t.partial = p
		t.rest = map[int][]term{}
		if p.input == nil {
			t.need = b.statement.count
			continue
		}
		if p.isLocal {
			p.total = output{at: -1, field: b.statement.total(Decimal)}
		}
		t.reader = p.input.NewReader()
		t.need = len(b.columns)
		b.columns = append(b.columns, column{output: p.total})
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
	return t.picker.Numbers(source.Numbers{Vector: &t.vector, Faults: t.faults}, rows)
}

// deliver visits the groups, and then the further terms of their sums.
func (f *foldedBatch) deliver(visit source.Visit) error {
	for i := range f.totals {
		f.settle(&f.totals[i])
	}
	if err := visit(0, f); err != nil {
		return err
	}
	groups := f.unfinished()
	if len(groups) == 0 {
		return nil
	}
	f.keep(groups)
	for i := range f.totals {
		f.totals[i].takeRest(groups)
	}
	return visit(0, f)
}

// unfinished lists each row once for each further term of its longest sum.
func (f *foldedBatch) unfinished() (groups source.Rows) {
	terms := make([]int, f.rows)
	for i := range f.totals {
		for row, rest := range f.totals[i].rest {
			terms[row] = max(terms[row], len(rest))
		}
	}
	for row, count := range terms {
		for range count {
			groups = append(groups, uint32(row))
		}
	}
	return groups
}

// takeRest makes the rows that stand for no facts, and only complete the sums of
// those groups. They keep their group's faults, to be left out along with it.
func (t *total) takeRest(groups source.Rows) {
	t.faults = slices.Clone(t.picker.Numbers(source.Numbers{Vector: &t.vector, Faults: t.faults}, groups).Faults)
	t.vector.Resize(0)
	t.vector.Resize(len(groups))
	for row, group := range groups {
		if rest := t.rest[int(group)]; len(rest) > 0 {
			rest[0].store(&t.vector, row)
			t.rest[int(group)] = rest[1:]
		} else {
			t.clear(row)
		}
	}
}

// settle works a partial out for all rows.
func (f *foldedBatch) settle(t *total) {
	clear(t.rest)
	t.faults = t.faults[:0]
	t.vector.Reset(0)
	t.vector.Resize(f.rows)
	if t.Func == formula.Sum {
		f.readSums(t)
	} else {
		served := f.batch.Numbers(t.need, nil)
		t.vector.Rescale(served.Scale)
		for row := range f.rows {
			t.vector.SetFrom(row, served.Vector, row)
		}
		t.faults = append(t.faults, served.Faults...)
	}
	if t.input == nil {
		return
	}
	if t.mask != nil {
		f.applyMask(t)
	}
	f.settleOdd(t)
	slices.SortStableFunc(t.faults, func(a, b source.Fault) int { return a.Row - b.Row })
	t.faults = slices.CompactFunc(t.faults, func(a, b source.Fault) bool { return a.Row == b.Row })
	for _, fault := range t.faults {
		t.vector.SetEmpty(fault.Row)
		delete(t.rest, fault.Row)
	}
}

func (f *foldedBatch) readSums(t *total) {
	read := exactTerms
	if t.total.field.Type.isFloat() {
		read = limbTerms
	}
	for row := range f.rows {
		printed := f.value(&f.columns[t.need], row)
		if printed != "" && !f.isOdd(t, row) {
			terms, err := read(printed)
			t.setSum(row, terms, err)
		}
	}
}

func (f *foldedBatch) applyMask(t *total) {
	holds := t.mask.Numbers(f.batch, nil)
	for row := range f.rows {
		if holds.IsEmpty(row) {
			t.clear(row)
		}
	}
	t.faults = append(t.faults, holds.Faults...)
}

// isOdd reports whether a row came with its inputs, to be worked out here.
func (f *foldedBatch) isOdd(t *total, row int) bool {
	return t.isLocal || f.value(&f.columns[f.statement.odd], row) != ""
}

// settleOdd works out the rows whose inputs were sent. Even where there are none,
// this gives the result the scale and form that the formula has on its columns.
func (f *foldedBatch) settleOdd(t *total) {
	odd := source.Rows{}
	for row := range f.rows {
		if f.isOdd(t, row) {
			odd = append(odd, uint32(row))
		}
	}
	// What the server made of an odd row does not count, and neither do its faults.
	t.faults = slices.DeleteFunc(t.faults, func(fault source.Fault) bool { return f.isOdd(t, fault.Row) })
	values, counts := t.reader.Numbers(f.batch, odd), f.batch.Numbers(f.statement.count, nil)
	if t.Func != formula.Count {
		t.vector.Rescale(values.Scale)
		if values.Form == decimal.Float && !values.IsMixed() && (t.isLocal || t.total.field.Type.isFloat()) {
			t.vector.Widen(decimal.Float)
		}
	}
	for _, fault := range values.Faults {
		t.faults = append(t.faults, source.Fault{Row: int(odd[fault.Row]), Err: fault.Err})
	}
	for i, row := range odd {
		t.set(int(row), values, i, counts.Decimal(int(row)))
	}
}

func (t *total) clear(row int) {
	delete(t.rest, row)
	t.vector.SetEmpty(row)
	if t.Func == formula.Count {
		t.vector.Set(row, decimal.Decimal{})
	}
}

// set gives a row the total of so many facts that all have the same value.
func (t *total) set(row int, values source.Numbers, at int, facts decimal.Decimal) {
	switch {
	case values.IsEmpty(at):
		t.clear(row)
	case t.Func == formula.Count:
		t.vector.Set(row, facts)
	case t.Func != formula.Sum:
		t.vector.SetFrom(row, values.Vector, at)
	default:
		terms, err := repeatedTerms(values, at, facts)
		t.setSum(row, terms, err)
	}
}

func (t *total) setSum(row int, terms []term, err error) {
	if err != nil {
		t.faults = append(t.faults, source.Fault{Row: row, Err: fmt.Errorf("in %s, %w", t.Aggregate, err)})
		return
	}
	terms[0].store(&t.vector, row)
	if len(terms) > 1 {
		t.rest[row] = terms[1:]
	}
}

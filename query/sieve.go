package query

import (
	"cmp"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A sieve is a table's filters, which must all hold.
type sieve struct {
	where      []Filter
	tests      []test
	watches    []*watch
	conditions []source.Condition
	workers    []sieveWorker
}

type sieveWorker struct {
	mask   []uint64
	rows   []uint32
	passes []uint32
	all    bool // the rows are all that the batch has
}

// A test is one filter at work.
type test interface {
	// narrow appends to passed the picked rows that pass, and may overwrite those.
	// A row that cannot be judged passes, with a fault among the doubts.
	narrow(r *reader, rows source.Rows, passed []uint32, doubts *[]source.Fault) []uint32
}

// A siftingBatch can test a column of text without giving its codes.
type siftingBatch interface {
	// Sift clears the bit of every row whose code is not accepted, or declines.
	Sift(need int, accept func(*source.Dict) []bool, mask []uint64) bool
}

func (s *scan) newSieve(where []Filter) (*sieve, error) {
	v := &sieve{where: where, workers: make([]sieveWorker, s.options.Threads)}
	for _, filter := range where {
		if err := v.add(s, filter); err != nil {
			return nil, placed(filter.At, fmt.Errorf("where %s: %w", filter.Name, err))
		}
	}
	return v, nil
}

// is reports whether the sieve has just these filters.
func (v *sieve) is(where []Filter) bool {
	return slices.EqualFunc(v.where, where, func(a, b Filter) bool {
		a.At = b.At
		return reflect.DeepEqual(a, b)
	})
}

// hints are conditions that the rows which pass all meet.
func (v *sieve) hints() []source.Condition { return v.conditions }

// sift returns the rows that pass. They are valid until its next call.
func (v *sieve) sift(r *reader, doubts *[]source.Fault) (rows source.Rows) {
	w := &v.workers[r.worker]
	if w.all = len(v.tests) == 0; w.all {
		return nil
	}
	w.rows = mem.Reserve(w.rows[:0], r.batch.Len()+1)
	for _, watch := range v.watches {
		if watch.test > 0 && !watch.isSettled() { // a value occurs also in rows that other filters reject
			v.tests[watch.test].narrow(r, nil, w.rows[:0], new([]source.Fault))
		}
	}
	rest := v.tests
	if batch, ok := r.batch.(siftingBatch); ok {
		if rest = v.siftByMask(r, batch); len(rest) < len(v.tests) {
			rows = w.unmask()
		}
	}
	for _, t := range rest {
		rows = t.narrow(r, rows, w.rows[:0], doubts)
	}
	w.rows = rows
	return rows
}

// siftByMask has the batch do the tests that it can, and returns the others.
func (v *sieve) siftByMask(r *reader, batch siftingBatch) (rest []test) {
	w, size := &v.workers[r.worker], r.batch.Len()
	w.mask = mem.Sized(w.mask, (size+63)/64)
	for word := range w.mask {
		w.mask[word] = ^uint64(0) >> max(0, 64*(word+1)-size)
	}
	for _, t := range v.tests {
		if byText, ok := t.(*textTest); !ok || !byText.sift(r, batch, w.mask) {
			rest = append(rest, t)
		}
	}
	return rest
}

func (w *sieveWorker) unmask() source.Rows {
	rows := w.rows[:0]
	for i, word := range w.mask {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// slip returns the error for a value that never occurred while a look-alike did.
func (v *sieve) slip() error {
	for _, w := range v.watches {
		if err := w.slip(); err != nil {
			return err
		}
	}
	return nil
}

// read implements [key] in a feed of several sieves: 1 for the facts that pass this one, else 0.
func (v *sieve) read(r *reader, rows source.Rows) ([]uint32, bool) {
	w := &v.workers[r.worker]
	w.passes = mem.Sized(w.passes, r.size(rows))
	for i, passed := 0, w.rows; i < len(w.passes); i++ {
		for len(passed) > 0 && int(passed[0]) < rowAt(rows, i) {
			passed = passed[1:]
		}
		if w.passes[i] = 0; w.all || len(passed) > 0 && int(passed[0]) == rowAt(rows, i) {
			w.passes[i] = 1
		}
	}
	return w.passes, false
}

func (v *sieve) columns() []string { return nil }

func (v *sieve) seal() {}

// String writes the filter for people.
func (f Filter) String() string {
	is := " is "
	if f.Not {
		is = " is not "
	}
	if f.isRange() {
		return f.Name + is + "from " + cmp.Or(f.Min, "any") + " to " + cmp.Or(f.Max, "any")
	}
	return f.Name + is + strings.Join(f.Values, " or ")
}

func (f Filter) isRange() bool { return f.Min != "" || f.Max != "" }

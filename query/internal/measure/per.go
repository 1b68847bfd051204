package measure

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Per is the key of sum(shipping per order). It numbers the orders that have a
// value, and keeps that one value for each. The comments here call any such thing an order.
type Per struct {
	values *Input
	keys   []*Identity
	name   string // of the key, for errors
}

type perOf struct {
	aggregate string
	facts     any
}

// Per returns the key that all aggregates of one value per one key share. Tables with
// other filters pass other facts, since order 7 of last year may differ from this year's.
func (s *Inputs) Per(a formula.Aggregate, facts any) *Per {
	values := formula.Aggregate{Func: formula.Sum, Value: a.Value, Where: a.Where}
	return once(s.pers, perOf{values.String() + a.PerKey(), facts}, func() *Per {
		k := &Per{values: &Input{Aggregate: values}, name: a.PerKey()}
		for _, key := range a.Per {
			k.keys = append(k.keys, s.Identity(formula.Aggregate{Func: formula.Distinct, Value: key}))
		}
		s.Keys = append(s.Keys, k)
		return k
	})
}

// Values is the input that counts once for each order.
func (k *Per) Values() *Input { return k.values }

// Columns implements [pass.Key].
func (k *Per) Columns() []string {
	columns := columnsOf(k.values.Aggregate)
	for _, key := range k.keys {
		columns = append(columns, key.Columns()...)
	}
	return columns
}

// Start implements [pass.Key].
func (k *Per) Start(p *pass.Pass) (pass.KeyReader, error) {
	r := k.reader(p)
	for _, key := range k.keys {
		ids, err := key.Start(p)
		if err != nil {
			return nil, err
		}
		r.keys = append(r.keys, ids)
	}
	return r, r.values.Compile(&p.Request)
}

// Codes returns the order of each id, after the pass.
func (k *Per) Codes(p *pass.Pass) []uint32 { return k.reader(p).orderOf }

// Size is above every order, after the pass.
func (k *Per) Size(p *pass.Pass) int { return k.reader(p).valueOf.Len() }

// Conflict returns the error for the first fact that gives its order a second value, or nil.
func (k *Per) Conflict(p *pass.Pass) error {
	conflict := k.reader(p).conflict
	if conflict == nil {
		return nil
	}
	return conflict
}

func (k *Per) reader(p *pass.Pass) *perReader {
	return pass.Working(p, k, func() *perReader {
		return &perReader{Per: k, values: k.values.Reader(p), workers: make([]perWorker, p.Workers())}
	})
}

// In a perReader, each worker numbers the orders that it meets. Finish makes one list of them.
type perReader struct {
	*Per
	values  *Reader
	keys    []pass.KeyReader
	workers []perWorker

	orderOf  []uint32       // by id
	valueOf  decimal.Vector // by order
	conflict *source.Error
}

type perWorker struct {
	numbers dictionary.Table
	// These have the key, the value and the place of each order's first fact, by number.
	keys   []uint32
	values decimal.Vector
	places pass.Places
	// conflict is the worker's first. Another worker may yet show an earlier one.
	conflict *source.Error

	pending dictionary.List
	columns [][]uint32
	key     []uint32
	entries []int
	ids     []uint32
}

func (r *perReader) Read(c *pass.Cursor, rows source.Rows) (ids []uint32, omits bool) {
	w, values := &r.workers[c.Worker], &r.values.read(c, rows, nil).Values
	w.columns = w.columns[:0]
	for _, key := range r.keys {
		column, _ := key.Read(c, rows)
		w.columns = append(w.columns, column)
	}
	w.ids, w.entries = mem.Sized(w.ids, values.Len()), w.entries[:0]
	for entry := range w.ids {
		w.ids[entry] = cube.Omitted
		switch {
		case values.IsEmpty(entry):
		case slices.Contains(w.keyAt(entry), cube.Omitted):
			err := &source.ValueError{Column: r.name, Problem: fmt.Sprintf("is empty, so %s cannot count once per %s", r.values.Value, r.name)}
			c.RefuseValues(rows, source.Fault{Row: entry, Err: err})
		default:
			w.pending.Close(append(w.pending.Open(), mem.Bytes(w.key)...))
			w.entries = append(w.entries, entry)
		}
	}
	next := w.numbers.Len()
	numbers := w.pending.AddTo(&w.numbers)
	w.values.Resize(w.numbers.Len())
	for i, number := range numbers {
		entry := w.entries[i]
		switch {
		case int(number) == next:
			w.keys = append(w.keys, w.keyAt(entry)...)
			w.values.SetFrom(next, values, entry)
			w.places.Append(c.Batch.Place(sourcekit.RowAt(rows, entry)))
			next++
		case w.conflict == nil && !sameValue(&w.values, int(number), values, entry):
			w.conflict = r.twoValues(c.Batch.Place(sourcekit.RowAt(rows, entry)), values, entry, &w.values, int(number))
		}
		w.ids[entry] = number*uint32(len(r.workers)) + uint32(c.Worker)
	}
	return w.ids, len(w.entries) < len(w.ids)
}

func (w *perWorker) keyAt(entry int) []uint32 {
	w.key = w.key[:0]
	for _, column := range w.columns {
		w.key = append(w.key, column[entry])
	}
	return w.key
}

func sameValue(a *decimal.Vector, i int, b *decimal.Vector, j int) bool {
	if a.Form == decimal.Narrow && b.Form == decimal.Narrow && a.Scale == b.Scale {
		return a.Ints[i] == b.Ints[j]
	}
	x, xIsExact := a.Exact(i)
	y, yIsExact := b.Exact(j)
	if xIsExact && yIsExact {
		return x.Cmp(y) == 0
	}
	return a.Float64(i) == b.Float64(j)
}

func (r *perReader) twoValues(at source.Place, later *decimal.Vector, i int, earlier *decimal.Vector, j int) *source.Error {
	problem := fmt.Sprintf("differs from the %s of an earlier fact with the same %s, so it cannot count once per %[2]s", earlier.Append(nil, j, 0), r.name)
	return &source.Error{Place: at, Err: &source.ValueError{Column: r.values.Value.String(), Value: string(later.Append(nil, i, 0)), Problem: problem}}
}

// A firstFact is a worker, and its number for an order.
type firstFact struct{ worker, number uint32 }

var noFact = firstFact{worker: cube.Omitted}

func (r *perReader) Finish() {
	firsts := r.numberOrders()
	r.valueOf.Reset(len(firsts))
	for order, first := range firsts {
		if first != noFact {
			r.valueOf.SetFrom(order, &r.workers[first.worker].values, int(first.number))
		}
	}
	for i := range r.workers {
		w := &r.workers[i]
		r.noteConflict(w.conflict)
		for number := range w.values.Len() { // in the order of the facts, so the first will do
			order := int(r.orderOf[number*len(r.workers)+i])
			if !sameValue(&w.values, number, &r.valueOf, order) {
				r.noteConflict(r.twoValues(w.places.At(number), &w.values, number, &r.valueOf, order))
				break
			}
		}
	}
	r.workers = nil
}

// numberOrders fills in orderOf, and returns the earliest fact of each order. Some numbers go to no order.
func (r *perReader) numberOrders() (firsts []firstFact) {
	most := 0
	for i := range r.workers {
		most = max(most, r.workers[i].values.Len())
	}
	r.orderOf = mem.Make[uint32](most * len(r.workers))
	orders := new(numbering)
	_ = parallel.Each(context.Background(), len(r.workers), len(r.workers), func(_, i int) error {
		r.workers[i].numberKeys(orders, len(r.keys))
		return nil
	})
	firsts = slices.Repeat([]firstFact{noFact}, orders.size())
	for i := range r.workers {
		for number, order := range r.workers[i].ids {
			r.orderOf[number*len(r.workers)+i] = order
			own := firstFact{uint32(i), uint32(number)}
			if firsts[order] == noFact || r.placeOf(own).Compare(r.placeOf(firsts[order])) < 0 {
				firsts[order] = own
			}
		}
	}
	return firsts
}

// numberKeys leaves in ids the order of each of the worker's numbers. A key has so many parts.
func (w *perWorker) numberKeys(orders *numbering, parts int) {
	w.ids = mem.Sized(w.ids, w.values.Len())
	for first := 0; first < len(w.ids); first += cube.ChunkSize {
		end := min(first+cube.ChunkSize, len(w.ids))
		for key := range slices.Chunk(w.keys[first*parts:end*parts], parts) {
			w.pending.Close(append(w.pending.Open(), mem.Bytes(key)...))
		}
		orders.addAll(w.pending.Take(), w.ids[first:end], 0)
	}
}

func (r *perReader) placeOf(f firstFact) source.Place {
	return r.workers[f.worker].places.At(int(f.number))
}

func (r *perReader) noteConflict(conflict *source.Error) {
	if conflict != nil && (r.conflict == nil || conflict.Place.Compare(r.conflict.Place) < 0) {
		r.conflict = conflict
	}
}

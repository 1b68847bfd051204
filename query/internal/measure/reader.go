package measure

import (
	"errors"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/ints"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Reader is an [Input] at work in one pass. Its values either come from the
// source, which has added them up, or from its formula.
type Reader struct {
	*Input
	counts, grossed, weights *Reader

	need     int // where a source that folds delivers the input, or -1
	compiled *formula.Input
	workers  []readerWorker
}

type readerWorker struct {
	formula *formula.Reader
	state   state.Numbers // a cell per fact
	exact   decimal.Vector
	counts  []int64
	ones    []int64
	extent  Extent
	files   map[int]string // by part, for places
}

// A Cache has the inputs that a worker has read for some rows.
type Cache map[*Reader]*state.Numbers

// Reader returns the input's working half.
func (in *Input) Reader(p *pass.Pass) *Reader {
	if in == nil {
		return nil
	}
	return pass.Working(p, in, func() *Reader {
		return &Reader{
			Input: in, counts: in.counts.Reader(p), grossed: in.grossed.Reader(p), weights: in.weights.Reader(p),
			need: -1, workers: make([]readerWorker, p.Workers()),
		}
	})
}

// ExpectAt says at which need a source that adds up its rows delivers the input.
func (r *Reader) ExpectAt(need int) { r.need = need }

// Compile has the input worked out from columns, which it adds to a request.
func (r *Reader) Compile(request *source.Request) (err error) {
	if r.countsAll() || r.counts != nil {
		return nil
	}
	r.compiled, err = r.Aggregate.Compile(request)
	return err
}

// Check takes the outcome of the scan, and returns that or an earlier error of the formula's.
func (r *Reader) Check(outcome error) error {
	if r.compiled == nil {
		return outcome
	}
	return r.compiled.Check(outcome)
}

// Read returns the picked rows as a state with a cell for each.
func (r *Reader) Read(c *pass.Cursor, rows source.Rows, cache Cache) *state.Numbers {
	if cache[r] == nil {
		cache[r] = r.read(c, rows, cache)
	}
	return cache[r]
}

func (r *Reader) read(c *pass.Cursor, rows source.Rows, cache Cache) *state.Numbers {
	w := &r.workers[c.Worker]
	switch {
	case r.isPlace:
		w.state.Values = decimal.Vector{Ints: w.places(c, rows)}
	case r.grossed != nil:
		r.grossUp(&w.state.Values, c, rows, cache)
		w.extent.cover(&w.state.Values)
	case r.counts != nil && !c.Folded:
		w.state.Values = decimal.Vector{Ints: w.countValues(&r.counts.Read(c, rows, cache).Values)}
	case r.Func == formula.Count:
		w.state.Values = decimal.Vector{Ints: r.Counts(c, rows)}
	default:
		numbers := r.numbers(c, rows)
		if sums, ok := numbers.Unrounded.(*state.Numbers); ok && r.Func == formula.Sum {
			w.extent.coverSums(sums)
			return sums
		}
		w.state.Values = *w.exactIfAll(numbers.Vector)
		w.extent.cover(&w.state.Values)
	}
	return &w.state
}

// exactIfAll returns the values as exact numbers, if they are floats only through rows
// that were not picked. A 1e40 that a filter leaves out must not round the other facts,
// since a server or a skipped row group would never have shown it.
func (w *readerWorker) exactIfAll(values *decimal.Vector) *decimal.Vector {
	if values.Form != decimal.Float || !values.IsMixed() && values.Len() > 0 {
		return values
	}
	w.extent.floatIfEmpty = true
	w.exact.Reset(values.Len())
	w.exact.Rescale(values.Scale)
	for row := range values.Len() {
		if value, ok := values.Exact(row); ok {
			w.exact.Set(row, value)
		} else if !values.IsEmpty(row) {
			return values
		}
	}
	return &w.exact
}

func (r *Reader) numbers(c *pass.Cursor, rows source.Rows) source.Numbers {
	var numbers source.Numbers
	if c.Folded && r.need >= 0 {
		numbers = c.Batch.Numbers(r.need, rows)
	} else {
		w := &r.workers[c.Worker]
		if w.formula == nil {
			w.formula = r.compiled.NewReader()
		}
		numbers = w.formula.Numbers(c.Batch, rows)
	}
	c.RefuseValues(rows, numbers.Faults...)
	return numbers
}

// Counts returns what each picked row adds to a count.
func (r *Reader) Counts(c *pass.Cursor, rows source.Rows) []int64 {
	w, size := &r.workers[c.Worker], c.Size(rows)
	switch {
	case c.Folded:
		values := r.numbers(c, rows)
		w.counts = mem.Zeroed(w.counts, size)
		for row := range w.counts {
			if !values.IsEmpty(row) {
				w.counts[row], _ = values.Decimal(row).Scaled(0)
			}
		}
		return w.counts
	case r.countsAll():
		return w.oneEach(size)
	}
	return w.countValues(r.numbers(c, rows).Vector)
}

func (w *readerWorker) oneEach(rows int) []int64 {
	for len(w.ones) < rows {
		w.ones = append(w.ones, 1)
	}
	return w.ones[:rows]
}

// countValues gives 1 for each value, and 0 where there is none.
func (w *readerWorker) countValues(values *decimal.Vector) []int64 {
	if values.Form == decimal.Narrow && ints.IsFull(values.Ints) {
		return w.oneEach(values.Len())
	}
	counts := mem.Sized(w.counts, values.Len())
	w.counts = counts
	if values.Form == decimal.Narrow {
		for row, value := range values.Ints {
			counts[row] = int64(mem.Bit(value != decimal.EmptyInt))
		}
		return counts
	}
	for row := range counts {
		counts[row] = int64(mem.Bit(!values.IsEmpty(row)))
	}
	return counts
}

// grossUp multiplies each value, or each 1 of a count, by the fact's sampling weight.
func (r *Reader) grossUp(products *decimal.Vector, c *pass.Cursor, rows source.Rows, cache Cache) {
	values := &r.grossed.Read(c, rows, cache).Values
	weights := &r.weights.Read(c, rows, cache).Values
	amounts := disclosure.Amounts{Count: r.grossed.Func == formula.Count, Plain: values, Grossed: products}
	amounts.GrossUp(weights, func(row int, err error) {
		if errors.Is(err, disclosure.ErrWeight) {
			err = &source.ValueError{Column: r.weights.Value.Text, Value: string(weights.Append(nil, row, 0)), Problem: err.Error()}
		}
		c.RefuseValues(rows, source.Fault{Row: row, Err: err})
	})
}

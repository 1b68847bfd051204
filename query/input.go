package query

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// An input gives the value that each fact brings to a sum, a count, a minimum or a maximum.
type input struct {
	formula.Aggregate
	// of is set for the count under a mean, which counts that input's values.
	of *input
	// grossing is set for an input that is another times the sampling weight.
	grossing *grossing
	// need is where a source that folds delivers the input, or -1 for one that
	// makes a key. Otherwise compiled works it out.
	need     int
	compiled *formula.Input
	workers  []inputWorker
}

type inputWorker struct {
	reader *formula.Reader
	state  state.Numbers // a cell per fact
	counts []int64
	ones   []int64
	extent extent
}

// An extent is what a column's values need, to be printed and added exactly.
type extent struct {
	scale, wholeDigits int
	float              bool
}

func (e *extent) cover(other extent) {
	*e = extent{max(e.scale, other.scale), max(e.wholeDigits, other.wholeDigits), e.float || other.float}
}

// extentOf returns no fewer whole digits than are known already.
func extentOf(values *decimal.Vector, known int) extent {
	e := extent{scale: values.Scale, float: values.Form == decimal.Float}
	switch values.Form {
	case decimal.Narrow:
		for e.wholeDigits = known; ; e.wholeDigits++ {
			if bound, ok := decimal.New(1, 0).Scaled(values.Scale + e.wholeDigits); !ok || allBelow(values.Ints, bound) {
				break
			}
		}
	case decimal.Wide:
		for row, value := range values.Decimals {
			if !values.IsEmpty(row) {
				e.wholeDigits = max(e.wholeDigits, value.WholeDigits())
			}
		}
	}
	return e
}

// allBelow reports whether every value that is not empty is smaller in size than the bound.
func allBelow(values []int64, bound int64) bool {
	shift, width := uint64(bound-1), uint64(2*bound-1)
	for _, value := range values {
		if uint64(value)+shift >= width && value != decimal.EmptyInt {
			return false
		}
	}
	return true
}

// input returns the scan's one input for an aggregate.
func (s *scan) input(aggregate formula.Aggregate) *input {
	for _, in := range s.inputs {
		if in.of == nil && in.String() == aggregate.String() {
			return in
		}
	}
	s.inputs = append(s.inputs, s.newInput(aggregate))
	return s.inputs[len(s.inputs)-1]
}

// countOf returns the input that counts the values of another.
func (s *scan) countOf(values *input) *input {
	if i := slices.IndexFunc(s.inputs, func(in *input) bool { return in.of == values }); i >= 0 {
		return s.inputs[i]
	}
	counter := s.newInput(formula.Aggregate{Func: formula.Count, Value: values.Value, Where: values.Where})
	counter.of = values
	s.inputs = append(s.inputs, counter)
	return counter
}

func (s *scan) newInput(aggregate formula.Aggregate) *input {
	return &input{Aggregate: aggregate, workers: make([]inputWorker, s.options.Threads)}
}

func (in *input) countsAll() bool { return in.Value == nil && in.Where == nil }

func (in *input) compile(request *source.Request) (err error) {
	if in.countsAll() || in.of != nil {
		return nil
	}
	in.compiled, err = in.Compile(request)
	return err
}

// read returns the picked rows as a state with a cell for each. Known has the
// inputs that were read for these rows already.
func (in *input) read(r *reader, rows source.Rows, known map[*input]*state.Numbers) *state.Numbers {
	w := &in.workers[r.worker]
	switch {
	case in.grossing != nil:
		in.grossing.multiply(&w.state.Values, r, rows, known)
		w.extent.cover(extentOf(&w.state.Values, w.extent.wholeDigits))
	case in.of != nil && !r.folded:
		if known[in.of] == nil {
			known[in.of] = in.of.read(r, rows, known)
		}
		w.state.Values = decimal.Vector{Ints: w.countValues(&known[in.of].Values)}
	case in.Func == formula.Count:
		w.state.Values = decimal.Vector{Ints: in.counted(r, rows)}
	default:
		w.state.Values = *in.numbers(r, rows)
		w.extent.cover(extentOf(&w.state.Values, w.extent.wholeDigits))
	}
	return &w.state
}

func (in *input) numbers(r *reader, rows source.Rows) *decimal.Vector {
	var numbers source.Numbers
	if w := &in.workers[r.worker]; r.folded && in.need >= 0 {
		numbers = r.batch.Numbers(in.need, rows)
	} else {
		if w.reader == nil {
			w.reader = in.compiled.NewReader()
		}
		numbers = w.reader.Numbers(r.batch, rows)
	}
	r.blame(rows, numbers.Faults)
	return numbers.Vector
}

// counted returns what each picked row adds to a count.
func (in *input) counted(r *reader, rows source.Rows) []int64 {
	w, size := &in.workers[r.worker], r.size(rows)
	switch {
	case r.folded:
		values := in.numbers(r, rows)
		w.counts = mem.Sized(w.counts, size)
		for row := range w.counts {
			if w.counts[row] = 0; !values.IsEmpty(row) {
				w.counts[row], _ = values.Decimal(row).Scaled(0)
			}
		}
		return w.counts
	case in.countsAll():
		for len(w.ones) < size {
			w.ones = append(w.ones, 1)
		}
		return w.ones[:size]
	}
	return w.countValues(in.numbers(r, rows))
}

// countValues gives 1 for each value, and 0 where there is none.
func (w *inputWorker) countValues(values *decimal.Vector) []int64 {
	counts := mem.Sized(w.counts, values.Len())
	if w.counts = counts; values.Form == decimal.Narrow {
		for row, value := range values.Ints {
			counts[row] = int64(min(uint64(value)^1<<63, 1))
		}
		return counts
	}
	for row := range counts {
		if counts[row] = 1; values.IsEmpty(row) {
			counts[row] = 0
		}
	}
	return counts
}

// extent covers all the values that were read.
func (in *input) extent() (all extent) {
	for i := range in.workers {
		all.cover(in.workers[i].extent)
	}
	if in.Func == formula.Sum && all.scale+all.wholeDigits > decimal.MaxDigits {
		all.float = true
	}
	return all
}

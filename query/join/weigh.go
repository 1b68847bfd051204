package join

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// maxCount is the most rows that a fold may stand for, so that counts stay within 64 bits.
const maxCount = 1_000_000_000_000_000_000

var errTooMany = fmt.Errorf("the joins make more than %d rows; check that on compares the right columns", int64(maxCount))

// A weigher works out the partials of a batch whose rows each stand for many.
//
// A row has factors: sets of rows that were added up. It stands for every way to
// take one row from each, so its weight is the product of their counts, and the
// sum that one factor holds is multiplied by the counts of all the others.
type weigher struct {
	plan    *plan
	batch   *batch
	readers []*formula.Reader
	// faults are by partial.
	faults [][]source.Fault

	factors []factor
	weights []int64
	others  []decimal.Decimal
	read    state.Numbers
	flags   decimal.Vector
}

// A factor gives each row of the batch a cell, and each cell a count.
type factor struct {
	cells  []uint32
	counts []int64
}

func (p *plan) newWeigher(b *batch) *weigher {
	w := &weigher{plan: p, batch: b, factors: make([]factor, len(b.steps)+1)}
	w.readers, w.faults = make([]*formula.Reader, len(p.partials)), make([][]source.Fault, len(p.partials))
	for i, a := range p.partials {
		home := p.facts()
		if len(a.owners) == 1 && a.owners[0].summed {
			home = a.owners[0]
		}
		if a.input != nil && home == b.driver {
			w.readers[i] = a.input.NewReader()
		}
	}
	return w
}

func (w *weigher) hasFaults() bool {
	return slices.ContainsFunc(w.faults, func(faults []source.Fault) bool { return len(faults) > 0 })
}

// addTo adds each row of the batch to its cell of the totals.
func (w *weigher) addTo(t *totals, cells []uint32) error {
	w.findFactors()
	if err := w.multiply(); err != nil {
		return err
	}
	counts := t.counts.Values.Ints
	for row, cell := range cells {
		counts[cell] += w.weights[row]
	}
	for i, a := range w.plan.partials {
		values, own := w.find(i)
		if values == nil {
			continue
		}
		t.value(i, a.Func).Merge(cells, values, own.cells, w.without(own))
	}
	return nil
}

// findFactors fills in a factor for each step that is summed, and for facts that are.
func (w *weigher) findFactors() {
	b := w.batch
	if w.plan.handed != nil && b.driver == w.plan.facts() {
		counts := w.handed(0)
		f := &w.factors[0]
		f.cells, f.counts = cube.Sequence(b.length), mem.Sized(f.counts, b.length)
		for row := range f.counts {
			f.counts[row], _ = counts.Decimal(row).Scaled(0)
		}
	}
	for _, s := range b.steps {
		if f := &w.factors[s.slot]; s.totals != nil {
			f.cells, f.counts = gather(f.cells, s.cells, b.at[s.slot]), s.totals.counts.Values.Ints
		}
	}
}

// handed reads a partial that the facts worked out.
func (w *weigher) handed(offset int) source.Numbers {
	return w.batch.driven.Numbers(len(w.batch.driver.needs)+offset, w.batch.at[0])
}

// multiply works out the weights, and keeps their total within the limit.
func (w *weigher) multiply() error {
	w.weights = mem.Sized(w.weights, w.batch.length)
	weights := w.weights
	for row := range weights {
		weights[row] = 1
	}
	for _, f := range w.factors {
		for row, cell := range f.cells {
			high, low := bits.Mul64(uint64(weights[row]), uint64(f.counts[cell]))
			if high != 0 || low > maxCount {
				return errTooMany
			}
			weights[row] = int64(low)
		}
	}
	var sum int64
	for _, weight := range weights {
		if sum += weight; sum > maxCount {
			return errTooMany
		}
	}
	if total := &w.batch.counted; total.Load() > maxCount || total.Add(sum) > maxCount {
		return errTooMany
	}
	return nil
}

// find returns the values of a partial, if the batch has them, and the factor that holds them.
func (w *weigher) find(i int) (*state.Numbers, factor) {
	b, a := w.batch, &w.plan.partials[i]
	for _, s := range b.steps {
		if s.totals != nil && s.totals.values[i] != nil {
			return s.totals.values[i], w.factors[s.slot]
		}
	}
	var numbers source.Numbers
	own := factor{cells: cube.Sequence(b.length)}
	switch {
	case w.readers[i] != nil:
		if numbers = w.readers[i].Numbers(b, nil); a.Func == formula.Count {
			numbers.Vector = w.flag(numbers.Vector)
		}
	case a.offset > 0 && b.driver == w.plan.facts():
		numbers, own = w.handed(a.offset), w.factors[0]
	default:
		return nil, own
	}
	w.faults[i] = append(w.faults[i][:0], numbers.Faults...)
	if sums, ok := numbers.Unrounded.(*state.Numbers); ok && a.Func == formula.Sum {
		return sums, own
	}
	w.read.Values = *numbers.Vector
	return &w.read, own
}

// flag gives 1 for each value that is there, and 0 for the others.
func (w *weigher) flag(values *decimal.Vector) *decimal.Vector {
	w.flags.Shape(decimal.Narrow, 0, values.Len())
	for row := range w.flags.Ints {
		if w.flags.Ints[row] = 1; values.IsEmpty(row) {
			w.flags.Ints[row] = 0
		}
	}
	return &w.flags
}

// without returns each row's weight without one factor's count, or nil if all are 1.
func (w *weigher) without(own factor) []decimal.Decimal {
	w.others = mem.Sized(w.others, len(w.weights))
	plain := true
	for row, weight := range w.weights {
		if own.counts != nil {
			weight /= own.counts[own.cells[row]]
		}
		w.others[row], plain = decimal.New(weight, 0), plain && weight == 1
	}
	if plain {
		return nil
	}
	return w.others
}

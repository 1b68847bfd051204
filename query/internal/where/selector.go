package where

import (
	"math/bits"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Selector is a [Set] at work in one pass.
type Selector struct {
	// Hints are conditions that all the rows which pass meet. A source may skip rows by them.
	Hints []source.Condition

	testers []tester
	workers []selectorWorker
}

type selectorWorker struct {
	mask     []uint64
	rows     []uint32
	outcomes []uint32
}

// A tester is one filter at work.
type tester interface {
	// narrow appends to passed the picked rows that pass, and may overwrite those.
	// A row that cannot be judged passes, with a fault among the doubts.
	narrow(c *pass.Cursor, rows source.Rows, passed []uint32, doubts *[]source.Fault) []uint32
}

// Selector returns the set's working half.
func (s *Set) Selector(p *pass.Pass) *Selector {
	return pass.Working(p, s, func() *Selector {
		selector := &Selector{workers: make([]selectorWorker, p.Workers())}
		for _, t := range s.tests {
			t.start(p, selector)
		}
		return selector
	})
}

// Select returns the rows that pass. They are valid until the worker's next call.
func (s *Selector) Select(c *pass.Cursor, doubts *[]source.Fault) (rows source.Rows) {
	if len(s.testers) == 0 {
		return nil
	}
	w := &s.workers[c.Worker]
	w.rows = mem.Reserve(w.rows[:0], c.Batch.Len()+1)
	rest := s.testers
	if batch, ok := c.Batch.(ability.Sifter); ok {
		rest = s.siftByMask(c, batch)
	}
	if len(rest) < len(s.testers) {
		rows = w.unmask()
	}
	for _, t := range rest {
		rows = t.narrow(c, rows, w.rows[:0], doubts)
	}
	w.rows = rows
	return rows
}

// siftByMask has the batch do the tests that it can, and returns the others.
func (s *Selector) siftByMask(c *pass.Cursor, batch ability.Sifter) (rest []tester) {
	w, size := &s.workers[c.Worker], c.Batch.Len()
	w.mask = mem.Sized(w.mask, (size+63)/64)
	for word := range w.mask {
		w.mask[word] = ^uint64(0) >> max(0, 64*(word+1)-size)
	}
	for _, t := range s.testers {
		if byText, ok := t.(*textTester); !ok || !byText.sift(c, batch, w.mask) {
			rest = append(rest, t)
		}
	}
	return rest
}

func (w *selectorWorker) unmask() source.Rows {
	rows := w.rows[:0]
	for i, word := range w.mask {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return rows
}

// Read implements [pass.KeyReader]. It follows [Selector.Select], for rows that may have passed another set.
func (s *Selector) Read(c *pass.Cursor, rows source.Rows) ([]uint32, bool) {
	w := &s.workers[c.Worker]
	w.outcomes = mem.Sized(w.outcomes, c.Size(rows))
	passed := w.rows
	for i := range w.outcomes {
		row := uint32(sourcekit.RowAt(rows, i))
		for len(passed) > 0 && passed[0] < row {
			passed = passed[1:]
		}
		w.outcomes[i] = uint32(mem.Bit(len(s.testers) == 0 || len(passed) > 0 && passed[0] == row))
	}
	return w.outcomes, false
}

// Finish implements [pass.KeyReader].
func (s *Selector) Finish() {}

// keep fills passed with the rows whose code passes, without a branch to mispredict.
func keep(passed []uint32, rows source.Rows, codes []uint32, passes []bool) []uint32 {
	if rows == nil {
		rows = cube.Sequence(len(codes))
	}
	passed = passed[:len(codes)]
	n := 0
	for i, code := range codes {
		passed[n] = rows[i]
		n += mem.Bit(passes[code])
	}
	return passed[:n]
}

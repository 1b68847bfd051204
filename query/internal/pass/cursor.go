package pass

import (
	"cmp"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// A Cursor is the batch that one worker is at, and what the stages have noted about its rows.
type Cursor struct {
	Worker int
	Batch  source.Batch
	// Folded says that the source added up its own rows. Counts then has how many
	// facts each row stands for.
	Folded bool
	Counts []int64

	faults  []Fault
	tallied []bool // by row, or empty
}

// A Fault is the problem of one of the batch's rows.
type Fault struct {
	source.Fault
	// InValue says that it is in what a measure reads.
	InValue bool
}

// MoveTo begins a batch.
func (c *Cursor) MoveTo(batch source.Batch) {
	c.Batch = batch
	c.faults = c.faults[:0]
	c.tallied = c.tallied[:0]
}

// Size is how many rows are picked.
func (c *Cursor) Size(rows source.Rows) int {
	if rows == nil {
		return c.Batch.Len()
	}
	return len(rows)
}

// Refuse notes a fault that counts among all the batch's rows.
func (c *Cursor) Refuse(fault source.Fault) { c.faults = append(c.faults, Fault{Fault: fault}) }

// RefuseValues notes faults in what a measure reads, which count among the picked rows.
func (c *Cursor) RefuseValues(rows source.Rows, faults ...source.Fault) {
	for _, fault := range faults {
		fault.Row = sourcekit.RowAt(rows, fault.Row)
		c.faults = append(c.faults, Fault{Fault: fault, InValue: true})
	}
}

// Refused counts the faults that were noted so far.
func (c *Cursor) Refused() int { return len(c.faults) }

// Forgive forgets all but that many of the first faults.
func (c *Cursor) Forgive(kept int) { c.faults = c.faults[:kept] }

// Faults returns those that were noted, in the order of the facts. One that two
// tables or measures have both met comes once.
func (c *Cursor) Faults() []Fault {
	slices.SortStableFunc(c.faults, func(a, b Fault) int { return cmp.Compare(a.Row, b.Row) })
	if c.Folded { // the rows are in no order
		slices.SortStableFunc(c.faults, func(a, b Fault) int { return c.Batch.Place(a.Row).Compare(c.Batch.Place(b.Row)) })
	}
	distinct := c.faults[:0]
	for _, fault := range c.faults {
		if !fault.repeats(distinct) {
			distinct = append(distinct, fault)
		}
	}
	c.faults = distinct
	return distinct
}

func (f Fault) repeats(earlier []Fault) bool {
	for _, other := range slices.Backward(earlier) {
		if other.Row != f.Row {
			break
		}
		if sameProblem(f.Err, other.Err) {
			return true
		}
	}
	return false
}

func sameProblem(a, b error) bool {
	var first, second *source.ValueError
	if errors.As(a, &first) && errors.As(b, &second) {
		return first.Column == second.Column && first.Problem == second.Problem
	}
	return errors.Is(b, a) || a.Error() == b.Error()
}

// Tally returns how many facts a row stands for, the first time that it is asked,
// and 0 after that. So a fact that two dimensions drop is counted as dropped once.
func (c *Cursor) Tally(row int) int64 {
	if len(c.tallied) == 0 {
		c.tallied = mem.Zeroed(c.tallied, c.Batch.Len())
	}
	if c.tallied[row] {
		return 0
	}
	c.tallied[row] = true
	if c.Folded {
		return c.Counts[row]
	}
	return 1
}

package query

import (
	"cmp"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// A reader is one worker of a scan, and the batch that it is at.
type reader struct {
	worker int
	batch  source.Batch
	folded bool
	// counts has, in a batch that the source folded, how many facts each row stands for.
	counts []int64
	// faults are the batch's problems, by its own rows.
	faults []fault
	// tallied marks the batch's rows that were counted as dropped. It may be empty.
	tallied  []bool
	suspects suspects

	facts int64
	_     [64]byte // keeps workers off each other's cache lines
}

// A fault is the problem of a row.
type fault struct {
	source.Fault
	// inValue says that it is in what a measure reads.
	inValue bool
}

// A faultyBatch has problems that belong to no column, such as a fact that a join cannot match.
type faultyBatch interface {
	Faults(rows source.Rows) []source.Fault
}

func (s *scan) visit(worker int, batch source.Batch) error {
	r := s.begin(worker, batch)
	for _, d := range s.late {
		d.glimpse(r)
	}
	for _, f := range s.feeds {
		if err := f.fold(r); err != nil {
			return err
		}
	}
	return s.report(r)
}

func (s *scan) begin(worker int, batch source.Batch) *reader {
	r := &s.readers[worker]
	r.worker, r.batch, r.folded, r.faults = worker, batch, s.folded, r.faults[:0]
	r.tallied, r.suspects.groupOf = r.tallied[:0], r.suspects.groupOf[:0]
	if !s.folded {
		r.facts += int64(batch.Len())
		return r
	}
	r.counts = append(r.counts[:0], s.inputs[0].counted(r, nil)...)
	for _, count := range r.counts {
		r.facts += count
	}
	return r
}

// report returns the batch's first problem, or hands them all over.
func (s *scan) report(r *reader) error {
	slices.SortStableFunc(r.faults, func(a, b fault) int { return cmp.Compare(a.Row, b.Row) })
	if s.folded { // the rows are in no order
		slices.SortStableFunc(r.faults, func(a, b fault) int { return r.batch.Place(a.Row).Compare(r.batch.Place(b.Row)) })
	}
	checks := slices.ContainsFunc(s.feeds, func(f *feed) bool { return f.setsAside })
	for i, fault := range r.faults {
		if fault.repeats(r.faults[:i]) {
			continue
		}
		problem := placed(r.batch.Place(fault.Row), fault.Err)
		// Being a total excuses a fact, but not the value that a check compares.
		if excusable := !checks || !fault.inValue; excusable && r.suspects.hold(fault.Row, problem, s.options.Problem != nil) {
			continue
		}
		if err := s.tolerate(problem); err != nil {
			return err
		}
	}
	return nil
}

// repeats reports whether two feeds, or two measures, have met the same fault.
func (f fault) repeats(earlier []fault) bool {
	for _, other := range slices.Backward(earlier) {
		if other.Row != f.Row {
			break
		}
		var a, b *source.ValueError
		if errors.As(f.Err, &a) && errors.As(other.Err, &b) {
			if a.Column == b.Column && a.Problem == b.Problem {
				return true
			}
		} else if errors.Is(other.Err, f.Err) || f.Err.Error() == other.Err.Error() {
			return true
		}
	}
	return false
}

// size is how many rows are picked.
func (r *reader) size(rows source.Rows) int {
	if rows == nil {
		return r.batch.Len()
	}
	return len(rows)
}

// rowAt turns a position among the picked rows into a row of the batch.
func rowAt(rows source.Rows, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

// blame notes faults that count among the picked rows.
func (r *reader) blame(rows source.Rows, faults []source.Fault) {
	for _, found := range faults {
		r.faults = append(r.faults, fault{source.Fault{Row: rowAt(rows, found.Row), Err: found.Err}, true})
	}
}

// tally returns how many facts a row stands for, the first time that it is asked,
// and then 0. That keeps two feeds or dimensions from counting one dropped fact.
func (r *reader) tally(row int) int64 {
	if len(r.tallied) == 0 {
		r.tallied = mem.Sized(r.tallied, r.batch.Len())
		clear(r.tallied)
	}
	if r.tallied[row] {
		return 0
	}
	if r.tallied[row] = true; r.folded {
		return r.counts[row]
	}
	return 1
}

// textFaults lists the rows whose text could not be read.
func textFaults(texts source.Texts) (faults []source.Fault) {
	if !texts.Dict.HasFaults() {
		return nil
	}
	for row, code := range texts.Codes {
		if err := texts.Dict.Fault(code); err != nil {
			faults = append(faults, source.Fault{Row: row, Err: err})
		}
	}
	return faults
}

// translate looks each code up, in the memory of buffer. It also returns all the
// results' bits together.
func translate(buffer, table, codes []uint32) (results []uint32, bits uint32) {
	results = mem.Sized(buffer, len(codes))
	for i, code := range codes {
		result := table[code]
		results[i] = result
		bits |= result
	}
	return results, bits
}

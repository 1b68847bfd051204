package sheet

import (
	"iter"
	"slices"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// SampleSize is how many bytes at the start of a table settle its notation.
const SampleSize = 1 << 20

// A Sample is the first rows of a table, and what a scan reads from them.
type Sample struct {
	// Rows can be gone through several times. A row is valid until the next.
	Rows  iter.Seq[[]string]
	Needs []source.Need
	// Columns has the column of each need, or -1.
	Columns []int
	// Flags is as in [source.Notation].
	Flags bool
}

// Mark returns the decimal mark that the sample proves, and whether a column
// that is read as numbers does so. Other columns are weaker evidence.
func (s Sample) Mark() (mark source.Mark, direct bool) {
	if s.Flags {
		return settle(s, source.Number, source.UnknownMark, func(cell string) (source.Mark, bool) { return source.MarkOf(source.CutFlags(cell)) })
	}
	return settle(s, source.Number, source.UnknownMark, source.MarkOf)
}

// Order returns the order of day and month that the sample proves.
func (s Sample) Order() source.Order {
	order, _ := settle(s, source.Date, source.UnknownOrder, source.OrderOf)
	return order
}

// settle takes the first proof in a column that is read as that kind. Failing
// that, it asks the columns that are not read at all, for those read as text may
// hold codes. But where nothing is read as that kind, any column may yet be.
func settle[T comparable](s Sample, kind source.Kind, unknown T, proof func(string) (T, bool)) (found T, direct bool) {
	var read []int
	for i, need := range s.Needs {
		if need.Kind == kind && s.Columns[i] >= 0 {
			read = append(read, s.Columns[i])
		}
	}
	if len(read) == 0 {
		return ask(s.Rows, nil, unknown, proof), false
	}
	for cells := range s.Rows {
		for _, column := range read {
			if column >= len(cells) {
				continue
			}
			if found, _ = proof(cells[column]); found != unknown {
				return found, true
			}
		}
	}
	return ask(s.Rows, s.Columns, unknown, proof), false
}

// ask returns what the columns that hold nothing but values of the kind agree on.
func ask[T comparable](rows iter.Seq[[]string], except []int, unknown T, proof func(string) (T, bool)) T {
	type witness struct {
		says  T
		unfit bool
	}
	var witnesses []witness
	for cells := range rows {
		for column, cell := range cells {
			if column == len(witnesses) {
				witnesses = append(witnesses, witness{unknown, slices.Contains(except, column)})
			}
			if w := &witnesses[column]; !w.unfit && cell != "" && !text.IsTotal(cell) {
				says, fits := proof(cell)
				if w.says == unknown {
					w.says = says
				}
				w.unfit = !fits || says != unknown && says != w.says
			}
		}
	}
	agreed := unknown
	for _, w := range witnesses {
		if w.unfit || w.says == unknown {
			continue
		}
		if agreed != unknown && agreed != w.says {
			return unknown
		}
		agreed = w.says
	}
	return agreed
}

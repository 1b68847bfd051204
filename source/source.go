// Package source is how rows reach marrow, whatever their format.
//
// To query rows, get a [Source] from a subpackage: csv, parquet, xlsx or records
// for files, memory for Go values, and combine to stack or unpivot others. Bad
// input is an [*Error], which has its [Place].
//
// # Adding a format
//
// A reader of rows says which columns it needs in a [Request]. A [Source] then
// hands it one [Batch] after another, on several workers at once. A batch gives
// whole columns: text as codes into a [Dict], and numbers as a vector.
//
// A value that cannot be read does not stop a scan, because its row may yet be
// filtered out. It travels with its column as a fault, and whoever uses the row
// reports it. So does a row that is wrong as a whole: see [RowFaults].
//
// # Wrapping a source
//
// Pass on a copy of the request, with what you change in it, so that its hooks
// reach the source. Embed the batch, and override the methods that you change.
package source

import (
	"context"

	"github.com/marrow-olap/marrow/decimal"
)

// A Source is a table of rows. Implementations are pointers, so that tables
// which share a source can be told by ==.
type Source interface {
	// Columns returns the names of the columns. Where the header has to be
	// found, it is the row that holds most of the likely names.
	Columns(ctx context.Context, likely []string) ([]string, error)

	// Scan calls visit with every batch. Each worker gets its batches in the
	// order of the rows. Of several errors, visit's among them, Scan returns the
	// one from the earliest batch.
	Scan(ctx context.Context, request Request, visit Visit) error
}

// Visit takes a batch, which is valid until it returns. The worker is below
// [Request.Workers], and no two calls with the same worker overlap.
type Visit func(worker int, batch Batch) error

// Kind is the way in which a column is read.
type Kind uint8

const (
	// Text is trimmed and in NFC. A typed value reads as it would print, and a
	// null as the empty text.
	Text Kind = iota
	// Number is read with [Batch.Numbers].
	Number
	// Date is text in the form 2024-03-31, or for a longer period 2024-03, 2024-Q1,
	// 2024-W05 or 2024.
	Date
)

// A Need is a column, read in one way.
type Need struct {
	Column string
	Kind   Kind
	// Optional makes a column that the source lacks read as empty.
	Optional bool
	// Counted says that a text only tells whether the row has a value. A computed
	// column then has one wherever it would have a number. Others may ignore this.
	Counted bool
	// Indented asks for a text with its indent, as leading spaces. Only delimited text
	// and workbooks heed it.
	Indented bool
}

// A Request is what a scan must deliver.
type Request struct {
	// Needs are the columns. A batch knows them by their index here.
	Needs []Need
	// Workers is how many batches may be visited at once: at least 1.
	Workers int
	// Memory is how many bytes the source may hold on to, or 0 for any amount.
	Memory int64
	// Wanted is a hint. If it is not empty, a source may leave out any row that
	// fails some condition in each of the lists.
	Wanted [][]Condition
	// Tested lists the needs that nothing looks at but ranges which are the same in
	// each list of Wanted. So one value that passes them is as good as another.
	Tested []int
	// Monthly lists the needs of kind Date for which one day of a month is as good as another.
	Monthly []int
	// Summed names the columns whose values are added up, and not just compared. In those,
	// a merged cell counts once, and only beside those can a table have notes at its end.
	// Nil stands for the needs of kind Number.
	Summed []string
	// Copy says that the rows are kept for queries that are not known yet.
	Copy bool
	// Progress, if set, hears from any worker that so much more of the whole is
	// done. The shares add up to 1, where the size is known.
	Progress func(share float64)
	// Skip, if set, is told from any worker of rows too malformed to deliver,
	// and the scan goes on without them.
	Skip func(*Error)
	// Unmatched, if set, hears from any worker of facts that a join leaves out for
	// want of a match. A join that cannot tell them from filtered ones says nothing.
	Unmatched func(facts int)
	// LeftOut, if set, hears from any worker of rows that the source leaves out on purpose.
	LeftOut func(Omission)
	// Skipped, if set, hears that rows were left unread for Wanted. The source may
	// then be scanned again, for other spellings of a text that a filter names.
	Skipped func()
	// Currency, if set, hears from any worker of currency signs that were dropped
	// from numbers: of the first value with each sign, at least. That is how a list
	// of files refuses $ in one and £ in another.
	Currency func(Sign)
	// Converted, if set, says which columns may hold several currency signs, since a rate converts them.
	Converted func(column string) bool
	// Glossary tells computed columns what the query's dimensions make of their
	// conditions. A wrapper passes it on, and any other source ignores it.
	Glossary any
}

// An Omission counts rows that a source left out, as by its where.
type Omission struct {
	// Reason follows "left out 3 rows" in a sentence.
	Reason string
	Rows   int64
}

// A Sign is a currency sign, and a value that has it.
type Sign struct {
	Column, Symbol, Value string
	Place                 Place
}

// Need adds a column to the request, unless it is there, and returns its index.
func (r *Request) Need(column string, kind Kind) int {
	for i, need := range r.Needs {
		if need.Column == column && need.Kind == kind && !need.Counted && !need.Optional {
			return i
		}
	}
	r.Needs = append(r.Needs, Need{Column: column, Kind: kind})
	return len(r.Needs) - 1
}

// A Condition is a list of texts that a column must hold, or else a range of
// numbers or dates. A source that skips rows by a list must keep those that
// look like one of its texts (050 for 50, Web for web), so that the slip can be
// reported, and the dates in a listed year (2024-03-05 for 2024). It must also
// keep rows whose value cannot be read.
type Condition struct {
	Need   int
	Values []string
	// Min and Max are inclusive, and open where empty. They are plain numbers for
	// a need of kind Number, and dates for one of kind Date. An empty value lies
	// in no range.
	Min, Max string
	Not      bool
}

// Rows picks rows of a batch. Nil picks all of them; so to pick none, use an
// empty slice that is not nil. Rows may repeat, but never descend.
type Rows = []uint32

// A Batch is a few thousand consecutive rows. Its columns are worked out when
// asked for, with one entry per row picked. They are read-only, and valid until
// the same need is asked for with other rows.
type Batch interface {
	Len() int
	// Texts reads a need of kind Text or Date.
	Texts(need int, rows Rows) Texts
	// Integers is a shortcut for keys. It reads a need of kind Text, if all the
	// rows hold integers in their shortest spelling and within 18 digits. A batch
	// may always decline.
	Integers(need int, rows Rows) ([]int64, bool)
	// Numbers reads a need of kind Number. The scale is the largest in the whole
	// batch, whichever rows are picked.
	Numbers(need int, rows Rows) Numbers
	// Place says where a row stands.
	Place(row int) Place
	// Lead returns the row's first field that is not empty, needed or not, where
	// a footer would say "Total". Formats that have no footers return nil.
	Lead(row int) []byte
	// Notation is how the batch's file writes numbers and dates as text. A text
	// that comes from elsewhere brings its own: see [Dict.Notation].
	Notation() *Notation
}

// RowFaults returns the faults of those rows that are wrong whichever columns are
// read, such as facts that a join cannot match. Whoever asks takes on the duty to
// report them, unless it leaves the row out anyway.
//
// No wrapper can hide them: if nobody asks during a visit, the scan itself reports
// them all afterwards. To let a query's filters excuse such rows, a wrapper's batch
// passes the question on in a method Faults(rows Rows) []Fault.
func RowFaults(batch Batch, rows Rows) []Fault {
	if faulty, ok := batch.(interface{ Faults(Rows) []Fault }); ok {
		return faulty.Faults(rows)
	}
	return nil
}

// Texts is a column of text, as codes into a dictionary.
type Texts struct {
	Codes []uint32
	Dict  *Dict
}

// Numbers is a column of numbers. A value that could not be read is empty in
// the vector and has a fault.
type Numbers struct {
	*decimal.Vector
	// Faults are in the order of their rows.
	Faults []Fault
	// Unrounded is for marrow's own sources that add up their rows; others leave it nil.
	// It has the same sums as the vector, but in full where that had to round them.
	Unrounded any
}

// A Fault is a value that could not be read.
type Fault struct {
	// Row counts among the rows that were picked.
	Row int
	// Err names the column and the value, but not the place.
	Err error
}

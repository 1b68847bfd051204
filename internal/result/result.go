// Package result is a table after the rollup, and the stages that rework it.
//
// A [Result] is no rows in memory, but a way to stream them. A [Stage] makes one
// result of another, so stages chain:
//
//	rollup → hide the protected cells → pivot → output
//
// Package query shows these types to users.
package result

import (
	"context"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/calendar"
)

// A Result is a table whose rows are worked out as they are read, so it may be
// far larger than memory.
type Result struct {
	Name    string
	Keys    []Key
	Columns []Column
	// Title and Notes are for the reader of a report or a workbook.
	Title string
	Notes []string
	// Stream delivers the rows, and may be called again for the same rows. It
	// calls newPart a few times per worker, never twice at once.
	Stream func(ctx context.Context, newPart func() Part) error
}

// A Key is a dimension of a result.
type Key struct {
	Name  string
	Frame *frame.Frame
	// ShowLabel and ShowLevel ask for NAME_label and NAME_level after the id.
	ShowLabel, ShowLevel bool
	// Calendar says that the members are periods.
	Calendar bool
	// Separator is what joins the parts of ids that are paths, as " > " does in "Ohio > Lake".
	Separator string
	// Derived has the members that the table adds to its dimension, by their
	// positions in the frame. It is nil for most keys.
	Derived map[uint32]Derivation
}

// A Derivation is how a member that no fact names gets its values. Other members have the zero value.
type Derivation uint8

const (
	// Calculated is a row whose formula names members, such as a margin. It is in no parent.
	Calculated Derivation = iota + 1
	// Other is "(other)": all that the top members leave of their root.
	Other
)

// A Column is a measure of a result, or a column of a few words such as status.
type Column struct {
	Name string
	// Float says that the numbers are floats, and not exact.
	Float bool
	// Date says that the numbers count days from 1970-01-01, and print as 2026-03-31.
	Date bool
	// Scale is how many places an exact number prints with. If Finer is set,
	// some may need more.
	Scale int
	Finer bool
	// Words are the texts that can stand in place of a number, from mark 1 on.
	Words []string
	// OnlyWords says that every row has a word.
	OnlyWords bool
	// Pivot is nil, unless a pivot made the column.
	Pivot *Pivoted
}

// Append adds one of the column's numbers to dst, as it prints.
func (c *Column) Append(dst []byte, numbers *decimal.Vector, row int) []byte {
	if c.Date && !numbers.IsEmpty(row) {
		return append(dst, calendar.Day(numbers.Float64(row)).String()...)
	}
	return numbers.Append(dst, row, c.Scale)
}

// A Block is consecutive rows of a result.
type Block struct {
	Len int
	// Members holds, for each key, each row's member as its position in the frame.
	Members [][]uint32
	Values  []Values
}

// Values is one column of a block.
type Values struct {
	// Numbers is nil in a column of only words.
	Numbers *decimal.Vector
	// Marks is nil, or has an entry per row: 0 for the number, else which word.
	Marks []uint8
}

// A Part takes one stretch of a result after another. It does the costly work,
// such as formatting, in Add, while other parts do the same for other stretches.
type Part interface {
	// Add takes the next block of the stretch, which is valid until it returns.
	Add(block *Block) error
	// Flush ends the stretch. Stretches are flushed one at a time, in order.
	Flush() error
}

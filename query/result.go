package query

import "github.com/marrow-olap/marrow/internal/result"

// A Result is a table whose rows are worked out as they are read, so it may be
// far larger than memory. It has a Name, a [Key] for each dimension in Keys, and a
// [Column] for each measure in Columns. You may set its Title and Notes for reports
// and workbooks. There are three ways to read it, each as often as you like:
//
//	Rows(ctx) iter.Seq2[Row, error]                 the plainest; a break stops the work
//	Each(ctx, visit func(*Block) error) error       blocks in order, which visit may keep
//	Stream(ctx, newPart func() Part) error          the fastest, on all workers
type Result = result.Result

// A Key is a dimension of a result: its Name and its Frame. ShowLabel and ShowLevel
// ask an output for NAME_label and NAME_level after the id. Calendar, Separator and
// Derived tell it which members are periods, paths, calculated rows and (other).
type Key = result.Key

// A Column is a measure of a result, or a column of a few words such as status.
//
//	Name       string
//	Float      bool       the numbers are floats, and not exact
//	Scale      int        how many places an exact number prints with
//	Finer      bool       some numbers may need more places
//	Words      []string   the texts that can stand in place of a number, from mark 1 on
//	OnlyWords  bool       every row has a word
//	Pivot      pointer    nil, or the Measure, Key and Member of a pivot's column
type Column = result.Column

// A Row is one row of a result. Keys has a bone for each of the result's keys, and
// Values a [Value] for each column. Two methods find them by name:
//
//	Key(dimension string) (bone.Bone, bool)
//	Value(column string) (Value, bool)
type Row = result.Row

// A Value is a number, a word that stands in place of one, or empty, as the zero value is.
//
//	Decimal() (decimal.Decimal, bool)   the value, if it is an exact number
//	Float64() float64                   the nearest float, or NaN if it is no number
//	String() string                     as CSV output prints it
type Value = result.Value

// A Block is Len consecutive rows of a result. Members has, for each key, each row's
// member as its position in the frame. Values has the [Values] of each column.
type Block = result.Block

// Values is one column of a block. Numbers is a vector, or nil in a column of only
// words. Marks is nil, or has an entry per row: 0 for the number, else which word.
type Values = result.Values

// A Part takes one stretch of a result after another. Stream makes a few for each
// worker, never two at once.
//
//	Add(*Block) error   takes the stretch's next block, which is valid until it returns
//	Flush() error       ends the stretch
//
// Parts do the costly work, such as formatting, in Add, all at the same time.
// Stretches are flushed one at a time, in order.
type Part = result.Part

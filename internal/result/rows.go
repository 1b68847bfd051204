package result

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// A Row is one row of a result: a bone for each of its keys, and a value for each
// of its columns.
type Row struct {
	Keys   []bone.Bone
	Values []Value

	of *Result
}

// Key returns the row's bone in the dimension of that name.
func (r Row) Key(dimension string) (key bone.Bone, ok bool) {
	for i := 0; r.of != nil && i < len(r.of.Keys); i++ {
		if r.of.Keys[i].Name == dimension {
			return r.Keys[i], true
		}
	}
	return key, false
}

// Value returns the row's value in the column of that name.
func (r Row) Value(column string) (value Value, ok bool) {
	for i := 0; r.of != nil && i < len(r.of.Columns); i++ {
		if r.of.Columns[i].Name == column {
			return r.Values[i], true
		}
	}
	return value, false
}

// A Value is a number, a date or word that stands in place of one, or empty, as the zero value is.
type Value struct {
	word string
	// numbers is nil unless the value is a number.
	numbers     *decimal.Vector
	row, places int
}

// Decimal returns the value, if it is an exact number.
func (v Value) Decimal() (decimal.Decimal, bool) {
	if v.numbers == nil || v.numbers.Form == decimal.Float {
		return decimal.Decimal{}, false
	}
	return v.numbers.Decimal(v.row).Trim(v.places), true
}

// Float64 returns the nearest float, or NaN if the value is no number.
func (v Value) Float64() float64 {
	if v.numbers == nil {
		return math.NaN()
	}
	return v.numbers.Float64(v.row)
}

// String prints the value as CSV output does.
func (v Value) String() string {
	if v.numbers == nil {
		return v.word
	}
	return string(v.numbers.Append(nil, v.row, v.places))
}

// Rows yields the rows in order, which are the caller's to keep. An error comes
// last, and a break stops the work. It is the plainest way to read a result.
func (r *Result) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return parallel.HandOver(ctx, func(ctx context.Context, emit func(iter.Seq[Row])) error {
		return r.Each(ctx, func(block *Block) error {
			emit(slices.Values(r.rowsOf(block)))
			return ctx.Err()
		})
	})
}

// rowsOf takes a block of [Result.Each], which is a copy already.
func (r *Result) rowsOf(block *Block) []Row {
	rows := make([]Row, block.Len)
	bones, values := make([]bone.Bone, len(rows)*len(r.Keys)), make([]Value, len(rows)*len(r.Columns))
	for i := range rows {
		row := Row{slices.Clip(bones[:len(r.Keys)]), slices.Clip(values[:len(r.Columns)]), r}
		bones, values = bones[len(r.Keys):], values[len(r.Columns):]
		for k, key := range r.Keys {
			row.Keys[k] = key.Frame.At(int(block.Members[k][i]))
		}
		for c, column := range block.Values {
			switch {
			case column.Marks != nil && column.Marks[i] != 0:
				row.Values[c].word = r.Columns[c].Words[column.Marks[i]-1]
			case r.Columns[c].Date:
				row.Values[c].word = string(r.Columns[c].Append(nil, column.Numbers, i))
			case !column.Numbers.IsEmpty(i):
				row.Values[c] = Value{numbers: column.Numbers, row: i, places: r.Columns[c].Scale}
			}
		}
		rows[i] = row
	}
	return rows
}

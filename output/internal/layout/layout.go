// Package layout holds what the formats agree on: a result's headers, the text
// of its values, its rows in order, and how its members nest.
package layout

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query"
)

// HiddenMark stands for a value that confidentiality hides, and HiddenNote tells the reader so.
const (
	HiddenMark = "x"
	HiddenNote = "x: hidden, so that no respondent's figure can be worked out. Totals include it."
)

// Check refuses a result that is nil, as a table's review is unless it was asked for.
func Check(results ...*query.Result) error {
	if slices.Contains(results, nil) {
		return result.ErrNone
	}
	return nil
}

// Headers names a result's columns: each key with its label and level, then the rest.
func Headers(result *query.Result) []string {
	var names []string
	for _, key := range result.Keys {
		names = append(names, key.Name)
		if key.ShowLabel {
			names = append(names, key.Name+"_label")
		}
		if key.ShowLevel {
			names = append(names, key.Name+"_level")
		}
	}
	for _, column := range result.Columns {
		names = append(names, column.Name)
	}
	return names
}

// Word returns the word that stands in a row in place of a number, if one does.
func Word(column *query.Column, values query.Values, row int) (string, bool) {
	if values.Marks == nil || values.Marks[row] == 0 {
		return "", false
	}
	return column.Words[values.Marks[row]-1], true
}

// AppendValue adds a row's word or number to dst.
func AppendValue(dst []byte, column *query.Column, values query.Values, row int) []byte {
	if word, ok := Word(column, values, row); ok {
		return append(dst, word...)
	}
	return column.Append(dst, values.Numbers, row)
}

// FloatPlaces is how many places a reader is shown of floats up to that size.
func FloatPlaces(largest float64) int {
	if largest < 10 {
		return 4
	}
	return 2
}

// Blocks is [query.Result.Each] for slow formats: it also stops in the middle of
// a stretch when cancelled. The blocks are copies, which visit may keep.
func Blocks(ctx context.Context, result *query.Result, visit func(*query.Block) error) error {
	return result.Each(ctx, func(block *query.Block) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(block)
	})
}

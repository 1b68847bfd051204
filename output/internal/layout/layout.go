// Package layout holds what the formats agree on: a result's headers, the text
// of its values, its rows in order, and how its members nest.
package layout

import (
	"context"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/query"
)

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
	return values.Numbers.Append(dst, row, column.Scale)
}

// FloatPlaces is how many places a reader is shown of floats up to that size.
func FloatPlaces(largest float64) int {
	if largest < 10 {
		return 4
	}
	return 2
}

// Blocks visits a result's blocks in order, one at a time. It is for formats
// whose writing cannot be shared out. Visit may keep the blocks.
func Blocks(ctx context.Context, result *query.Result, visit func(*query.Block) error) error {
	return result.Stream(ctx, func() query.Part { return &queue{ctx: ctx, visit: visit} })
}

// A queue keeps copies of a stretch's blocks until its turn comes.
type queue struct {
	ctx    context.Context
	visit  func(*query.Block) error
	blocks []*query.Block
}

func (q *queue) Add(block *query.Block) error {
	q.blocks = append(q.blocks, clone(block))
	return nil
}

func (q *queue) Flush() error {
	blocks := q.blocks
	q.blocks = nil
	for _, block := range blocks {
		if err := q.ctx.Err(); err != nil {
			return err
		}
		if err := q.visit(block); err != nil {
			return err
		}
	}
	return nil
}

func clone(block *query.Block) *query.Block {
	twin := &query.Block{Len: block.Len}
	for _, members := range block.Members {
		twin.Members = append(twin.Members, first(members, block.Len))
	}
	for _, values := range block.Values {
		values.Marks = first(values.Marks, block.Len)
		if v := values.Numbers; v != nil {
			values.Numbers = &decimal.Vector{
				Form: v.Form, Scale: v.Scale,
				Ints: first(v.Ints, block.Len), Decimals: first(v.Decimals, block.Len), Floats: first(v.Floats, block.Len),
			}
		}
		twin.Values = append(twin.Values, values)
	}
	return twin
}

// first copies up to count items. It keeps nil as nil.
func first[T any](items []T, count int) []T {
	return append([]T(nil), items[:min(count, len(items))]...)
}

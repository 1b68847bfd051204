// Package parquet writes results, and whole sources, as Parquet files.
//
// Files are written as their rows arrive, one row group at a time, and their
// bytes do not depend on how many threads made them. Pages are compressed with
// Snappy and carry checksums, and row groups carry statistics.
package parquet

import (
	"context"
	"fmt"
	"io"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// Write writes a result. Members are text, exact numbers are decimals of 38
// digits, and floats are doubles. A column that mixes numbers and words, as a
// pivot with hidden cells does, is text.
func Write(ctx context.Context, w io.Writer, r *query.Result) error {
	if err := layout.Check(r); err != nil {
		return err
	}
	scales, err := findScales(ctx, r)
	if err != nil {
		return err
	}
	names, fields := layout.Headers(r), resultFields(r, scales)
	columns := make([]*column, len(fields))
	for i, f := range fields {
		columns[i] = newColumn(names[i], f.columnType)
	}
	file := newFile(ctx, w, columns)
	err = layout.Blocks(ctx, r, func(block *query.Block) error {
		return file.add(block.Len, func(i, from, to int) error { return fields[i].add(columns[i], block, from, to) })
	})
	if err != nil {
		return err
	}
	return file.finish(nil)
}

// findScales goes through the result once more, if some column may need more
// places than it prints with.
func findScales(ctx context.Context, r *query.Result) (scales []int, err error) {
	var finer []int
	for i, c := range r.Columns {
		if scales = append(scales, c.Scale); c.Finer && !c.Float && len(c.Words) == 0 {
			finer = append(finer, i)
		}
	}
	if len(finer) > 0 {
		err = layout.Blocks(ctx, r, func(block *query.Block) error {
			for _, i := range finer {
				numbers := block.Values[i].Numbers
				for row := 0; row < block.Len && numbers.Scale > scales[i]; row++ {
					if !numbers.IsEmpty(row) {
						scales[i] = max(scales[i], numbers.Decimal(row).Trim(scales[i]).Scale())
					}
				}
			}
			return nil
		})
	}
	for i, c := range r.Columns {
		if err == nil && !c.Float && scales[i] > decimal.MaxDigits {
			err = fmt.Errorf("%s has %d places, and a Parquet decimal holds %d; round it, or write CSV",
				text.Quote(c.Name), scales[i], decimal.MaxDigits)
		}
	}
	return scales, err
}

// A field is a column of the file, and how to fill it from some rows of a block.
type field struct {
	columnType
	add func(c *column, block *query.Block, from, to int) error
}

func resultFields(r *query.Result, scales []int) (fields []field) {
	for i, key := range r.Keys {
		fields = append(fields, memberField(i, key, func(member uint32) string { return key.Frame.At(int(member)).ID() }))
		if key.ShowLabel {
			fields = append(fields, memberField(i, key, func(member uint32) string { return key.Frame.At(int(member)).Label() }))
		}
		if key.ShowLevel {
			fields = append(fields, field{columnType{kind: integer, digits: 4}, func(c *column, block *query.Block, from, to int) error {
				for _, member := range block.Members[i][from:to] {
					c.addWord(int64(key.Frame.At(int(member)).Depth()))
				}
				return nil
			}})
		}
	}
	for i := range r.Columns {
		fields = append(fields, valueField(i, &r.Columns[i], scales[i]))
	}
	return fields
}

func memberField(index int, key query.Key, spell func(member uint32) string) field {
	return field{columnType{kind: plainText}, func(c *column, block *query.Block, from, to int) error {
		c.addCodes(block.Members[index][from:to], key.Frame.Len(), spell)
		return nil
	}}
}

func valueField(index int, of *query.Column, scale int) field {
	switch {
	case len(of.Words) > 0:
		var printed []byte
		return field{columnType{kind: plainText}, func(c *column, block *query.Block, from, to int) error {
			for row := from; row < to; row++ {
				printed = layout.AppendValue(printed[:0], of, block.Values[index], row)
				c.addText(printed)
			}
			return nil
		}}
	case of.Date:
		return field{columnType{kind: date}, func(c *column, block *query.Block, from, to int) error {
			return c.addDecimals(block.Values[index].Numbers, from, to)
		}}
	case of.Float:
		return field{columnType{kind: float, bits: 64}, func(c *column, block *query.Block, from, to int) error {
			c.addFloats(block.Values[index].Numbers, from, to)
			return nil
		}}
	}
	return field{columnType{kind: exact, digits: decimal.MaxDigits, scale: scale}, func(c *column, block *query.Block, from, to int) error {
		return c.addDecimals(block.Values[index].Numbers, from, to)
	}}
}

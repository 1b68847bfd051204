package html

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// What browsers can hold and scroll through.
const (
	mostRows   = 500_000
	mostValues = 10_000_000
)

// These types are the JSON that page/data.js describes.
type (
	table struct {
		Name       string       `json:"name"`
		Dimensions []*dimension `json:"dimensions"`
		Columns    []*column    `json:"columns"`
	}
	column struct {
		Name   string   `json:"name"`
		Words  []string `json:"words,omitempty"`
		Places int      `json:"places,omitempty"`
		Values []string `json:"values"`
	}
)

// writeTable relies on encoding/json to escape "<", so that no text can end the script element.
func writeTable(ctx context.Context, w io.Writer, result *query.Result) error {
	blocks, err := collect(ctx, result)
	if err != nil {
		return err
	}
	outlines := layout.NewOutlines(result)
	for _, block := range blocks {
		outlines.Show(block)
	}
	t := table{Name: result.Name, Dimensions: []*dimension{}, Columns: []*column{}}
	for i, key := range result.Keys {
		t.Dimensions = append(t.Dimensions, newDimension(key.Name, outlines[i], blocks, i))
	}
	for i, c := range result.Columns {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Words before the numbers, such as a check's measure, tell rows apart.
		if c.OnlyWords && len(t.Columns) == 0 && i < len(result.Columns)-1 {
			t.Dimensions = append(t.Dimensions, wordDimension(c, blocks, i))
		} else {
			t.Columns = append(t.Columns, newColumn(&c, blocks, i))
		}
	}
	markHidden(t.Columns)
	return json.NewEncoder(w).Encode(t)
}

func collect(ctx context.Context, result *query.Result) (blocks []*query.Block, err error) {
	rows := 0
	err = layout.Blocks(ctx, result, func(block *query.Block) error {
		blocks, rows = append(blocks, block), rows+block.Len
		if rows > mostRows || rows*len(result.Columns) > mostValues {
			return fmt.Errorf("table %s does not fit the 500,000 rows and 10,000,000 values of a report; "+
				"narrow it with by or where, or write .csv or .parquet", text.Quote(result.Name))
		}
		return nil
	})
	return blocks, err
}

func newColumn(from *query.Column, blocks []*query.Block, index int) *column {
	c := &column{Name: from.Name, Words: from.Words, Values: []string{}}
	var buffer []byte
	for _, block := range blocks {
		for row := range block.Len {
			buffer = layout.AppendValue(buffer[:0], from, block.Values[index], row)
			c.Values = append(c.Values, string(buffer))
		}
	}
	if from.Float {
		largest := 0.0
		for _, value := range c.Values {
			if number, err := strconv.ParseFloat(value, 64); err == nil {
				largest = max(largest, math.Abs(number))
			}
		}
		c.Places = layout.FloatPlaces(largest)
	}
	return c
}

// markHidden writes x for the measures of hidden rows, as a pivot does, so that
// they do not pass for empty in a view that leaves their status out.
func markHidden(columns []*column) {
	const hidden, mark = "hidden", "x"
	if len(columns) == 0 {
		return
	}
	status := columns[len(columns)-1]
	if !slices.Contains(status.Words, hidden) {
		return
	}
	for _, c := range columns[:len(columns)-1] {
		c.Words = append(slices.Clip(c.Words), mark)
		for row, word := range status.Values {
			if word == hidden {
				c.Values[row] = mark
			}
		}
	}
}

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
		Title      string       `json:"title,omitempty"`
		Notes      []string     `json:"notes,omitempty"`
		Dimensions []*dimension `json:"dimensions"`
		Headings   *dimension   `json:"headings"`
		Columns    []*column    `json:"columns"`
	}
	column struct {
		Name    string   `json:"name"`
		Measure string   `json:"measure"`
		Member  string   `json:"member,omitempty"`
		Words   []string `json:"words,omitempty"`
		Date    bool     `json:"date,omitempty"`
		Places  int      `json:"places,omitempty"`
		Values  []string `json:"values"`
	}
)

// writeTable relies on encoding/json to escape "<", so that no text can end the script element.
func writeTable(ctx context.Context, w io.Writer, result *query.Result) error {
	blocks, err := collect(ctx, result)
	if err != nil {
		return err
	}
	t := table{Name: result.Name, Title: result.Title, Notes: result.Notes, Dimensions: []*dimension{}, Columns: []*column{}}
	if err := t.addDimensions(result, blocks); err != nil {
		return err
	}
	if err := t.addColumns(ctx, result.Columns, blocks); err != nil {
		return err
	}
	markHidden(t.Columns)
	if slices.ContainsFunc(t.Columns, (*column).hidesSome) {
		t.Notes = append(slices.Clip(t.Notes), layout.HiddenNote)
	}
	return json.NewEncoder(w).Encode(t)
}

func (t *table) addDimensions(result *query.Result, blocks []*query.Block) error {
	outlines := layout.NewOutlines(result)
	for _, block := range blocks {
		outlines.Show(block)
	}
	for i := range result.Keys {
		d, err := keyDimension(&result.Keys[i], outlines[i], blocks, i)
		if err != nil {
			return err
		}
		t.Dimensions = append(t.Dimensions, d)
	}
	return nil
}

func (t *table) addColumns(ctx context.Context, columns []query.Column, blocks []*query.Block) (err error) {
	for i, c := range columns {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Words before the numbers, such as a check's measure, tell rows apart.
		if c.OnlyWords && len(t.Columns) == 0 && i < len(columns)-1 {
			t.Dimensions = append(t.Dimensions, wordDimension(c, blocks, i))
		} else {
			t.Columns = append(t.Columns, newColumn(&c, blocks, i))
		}
	}
	t.Headings, err = newHeadings(columns[len(columns)-len(t.Columns):])
	return err
}

func (c *column) hidesSome() bool {
	return slices.Contains(c.Words, layout.HiddenMark) && slices.Contains(c.Values, layout.HiddenMark)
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
	c := &column{Name: from.Name, Measure: from.Name, Words: from.Words, Date: from.Date, Values: []string{}}
	if pivot := from.Pivot; pivot != nil {
		c.Measure, c.Member = pivot.Measure, pivot.Key.Frame.At(int(pivot.Member)).ID()
	}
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
	const hidden, mark = "hidden", layout.HiddenMark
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

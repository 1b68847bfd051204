package xlsx

import (
	"context"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// An extent is what must be known of a result before its first row is written.
type extent struct {
	result   *query.Result
	headers  []string
	outlines layout.Outlines
	largest  []float64 // per column of values, without sign
	height   int       // in rows, with the header
	hides    bool      // some value is the mark of a hidden one
}

func newExtent(ctx context.Context, result *query.Result) (*extent, error) {
	e := &extent{
		result: result, headers: layout.Headers(result), outlines: layout.NewOutlines(result),
		largest: make([]float64, len(result.Columns)), height: 1,
	}
	if len(e.headers) > excelize.MaxColumns {
		return nil, e.tooLarge("16,384 columns")
	}
	return e, layout.Blocks(ctx, result, func(block *query.Block) error {
		if e.height += block.Len; e.height > excelize.TotalRows {
			return e.tooLarge("1,048,576 rows")
		}
		e.outlines.Show(block)
		for i, values := range block.Values {
			for row := 0; values.Numbers != nil && row < block.Len; row++ {
				word, hidden := layout.Word(&result.Columns[i], values, row)
				e.hides = e.hides || word == layout.HiddenMark
				if size := math.Abs(values.Numbers.Float64(row)); !hidden && size > e.largest[i] {
					e.largest[i] = size
				}
			}
		}
		return nil
	})
}

func (e *extent) tooLarge(limit string) error {
	return fmt.Errorf("table %s does not fit the %s of a worksheet; narrow it with by or where, or write .csv or .parquet",
		text.Quote(e.result.Name), limit)
}

// places is how many a column shows.
func (e *extent) places(column int) int {
	if e.result.Columns[column].Float {
		return layout.FloatPlaces(e.largest[column])
	}
	return e.result.Columns[column].Scale
}

// widths gives each column's in characters.
func (e *extent) widths() []int {
	const narrowest, widest, margin = 8, 60, 3
	var widths []int
	for i, key := range e.result.Keys {
		outline := e.outlines[i]
		widths = append(widths, memberWidth(outline, outline.ID))
		if key.ShowLabel {
			widths = append(widths, memberWidth(outline, outline.Label))
		}
		if key.ShowLevel {
			widths = append(widths, 0)
		}
	}
	for i, column := range e.result.Columns {
		digits := 1 + int(math.Log10(min(max(1, e.largest[i]), 1e60)))
		width := digits + digits/3 + len("-.") + e.places(i)
		if column.Finer {
			width += 4
		}
		for _, word := range column.Words {
			width = max(width, utf8.RuneCountInString(word))
		}
		widths = append(widths, width)
	}
	for i, header := range e.headers {
		widths[i] = min(max(widths[i], utf8.RuneCountInString(header), narrowest), widest) + margin
	}
	return widths
}

func memberWidth(outline *layout.Outline, name func(uint32) string) int {
	width := 0
	for member := range uint32(outline.Len()) {
		if outline.IsShown(member) {
			width = max(width, 2*min(outline.Depth(member), deepestIndent)+utf8.RuneCountInString(name(member)))
		}
	}
	return width
}

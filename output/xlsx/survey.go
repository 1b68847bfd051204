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

// A survey is what must be known of a result before its first row is written.
type survey struct {
	result   *query.Result
	headers  []string
	outlines layout.Outlines
	largest  []float64 // per column of values, without sign
	height   int       // in rows, with the header
}

func newSurvey(ctx context.Context, result *query.Result) (*survey, error) {
	s := &survey{result, layout.Headers(result), layout.NewOutlines(result), make([]float64, len(result.Columns)), 1}
	if len(s.headers) > excelize.MaxColumns {
		return nil, s.tooLarge("16,384 columns")
	}
	return s, layout.Blocks(ctx, result, func(block *query.Block) error {
		if s.height += block.Len; s.height > excelize.TotalRows {
			return s.tooLarge("1,048,576 rows")
		}
		s.outlines.Show(block)
		for i, values := range block.Values {
			for row := 0; values.Numbers != nil && row < block.Len; row++ {
				_, hidden := layout.Word(&result.Columns[i], values, row)
				if size := math.Abs(values.Numbers.Float64(row)); !hidden && size > s.largest[i] {
					s.largest[i] = size
				}
			}
		}
		return nil
	})
}

func (s *survey) tooLarge(limit string) error {
	return fmt.Errorf("table %s does not fit the %s of a worksheet; narrow it with by or where, or write .csv or .parquet",
		text.Quote(s.result.Name), limit)
}

// places is how many a column shows.
func (s *survey) places(column int) int {
	if s.result.Columns[column].Float {
		return layout.FloatPlaces(s.largest[column])
	}
	return s.result.Columns[column].Scale
}

// widths gives each column's in characters.
func (s *survey) widths() []int {
	const narrowest, widest, margin = 8, 60, 3
	var widths []int
	for i, key := range s.result.Keys {
		outline := s.outlines[i]
		widths = append(widths, memberWidth(outline, outline.ID))
		if key.ShowLabel {
			widths = append(widths, memberWidth(outline, outline.Label))
		}
		if key.ShowLevel {
			widths = append(widths, 0)
		}
	}
	for i, column := range s.result.Columns {
		digits := 1 + int(math.Log10(min(max(1, s.largest[i]), 1e60)))
		width := digits + digits/3 + len("-.") + s.places(i)
		if column.Finer {
			width += 4
		}
		for _, word := range column.Words {
			width = max(width, utf8.RuneCountInString(word))
		}
		widths = append(widths, width)
	}
	for i, header := range s.headers {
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

package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// A sheet writes one result, a row at a time.
type sheet struct {
	*extent
	book   *builder
	stream *excelize.StreamWriter
	rows   int
	cells  []any // of the row being made
	failed error // the first failure among them
	digits []byte
	groups []place // the rows that head the open groups, outermost first
}

type place struct {
	block *query.Block
	row   int
}

func (b *builder) writeSheet(ctx context.Context, name string, extent *extent) error {
	s := &sheet{extent: extent, book: b}
	if err := s.open(name); err != nil {
		return err
	}
	if err := s.writeHeader(); err != nil {
		return err
	}
	err := layout.Blocks(ctx, s.result, func(block *query.Block) error {
		for row := range block.Len {
			s.addMembers(block, row)
			total := s.outlines.IsTotal(block, row)
			look := style{bold: total, derived: s.derivation(block, row)}
			for i, values := range block.Values {
				s.addValue(i, values, row, s.inColumn(i, look))
			}
			if err := cmp.Or(s.endRow(s.group(place{block, row}, total)), ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.stream.Flush()
}

// open lays the sheet out. The many columns of a wide pivot share a default
// width, since excelize takes cubic time to give each its own.
func (s *sheet) open(name string) error {
	const mostWidths = 100
	file, widths := s.book.file, s.widths()
	properties := &excelize.SheetPropsOptions{OutlineSummaryBelow: new(false)}
	if len(widths) > mostWidths {
		properties.DefaultColWidth, widths = new(float64(slices.Max(widths[mostWidths:]))), widths[:mostWidths]
	}
	// Some programs read no further than the corner that a sheet declares.
	corner, err := excelize.CoordinatesToCellName(len(s.headers), s.height)
	if err = cmp.Or(err, file.SetSheetProps(name, properties), file.SetSheetDimension(name, "A1:"+corner)); err != nil {
		return err
	}
	if s.stream, err = file.NewStreamWriter(name); err != nil {
		return err
	}
	// Excelize lists widths latest first, and they should ascend.
	for i, width := range slices.Backward(widths) {
		if err := s.stream.SetColWidth(i+1, i+1, float64(width)); err != nil {
			return err
		}
	}
	return s.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

func (s *sheet) writeHeader() error {
	for i, header := range s.headers {
		column := i - (len(s.headers) - len(s.result.Columns))
		look := style{header: true}
		if column >= 0 {
			look = s.inColumn(column, look)
		}
		s.addText(header, look)
	}
	return s.endRow(0)
}

// derivation says how a row's values came about.
func (s *sheet) derivation(block *query.Block, row int) (found result.Derivation) {
	for i := range s.result.Keys {
		found = stronger(found, s.result.Keys[i].Derived[block.Members[i][row]])
	}
	return found
}

// stronger is for a cell of two members: the margin of (other) is calculated.
func stronger(a, b result.Derivation) result.Derivation {
	if b == result.Calculated {
		return b
	}
	return cmp.Or(a, b)
}

// inColumn adds what a column of values brings to a row's style.
func (s *sheet) inColumn(index int, look style) style {
	column := &s.result.Columns[index]
	look.right = !column.OnlyWords
	if pivot := column.Pivot; pivot != nil {
		look.derived = stronger(look.derived, pivot.Key.Derived[pivot.Member])
	}
	return look
}

func (s *sheet) addMembers(block *query.Block, row int) {
	for i, key := range s.result.Keys {
		outline, member := s.outlines[i], block.Members[i][row]
		look := style{bold: outline.IsTotal(member), indent: min(outline.Depth(member), deepestIndent), derived: key.Derived[member]}
		s.addText(outline.ID(member), look)
		if key.ShowLabel {
			s.addText(outline.Label(member), look)
		}
		if key.ShowLevel {
			s.add(outline.Level(member), style{kind: generalCell})
		}
	}
}

func (s *sheet) addValue(index int, values query.Values, row int, look style) {
	column := &s.result.Columns[index]
	if word, ok := layout.Word(column, values, row); ok {
		s.addText(word, look)
		return
	}
	if values.Numbers.IsEmpty(row) {
		s.cells = append(s.cells, nil)
		return
	}
	if column.Date {
		s.addDate(calendar.Day(values.Numbers.Float64(row)), look)
		return
	}
	number, places := values.Numbers.Float64(row), s.places(index)
	if values.Numbers.Form != decimal.Float {
		s.digits = values.Numbers.Append(s.digits[:0], row, places)
		if significantDigits(s.digits) > mostDigits {
			s.addText(string(s.digits), look)
			return
		}
		_, fraction, _ := bytes.Cut(s.digits, []byte("."))
		places = len(fraction)
	}
	if look.kind = generalCell; places <= mostPlaces && (number == 0 || math.Abs(number) >= math.Pow10(-places)) {
		look.kind, look.places = fixedCell, places
	}
	s.add(number, look)
}

// addDate writes a day before March 1900 as text, since spreadsheets do not agree on those.
func (s *sheet) addDate(day calendar.Day, look style) {
	if day < calendar.Date(1900, time.March, 1) {
		s.addText(day.String(), look)
		return
	}
	look.kind = dateCell
	s.add(int(day-calendar.Date(1899, time.December, 30)), look)
}

func significantDigits(number []byte) int {
	number = bytes.Trim(number, "-0.")
	return len(number) - bytes.Count(number, []byte("."))
}

func (s *sheet) addText(value string, look style) {
	if len(value) > excelize.TotalCellChars && textLength(value) > excelize.TotalCellChars {
		s.failed = fmt.Errorf("table %s: %s does not fit the 32,767 characters of a worksheet's cell; write .csv or .parquet",
			text.Quote(s.result.Name), text.Quote(value))
	}
	s.add(value, look)
}

func (s *sheet) add(value any, look style) {
	cell, err := s.book.cell(value, look)
	s.cells, s.failed = append(s.cells, cell), cmp.Or(s.failed, err)
}

func (s *sheet) endRow(level int) error {
	if s.failed != nil {
		return s.failed
	}
	s.rows++
	err := s.stream.SetRow("A"+strconv.Itoa(s.rows), s.cells, excelize.RowOpts{OutlineLevel: level})
	s.cells = s.cells[:0]
	return err
}

// group returns a row's outline level: it folds into the nearest row above that
// covers it along every key.
func (s *sheet) group(current place, total bool) int {
	for len(s.groups) > 0 && !s.covers(s.groups[len(s.groups)-1], current) {
		s.groups = s.groups[:len(s.groups)-1]
	}
	level := len(s.groups)
	if total && level < deepestGroup {
		s.groups = append(s.groups, current)
	}
	return level
}

// covers is false for two rows of the same cell, such as two measures of a check.
func (s *sheet) covers(upper, lower place) bool {
	differs := false
	for key, outline := range s.outlines {
		a, b := upper.block.Members[key][upper.row], lower.block.Members[key][lower.row]
		if !outline.Covers(a, b) {
			return false
		}
		differs = differs || a != b
	}
	return differs
}

package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A cell has its value as text: a number with a point, and a date as in ISO 8601.
// A text keeps its outer spaces, unless it has nothing else.
type cell struct {
	text string
	kind cellKind
	// indent is that of the cell's style.
	indent uint8
	// repeats is the first row of a merged cell, in the rows below that one.
	repeats int32
}

func (c cell) isFilled() bool { return c.text != "" }
func (c cell) isOwn() bool    { return c.isFilled() && c.repeats == 0 }

type cellKind uint8

const (
	textCell cellKind = iota
	numberCell
	errorCell
	// formulaCell is a formula that was saved without its result.
	formulaCell
	// undecidedCell is a merged number that may be an amount or a label.
	undecidedCell
)

type row struct {
	number int64
	cells  []cell
}

func (r row) at(column int) cell {
	if column < 0 || column >= len(r.cells) {
		return cell{}
	}
	return r.cells[column]
}

// size is about what the row would take as delimited text.
func (r row) size() (bytes int) {
	for _, c := range r.cells {
		bytes += len(c.text) + 1
	}
	return bytes
}

func (r row) texts() []string {
	texts := make([]string, len(r.cells))
	for i, c := range r.cells {
		texts[i] = c.text
	}
	return texts
}

// A rowReader streams the rows of a sheet.
type rowReader struct {
	*part
	book   *workbook
	merger merger
	// width is that of the last row read, and number that of the last one begun.
	width  int
	number int64
}

func (w *workbook) rowsOf(ctx context.Context, sheet string, cache *mergeCache) (*rowReader, error) {
	merges, err := cache.of(ctx, w, sheet)
	if err != nil {
		return nil, damaged(err)
	}
	p, err := w.stream(ctx, w.parts[sheet], math.MaxInt64)
	if err != nil {
		return nil, damaged(err)
	}
	return &rowReader{part: p, book: w, merger: merger{coming: merges}}, nil
}

// next returns the next row that is not empty, or [io.EOF].
func (r *rowReader) next() (row, error) {
	for {
		start, err := r.seek("row")
		if errors.Is(err, io.EOF) {
			return row{}, err
		}
		var next row
		if err == nil {
			next, err = r.readRow(start)
		}
		if err != nil {
			return row{}, damaged(err)
		}
		r.merger.apply(&next)
		if slices.ContainsFunc(next.cells, cell.isOwn) {
			return next, nil
		}
	}
}

func (r *rowReader) readRow(start xml.StartElement) (row, error) {
	r.number++
	if number, err := strconv.ParseInt(attribute(start, "r"), 10, 32); err == nil && number > 0 {
		r.number = number
	}
	cells := make([]cell, 0, r.width)
	for depth, column := r.depth, 0; r.depth >= depth; {
		token, err := r.token()
		if err != nil {
			return row{}, err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "c" {
			continue
		}
		if column, err = columnOf(start, column); err != nil {
			return row{}, err
		}
		c, err := r.readCell(start)
		if err != nil {
			return row{}, err
		}
		if c.isFilled() && column > 0 && column <= excelize.MaxColumns {
			cells = append(cells, make([]cell, max(0, column-len(cells)))...)
			c.indent = r.book.indentOf(start)
			cells[column-1] = c
		}
	}
	r.width = len(cells)
	return row{r.number, cells}, nil
}

func (w *workbook) indentOf(cell xml.StartElement) uint8 {
	style, _ := strconv.Atoi(attribute(cell, "s")) // without one, it is the first
	if style < 0 || style >= len(w.indents) {
		return 0
	}
	return w.indents[style]
}

// columnOf counts from 1. A cell that does not say where it is follows the previous.
func columnOf(start xml.StartElement, previous int) (int, error) {
	if name := strings.TrimRight(attribute(start, "r"), "0123456789"); name != "" {
		return excelize.ColumnNameToNumber(name)
	}
	return previous + 1, nil
}

func (r *rowReader) readCell(start xml.StartElement) (cell, error) {
	kind := attribute(start, "t")
	c, err := r.content(kind == "inlineStr")
	switch {
	case c.text == "" && c.hasFormula && (kind != "str" || !c.hasValue):
		return cell{text: "=", kind: formulaCell}, err
	case c.hasFormula && r.book.stale && isZero(c.text) && kind != "b": // what programs write that cannot calculate
		return cell{text: "=", kind: formulaCell}, err
	case c.text == "" || err != nil:
		return cell{}, err
	}
	stored := strings.TrimSpace(c.text)
	switch kind {
	case "s":
		if i, err := strconv.ParseUint(stored, 10, 32); err == nil && i < uint64(len(r.book.texts)) {
			return cell{text: r.book.texts[i]}, nil
		}
		return cell{}, fmt.Errorf("cell %s refers to a text that is not there", attribute(start, "r"))
	case "b":
		return cell{text: strconv.FormatBool(stored == "1" || stored == "true")}, nil
	case "d":
		return r.book.isoCell(stored), nil
	case "e":
		return cell{text: stored, kind: errorCell}, nil
	case "", "n":
		style, _ := strconv.Atoi(attribute(start, "s"))
		return r.book.numberCell(stored, style), nil
	}
	return cell{text: c.text}, nil
}

func isZero(stored string) bool {
	value, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	return err == nil && value == 0
}

func (w *workbook) numberCell(stored string, style int) cell {
	const lastDay = 2958465 // of the year 9999
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return cell{text: stored, kind: errorCell}
	}
	if style >= 0 && style < len(w.isDate) && w.isDate[style] && (value >= 1 || w.is1904) && value < lastDay+1 {
		days := math.Floor(value)
		if midnight, err := excelize.ExcelDateToTime(days, w.is1904); err == nil {
			return dateCell(midnight.Add(time.Duration((value - days) * float64(24*time.Hour))))
		}
	}
	if !strings.ContainsAny(stored, ".eE") {
		return cell{text: stored, kind: numberCell}
	}
	// Excel keeps 15 digits. More are noise from binary arithmetic: 0.30000000000000004.
	const precision = 15
	if len(stored) > precision {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', precision-1, 64), 64)
	}
	return cell{text: strconv.FormatFloat(value+0, 'f', -1, 64), kind: numberCell}
}

package draft

import (
	"context"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// findHeader sets the header's rows, where the reader's own choice is only one of them.
func (d *drafter) findHeader(ctx context.Context) error {
	plain := d.facts
	plain.Outline, plain.Fill, plain.Unpivot, plain.Columns, plain.Where, plain.Unique = "", nil, nil, nil, "", nil
	file, err := d.open(ctx, plain)
	if err != nil || d.facts.Header > 0 {
		return err
	}
	top, err := sheet.TopOf(ctx, file)
	if err != nil || len(top.Rows) == 0 {
		return err
	}
	chosen, _ := sheet.NewSearch(nil).Best(top.Rows)
	h := header{Top: top, first: chosen, last: chosen}
	for h.continuesBelow() {
		h.last++
	}
	for h.continuesAbove() {
		h.first--
	}
	for h.first < h.last && h.saysOneThing(h.first) && !h.isIncomplete(h.first+1) {
		h.first++
	}
	if h.first != chosen || h.last != chosen {
		d.facts.Header = int(top.Lines[h.first])
	}
	if h.last > h.first {
		d.facts.HeaderEnd = int(top.Lines[h.last])
	}
	return nil
}

// A header is a run of a table's first rows.
type header struct {
	sheet.Top
	first, last int
}

func (h header) cell(row, column int) string {
	if column >= len(h.Rows[row]) {
		return ""
	}
	return strings.TrimSpace(h.Rows[row][column])
}

// figures lists the columns that hold mostly numbers from a row on.
func (h header) figures(from int) (columns []int) {
	var balance []int
	for row := from; row < len(h.Rows); row++ {
		for column := range h.Rows[row] {
			if column == len(balance) {
				balance = append(balance, 0)
			}
			if cell := h.cell(row, column); isFigure(cell) {
				balance[column]++
			} else if cell != "" && !isMark(cell) {
				balance[column]--
			}
		}
	}
	for column, surplus := range balance {
		if surplus > 0 {
			columns = append(columns, column)
		}
	}
	return columns
}

func isFigure(cell string) bool {
	_, isNumber := source.MarkOf(withoutFlags(cell))
	return cell != "" && isNumber
}

// isIncomplete reports whether the rows from that one on leave some columns of figures
// without a name, or give two the same.
func (h header) isIncomplete(first int) bool {
	names, _ := sheet.Stack(h.Rows[first:h.last+1], nil)
	index := text.NameIndex{Headings: names}
	return slices.ContainsFunc(h.figures(h.last+1), func(column int) bool {
		if column >= len(names) || h.cell(h.last, column) == "" {
			return true
		}
		_, fitting := index.Find(names[column])
		return fitting != 1
	})
}

// continuesBelow reports whether the next row has headings where later ones have figures.
func (h header) continuesBelow() bool {
	const mostRows = 5
	next := h.last + 1
	if next+1 >= len(h.Rows) || next-h.first >= mostRows || h.cell(next, 0) != "" && h.cell(next, 0) != h.cell(h.last, 0) && !h.isIncomplete(h.first) {
		return false
	}
	words, years := 0, 0
	for _, column := range h.figures(next + 1) {
		switch cell := h.cell(next, column); {
		case isYear(cell):
			years++
		case isFigure(cell):
			return false
		case cell != "" && !isMark(cell):
			words++
		}
	}
	return words > 0 || years > 1
}

// continuesAbove tells a row of headings from a title, which starts in the first column.
func (h header) continuesAbove() bool {
	above := h.first - 1
	if above < 0 || h.Lines[h.first] > h.Lines[above]+1+int64(strings.Count(strings.Join(h.Rows[above], ""), "\n")) {
		return false
	}
	headsFigures := slices.ContainsFunc(h.figures(h.last+1), func(column int) bool { return column > 0 && h.cell(above, column) != "" })
	corner := h.cell(above, 0)
	return headsFigures && (corner == "" || corner == h.cell(h.first, 0) || h.cell(h.first, 0) == "" || h.isIncomplete(h.first))
}

// saysOneThing reports whether a row has one text for all its columns, which tells none apart.
func (h header) saysOneThing(row int) bool {
	texts := map[string]bool{"": true}
	for column := range h.Rows[row] {
		texts[h.cell(row, column)] = true
	}
	return len(texts) <= 2
}

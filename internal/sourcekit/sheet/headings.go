package sheet

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// widest is the most columns that a sheet can have.
const widest = 1 << 14

// Unheaded is the name of a column without a heading, by its index.
func Unheaded(column int) string { return "column_" + strconv.Itoa(column+1) }

// positionOf undoes [Unheaded], but counts from 1. It gives 0 for any other name.
func positionOf(name string) int {
	digits, ok := strings.CutPrefix(loose(name), "column_")
	if !ok {
		return 0
	}
	position, err := strconv.Atoi(digits)
	if err != nil || position < 1 || position > widest {
		return 0
	}
	return position
}

// Widen returns the names, and those of the columns without a heading to their right: up to
// the last one that is sought, or that has something in the rows.
func Widen(names, sought []string, rows [][]string) []string {
	width := len(names)
	for _, name := range sought {
		if positionOf(name) <= width {
			continue
		}
		if _, err := source.Find(names, name); err != nil {
			width = positionOf(name)
		}
	}
	for _, cells := range rows {
		width = max(width, widthOf(cells))
	}
	return nameUnheaded(append(slices.Clone(names), make([]string, width-len(names))...))
}

// widthOf counts the cells up to the last that is not empty.
func widthOf(cells []string) int {
	width := len(cells)
	for width > 0 && strings.TrimSpace(cells[width-1]) == "" {
		width--
	}
	return width
}

// nameUnheaded leaves a column without any name if another's heading has taken it.
func nameUnheaded(names []string) []string {
	taken := map[int]bool{}
	for _, name := range names {
		taken[positionOf(name)] = true
	}
	for i, name := range names {
		if name == "" && !taken[i+1] {
			names[i] = Unheaded(i)
		}
	}
	return names
}

// ValidateHeader checks the first and the last row of a header, each 0 where it is not set.
func ValidateHeader(first, last int) error {
	switch {
	case first < 0:
		return fmt.Errorf("`header` is %d, but rows and lines count from 1", first)
	case last != 0 && (first == 0 || last < first || last-first >= Depth):
		return fmt.Errorf("`header` is [%d, %d], but must be the first and the last of at most %d rows", first, last, Depth)
	}
	return nil
}

// Headings has, for each column of a header of several rows, its text in each of them.
type Headings = map[string][]string

// Stack makes one header of several rows. An empty cell above the last row repeats its left
// neighbour, and a name is its column's texts, joined by spaces:
//
//	         Jan            Feb
//	account  debit  credit  debit   →   account, Jan debit, Jan credit, Feb debit
//
// continues says which cells only repeat the one above, as in a merged cell. It may be nil.
func Stack(rows [][]string, continues func(row, column int) bool) ([]string, Headings) {
	width := 0
	for _, cells := range rows {
		width = max(width, widthOf(cells))
	}
	names, headings := make([]string, width), Headings{}
	spreading := make([]string, len(rows))
	for column := range names {
		texts, isOwn := make([]string, len(rows)), false
		var words []string
		for row, cells := range rows {
			if column < len(cells) {
				texts[row] = text.Squeeze(cells[column])
			}
			switch {
			case continues != nil && continues(row, column):
				spreading[row] = ""
				continue
			case texts[row] != "":
				spreading[row] = texts[row]
				isOwn = true
			case row < len(rows)-1:
				texts[row] = spreading[row]
			}
			words = append(words, texts[row])
		}
		name := text.Squeeze(strings.Join(words, " "))
		if _, taken := headings[name]; name == "" || taken && !isOwn { // a gap between two groups of columns
			name = Unheaded(column)
		}
		names[column] = name
		headings[name] = texts
	}
	return names, headings
}

// A Stacked source may have a header of several rows.
type Stacked interface {
	// Headings is nil for a header of one row. It takes the names that Columns does.
	Headings(ctx context.Context, likely []string) (Headings, error)
}

// HeadingsOf is [Stacked.Headings] for any source.
func HeadingsOf(ctx context.Context, src source.Source, likely []string) (Headings, error) {
	if stacked, ok := src.(Stacked); ok {
		return stacked.Headings(ctx, likely)
	}
	return nil, nil
}

// A Book is a source whose sheets may each have other columns.
type Book interface {
	// Sheets returns those that a scan for these columns would read, or nil if it is
	// no book after all. The request hears of sheets that are passed over.
	Sheets(ctx context.Context, required []string, request source.Request) ([]source.Source, error)
}

// SheetsOf is [Book.Sheets] for any source.
func SheetsOf(ctx context.Context, src source.Source, required []string, request source.Request) ([]source.Source, error) {
	if book, ok := src.(Book); ok {
		return book.Sheets(ctx, required, request)
	}
	return nil, nil
}

// A Top is the first rows of a file that are not empty, whichever of them is the header.
type Top struct {
	Rows [][]string
	// Lines has the line on which each starts.
	Lines []int64
}

// A Previewer shows how a file starts.
type Previewer interface {
	Top(ctx context.Context) (Top, error)
}

// TopOf is [Previewer.Top] for any source. One without a header to find has no rows.
func TopOf(ctx context.Context, src source.Source) (Top, error) {
	if previewer, ok := src.(Previewer); ok {
		return previewer.Top(ctx)
	}
	return Top{}, nil
}

// An Indenter is a source that heeds [source.Need.Indented].
type Indenter interface{ KeepsIndents() }

// Indent returns a clean text behind a space for each step of the indent that it had.
func Indent(steps int, written string) string {
	const tab = 4
	clean := text.Clean(written)
	if clean == "" {
		return ""
	}
	for _, space := range strings.TrimSuffix(written, strings.TrimLeftFunc(written, unicode.IsSpace)) {
		steps++
		if space == '\t' {
			steps += tab - 1
		}
	}
	return strings.Repeat(" ", steps) + clean
}

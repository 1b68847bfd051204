// Package xlsx writes results as an Excel workbook, a sheet for each: the same
// rows and columns as CSV, with a frozen header, indented members, bold totals
// and groups of rows that fold.
package xlsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/output/internal/layout"
	"github.com/marrow-olap/marrow/query"
)

// A Workbook is what a file says about all its tables. Each result may have a title
// and notes too. They go on a last sheet, so that a table's header stays its first row.
type Workbook struct {
	Title string
	Notes []string
}

// Write is [Workbook.Write] without a title or notes for the whole file.
func Write(ctx context.Context, w io.Writer, results ...*query.Result) error {
	return Workbook{}.Write(ctx, w, results...)
}

// Write reads each result twice: first to measure it, so that one that does not
// fit a sheet is refused before any is written.
//
// Text is never a formula. An exact number of more than 15 significant digits,
// which a spreadsheet would round, is stored as text.
func (about Workbook) Write(ctx context.Context, w io.Writer, results ...*query.Result) error {
	if err := layout.Check(results...); err != nil {
		return err
	}
	if len(results) == 0 {
		return errors.New("a workbook needs a table")
	}
	extents := make([]*extent, len(results))
	for i, result := range results {
		var err error
		if extents[i], err = newExtent(ctx, result); err != nil {
			return err
		}
	}
	file := excelize.NewFile()
	defer file.Close()
	if err := file.SetDocProps(&excelize.DocProperties{Creator: "marrow", Title: about.Title}); err != nil {
		return err
	}
	book := &builder{file: file, styles: map[style]int{}, names: map[string]bool{"history": true}}
	for i, extent := range extents {
		name, err := book.addSheet(extent.result.Name, i == 0)
		if err != nil {
			return err
		}
		if err := book.writeSheet(ctx, name, extent); err != nil {
			return explainTemporary(err)
		}
	}
	if err := book.writeNotes(about, extents); err != nil {
		return err
	}
	return book.save(ctx, w)
}

// explainTemporary says why writing a sheet touched a file that the user never named.
func explainTemporary(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(filepath.Base(cause.Path), "excelize-") {
		return fmt.Errorf("a large sheet passes through %s, but that failed: %w; free some space there", filepath.Dir(cause.Path), cause.Err)
	}
	return err
}

// A builder is a workbook in the making.
type builder struct {
	file   *excelize.File
	styles map[style]int
	names  map[string]bool // in use, or reserved by Excel; folded
}

func (b *builder) addSheet(table string, first bool) (string, error) {
	name := b.sheetName(table)
	if first {
		return name, b.file.SetSheetName(b.file.GetSheetName(0), name)
	}
	_, err := b.file.NewSheet(name)
	return name, err
}

// sheetName returns the legal and unused name that is nearest to a table's.
func (b *builder) sheetName(table string) string {
	legal := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`:\/?*[]`, r) {
			return '_'
		}
		return r
	}, strings.Trim(table, "' ")))
	legal = legal[:min(len(legal), excelize.MaxSheetNameLength)]
	for count, suffix := 2, ""; ; count++ {
		for textLength(string(legal)+suffix) > excelize.MaxSheetNameLength {
			legal = legal[:len(legal)-1]
		}
		name := cmp.Or(strings.TrimRight(string(legal), "' "), "Table") + suffix
		if !b.names[text.Caseless(name)] {
			b.names[text.Caseless(name)] = true
			return name
		}
		suffix = fmt.Sprintf(" (%d)", count)
	}
}

// textLength counts as Excel does, in UTF-16.
func textLength(s string) int {
	length := 0
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return length
}

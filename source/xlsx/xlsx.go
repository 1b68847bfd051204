// Package xlsx reads the sheets of an Excel workbook.
//
//	facts := xlsx.New("sales.xlsx", xlsx.Options{})
//
// Cells give what they store, not what they show: 0.256 shown as 26% is 0.256.
// Text stays text, so 007 keeps its zeros, and a number that is shown as a date is
// that date. A cell that holds an error, or a formula without its result, cannot be read.
package xlsx

import (
	"context"
	"errors"
	"io"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// Options set what is otherwise found from the workbook.
type Options struct {
	// Sheet is a sheet's name, or [AllSheets], and Sheets are several names. Without
	// either, just one visible sheet may have the columns needed.
	Sheet  string
	Sheets []string
	// Header is the number of the header's row, from 1. For a header of several rows,
	// HeaderEnd is that of the last.
	Header, HeaderEnd int
	// Spelling is for numbers and dates that were entered as text.
	Spelling source.Spelling
	// Stdin is what the path "-" reads: by default, standard input.
	Stdin io.Reader
}

// Validate reports an option that no workbook could be read with.
func (o Options) Validate() error {
	if o.takesAll() && len(o.chosen()) > 1 {
		return errors.New("`sheet` is either \"*\" or a list of names")
	}
	return errors.Join(sheet.ValidateHeader(o.Header, o.HeaderEnd), o.Spelling.Validate())
}

// New returns the source that reads a path. In a workbook of several sheets, its
// places read like sales.xlsx[2024]:7.
func New(path string, o Options) source.Source {
	return &file{
		name:    input.Name(path),
		options: o,
		opener:  input.Opener{Path: path, Options: input.Options{Binary: true, Stdin: o.Stdin}},
	}
}

type file struct {
	name    string
	options Options
	opener  input.Opener
	merges  mergeCache
}

// Size and Serial help [combine.Concat] to share out its files.
func (f *file) Size() int64  { return f.opener.Size() }
func (f *file) Serial() bool { return true }

// KeepsIndents implements [sheet.Indenter].
func (f *file) KeepsIndents() {}

// Columns returns the names that any of the sheets to read has.
func (f *file) Columns(ctx context.Context, likely []string) ([]string, error) {
	sheets, err := f.likelySheets(ctx, likely)
	if err != nil {
		return nil, err
	}
	return sheets.Columns(ctx, likely)
}

// Headings implements [sheet.Stacked].
func (f *file) Headings(ctx context.Context, likely []string) (sheet.Headings, error) {
	if f.options.HeaderEnd <= f.options.Header {
		return nil, nil
	}
	sheets, err := f.likelySheets(ctx, likely)
	if err != nil {
		return nil, err
	}
	return sheet.HeadingsOf(ctx, sheets, likely)
}

// Top implements [sheet.Previewer], for the first sheet that would be read.
func (f *file) Top(ctx context.Context) (top sheet.Top, _ error) {
	tables, err := f.tables(ctx, nil)
	if err != nil {
		return top, err
	}
	t := &table{sheet: tables[0].sheet}
	err = t.look(ctx, 0)
	for _, r := range t.seen {
		top.Lines = append(top.Lines, r.number)
	}
	top.Rows = t.sample()
	return top, err
}

// likelySheets does not mind if several have the names, since a scan may need more.
func (f *file) likelySheets(ctx context.Context, likely []string) (source.Source, error) {
	tables, err := f.tables(ctx, likely)
	sheets, _ := f.choose(tables)
	return combine.Concat(sheets...), err
}

func (f *file) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	sheets, err := f.Sheets(ctx, sheet.Required(request), request)
	if err != nil {
		return err
	}
	return combine.Concat(sheets...).Scan(ctx, request, visit)
}

func (f *file) readWorkbook(ctx context.Context) (*workbook, error) {
	in, err := f.opener.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer f.opener.Return(in)
	content, err := in.Peek(largestPart)
	if err == nil {
		return nil, errTooLarge
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return openWorkbook(ctx, content)
}

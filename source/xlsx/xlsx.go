// Package xlsx reads a sheet of an Excel workbook.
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
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Options set what is otherwise found from the workbook.
type Options struct {
	// Sheet is a sheet's name. By default it is the first that has the columns needed.
	Sheet string
	// Header is the number of the header's row, from 1.
	Header int
	// Spelling is for numbers and dates that were entered as text.
	Spelling source.Spelling
	// Stdin is what the path "-" reads: by default, standard input.
	Stdin io.Reader
}

// Validate reports an option that no workbook could be read with.
func (o Options) Validate() error {
	if o.Header < 0 {
		return fmt.Errorf("`header` is %d, but rows count from 1", o.Header)
	}
	return o.Spelling.Validate()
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
}

// A table is a sheet that has been read up to its header.
type table struct {
	rows   *rowReader
	header source.Place
	names  []string
	held   int // of the names that were sought
	// ahead are rows below the header that have been read but not delivered.
	ahead []row
}

// Size and Serial help [combine.Concat] to share out its files.
func (f *file) Size() int64  { return f.opener.Size() }
func (f *file) Serial() bool { return true }

func (f *file) Columns(ctx context.Context, likely []string) ([]string, error) {
	t, err := f.open(ctx, likely)
	if err != nil {
		return nil, err
	}
	return t.names, nil
}

func (f *file) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	t, err := f.open(ctx, sheet.Required(request))
	if err != nil {
		return err
	}
	columns, err := request.Locate(t.names)
	if err != nil {
		return &source.Error{Place: t.header, Err: err}
	}
	currencies := sourcekit.WatchCurrencies(request)
	b := newBatch(t.header, request.Needs, columns, currencies)
	return currencies.Check(t.scan(b, f.options.Spelling, request, visit))
}

func (t *table) scan(b *batch, spelling source.Spelling, request source.Request, visit source.Visit) error {
	const batchRows = 4096
	failure := t.readAhead(math.MaxInt)
	b.settle(spelling, t.ahead)
	for reported := 0.0; ; failure = t.readAhead(batchRows) {
		if stray := t.dropStrays(request.Skip); stray != nil {
			failure = stray
		}
		for b.rows = range slices.Chunk(t.ahead, batchRows) {
			if err := visit(0, b); err != nil {
				return err
			}
		}
		if done := t.rows.done(); request.Progress != nil {
			request.Progress(done - reported)
			reported = done
		}
		if t.ahead = t.ahead[:0]; errors.Is(failure, io.EOF) {
			return nil
		} else if failure != nil {
			return failure
		}
	}
}

// dropStrays takes out the rows ahead that have a cell right of the last heading.
// Unless they may be skipped, it cuts the rows off at the first, and says why.
func (t *table) dropStrays(skip func(*source.Error)) error {
	rows, width := t.ahead, len(t.names)
	t.ahead = t.ahead[:0]
	for _, r := range rows {
		extra := slices.IndexFunc(r.cells[min(width, len(r.cells)):], cell.isFilled)
		if extra < 0 {
			t.ahead = append(t.ahead, r)
			continue
		}
		letters, _ := excelize.ColumnNumberToName(width + extra + 1) // a row has no more cells than that can name
		err := t.errorAt(r.number, fmt.Errorf("%s in cell %s%d has no column; give column %s a heading in row %d, or clear the cell",
			text.Quote(r.cells[width+extra].text), letters, r.number, letters, t.header.Line))
		if skip == nil {
			return err
		}
		skip(err)
	}
	return nil
}

func (t *table) errorAt(row int64, err error) *source.Error {
	return &source.Error{Place: source.Place{File: t.header.File, Line: row}, Err: err}
}

// readAhead reads up to so many rows, or a sample's worth.
func (t *table) readAhead(most int) error {
	for size := 0; len(t.ahead) < most && size < sheet.SampleSize; {
		r, err := t.rows.next()
		if errors.Is(err, io.EOF) {
			return err
		} else if err != nil {
			return t.errorAt(t.rows.number, err)
		}
		t.ahead, size = append(t.ahead, r), size+r.size()
	}
	return nil
}

func (f *file) open(ctx context.Context, names []string) (*table, error) {
	t, err := f.findTable(ctx, sheet.NewSearch(names))
	if _, placed := errors.AsType[*source.Error](err); err != nil && !placed {
		err = &source.Error{Place: source.Place{File: f.name}, Err: err}
	}
	return t, err
}

func (f *file) findTable(ctx context.Context, search sheet.Search) (*table, error) {
	if err := f.options.Validate(); err != nil {
		return nil, err
	}
	book, err := f.readWorkbook(ctx)
	if err != nil {
		return nil, err
	}
	sheets, err := f.candidates(book)
	if err != nil {
		return nil, err
	}
	var best *table
	for _, name := range sheets {
		t, err := f.findHeader(ctx, book, name, search)
		if err != nil {
			return nil, err
		}
		if t != nil && (best == nil || t.held > best.held) {
			if best = t; search.Ends(t.held) {
				break
			}
		}
	}
	switch {
	case best != nil:
		return best, nil
	case f.options.Header > 0:
		return nil, fmt.Errorf("`header` is %d, but that row is empty", f.options.Header)
	}
	return nil, sheet.ErrEmpty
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

func (f *file) candidates(book *workbook) ([]string, error) {
	if f.options.Sheet == "" {
		return book.sheets, nil
	}
	at, err := source.Find(book.sheets, f.options.Sheet)
	if err != nil {
		return nil, fmt.Errorf("`sheet` is %s, but the workbook has only %q", text.Quote(f.options.Sheet), book.sheets)
	}
	return book.sheets[at : at+1], nil
}

// findHeader returns nil for a sheet in which no row could be the header.
func (f *file) findHeader(ctx context.Context, book *workbook, name string, search sheet.Search) (*table, error) {
	t := &table{header: source.Place{File: f.name, Sheet: name}}
	if len(book.sheets) > 1 {
		t.header.File += "[" + name + "]"
	}
	var err error
	t.rows, err = book.rowsOf(ctx, name)
	var texts [][]string
	for err == nil && len(t.ahead) < sheet.Depth {
		var r row
		if r, err = t.rows.next(); err == nil && r.number >= int64(f.options.Header) {
			t.ahead, texts = append(t.ahead, r), append(texts, r.texts())
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, &source.Error{Place: t.header, Err: err}
	}
	if len(texts) == 0 || f.options.Header > 0 && t.ahead[0].number != int64(f.options.Header) {
		return nil, nil
	}
	if f.options.Header > 0 {
		texts = texts[:1]
	}
	at, held := search.Best(texts)
	t.header.Line, t.names, t.held, t.ahead = t.ahead[at].number, sheet.Names(texts[at]), held, t.ahead[at+1:]
	return t, nil
}

// Package csv reads delimited text, as programs write it and as people save it.
//
//	facts := csv.New("sales.csv.gz", csv.Options{})
//
// The header, the delimiter, the decimal mark and the order of day and month are
// found from the start of the file, unless [Options] set them. Where the file
// leaves a value open to two readings, that value is an error.
//
// Workers each read a chunk and mark its delimiters in bit masks. They then list
// where the fields start, and decode just the columns that are asked for, one at
// a time. Text is looked up by its raw bytes, so unquoting, trimming and checking
// are done once for each distinct value.
package csv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// Options set what is otherwise found from the file.
type Options struct {
	// Delimiter is an ASCII character. If it is 0, it is one of , ; | and tab.
	Delimiter rune
	// Header is the line on which the header starts, from 1. For a header of several
	// rows, HeaderEnd is the line of the last.
	Header, HeaderEnd int
	// Encoding is a name such as windows-1252, for a file that has no byte-order
	// mark. The default is UTF-8.
	Encoding string
	Spelling source.Spelling
	// ChunkSize is how many bytes a worker reads at a time. No result depends on it.
	ChunkSize int
	// Stdin is what the path "-" reads: by default, standard input.
	Stdin io.Reader
}

// Validate reports an option that no file could be read with.
func (o Options) Validate() error {
	if o.Delimiter != 0 && !canDelimit(o.Delimiter) {
		return fmt.Errorf("`delimiter` is %q, but must be an ASCII character other than a quote or line break", o.Delimiter)
	}
	return errors.Join(sheet.ValidateHeader(o.Header, o.HeaderEnd), input.Options{Encoding: o.Encoding}.Validate(), o.Spelling.Validate())
}

func canDelimit(c rune) bool { return c > 0 && c < utf8.RuneSelf && c != '"' && c != '\n' && c != '\r' }

// New returns the source that reads a path. It is decompressed if it ends in .gz
// or .zst. The path "-" is standard input, which can be scanned only once.
func New(path string, o Options) source.Source {
	return &file{
		name:    input.Name(path),
		options: o,
		opener:  input.Opener{Path: path, Options: input.Options{Encoding: o.Encoding, Stdin: o.Stdin}},
	}
}

type file struct {
	name    string
	options Options
	opener  input.Opener
}

// Size and Serial help [combine.Concat] to share out its files.
func (f *file) Size() int64  { return f.opener.Size() }
func (f *file) Serial() bool { return f.opener.Serial() }

func (f *file) Columns(ctx context.Context, likely []string) ([]string, error) {
	in, head, err := f.open(ctx, likely)
	if err != nil {
		return nil, err
	}
	defer f.opener.Return(in)
	if head.width == len(head.names) {
		return head.names, nil
	}
	return head.widen(likely, f.below(in, head)), nil
}

// Headings implements [sheet.Stacked].
func (f *file) Headings(ctx context.Context, likely []string) (sheet.Headings, error) {
	if f.options.HeaderEnd <= f.options.Header {
		return nil, nil
	}
	in, head, err := f.open(ctx, likely)
	if err != nil {
		return nil, err
	}
	f.opener.Return(in)
	return head.headings, nil
}

// Top implements [sheet.Previewer].
func (f *file) Top(ctx context.Context) (top sheet.Top, _ error) {
	in, head, err := f.open(ctx, nil)
	if err != nil {
		return top, err
	}
	defer f.opener.Return(in)
	start, _ := in.Peek(1 << 10)
	_, from := f.delimiters(start)
	g := &grid{delimiter: head.delimiter}
	rows, err := f.firstRows(in, g, from, sheet.Depth)
	for _, r := range rows {
		top.Rows = append(top.Rows, g.values(nil, r))
		top.Lines = append(top.Lines, g.line(r.first)+1)
	}
	return top, err
}

// KeepsIndents implements [sheet.Indenter].
func (f *file) KeepsIndents() {}

func (f *file) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return f.ScanReusing(ctx, request, ability.NewCaches(request), visit)
}

// ScanReusing implements [ability.Reuser].
func (f *file) ScanReusing(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	in, head, err := f.open(ctx, sheet.Required(request))
	if err != nil {
		return err
	}
	defer in.Close()
	if head.width > len(head.names) {
		head.names = head.widen(sheet.Sought(request), nil)
	}
	columns, err := head.locate(request)
	if err != nil {
		return f.errorAt(head.line, err)
	}
	notes := sheet.NewNotes(request, head.names, func() [][]string { return f.below(in, head) })
	in.Discard(head.end)
	s := &scan{file: f, in: in, head: head, request: request, columns: columns, notes: notes, caches: caches, visit: visit}
	return s.run(ctx)
}

func (f *file) open(ctx context.Context, names []string) (*input.File, header, error) {
	if err := f.options.Validate(); err != nil {
		return nil, header{}, f.errorAt(0, err)
	}
	in, err := f.opener.Open(ctx)
	if err != nil {
		return nil, header{}, f.errorAt(0, err)
	}
	head, err := f.findHeader(in, sheet.NewSearch(names))
	if err != nil {
		in.Close()
		return nil, header{}, err
	}
	return in, head, nil
}

func (f *file) errorAt(line int64, err error) *source.Error {
	return &source.Error{Place: source.Place{File: f.name, Line: line}, Err: err}
}

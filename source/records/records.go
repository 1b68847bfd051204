// Package records reads files of fixed-width binary records.
//
//	invoices, err := records.New("invoices.bin", records.Options{
//		Fields:    []records.Field{{"id", "int32"}, {"amount", "float32"}, {"_", "pad1"}},
//		ByteOrder: "big",
//	})
//
// A place in such a file is the number of a record, from 1.
package records

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Options describe a record.
type Options struct {
	// Fields follow each other without gaps.
	Fields []Field
	// ByteOrder is "big" or "little". It has no default, because the wrong one
	// would give wrong numbers and no error.
	ByteOrder string
	// ChunkSize is how many bytes a worker reads at a time. No result depends on it.
	ChunkSize int
	// Stdin is what the path "-" reads: by default, standard input.
	Stdin io.Reader
}

// A Field is a column, or some bytes to pass over.
type Field struct {
	Name string
	// Type is int8, int16, int32, int64, one of those with a u in front, float32 or
	// float64. A type such as pad3 makes no column.
	Type string
}

const (
	widestRecord = 16 << 20
	largestBatch = 8192
)

// A layout says where a field is in a record, and what it holds.
type layout struct {
	offset, size   int
	signed, isReal bool
}

var types = map[string]layout{
	"int8": {size: 1, signed: true}, "uint8": {size: 1},
	"int16": {size: 2, signed: true}, "uint16": {size: 2},
	"int32": {size: 4, signed: true}, "uint32": {size: 4},
	"int64": {size: 8, signed: true}, "uint64": {size: 8},
	"float32": {size: 4, isReal: true}, "float64": {size: 8, isReal: true},
}

// New returns the source that reads a path, or says what is wrong with the
// options. The path may be "-" or end in .gz or .zst.
func New(path string, o Options) (source.Source, error) {
	f := &file{name: input.Name(path), bigEndian: o.ByteOrder == "big", chunkSize: o.ChunkSize}
	f.opener = input.Opener{Path: path, Options: input.Options{Binary: true, Stdin: o.Stdin}}
	for _, field := range o.Fields {
		if err := f.add(field); err != nil {
			return nil, err
		}
	}
	hasOrder := slices.ContainsFunc(f.fields, func(l layout) bool { return l.size > 1 })
	switch {
	case len(f.fields) == 0:
		return nil, errors.New("records need `fields`, such as {id: int32, amount: float64}")
	case f.width > widestRecord:
		return nil, errors.New("the `fields` add up to a row over the limit of 16 MiB")
	case o.ByteOrder != "big" && o.ByteOrder != "little" && (hasOrder || o.ByteOrder != ""):
		return nil, fmt.Errorf("`byte_order` is %q, but must be big or little", o.ByteOrder)
	}
	return f, nil
}

type file struct {
	name      string
	opener    input.Opener
	chunkSize int

	names     []string
	fields    []layout
	width     int
	bigEndian bool
}

func (f *file) add(field Field) error {
	if count, ok := strings.CutPrefix(field.Type, "pad"); ok {
		if size, err := strconv.ParseInt(count, 10, 32); err == nil && size > 0 {
			f.width += int(size)
			return nil
		}
	}
	l, ok := types[field.Type]
	if !ok {
		return fmt.Errorf("field %s has the unknown type %s; there are %s, and pad1, pad2 and so on",
			text.Quote(field.Name), text.Quote(field.Type), strings.Join(slices.Sorted(maps.Keys(types)), ", "))
	}
	l.offset = f.width
	f.names, f.fields, f.width = append(f.names, field.Name), append(f.fields, l), f.width+l.size
	return nil
}

// Size and Serial help [combine.Concat] to share out its files.
func (f *file) Size() int64  { return f.opener.Size() }
func (f *file) Serial() bool { return f.opener.Serial() }

func (f *file) Columns(context.Context, []string) ([]string, error) {
	return slices.Clone(f.names), nil
}

// Floats implements [ability.Floater].
func (f *file) Floats(context.Context) (map[string]int, error) {
	floats := map[string]int{}
	for i, field := range f.fields {
		if field.isReal {
			floats[f.names[i]] = 8 * field.size
		}
	}
	return floats, nil
}

func (f *file) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	columns, err := request.Locate(f.names)
	if err != nil {
		return f.errorAt(0, err)
	}
	in, err := f.opener.Open(ctx)
	if err != nil {
		return f.errorAt(0, err)
	}
	defer in.Close()
	workers := make([]*worker, max(1, request.Workers))
	for id := range workers {
		workers[id] = &worker{batch: newBatch(f, request.Needs, columns)}
	}
	var count int64
	return in.Chunks(ctx, input.Chunking{
		Workers: len(workers),
		Size:    f.chunkSize,
		Cut: func(id int, chunk []byte, end error) int {
			whole := len(chunk) / f.width * f.width
			w := workers[id]
			w.records, w.before, w.failure = chunk[:whole], count, f.unfinished(len(chunk)-whole, end)
			count += int64(whole / f.width)
			return whole
		},
		Use:      func(id int) error { return workers[id].deliver(id, visit) },
		Progress: request.Progress,
	})
}

// unfinished says what is wrong if so many bytes are followed by that end of the input.
func (f *file) unfinished(left int, end error) error {
	if !errors.Is(end, io.EOF) {
		return end
	}
	if left > 0 {
		return fmt.Errorf("the last record has %d of its %d bytes; the file is cut short, or `fields` is wrong", left, f.width)
	}
	return nil
}

func (f *file) errorAt(record int64, err error) error {
	return &source.Error{Place: source.Place{File: f.name, Line: record}, Err: err}
}

// A worker holds a chunk's whole records.
type worker struct {
	records []byte
	before  int64 // counts the records of earlier chunks
	failure error // is what follows the records
	batch   *batch
}

func (w *worker) deliver(id int, visit source.Visit) error {
	f, count := w.batch.file, len(w.records)/w.batch.file.width
	for from := 0; from < count; from += largestBatch {
		w.batch.reset(w.records[from*f.width:], min(largestBatch, count-from), w.before+int64(from))
		if err := visit(id, w.batch); err != nil {
			return err
		}
	}
	if w.failure != nil {
		return f.errorAt(w.before+int64(count)+1, w.failure)
	}
	return nil
}

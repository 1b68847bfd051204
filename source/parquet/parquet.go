// Package parquet reads Parquet files.
//
// It reads only the columns that are needed, and passes over row groups whose
// statistics rule them out. A page is decompressed when a batch is first asked
// for one of its rows, and only the rows picked are unpacked. Dictionary pages
// become codes without their values being looked at again.
//
// Folders named key=value in the file's path are further columns.
package parquet

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/source"
)

// Options say how to read a file. The zero value suits most.
type Options struct {
	// Spelling is for columns of text that are read as numbers or dates.
	Spelling source.Spelling
}

// New returns the source for a Parquet file, without opening it.
func New(path string, o Options) source.Source {
	return &file{path: path, options: o}
}

type file struct {
	path    string
	options Options

	// The layout is kept for as long as the file stays the same.
	lock   sync.Mutex
	info   fs.FileInfo
	layout *layout
}

func (f *file) Columns(ctx context.Context, _ []string) ([]string, error) {
	opened, l, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	return l.names(), opened.Close()
}

func (f *file) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return f.ScanReusing(ctx, request, ability.NewCaches(request), visit)
}

// ScanReusing implements [ability.Reuser].
func (f *file) ScanReusing(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	opened, l, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	s, err := newScan(f, opened, l, request)
	if err != nil {
		return f.blame(err)
	}
	err = s.run(ctx, caches, visit)
	if opened.Changed() {
		return f.blame(input.ErrChanged)
	}
	return err
}

// Size is the file's bytes, by which [combine.Concat] shares out its workers.
func (f *file) Size() int64 {
	if info, err := os.Stat(f.path); err == nil {
		return info.Size()
	}
	return 0
}

// Floats implements [ability.Floater].
func (f *file) Floats(ctx context.Context) (map[string]int, error) {
	opened, l, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	floats := map[string]int{}
	for _, c := range l.columns {
		if c.meaning == isFloat {
			floats[c.name] = max(32, 8*c.width)
		} else if c.trimmed {
			floats[c.name] = ability.Computed + c.places
		}
	}
	return floats, opened.Close()
}

// Headings gives those that a copy has kept of a header of several rows.
func (f *file) Headings(ctx context.Context, _ []string) (map[string][]string, error) {
	opened, l, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	return l.headings, opened.Close()
}

func (f *file) blame(err error) error {
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofPath.Err
	}
	return &source.Error{Place: source.Place{File: f.path}, Err: err}
}

// content is a file's bytes, on disk or in memory.
type content interface {
	io.ReaderAt
	io.Closer
	Changed() bool
}

type unpacked struct{ *bytes.Reader }

func (unpacked) Close() error  { return nil }
func (unpacked) Changed() bool { return false }

func (f *file) open(ctx context.Context) (content, *layout, error) {
	info, err := os.Stat(f.path)
	if f.path == "-" || err == nil && !info.Mode().IsRegular() {
		err = errors.New("only an ordinary file can be read as Parquet, not a folder or a pipe; for a folder, use a pattern such as data/**/*.parquet")
	}
	if err != nil {
		return nil, nil, f.blame(err)
	}
	opened, err := input.OpenVersion(f.path)
	if err != nil {
		return nil, nil, f.blame(err)
	}
	l, err := f.currentLayout(opened)
	if err == nil {
		return opened, l, nil
	}
	opened.Close()
	// Such a name may also tell of the compression within an ordinary file.
	if extension := strings.ToLower(filepath.Ext(f.path)); errors.Is(err, errNotParquet) && (extension == ".gz" || extension == ".zst") {
		return f.unpack(ctx)
	}
	return nil, nil, f.blame(err)
}

func (f *file) currentLayout(opened *input.Version) (_ *layout, err error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.layout == nil || !input.SameVersion(f.info, opened.Info) {
		f.info = opened.Info
		f.layout, err = readLayout(f.path, opened, opened.Info.Size(), f.options.Spelling)
	}
	return f.layout, err
}

// unpack holds a compressed file in memory, since it has to be read from its end.
func (f *file) unpack(ctx context.Context) (content, *layout, error) {
	in, err := input.Open(ctx, f.path, input.Options{Binary: true})
	if err != nil {
		return nil, nil, f.blame(err)
	}
	defer in.Close()
	if head, _ := in.Peek(len(magic)); len(head) == len(magic) && string(head) != magic {
		return nil, nil, f.blame(errNotParquet)
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, nil, f.blame(err)
	}
	l, err := readLayout(f.path, bytes.NewReader(data), int64(len(data)), f.options.Spelling)
	if err != nil {
		return nil, nil, f.blame(err)
	}
	return unpacked{bytes.NewReader(data)}, l, nil
}

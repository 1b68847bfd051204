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
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/converted"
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

// A layout is what the footer and the path say about a file.
type layout struct {
	*footer
	size    int64
	columns []column
	origins []converted.Stretch
}

func (f *file) Columns(context.Context, []string) ([]string, error) {
	opened, l, err := f.open()
	if err != nil {
		return nil, err
	}
	return l.names(), opened.Close()
}

func (f *file) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	opened, l, err := f.open()
	if err != nil {
		return err
	}
	defer opened.Close()
	s, err := newScan(f, opened, l, request)
	if err != nil {
		return f.blame(err)
	}
	return s.run(ctx, visit)
}

// Size is the file's bytes, by which [source.Concat] shares out its workers.
func (f *file) Size() int64 {
	if info, err := os.Stat(f.path); err == nil {
		return info.Size()
	}
	return 0
}

// Floats serves [source.Floats].
func (f *file) Floats(context.Context) (map[string]int, error) {
	opened, l, err := f.open()
	if err != nil {
		return nil, err
	}
	floats := map[string]int{}
	for _, c := range l.columns {
		if c.meaning == isFloat {
			floats[c.name] = max(32, 8*c.width)
		} else if c.trimmed {
			floats[c.name] = source.Computed
		}
	}
	return floats, opened.Close()
}

func (f *file) blame(err error) error {
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofPath.Err
	}
	return &source.Error{Place: source.Place{File: f.path}, Err: err}
}

func (f *file) open() (*os.File, *layout, error) {
	info, err := os.Stat(f.path)
	if f.path == "-" || err == nil && !info.Mode().IsRegular() {
		err = errors.New("only an ordinary file can be read as Parquet, not a folder or a pipe; for a folder, use a pattern such as data/**/*.parquet")
	}
	if err != nil {
		return nil, nil, f.blame(err)
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, nil, f.blame(err)
	}
	l, err := f.currentLayout(opened)
	if err != nil {
		opened.Close()
		return nil, nil, f.blame(err)
	}
	return opened, l, nil
}

func (f *file) currentLayout(opened *os.File) (*layout, error) {
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.layout == nil || !os.SameFile(info, f.info) || info.Size() != f.info.Size() || !info.ModTime().Equal(f.info.ModTime()) {
		f.info = info
		if f.layout, err = readLayout(opened, info.Size()); err == nil {
			f.layout.addFolders(f.path)
		}
	}
	return f.layout, err
}

func readLayout(data io.ReaderAt, size int64) (*layout, error) {
	footer, err := readFooter(data, size)
	if err != nil {
		return nil, err
	}
	columns, err := leaves(footer.Schema)
	if err != nil {
		return nil, err
	}
	matches := func(chunk columnChunk, c column) bool { return c.problem != nil || chunk.Meta.Type == c.stored }
	for i, group := range footer.RowGroups {
		if !slices.EqualFunc(group.Columns, columns, matches) {
			return nil, damaged("row group %d does not match the schema", i+1)
		}
	}
	l := &layout{footer: footer, size: size, columns: columns}
	if err := l.readNote(); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *layout) names() []string {
	names := make([]string, len(l.columns))
	for i, c := range l.columns {
		names[i] = c.name
	}
	return names
}

// addFolders makes a column of each key=value folder. The file's own columns come
// first, and then the innermost folder with a key.
func (l *layout) addFolders(path string) {
	const noValue = "__HIVE_DEFAULT_PARTITION__"
	own := len(l.columns)
	for _, folder := range slices.Backward(strings.Split(filepath.Dir(path), string(filepath.Separator))) {
		key, value, _ := strings.Cut(folder, "=")
		if key == folder || key == "" {
			continue
		}
		if key, value = unescape(key), unescape(value); value == noValue {
			value = ""
		}
		if _, err := source.Find(l.names(), key); errors.Is(err, source.ErrNoColumn) {
			l.columns = slices.Insert(l.columns, own, column{name: key, constant: constantPage(value)})
		}
	}
}

// unescape leaves a percent sign alone where it escapes nothing.
func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

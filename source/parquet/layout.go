package parquet

import (
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/source"
)

// A layout is what the footer and the path say about a file.
type layout struct {
	*footer
	size     int64
	writer   writer
	columns  []column
	origins  []converted.Stretch
	mixtures []mixture
	// headings are those of an original whose header had several rows.
	headings map[string][]string
}

func readLayout(path string, data io.ReaderAt, size int64, spelling source.Spelling) (*layout, error) {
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
	l := &layout{footer: footer, size: size, writer: parseWriter(footer.CreatedBy), columns: columns}
	notation := spelling.Notation()
	for i := range l.columns {
		if l.columns[i].inUTC {
			l.columns[i].zone = notation.Location()
		}
	}
	if err := l.readNote(); err != nil {
		return nil, err
	}
	l.addFolders(path)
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

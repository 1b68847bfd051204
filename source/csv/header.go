package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A header is a row that may name the columns, as split by one delimiter.
type header struct {
	delimiter byte
	names     []string
	headings  sheet.Headings
	// width counts the fields, with unnamed ones at the end.
	width int
	// line is where the row starts. The next one starts at nextLine, and byte end.
	line, nextLine int64
	end            int
	// held counts the names sought that it has, and alike the rows of its width below it.
	held, alike int
}

// compare is positive if h is the likelier header.
func (h header) compare(other header) int {
	if h.held > 0 && h.held == other.held && h.line != other.line {
		return cmp.Compare(other.line, h.line)
	}
	return cmp.Or(h.held-other.held, min(h.width, 2)*h.alike-min(other.width, 2)*other.alike, h.width-other.width)
}

// widen returns the names with those that [sheet.Widen] adds, as far as the header has fields.
func (h header) widen(sought []string, rows [][]string) []string {
	names := sheet.Widen(h.names, sought, rows)
	return names[:min(len(names), h.width)]
}

// below returns the cells of the first rows under a header.
func (f *file) below(in *input.File, head header) (cells [][]string) {
	g := &grid{delimiter: head.delimiter}
	rows, _ := f.firstRows(in, g, head.nextLine, sheet.Depth) // the scan meets whatever is wrong with them
	for _, r := range rows {
		cells = append(cells, g.values(nil, r))
	}
	return cells
}

// locate finds the column of each need. Where a name has bytes that are not
// UTF-8, that may be why one is missing.
func (h header) locate(request source.Request) ([]int, error) {
	columns, err := request.Locate(h.names)
	for i, name := range h.names {
		if !utf8.ValidString(name) && (errors.Is(err, source.ErrNoColumn) || slices.Contains(columns, i)) {
			return nil, errors.Join(err, fmt.Errorf("the heading %s is not UTF-8; %s", text.Quote(name), encodingAdvice))
		}
	}
	return columns, err
}

const encodingAdvice = "name the file's `encoding`, such as windows-1252"

func (f *file) findHeader(in *input.File, search sheet.Search) (header, error) {
	start, _ := in.Peek(1 << 10)
	delimiters, from := f.delimiters(start)
	var best header
	var failure error
	// Most files have their header in the first row, and need no look at others.
	for _, depth := range []int{1, sheet.Depth} {
		for _, delimiter := range delimiters {
			head, err := f.bestHeader(in, delimiter, from, depth, search)
			if failure = cmp.Or(failure, err); err == nil && (best.width == 0 || head.compare(best) > 0) {
				best = head
			}
			if best.held > 1 && search.Ends(best.held) && depth == 1 {
				break // the delimiter that parts these names is the right one
			}
		}
		if search.Ends(best.held) {
			return best, nil
		}
	}
	switch {
	case best.held == 0 && bytes.IndexByte(start, 0) >= 0:
		return best, f.errorAt(0, errors.New("this is not UTF-8 text; set its `format`, or its `encoding`, such as utf-16"))
	case best.width == 0:
		return best, failure
	}
	return best, nil
}

// delimiters returns those to try, the likeliest first, and the first line that
// can be the header.
func (f *file) delimiters(start []byte) (delimiters []byte, from int64) {
	delimiters = []byte(",;\t|")
	if strings.Contains(strings.ToLower(filepath.Base(f.name)), ".tsv") {
		delimiters = []byte("\t,;|")
	}
	// Excel reads a first line such as sep=; as naming the delimiter.
	if rest, ok := bytes.CutPrefix(bytes.TrimPrefix(start, []byte(`"`)), []byte("sep=")); ok && len(rest) > 1 {
		if canDelimit(rune(rest[0])) && bytes.ContainsAny(rest[1:2], "\r\n\""+string(rest[:1])) {
			delimiters, from = []byte{rest[0]}, 2
		}
	}
	if f.options.Delimiter != 0 {
		delimiters = []byte{byte(f.options.Delimiter)}
	}
	return delimiters, cmp.Or(int64(f.options.Header), from)
}

// bestHeader picks among the first rows from a line on, as one delimiter splits them.
func (f *file) bestHeader(in *input.File, delimiter byte, from int64, depth int, search sheet.Search) (header, error) {
	g := &grid{delimiter: delimiter}
	rows, err := f.firstRows(in, g, from, depth+max(0, f.options.HeaderEnd-f.options.Header))
	if err != nil {
		return header{}, err
	}
	at, count := 0, 1
	if f.options.Header == 0 {
		cells := make([][]string, len(rows))
		for i, r := range rows {
			cells[i] = g.values(nil, r)
		}
		at, _ = search.Best(cells)
	} else if count = f.headerRows(g, rows); count == 0 {
		return header{}, f.errorAt(from, errors.New("`header` names this line, but no row with text starts here"))
	}
	h := f.newHeader(g, rows[at:at+count])
	_, h.held = search.Best([][]string{h.names})
	r := row{rows[at].first, rows[at+count-1].end}
	for _, below := range rows[at:] {
		if below.end-below.first == h.width {
			h.alike++
		}
	}
	if slices.ContainsFunc(g.broken, func(at uint32) bool { return g.bounds[r.first] <= at && at < g.bounds[r.end] }) {
		return header{}, f.errorAt(h.line, errAfterQuote)
	}
	return h, nil
}

// headerRows counts those of the rows that start on the header's lines.
func (f *file) headerRows(g *grid, rows []row) (count int) {
	first, last := f.options.Header, max(f.options.Header, f.options.HeaderEnd)
	for count < len(rows) && g.line(rows[count].first) < int64(last) {
		count++
	}
	// If line breaks in the first row's headings fill the range, it can only count rows.
	if count == 1 && last > first && g.line(rows[0].first) < int64(first) && g.line(rows[0].end) >= int64(last) {
		return min(len(rows), last-first+1)
	}
	return count
}

func (f *file) newHeader(g *grid, rows []row) header {
	end := rows[len(rows)-1].end
	h := header{delimiter: g.delimiter, line: g.line(rows[0].first) + 1, nextLine: g.line(end) + 1, end: int(g.bounds[end])}
	cells := make([][]string, len(rows))
	for i, r := range rows {
		for field := r.first; field < r.end; field++ {
			cells[i] = append(cells[i], g.untrimmed(field))
		}
		h.width = max(h.width, len(cells[i]))
	}
	if f.options.HeaderEnd > f.options.Header {
		h.names, h.headings = sheet.Stack(cells, nil)
	} else {
		h.names = sheet.Names(cells[0])
	}
	return h
}

// firstRows loads the grid with enough of the file to return so many rows that
// are not empty, or at least one.
func (f *file) firstRows(in *input.File, g *grid, from int64, depth int) ([]row, error) {
	for size := min(depth, 16) << 8; ; size = min(4*size, longestRow+1) {
		left, end := g.load(in, size)
		var rows []row
		for r := range g.eachRow() {
			if g.line(r.first)+1 >= from && g.firstFilled(r) >= 0 {
				if rows = append(rows, r); len(rows) == depth {
					return rows, nil
				}
			}
		}
		if end == nil && size <= longestRow {
			continue
		}
		if len(rows) > 0 {
			return rows, nil
		}
		if err := unfinished(left, end); err != nil {
			return nil, f.errorAt(int64(g.lines)+1, err)
		}
		if f.options.Header > 0 {
			return nil, f.errorAt(0, fmt.Errorf("`header` is %d, but the file has no row there", from))
		}
		return nil, f.errorAt(0, sheet.ErrEmpty)
	}
}

// load makes the grid the whole rows in the file's next so many bytes. It returns
// how many bytes are left over, and why there are no more, if so.
func (g *grid) load(in peeker, size int) (left int, end error) {
	ahead, end := in.Peek(size)
	used := g.cut(append(make([]byte, 0, len(ahead)+input.Slack), ahead...), errors.Is(end, io.EOF))
	g.split()
	return len(ahead) - used, end
}

package xlsx

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// A worksheet is one sheet of a workbook that is open, as a source.
type worksheet struct {
	file *file
	book *workbook
	name string
}

// A table is a sheet that has been read up to its header.
type table struct {
	sheet  *worksheet
	rows   *rowReader
	header source.Place
	// headerEnd is the number of the header's last row.
	headerEnd int64
	names     []string
	headings  sheet.Headings
	held      int // of the names that were sought
	// seen are rows below the header that were read in search of it.
	seen []row
}

func (s *worksheet) Serial() bool  { return true }
func (s *worksheet) KeepsIndents() {}

func (s *worksheet) place() source.Place {
	place := source.Place{File: s.file.name, Sheet: s.name}
	if len(s.book.sheets) > 1 {
		place.File += "[" + s.name + "]"
	}
	return place
}

func (s *worksheet) Columns(ctx context.Context, likely []string) ([]string, error) {
	t, err := s.open(ctx, likely)
	if err != nil {
		return nil, err
	}
	return t.columns(likely), nil
}

// Headings implements [sheet.Stacked].
func (s *worksheet) Headings(ctx context.Context, likely []string) (sheet.Headings, error) {
	t, err := s.open(ctx, likely)
	if err != nil {
		return nil, err
	}
	return t.headings, nil
}

func (t *table) columns(likely []string) []string { return sheet.Widen(t.names, likely, t.sample()) }
func (t *table) sample() [][]string               { return textsOf(t.seen) }

func textsOf(rows []row) [][]string {
	texts := make([][]string, len(rows))
	for i, r := range rows {
		texts[i] = r.texts()
	}
	return texts
}

func (s *worksheet) open(ctx context.Context, names []string) (*table, error) {
	t, err := s.findHeader(ctx, sheet.NewSearch(names))
	if t == nil && err == nil {
		err = &source.Error{Place: s.place(), Err: s.file.errNoHeader()}
	}
	return t, err
}

// findHeader returns nil for a sheet in which no row could be the header.
func (s *worksheet) findHeader(ctx context.Context, search sheet.Search) (*table, error) {
	t := &table{sheet: s, header: s.place()}
	first, last := int64(s.file.options.Header), int64(max(s.file.options.Header, s.file.options.HeaderEnd))
	if err := t.look(ctx, first); err != nil {
		return nil, &source.Error{Place: t.header, Err: err}
	}
	if len(t.seen) == 0 || first > 0 && t.seen[0].number > last {
		return nil, nil
	}
	from, to := 0, 1
	if first == 0 {
		from, _ = search.Best(t.sample())
		to = from + 1
	}
	for to < len(t.seen) && t.seen[to].number <= last {
		to++
	}
	header := t.seen[from:to]
	t.names = sheet.Names(header[0].texts())
	if last > first {
		t.names, t.headings = sheet.Stack(textsOf(header), func(row, column int) bool {
			repeats := header[row].at(column).repeats
			return repeats > 0 && row > 0
		})
	}
	_, t.held = search.Best([][]string{t.names})
	t.header.Line = header[0].number
	t.headerEnd = header[len(header)-1].number
	t.seen = t.seen[to:]
	return t, nil
}

// look reads the first rows from that one on.
func (t *table) look(ctx context.Context, first int64) (err error) {
	t.rows, err = t.sheet.book.rowsOf(ctx, t.sheet.name, &t.sheet.file.merges)
	for err == nil && len(t.seen) < sheet.Depth {
		var r row
		r, err = t.rows.next()
		if err == nil && r.number >= first {
			t.seen = append(t.seen, r)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *worksheet) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	t, err := s.open(ctx, sheet.Required(request))
	if err != nil {
		return err
	}
	names := sheet.Widen(t.names, sheet.Sought(request), nil)
	columns, err := request.Locate(names)
	if missing, ok := errors.AsType[*source.NoColumnError](err); ok && len(s.file.options.chosen()) == 0 {
		missing.Detail += s.book.hiddenAdvice()
	}
	if err != nil {
		return &source.Error{Place: t.header, Err: err}
	}
	currencies := sourcekit.WatchCurrencies(request)
	body := &body{table: t, request: request, width: len(names), last: t.headerEnd, notes: sheet.NewNotes(request, names, t.sample)}
	b := newBatch(t.header, request, columns, currencies)
	b.summed = sheet.Summed(request, names)
	return currencies.Check(body.scan(b, visit))
}

// A body is the rows below a header, as one scan reads them.
type body struct {
	*table
	request source.Request
	// width is how many columns count. Cells further right do no harm.
	width int
	// last is the number of the row that was read last.
	last  int64
	notes *sheet.Notes
	// ready are facts that have not been delivered. The doubtful rows after them are
	// notes, unless a fact follows.
	ready, doubtful []row
	doubtfulSize    int
}

func (b *body) scan(batch *batch, visit source.Visit) error {
	const batchRows = 4096
	failure := b.readAhead(sheet.SampleSize)
	batch.settle(b.sheet.file.options.Spelling, b.ready)
	for reported := 0.0; ; failure = b.readAhead(batchRows) {
		for batch.rows = range slices.Chunk(b.ready, batchRows) {
			if err := visit(0, batch); err != nil {
				return err
			}
		}
		if progress := b.request.Progress; progress != nil {
			progress(b.rows.done() - reported)
			reported = b.rows.done()
		}
		b.ready = b.ready[:0]
		if errors.Is(failure, io.EOF) {
			break
		} else if failure != nil {
			return failure
		}
	}
	if b.notes != nil {
		b.notes.Tell(b.request, b.header.File, textsOf(b.doubtful))
	}
	return nil
}

// readAhead readies up to so many rows, or a sample's worth.
func (b *body) readAhead(most int) error {
	for size := 0; len(b.ready) < most && size < sheet.SampleSize; {
		r, err := b.next()
		if errors.Is(err, io.EOF) {
			return err
		} else if err != nil {
			place := b.header
			place.Line = b.rows.number
			return &source.Error{Place: place, Err: err}
		}
		b.take(r)
		size += r.size()
	}
	return nil
}

// next returns the next row that has something of its own in the table's columns.
func (b *body) next() (r row, err error) {
	for !slices.ContainsFunc(r.cells, cell.isOwn) {
		if len(b.seen) > 0 {
			r = b.seen[0]
			b.seen = b.seen[1:]
		} else if r, err = b.rows.next(); err != nil {
			return r, err
		}
		r.cells = r.cells[:min(b.width, len(r.cells))]
	}
	for i, c := range r.cells {
		if c.repeats > 0 && int64(c.repeats) <= b.headerEnd { // a heading is no value
			r.cells[i] = cell{}
		}
	}
	return r, nil
}

// take lists a row as ready or as doubtful.
func (b *body) take(r row) {
	followsGap := r.number > b.last+1
	b.last = r.number
	kind := sheet.Fact
	if b.notes != nil {
		kind = b.notes.Kind(r.texts())
	}
	isDoubtful := kind == sheet.Break || kind == sheet.Note && (followsGap || len(b.doubtful) > 0)
	b.doubtful = append(b.doubtful, r)
	b.doubtfulSize += r.size()
	if !isDoubtful || b.doubtfulSize > sheet.LongestNotes {
		b.ready = append(b.ready, b.doubtful...)
		b.doubtful = b.doubtful[:0]
		b.doubtfulSize = 0
	}
}

package csv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

const (
	longestRow   = 16 << 20
	largestBatch = 8192
)

var (
	errLongRow    = errors.New("this row is over the limit of 16 MiB; a quote in it may lack its partner")
	errOpenQuote  = errors.New("a quote in this row is never closed; the file may be cut short")
	errAfterQuote = errors.New("text follows a closing quote; close each quoted field, and double the quotes within it")
)

// unfinished says what is wrong if so many bytes that make no whole row are
// followed by that end of the input.
func unfinished(left int, end error) error {
	switch {
	case left > longestRow:
		return errLongRow
	case !errors.Is(end, io.EOF):
		return end
	case left > 0:
		return errOpenQuote
	}
	return nil
}

// A scan is one pass over the rows below a header.
type scan struct {
	file    *file
	in      *input.File
	head    header
	request source.Request
	columns []int // by need
	visit   source.Visit
	notes   *sheet.Notes // nil if the table can have none

	workers    []*worker
	caches     []ability.WorkerCache // by worker
	nextLine   int64                 // of the chunk to be cut next
	currencies *sourcekit.Currencies
	missing    []string
	// The notation is worked out only if a value depends on it.
	forNumbers, forDates, forAll func() *source.Notation
	deferred                     func() *ability.Deferred
}

func (s *scan) run(ctx context.Context) error {
	s.in.Keep(sheet.SampleSize)
	s.workers = make([]*worker, max(1, s.request.Workers))
	s.nextLine, s.currencies = s.head.nextLine, sourcekit.WatchCurrencies(s.request)
	s.missing = s.file.options.Spelling.Notation().Missing
	sample := sampler{in: s.in, spelling: s.file.options.Spelling, delimiter: s.head.delimiter, needs: s.request.Needs, columns: s.columns}
	s.forNumbers = sync.OnceValue(sample.settleMark)
	s.forDates = sync.OnceValue(sample.settleOrder)
	s.forAll = sync.OnceValue(func() *source.Notation { return whole(s.forNumbers(), s.forDates()) })
	s.deferred = sync.OnceValue(sample.deferred)
	return s.currencies.Check(s.in.Chunks(ctx, input.Chunking{
		Workers:  len(s.workers),
		Size:     s.file.options.ChunkSize,
		Cut:      s.cut,
		Use:      func(id int) error { return s.workers[id].deliver() },
		Progress: s.request.Progress,
	}))
}

func (s *scan) cut(id int, chunk []byte, end error) int {
	if s.workers[id] == nil {
		s.workers[id] = newWorker(s, id)
	}
	w := s.workers[id]
	used := w.grid.cut(chunk, errors.Is(end, io.EOF))
	w.firstLine, w.failure = s.nextLine, unfinished(len(chunk)-used, end)
	if w.failure == nil && w.cutNotes(end != nil) {
		used = len(w.grid.text)
	}
	s.nextLine += int64(w.grid.lines)
	return used
}

// A worker turns one chunk after another into batches.
type worker struct {
	*scan
	id        int
	grid      grid
	firstLine int64
	// failure is what is wrong right after the chunk's last whole row.
	failure error
	// firsts has the first field of each row that is to be delivered.
	firsts []uint32
	// isRegular says that those are all the rows, and each is as wide as the header.
	isRegular bool
	// substantial marks the bytes that make a field not empty.
	substantial [256]bool
	batch       batch
}

// newWorker takes over the memory of the worker that read the file before, if any.
func newWorker(s *scan, id int) *worker {
	w, ok := s.caches[id].Held.(*worker)
	if !ok {
		w = &worker{}
		s.caches[id].Held = w
	}
	if w.grid.delimiter != s.head.delimiter {
		// Of the bytes that start a character, 0xc2 and 0xe1 to 0xe3 may start a space.
		for c := '!'; c <= 0xff; c++ {
			w.substantial[c] = c != '"' && byte(c) != s.head.delimiter && c != 0xc2 && (c < 0xe1 || c > 0xe3)
		}
	}
	if ok && w.in.Transcoded != s.in.Transcoded { // so the same bytes mean something else
		w.batch.columns = nil
	}
	w.scan, w.id, w.grid.delimiter = s, id, s.head.delimiter
	w.batch.start(w)
	return w
}

func (w *worker) deliver() error {
	w.grid.split()
	var malformed error
	w.isRegular = w.takeRegularRows()
	if !w.isRegular {
		malformed = w.takeRows()
	}
	pieces := (len(w.firsts) + largestBatch - 1) / largestBatch
	for i := range pieces {
		w.batch.reset(w.firsts[i*len(w.firsts)/pieces : (i+1)*len(w.firsts)/pieces])
		if err := w.visit(w.id, &w.batch); err != nil {
			return err
		}
	}
	if malformed == nil && w.failure != nil {
		return w.file.errorAt(w.firstLine+int64(w.grid.lines), w.failure)
	}
	return malformed
}

// takeRegularRows is takeRows for a chunk in which every row is as wide as the
// header, and plainly not empty. It reports whether this is such a chunk.
func (w *worker) takeRegularRows() bool {
	g, width := &w.grid, w.head.width
	if g.fields != g.rows*width || len(g.broken) > 0 || len(g.text) > longestRow {
		return false
	}
	w.firsts = slices.Grow(w.firsts[:0], g.rows)[:g.rows]
	firsts, bounds, text := w.firsts, g.bounds, g.text
	for i := range firsts {
		start := bounds[i*width]
		if i > 0 && text[start-1] == g.delimiter {
			return false
		}
		if !w.substantial[text[start]] && w.isEmpty(row{i * width, (i + 1) * width}) {
			return false
		}
		firsts[i] = uint32(i * width)
	}
	return true
}

func (w *worker) isEmpty(r row) bool {
	text := w.grid.text[w.grid.bounds[r.first]:]
	if w.substantial[text[0]] || text[0] == '"' && w.substantial[text[1]] {
		return false
	}
	return w.grid.firstFilled(r) < 0
}

// takeRows lists the rows to deliver, up to the first one that is malformed.
func (w *worker) takeRows() error {
	g, broken := &w.grid, w.grid.broken
	w.firsts = w.firsts[:0]
	for r := range g.eachRow() {
		var problem error
		for ; len(broken) > 0 && broken[0] < g.bounds[r.end]; broken = broken[1:] {
			problem = errAfterQuote
		}
		if g.bounds[r.end]-g.bounds[r.first] > longestRow+1 {
			return w.file.errorAt(w.firstLine+g.line(r.first), errLongRow)
		}
		if problem == nil && w.isEmpty(r) {
			continue
		}
		if problem == nil {
			problem = w.checkWidth(r)
		}
		if problem == nil {
			w.firsts = append(w.firsts, uint32(r.first))
			continue
		}
		err := w.file.errorAt(w.firstLine+g.line(r.first), problem)
		if w.request.Skip == nil {
			return err
		}
		w.request.Skip(err)
	}
	return nil
}

func (w *worker) checkWidth(r row) error {
	g, names := &w.grid, w.head.names
	if count := r.end - r.first; count < len(names) {
		return fmt.Errorf("the row that starts with %s has only %d of the header's %d fields; it ends before column %s",
			text.Quote(g.value(r.first)), count, len(names), text.Quote(names[count]))
	}
	if extra := g.firstFilled(row{r.first + w.head.width, r.end}); extra >= 0 {
		return fmt.Errorf("the row has %d fields, but the header only %d, so %s has no column; put quotes around a field that holds %q",
			r.end-r.first, w.head.width, text.Quote(g.value(extra)), g.delimiter)
	}
	return nil
}

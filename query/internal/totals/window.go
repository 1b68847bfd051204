package totals

import (
	"cmp"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

const (
	// windowLines leaves room for titles above 10,000 rows.
	windowLines = 10_240
	// windowFacts bounds the window of a very wide table that is unpivoted.
	windowFacts = 250_000
)

// A spot is where a fact stands. Under unpivot a line has several, which column counts.
type spot struct {
	part, column int32
	line         int64
}

func (s spot) compare(other spot) int {
	if s.part != other.part {
		return cmp.Compare(s.part, other.part)
	}
	return cmp.Or(cmp.Compare(s.line, other.line), cmp.Compare(s.column, other.column))
}

func (s spot) sameLine(other spot) bool { return s.part == other.part && s.line == other.line }

func lineOf(batch source.Batch, row int) spot {
	place := batch.Place(row)
	return spot{part: int32(place.Part), line: place.Line}
}

// appendSpots appends those of a batch's first rows, for as long as they are wanted.
func appendSpots(spots []spot, batch source.Batch, wanted func(spot) bool) []spot {
	first, rows := lineOf(batch, 0), batch.Len()
	if !wanted(first) {
		return spots
	}
	// Most batches have a row on each line, and need not be asked for the place of each.
	isInStep := func(row int) bool { return lineOf(batch, row) == spot{part: first.part, line: first.line + int64(row)} }
	inStep := rows > 100 && isInStep(1) && isInStep(rows/2) && isInStep(rows-1)
	spots = slices.Grow(spots, min(rows, windowLines))
	var previous spot
	for row := range rows {
		at := spot{part: first.part, line: first.line + int64(row)}
		if !inStep {
			at = lineOf(batch, row)
		}
		if at.sameLine(previous) {
			at.column = previous.column + 1
		} else if !wanted(at) {
			break
		}
		spots = append(spots, at)
		previous = at
	}
	return spots
}

// A window is the first lines of a source, through all its files.
//
// No worker knows how long the files are that the others read. So each keeps what may
// lie in the window, and the end is settled after the scan, whatever the threads were.
type window struct {
	workers []windowWorker
	files   map[int32]file
	end     spot // the first that is outside
}

type windowWorker struct {
	files []file
	// before counts the lines of all its files but the last, and facts those in the window.
	before int64
	facts  int
	// spots are those of the batch's first rows, as far as they may be in the window.
	spots   []spot
	ordered bool
	// isPast says that the worker has left the window behind.
	isPast bool
	// hasLeads says that the format is one in which people write footers.
	hasLeads bool
	_        [64]byte // keeps workers off each other's cache lines
}

type file struct {
	name  string
	sheet string
	part  int32
	lines int64
}

func newWindow(workers int) *window { return &window{workers: make([]windowWorker, workers)} }

func (w *window) isOrdered(worker int) bool { return w.workers[worker].ordered }

// observe returns the spots of those of a batch's rows that may be in the window.
func (w *window) observe(c *pass.Cursor) []spot {
	own := &w.workers[c.Worker]
	own.spots = nil // samples keep them
	own.ordered = false
	if c.Folded || c.Batch.Len() == 0 {
		return nil
	}
	last := c.Batch.Place(c.Batch.Len() - 1)
	own.ordered = last.Line > 0 // a server's rows have no lines
	if !own.ordered {
		return nil
	}
	if n := len(own.files); n == 0 || own.files[n-1].part != int32(last.Part) {
		if n > 0 {
			own.before += own.files[n-1].lines
		}
		own.files = append(own.files, file{name: last.File, sheet: last.Sheet, part: int32(last.Part)})
		own.hasLeads = own.hasLeads || c.Batch.Lead(0) != nil
	}
	own.files[len(own.files)-1].lines = last.Line
	if own.facts < windowFacts && !own.isPast {
		own.spots = appendSpots(own.spots, c.Batch, func(at spot) bool { return own.before+at.line <= windowLines })
		own.facts += len(own.spots)
		own.isPast = own.before+last.Line > windowLines
	}
	return own.spots
}

// close settles where the window ends.
func (w *window) close() {
	w.files = map[int32]file{}
	for i := range w.workers {
		for _, f := range w.workers[i].files {
			f.lines = max(f.lines, w.files[f.part].lines)
			w.files[f.part] = f
		}
	}
	left := int64(windowLines)
	for _, part := range slices.Sorted(maps.Keys(w.files)) {
		w.end = spot{part: part, line: min(left, w.files[part].lines) + 1}
		if left -= w.files[part].lines; left <= 0 {
			return
		}
	}
}

func (w *window) holds(at spot) bool {
	return at.part < w.end.part || at.part == w.end.part && at.line < w.end.line
}

// holdsFile reports whether a file lies in the window to its last line.
func (w *window) holdsFile(part int32) bool {
	return w.holds(spot{part: part, line: w.files[part].lines})
}

// isCheapToReread holds for a small source, and for formats whose first rows can be
// read without unpacking many more.
func (w *window) isCheapToReread() bool {
	lines := int64(0)
	for _, f := range w.files {
		lines += f.lines
	}
	return lines <= windowLines || slices.ContainsFunc(w.workers, func(own windowWorker) bool { return own.hasLeads })
}

func (w *window) place(at spot) source.Place {
	return source.Place{File: w.files[at.part].name, Sheet: w.files[at.part].sheet, Part: int(at.part), Line: at.line}
}

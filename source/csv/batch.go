package csv

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

type span = dictionary.Span

// A batch is some rows of a worker's chunk.
type batch struct {
	worker *worker
	// firsts has the first field of each row.
	firsts  []uint32
	columns []column // by need
	spans   []span
	picked  []uint32
	lead    []byte
}

// A column is one need on one worker.
type column struct {
	source.Need
	// at is the column's place in a row, or -1 if the file lacks it.
	at       int
	texts    textColumn
	numbers  numberColumn
	integers []int64
	// hasTexts, hasIntegers and hasNumbers say which are those of all the batch's rows.
	hasTexts, hasIntegers, hasNumbers bool
}

// start readies the batch for a file. It goes on with the dictionaries of the
// one before, where they mean the same.
func (b *batch) start(w *worker) {
	b.worker = w
	if len(b.columns) != len(w.request.Needs) {
		b.columns = make([]column, len(w.request.Needs))
	}
	for i, need := range w.request.Needs {
		c := &b.columns[i]
		if c.Need != need || c.texts.byOrder != nil && !sourcekit.SameNotation(c.texts.byOrder, w.forDates()) {
			c.texts = textColumn{}
		}
		c.Need, c.at = need, w.columns[i]
		c.numbers = numberColumn{vector: c.numbers.vector, picker: c.numbers.picker, mark: noMark}
	}
}

func (b *batch) reset(firsts []uint32) {
	b.firsts = firsts
	for i := range b.columns {
		c := &b.columns[i]
		c.hasTexts, c.hasIntegers, c.hasNumbers = false, false, false
	}
}

func (b *batch) Len() int { return len(b.firsts) }

func (b *batch) Place(row int) source.Place {
	w := b.worker
	place := source.Place{File: w.file.name, Line: w.firstLine}
	if first := int(b.firsts[row]); w.isRegular && w.grid.lines == w.grid.rows {
		place.Line += int64(first / w.head.width)
	} else {
		place.Line += w.grid.line(first)
	}
	return place
}

func (b *batch) Lead(at int) []byte {
	g, first := &b.worker.grid, int(b.firsts[at])
	lead := g.value(g.firstFilled(row{first, g.fields})) // no row of a batch is empty
	b.lead = append(b.lead[:0], lead...)
	return b.lead
}

func (b *batch) Notation() *source.Notation { return b.worker.forAll() }

// Missing and Defer implement [ability.Sampled].
func (b *batch) Missing() []string        { return b.worker.missing }
func (b *batch) Defer() *ability.Deferred { return b.worker.deferred() }

// text returns that of the chunk, with room to read a few words past any field.
func (b *batch) text() []byte {
	text := b.worker.grid.text
	return text[:len(text)+dictionary.Slack]
}

// locate returns where a column's fields are, without the CR of a CRLF.
func (b *batch) locate(c *column, rows source.Rows) []span {
	count := len(rows)
	if rows == nil {
		count = len(b.firsts)
	}
	b.spans = slices.Grow(b.spans[:0], count)[:count]
	spans, g := b.spans, &b.worker.grid
	if c.at < 0 {
		clear(spans)
		return spans
	}
	firsts := b.firsts
	if rows != nil {
		b.picked = mem.Gather(b.picked, firsts, rows)
		firsts = b.picked
	}
	fieldSpans(spans, g.bounds[c.at:], firsts)
	if c.at == len(b.worker.head.names)-1 && g.hasReturns {
		for i, s := range spans {
			if s.End > s.Start && g.text[s.End-1] == '\r' {
				spans[i].End--
			}
		}
	}
	return spans
}

// fieldSpans finds the fields that have those numbers. Inlined, its loop would run out of registers.
//
//go:noinline
func fieldSpans(spans []span, bounds, fields []uint32) {
	ends := bounds[1:]
	spans, bounds = spans[:len(fields)], bounds[:len(ends)]
	for i, field := range fields {
		spans[i] = span{End: ends[field] - 1, Start: bounds[field]}
	}
}

// locateBare is locate without the outer quotes. Quotes within stay doubled.
func (b *batch) locateBare(c *column, rows source.Rows) []span {
	spans, g := b.locate(c, rows), &b.worker.grid
	if g.hasQuotes {
		for i, s := range spans {
			if s.End-s.Start >= 2 && g.text[s.Start] == '"' && g.text[s.End-1] == '"' {
				spans[i] = span{Start: s.Start + 1, End: s.End - 1}
			}
		}
	}
	return spans
}

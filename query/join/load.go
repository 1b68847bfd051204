package join

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// maxRows keeps the rows and key groups of a table within 32 bits.
const maxRows = 500_000_000

var errTooLarge = errors.New("the table is too large")

// errMustStream refuses to load facts that have faults of whole rows, which a filter may yet excuse.
var errMustStream = fmt.Errorf("%w to keep with its faults", errTooLarge)

// tableBytes is about the memory that a table takes at its peak: each value is
// held twice, and each row has its entries in indexes and steps.
func tableBytes(rows, columns int) int64 { return int64(rows) * int64(16*columns+24) }

// A loader reads a source into memory.
type loader struct {
	workers int
	// glossary is that of the request.
	glossary any
	// lenient leaves malformed rows out, in place of failing.
	lenient bool
	asFacts bool
	// summed is that of the request.
	summed []string
	// The reading ends with errTooLarge past so many rows or bytes.
	maxRows  int
	maxBytes int64

	lexicon *lexicon.Table
	// forFacts is set where any join takes its facts from this source.
	forFacts bool
}

// A piece is one batch of the source.
type piece struct {
	chunk
	columns []*column
}

func (l loader) load(ctx context.Context, src source.Source, needs []source.Need) (*table, []*column, error) {
	var rows, bytes atomic.Int64
	pieces := make([][]piece, l.workers)
	readers := make([][]keyReader, l.workers)
	for worker := range readers {
		readers[worker] = slices.Repeat([]keyReader{{lexicon: l.lexicon, learn: true}}, len(needs))
	}
	request := source.Request{Needs: needs, Workers: l.workers, Memory: l.maxBytes, Glossary: l.glossary}
	request.Summed = []string{} // a table's rows are no facts: its merged cells hold for each, and it has no notes
	if l.asFacts {
		request.Summed = l.summed
	}
	heard := &remarks{}
	heard.listen(&request, l.lenient)
	err := src.Scan(ctx, request, func(worker int, b source.Batch) error {
		if b.Len() == 0 {
			return nil
		}
		if faults := source.RowFaults(b, nil); len(faults) > 0 {
			if l.asFacts {
				return errMustStream
			}
			return sourcekit.Placed(b.Place(faults[0].Row), faults[0].Err)
		}
		p := piece{chunk: newChunk(b, l.forFacts)}
		size := tableBytes(b.Len(), len(needs)) + int64(len(p.leads))
		for i, need := range needs {
			reader := &readers[worker][i]
			p.columns = append(p.columns, copyColumn(b, i, need.Kind, reader))
			size, reader.textBytes = size+reader.textBytes, 0
		}
		pieces[worker] = append(pieces[worker], p)
		if rows.Add(int64(b.Len())) > int64(l.maxRows) || bytes.Add(size) > l.maxBytes && l.maxBytes > 0 || l.lexicon.Crowded() {
			return errTooLarge
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return l.assemble(ctx, slices.Concat(pieces...), needs, heard)
}

func copyColumn(b source.Batch, need int, kind source.Kind, reader *keyReader) *column {
	c := &column{}
	if kind == source.Number {
		numbers := b.Numbers(need, nil)
		c.numbers = decimal.Vector{Form: numbers.Form, Scale: numbers.Scale}
		c.numbers.Concat(numbers.Vector)
		for _, fault := range numbers.Faults {
			c.faults = append(c.faults, source.Fault{Row: fault.Row, Err: sourcekit.Placed(b.Place(fault.Row), fault.Err)})
		}
		return c
	}
	if kind == source.Text && !b.Texts(need, source.Rows{}).Dict.HasNotations() {
		if keys, ok := reader.readDirectly(b, need, nil); ok {
			c.keys = slices.Clone(keys)
			c.notations = notations{{0, ability.Defer(b)}}
			return c
		}
	}
	texts := b.Texts(need, nil)
	c.keys = slices.Clone(reader.translate(texts))
	if kind == source.Text {
		c.notations = notationsOf(b, texts)
	}
	for row, key := range c.keys {
		if key == lostKey {
			c.faults = append(c.faults, source.Fault{Row: row, Err: sourcekit.Placed(b.Place(row), texts.Dict.Fault(texts.Codes[row]))})
		}
	}
	return c
}

// assemble puts the pieces in the order of the rows, and makes whole columns of them.
func (l loader) assemble(ctx context.Context, pieces []piece, needs []source.Need, heard *remarks) (*table, []*column, error) {
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.start.Compare(b.start) })
	t := &table{forFacts: l.forFacts, remarks: heard}
	for i := range pieces {
		pieces[i].first = t.rows
		t.rows += pieces[i].rows
		t.chunks = append(t.chunks, pieces[i].chunk)
	}
	columns := make([]*column, len(needs))
	err := parallel.Each(ctx, l.workers, len(needs), func(_, i int) error {
		c := &column{lexicon: l.lexicon, rows: t.rows}
		parts := make([]*column, len(pieces))
		for n, p := range pieces {
			parts[n], p.columns[i] = p.columns[i], nil
			for _, fault := range parts[n].faults {
				c.faults = append(c.faults, source.Fault{Row: p.first + fault.Row, Err: fault.Err})
			}
			for _, run := range parts[n].notations {
				c.notations = c.notations.with(p.first+run.from, run.notation)
			}
		}
		if needs[i].Kind == source.Number {
			c.concatNumbers(parts)
			c.signs = slices.DeleteFunc(slices.Clone(heard.signs), func(s source.Sign) bool { return s.Column != needs[i].Column })
		} else {
			c.concatKeys(parts)
		}
		columns[i] = c
		return nil
	})
	return t, columns, err
}

func (c *column) concatKeys(parts []*column) {
	c.keys = mem.Make[int64](c.rows + spareRows)[:0]
	for _, part := range parts {
		c.keys = append(c.keys, part.keys...)
	}
	c.keys = append(c.keys, noKey, lostKey)
}

func (c *column) concatNumbers(parts []*column) {
	form, scale := decimal.Narrow, 0
	for _, part := range parts {
		scale = max(scale, part.numbers.Scale)
	}
	for _, part := range parts {
		part.numbers.Rescale(scale)
		form = max(form, part.numbers.Form)
	}
	c.numbers.Shape(form, scale, c.rows+spareRows)
	c.numbers.Resize(0)
	for _, part := range parts {
		c.numbers.Concat(&part.numbers)
	}
	c.numbers.Resize(c.rows + spareRows)
}

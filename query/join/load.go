package join

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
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
	columns []part
}

// A part is one column of a piece.
type part struct {
	keys      keyRun
	numbers   decimal.Vector
	faults    []source.Fault
	notations notations
}

func (l loader) load(ctx context.Context, src source.Source, needs []source.Need) (*table, []*column, error) {
	var rows, bytes atomic.Int64
	pieces := make([][]piece, l.workers)
	readers := make([][]keyReader, l.workers)
	packers := make([]runPacker, l.workers)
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
			p.columns = append(p.columns, copyColumn(b, i, need.Kind, reader, &packers[worker]))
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

func copyColumn(b source.Batch, need int, kind source.Kind, reader *keyReader, packer *runPacker) (c part) {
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
			c.keys = packer.pack(keys)
			c.notations = notations{{0, ability.Defer(b)}}
			return c
		}
	}
	texts := b.Texts(need, nil)
	keys := reader.translate(texts)
	c.keys = packer.pack(keys)
	if kind == source.Text {
		c.notations = notationsOf(b, texts)
	}
	for row, key := range keys {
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
	err := parallel.Each(ctx, l.workers, len(needs), func(_, i int) (err error) {
		c := &column{lexicon: l.lexicon, rows: t.rows}
		parts := make([]part, len(pieces))
		for n, p := range pieces {
			parts[n], p.columns[i] = p.columns[i], part{}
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
			c.keys, err = indexParts(ctx, l.workers, parts)
		}
		columns[i] = c
		return err
	})
	return t, columns, err
}

func indexParts(ctx context.Context, workers int, parts []part) (*index, error) {
	var runs []keyRun
	for _, part := range parts {
		runs = append(runs, part.keys)
	}
	return newIndex(ctx, workers, append(runs, plainRuns([]int64{noKey, lostKey})...))
}

func (c *column) concatNumbers(parts []part) {
	form, scale := decimal.Narrow, 0
	for _, part := range parts {
		scale = max(scale, part.numbers.Scale)
	}
	for i := range parts {
		parts[i].numbers.Rescale(scale)
		form = max(form, parts[i].numbers.Form)
	}
	c.numbers.Shape(form, scale, c.rows+spareRows)
	c.numbers.Resize(0)
	for _, part := range parts {
		c.numbers.Concat(&part.numbers)
	}
	c.numbers.Resize(c.rows + spareRows)
}

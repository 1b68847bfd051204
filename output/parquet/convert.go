package parquet

import (
	"context"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// Convert writes a source's rows, in order, so that a job gives the same result
// from the file as from the source. It writes the columns named, or else all.
//
// A column gets a type only if each of its values prints back as it was written.
// So 01 stays text, and so does a column with both 1.5 and 1.25. The file notes
// how such text writes numbers and dates.
//
// The source is scanned twice: to find the types, and to write. A join to files of
// several notations is scanned once more, for the columns that mix them.
func Convert(ctx context.Context, w io.Writer, src source.Source, names ...string) error {
	needs, floatBits, err := converted.Needs(ctx, src, names)
	if err != nil {
		return err
	}
	if len(needs) == 0 {
		return errors.New("there are no columns to write")
	}
	types, varied, err := inferTypes(ctx, src, needs, floatBits)
	if err != nil {
		return err
	}
	mixed, err := findMixed(ctx, src, needs, types, varied)
	if err != nil {
		return err
	}
	c := converter{needs: needs, copiers: make([]copier, len(needs)), note: converted.Note{Places: map[string]int{}}}
	if c.note.Headings, err = sheet.HeadingsOf(ctx, src, names); err != nil {
		return err
	}
	columns := make([]*column, len(needs))
	for i, need := range needs {
		if need.Kind == source.Number && types[i].scale > 0 {
			c.note.Places[need.Column] = ability.Places(floatBits[i])
		}
		columns[i] = newColumn(need.Column, types[i])
		c.copiers[i].column, c.copiers[i].asNumbers = columns[i], need.Kind == source.Number
	}
	c.mixed = mixed
	for i, need := range mixed {
		c.copiers[need].isMixed = true
		c.markers = append(c.markers, newMarker(needs[need].Column, columns))
		columns = append(columns, c.markers[i].column)
	}
	c.file = newFile(ctx, w, columns)
	if err := src.Scan(ctx, inOrder(needs), c.visit); err != nil {
		return err
	}
	return c.finish()
}

// inOrder asks for one worker, which gets the rows in their order.
func inOrder(needs []source.Need) source.Request {
	return source.Request{Needs: needs, Workers: 1, Copy: true}
}

type converter struct {
	file    *file
	needs   []source.Need
	copiers []copier
	note    converted.Note
	// Each of the needs that are mixed has a marker.
	mixed   []int
	markers []*marker
}

func (c *converter) visit(_ int, batch source.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	var first source.Fault
	for i := range c.copiers {
		if fault := c.copiers[i].load(batch, i); fault.Err != nil && (first.Err == nil || fault.Row < first.Row) {
			first = fault
		}
	}
	if first.Err != nil {
		return &source.Error{Place: batch.Place(first.Row), Err: first.Err}
	}
	if err := c.noteStretch(batch); err != nil {
		return err
	}
	for i, need := range c.mixed {
		c.markers[i].mark(batch, c.copiers[need].texts)
	}
	return c.file.add(batch.Len(), func(i, from, to int) error {
		if i >= len(c.copiers) {
			return c.markers[i-len(c.copiers)].add(from, to)
		}
		return c.copiers[i].add(from, to)
	})
}

// noteStretch starts a new one, if the batch's texts are written in another way than the last's.
func (c *converter) noteStretch(batch source.Batch) error {
	stretch := converted.Of(batch)
	stretch.Columns = map[string]source.Notation{}
	for i := range c.copiers {
		copier := &c.copiers[i]
		// A typed column's numbers are read without its marker, and so need a notation even if it is mixed.
		if copier.asNumbers || copier.integers != nil || copier.isMixed && copier.kind == plainText {
			continue
		}
		own, ok := converted.ColumnNotation(batch, copier.texts)
		if !ok {
			return errChanged
		}
		if own != nil && !sourcekit.SameNotation(own, &stretch.Notation) {
			stretch.Columns[c.needs[i].Column] = *own
		}
	}
	if last := len(c.note.Stretches) - 1; last >= 0 && stretch.Continues(c.note.Stretches[last]) {
		return nil
	}
	if err := c.file.endGroup(); err != nil {
		return err
	}
	stretch.From = c.file.footer.NumRows
	c.note.Stretches = append(c.note.Stretches, stretch)
	return nil
}

func (c *converter) finish() error {
	if len(c.note.Stretches) == 0 {
		return c.file.finish(nil)
	}
	for i, need := range c.mixed {
		c.note.Mixed = append(c.note.Mixed, converted.Mixed{Column: c.needs[need].Column, Notations: c.markers[i].list})
	}
	note, err := c.note.Format()
	if err != nil {
		return err
	}
	return c.file.finish([]format.KeyValue{{Key: converted.Key, Value: note}})
}

// A copier holds one column of a batch, in whichever form its type needs.
type copier struct {
	*column
	texts     source.Texts
	asNumbers bool
	numbers   source.Numbers
	integers  []int64
	readings  []reading
	memo      sourcekit.Readings[reading]
	// isMixed says that a marker reads its texts.
	isMixed bool
}

var errChanged = errors.New("the file changed while it was being converted")

// load returns the first value that cannot be copied, if there is one.
func (c *copier) load(batch source.Batch, need int) (fault source.Fault) {
	if c.integers = nil; c.asNumbers {
		if c.numbers = batch.Numbers(need, nil); len(c.numbers.Faults) > 0 {
			return c.numbers.Faults[0]
		}
		return fault
	}
	if c.kind == integer && !c.isMixed {
		if integers, ok := sourcekit.IntegersToCopy(batch, need); ok {
			c.integers = integers
			return c.checkIntegers()
		}
	}
	texts := batch.Texts(need, nil)
	if texts.Dict != c.texts.Dict {
		c.forgetCodes()
	}
	if c.texts = texts; c.kind != plainText {
		c.readings = c.memo.Table(batch, texts.Dict, func(code uint32, in *source.Notation) reading { return read(texts.Dict.Text(code), in) })
	}
	return c.checkTexts()
}

func (c *copier) checkIntegers() source.Fault {
	for row, n := range c.integers {
		if c.digits == digits32 && n != int64(int32(n)) {
			return source.Fault{Row: row, Err: errChanged}
		}
	}
	return source.Fault{}
}

func (c *copier) checkTexts() source.Fault {
	hasFaults := c.texts.Dict.HasFaults()
	for row, code := range c.texts.Codes {
		if hasFaults && c.texts.Dict.Fault(code) != nil {
			return source.Fault{Row: row, Err: c.texts.Dict.Fault(code)}
		}
		if c.kind != plainText && !c.holds(&c.readings[code]) {
			return source.Fault{Row: row, Err: errChanged}
		}
	}
	return source.Fault{}
}

func (t *columnType) holds(r *reading) bool {
	return r.empty || (r.kind == t.kind || r.kind == exact && t.kind == integer) && r.scale == t.scale && r.digits <= t.digits
}

func (c *copier) add(from, to int) error {
	switch {
	case c.kind == float:
		c.addFloats(c.numbers.Vector, from, to)
	case c.asNumbers && c.numbers.Form == decimal.Float:
		return errChanged
	case c.asNumbers:
		return c.addDecimals(c.numbers.Vector, from, to)
	case c.kind == plainText:
		c.addCodes(c.texts.Codes[from:to], c.texts.Dict.Len(), c.texts.Dict.Text)
	case c.integers != nil:
		for _, n := range c.integers[from:to] {
			c.addWord(n)
		}
	default:
		for _, code := range c.texts.Codes[from:to] {
			if r := &c.readings[code]; r.empty {
				c.addNull()
			} else {
				c.addDigits(r.number.Words())
			}
		}
	}
	return nil
}

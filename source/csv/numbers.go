package csv

import (
	"cmp"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// A numberColumn reads each field in the first of three ways that can: as plain
// digits, like an earlier field of the same shape, or by the file's notation.
type numberColumn struct {
	vector decimal.Vector
	faults []source.Fault
	picker sourcekit.Picker
	// mark is the decimal mark, or noMark for as long as it is not known.
	mark   byte
	shapes shapes
	// signs are the currencies that this worker has told of.
	signs []string
}

// noMark is a digit, so it is never taken for what stands between digits.
const noMark = '0'

// Numbers reads all the rows, whichever are picked, because all count for the scale.
func (b *batch) Numbers(need int, rows source.Rows) source.Numbers {
	c := &b.columns[need]
	if !c.hasNumbers {
		b.readNumbers(c)
		c.hasNumbers = true
	}
	return c.numbers.picker.Numbers(source.Numbers{Vector: &c.numbers.vector, Faults: c.numbers.faults}, rows)
}

func (b *batch) readNumbers(c *column) {
	// The first few rows tend to settle the vector's scale and form, while that is cheap.
	const few = 64
	spans := b.locateBare(c, nil)
	c.numbers.vector.Reset(0)
	c.numbers.faults = c.numbers.faults[:0]
	b.extendNumbers(c, spans[:min(few, len(spans))])
	b.extendNumbers(c, spans)
}

// extendNumbers reads the spans that the vector has no rows for yet.
func (b *batch) extendNumbers(c *column, spans []span) {
	n, v, text := &c.numbers, &c.numbers.vector, b.text()
	quick := !slices.ContainsFunc(b.worker.file.options.Spelling.Missing, isNumber) // such as -999
	row := v.Len()
	v.Resize(len(spans))
	for ; row < len(spans); row++ {
		if quick && v.Form == decimal.Narrow {
			if row += readPlain(v.Ints[row:], text, spans[row:], n.mark, v.Scale); row == len(spans) {
				break
			}
		}
		field := text[spans[row].Start:spans[row].End]
		digits, scale, ok := parsePlain(text, spans[row], n.mark)
		if !ok {
			digits, scale, ok = n.shapes.read(field)
		}
		if ok && quick {
			v.Set(row, decimal.New(digits, scale))
		} else if len(field) > 0 {
			b.readByNotation(c, row, field)
		}
	}
}

func isNumber(text string) bool {
	_, is := source.MarkOf(text)
	return is
}

func (b *batch) readByNotation(c *column, row int, field []byte) {
	n, w := &c.numbers, b.worker
	notation, value := w.forNumbers(), w.grid.value(int(b.firsts[row])+c.at)
	knewMark := n.mark != noMark
	if notation.Mark != source.UnknownMark {
		n.mark = ".,"[notation.Mark]
	}
	figure, err := notation.ParseNumber(c.Column, value)
	figure.Store(&n.vector, row)
	if err != nil {
		n.faults = append(n.faults, source.Fault{Row: row, Err: cmp.Or(b.checkEncoding(c, value), err)})
		return
	}
	if knewMark { // or else it may be a plain number, whose shape is never needed
		n.shapes.learn(field, figure)
	}
	if figure.Currency != "" && !slices.Contains(n.signs, figure.Currency) {
		n.signs = append(n.signs, figure.Currency)
		w.currencies.Note(source.Sign{Column: c.Column, Symbol: figure.Currency, Value: value, Place: b.Place(row)})
	}
}

func (b *batch) Integers(need int, rows source.Rows) ([]int64, bool) {
	c := &b.columns[need]
	if rows == nil && c.hasIntegers {
		return c.integers, true
	}
	spans := b.locateBare(c, rows)
	c.integers = slices.Grow(c.integers[:0], len(spans))[:len(spans)]
	ok := c.Kind == source.Text && readIntegers(c.integers, b.text(), spans)
	if c.hasIntegers = ok && rows == nil; !ok {
		return nil, false
	}
	return c.integers, true
}

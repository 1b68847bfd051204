package records

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/floats"
	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/source"
)

type batch struct {
	file *file
	// records goes on for at least a word past the batch's last field.
	records []byte
	count   int
	before  int64
	columns []column // by need
}

// A column is one need on one worker.
type column struct {
	source.Need
	// The layout is zero if the file lacks the column.
	layout
	values []int64
	vector decimal.Vector
	faults []source.Fault
	texts  sourcekit.IntegerTexts
	dates  sourcekit.DateReader
}

func newBatch(f *file, needs []source.Need, at []int) *batch {
	b := &batch{file: f, columns: make([]column, len(needs))}
	for i, need := range needs {
		c := &b.columns[i]
		if c.Need, c.dates.Column, c.texts.Print = need, need.Column, c.print; at[i] >= 0 {
			c.layout = f.fields[at[i]]
		}
	}
	return b
}

func (b *batch) reset(records []byte, count int, before int64) {
	b.records, b.count, b.before = records[:len(records)+input.Slack], count, before
}

func (b *batch) Len() int                   { return b.count }
func (b *batch) Lead(int) []byte            { return nil }
func (b *batch) Notation() *source.Notation { return nil }

func (b *batch) Place(row int) source.Place {
	return source.Place{File: b.file.name, Line: b.before + int64(row) + 1}
}

// load returns a column's fields as integers, and a float's bits as one. Every
// type takes one load of a word, and shifts that drop the bytes of other fields.
func (b *batch) load(c *column, rows source.Rows) []int64 {
	count := len(rows)
	if rows == nil {
		count = b.count
	}
	c.values = slices.Grow(c.values[:0], count)[:count]
	values, records, width := c.values, b.records[c.offset:], b.file.width
	excess, keep := uint(64-8*c.size)&63, int64(-1)
	if !c.signed {
		keep = 1<<(8*c.size) - 1
	}
	big := b.file.bigEndian
	field := func(at int) int64 {
		if big {
			return int64(binary.BigEndian.Uint64(records[at:at+8:at+8])) >> excess & keep
		}
		return int64(binary.LittleEndian.Uint64(records[at:at+8:at+8])<<excess) >> excess & keep
	}
	if rows == nil {
		for i := range values {
			values[i] = field(i * width)
		}
	}
	for i, row := range rows {
		values[i] = field(int(row) * width)
	}
	return values
}

func (b *batch) Integers(need int, rows source.Rows) ([]int64, bool) {
	c := &b.columns[need]
	if c.size == 0 || c.isReal || c.Kind != source.Text {
		return nil, false
	}
	values := b.load(c, rows)
	if c.size == 8 && slices.ContainsFunc(values, func(n int64) bool { return n >= 1e18 || n <= -1e18 || n < 0 && !c.signed }) {
		return nil, false
	}
	return values, true
}

func (b *batch) Texts(need int, rows source.Rows) source.Texts {
	c := &b.columns[need]
	texts := c.texts.Texts(b.load(c, rows))
	if c.Kind == source.Date {
		return c.dates.Read(b, texts)
	}
	return texts
}

func (c *column) print(value int64) string {
	switch {
	case c.size == 0, c.isReal && math.IsNaN(c.float(value)):
		return ""
	case c.isReal:
		return strconv.FormatFloat(c.float(value)+0, 'f', -1, 64) // adding 0 clears the sign of -0
	case c.signed:
		return strconv.FormatInt(value, 10)
	}
	return strconv.FormatUint(uint64(value), 10)
}

func (c *column) float(bits int64) float64 {
	if c.size == 4 {
		return floats.Widen(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(uint64(bits))
}

func (b *batch) Numbers(need int, rows source.Rows) source.Numbers {
	c := &b.columns[need]
	values := b.load(c, rows)
	c.faults = c.faults[:0]
	switch {
	case c.size == 0:
		c.vector.Reset(len(values))
	case c.isReal:
		c.setFloats(values)
	default:
		c.setIntegers(values)
	}
	return source.Numbers{Vector: &c.vector, Faults: c.faults}
}

func (c *column) setFloats(values []int64) {
	c.vector.Shape(decimal.Float, 0, len(values))
	into := c.vector.Floats[:len(values)]
	for row, bits := range values {
		if into[row] = c.float(bits); math.Abs(into[row]) > math.MaxFloat64 {
			into[row] = math.NaN()
			err := &source.ValueError{Column: c.Column, Value: c.print(bits), Problem: "is not a finite number"}
			c.faults = append(c.faults, source.Fault{Row: row, Err: err})
		}
	}
}

func (c *column) setIntegers(values []int64) {
	c.vector.Shape(decimal.Narrow, 0, len(values))
	copy(c.vector.Ints, values)
	if c.size < 8 {
		return
	}
	for row, n := range values {
		if n == decimal.EmptyInt && c.signed {
			c.vector.Set(row, decimal.New(n, 0))
		} else if n < 0 && !c.signed {
			large, _ := decimal.FromWords(0, uint64(n), 0) // 20 digits always fit
			c.vector.Set(row, large)
		}
	}
}

package parquet

import (
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/text"
)

type kind uint8

const (
	plainText kind = iota
	integer
	exact
	float
	date
	boolean
)

type columnType struct {
	kind kind
	// digits is the most that an integer or an exact number has, and bits is a float's.
	digits, scale, bits int
}

// The most digits that 32 and 64 bits hold.
const (
	digits32 = 9
	digits64 = 18
)

// stored returns how the values are stored, and in how many bytes if that is fixed.
func (t columnType) stored() (stored format.Type, width int) {
	switch {
	case t.kind == plainText:
		return format.ByteArray, 0
	case t.kind == boolean:
		return format.Boolean, 1
	case t.kind == float && t.bits == 32:
		return format.Float, 4
	case t.kind == float:
		return format.Double, 8
	case t.digits <= digits32:
		return format.Int32, 4
	case t.digits <= digits64:
		return format.Int64, 8
	}
	return format.FixedLenByteArray, 16
}

// element describes a column in both the present way and that of older readers.
func (t columnType) element(name string) format.SchemaElement {
	stored, width := t.stored()
	e := format.SchemaElement{Name: name, Type: thrift.New(stored), RepetitionType: thrift.New(format.Optional)}
	if stored == format.FixedLenByteArray {
		e.TypeLength.Set(int32(width))
	}
	switch t.kind {
	case plainText:
		e.LogicalType.Value, e.ConvertedType = &format.StringType{}, thrift.New(deprecated.UTF8)
	case date:
		e.LogicalType.Value, e.ConvertedType = &format.DateType{}, thrift.New(deprecated.Date)
	case exact:
		e.Scale, e.Precision = thrift.New(int32(t.scale)), thrift.New(int32(t.digits))
		e.LogicalType.Value = &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
		e.ConvertedType.Set(deprecated.Decimal)
	}
	return e
}

// A column gathers its values for one row group.
type column struct {
	name string
	columnType
	// present is 1 for each row that is not null. Only those have values.
	present []byte
	// words are integers, digits, days or the bits of floats. A decimal of 16 bytes
	// has its upper half in highs.
	words, highs []int64
	// Text is indices into a table, which holds so many bytes.
	indices  []int32
	table    dictionary.Table
	textSize int
	// known has 1 more than the index of each of the caller's codes so far seen, or
	// -1 for a null. Those codes are listed in seen.
	known []int32
	seen  []uint32
	key   []byte

	encoder
}

func newColumn(name string, t columnType) *column { return &column{name: name, columnType: t} }

func (c *column) reset() {
	c.present, c.words, c.highs, c.indices = c.present[:0], c.words[:0], c.highs[:0], c.indices[:0]
	c.table, c.textSize = dictionary.Table{}, 0
	c.forgetCodes()
}

// forgetCodes must be called before the codes of another dictionary are added.
func (c *column) forgetCodes() {
	for _, code := range c.seen {
		c.known[code] = 0
	}
	c.seen = c.seen[:0]
}

func (c *column) addNull() { c.present = append(c.present, 0) }

func (c *column) addWord(word int64) {
	c.present, c.words = append(c.present, 1), append(c.words, word)
}

// addText takes the empty text for a null.
func (c *column) addText(value []byte) { c.addIndex(c.indexOf(value)) }

func (c *column) indexOf(value []byte) int32 {
	if len(value) == 0 {
		return -1
	}
	index, isNew := c.table.Add(value)
	if isNew {
		c.textSize += len(value)
	}
	return int32(index) + 1
}

func (c *column) addIndex(known int32) {
	if known < 0 {
		c.addNull()
		return
	}
	c.present, c.indices = append(c.present, 1), append(c.indices, known-1)
}

// addCodes adds texts by their codes, all of which are below a limit.
func (c *column) addCodes(codes []uint32, limit int, spell func(code uint32) string) {
	c.known = append(c.known, make([]int32, max(0, limit-len(c.known)))...)
	for _, code := range codes {
		if c.known[code] == 0 {
			c.key = append(c.key[:0], spell(code)...)
			c.known[code], c.seen = c.indexOf(c.key), append(c.seen, code)
		}
		c.addIndex(c.known[code])
	}
}

func (c *column) addFloats(numbers *decimal.Vector, from, to int) {
	for row := from; row < to; row++ {
		if value := numbers.Float64(row); math.IsNaN(value) {
			c.addNull()
		} else {
			c.addWord(int64(math.Float64bits(value + 0))) // adding 0 clears the sign of -0
		}
	}
}

func (c *column) addDecimals(numbers *decimal.Vector, from, to int) error {
	if numbers.Form == decimal.Narrow && numbers.Scale == c.scale {
		for _, digits := range numbers.Ints[from:to] {
			if digits == decimal.EmptyInt {
				c.addNull()
			} else {
				c.addDigits(digits>>63, uint64(digits))
			}
		}
		return nil
	}
	for row := from; row < to; row++ {
		if numbers.IsEmpty(row) {
			c.addNull()
			continue
		}
		value, err := numbers.Decimal(row).Round(c.scale)
		if err != nil {
			return fmt.Errorf("%s: with %d places, %s has more digits than a Parquet decimal holds; round it, or write CSV",
				text.Quote(c.name), c.scale, numbers.Decimal(row))
		}
		c.addDigits(value.Words())
	}
	return nil
}

func (c *column) addDigits(high int64, low uint64) {
	if c.addWord(int64(low)); c.digits > digits64 {
		c.highs = append(c.highs, high)
	}
}

package memory

import (
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit/converted"
	"github.com/marrow-olap/marrow/internal/sourcekit/typed"
	"github.com/marrow-olap/marrow/source"
)

const segmentRows = 8192

// A Field is a column, and how to get its value from a row of type T. [Text],
// [Int], [Decimal], [Float], [Bool] and [Date] make one.
type Field[T any] struct {
	name      string
	floatBits int
	// start returns the function that adds rows to a new column.
	start func(*column) func(into *cells, rows []T)
}

// New builds a table from Go values. Errors in its rows name them as memory:1,
// memory:2 and so on.
func New[T any](rows iter.Seq[T], fields ...Field[T]) *Table {
	t := &Table{}
	for _, field := range fields {
		t.names, t.floatBits = append(t.names, field.name), append(t.floatBits, field.floatBits)
	}
	p := t.newPart(converted.Stretch{})
	adders := make([]func(*cells, []T), len(fields))
	for i, field := range fields {
		adders[i] = field.start(p.columns[i])
	}
	var held []T
	flush := func() {
		s := t.newSegment(p, len(held), source.Place{File: "memory", Line: t.rows + 1})
		for i, add := range adders {
			add(&s.cells[i], held)
		}
		held = held[:0]
	}
	for row := range rows {
		if held = append(held, row); len(held) == segmentRows {
			flush()
		}
	}
	if len(held) > 0 {
		flush()
	}
	p.seal()
	return t
}

// Text is a column of text. It can be read as numbers or dates too, with a
// decimal point.
func Text[T any](name string, value func(T) string) Field[T] {
	return Field[T]{name: name, start: func(c *column) func(*cells, []T) {
		var asGiven dictionary.Table
		var dict source.Dict
		var key []byte
		var codes []uint32
		return func(into *cells, rows []T) {
			codes = codes[:0]
			for _, row := range rows {
				key = append(key[:0], value(row)...)
				code, isNew := asGiven.Add(key)
				if codes = append(codes, code); isNew {
					typed.AddText(&dict, name, string(key))
				}
			}
			c.addTexts(into, source.Texts{Codes: codes, Dict: &dict}, &c.ofTexts)
		}
	}}
}

// Int is a column of integers.
func Int[T any](name string, value func(T) int64) Field[T] {
	return Field[T]{name: name, start: func(c *column) func(*cells, []T) {
		var integers []int64
		return func(into *cells, rows []T) {
			integers = appendValues(integers[:0], rows, value)
			c.addIntegers(into, integers)
		}
	}}
}

// Bool is a yes/no column. It reads as true and false, or as the numbers 1 and 0.
func Bool[T any](name string, value func(T) bool) Field[T] {
	return printed(name, func(n int64) string { return strconv.FormatBool(n == 1) }, func(row T) int64 {
		if value(row) {
			return 1
		}
		return 0
	})
}

// Date is a column of the days on which times fall, each in its own zone. The
// zero time is empty.
func Date[T any](name string, value func(T) time.Time) Field[T] {
	return printed(name, typed.PrintDay, func(row T) int64 {
		when := value(row)
		if when.IsZero() {
			return decimal.EmptyInt
		}
		_, offset := when.Zone()
		return typed.Day(when.Unix() + int64(offset))
	})
}

// printed is a column of few values, each of which an integer stands for.
func printed[T any](name string, spell func(int64) string, value func(T) int64) Field[T] {
	return Field[T]{name: name, start: func(c *column) func(*cells, []T) {
		var integers []int64
		c.integers.Print = spell
		return func(into *cells, rows []T) {
			integers = appendValues(integers[:0], rows, value)
			c.addTexts(into, c.integers.Texts(integers), &c.ofIntegers)
		}
	}}
}

// Decimal is a column of exact numbers with that many places, given as their
// digits: cents, for two places. [decimal.EmptyInt] is empty.
func Decimal[T any](name string, places uint8, digits func(T) int64) Field[T] {
	return Field[T]{name: name, start: func(c *column) func(*cells, []T) {
		c.places = int(places)
		return func(into *cells, rows []T) {
			into.numbers.Vector = &decimal.Vector{Scale: c.places, Ints: appendValues(make([]int64, 0, len(rows)), rows, digits)}
		}
	}}
}

// Float is a column of binary floats. NaN is empty, and an infinity is an error
// in any query that uses it.
func Float[T any](name string, value func(T) float64) Field[T] {
	return Field[T]{name: name, floatBits: 64, start: func(*column) func(*cells, []T) {
		return func(into *cells, rows []T) {
			floats := appendValues(make([]float64, 0, len(rows)), rows, value)
			for row, f := range floats {
				if math.IsInf(f, 0) {
					err := &source.ValueError{Column: name, Value: typed.PrintFloat(f), Problem: "is not a number"}
					floats[row], into.numbers.Faults = math.NaN(), append(into.numbers.Faults, source.Fault{Row: row, Err: err})
				}
			}
			into.numbers.Vector = &decimal.Vector{Form: decimal.Float, Floats: floats}
		}
	}}
}

func appendValues[T, V any](values []V, rows []T, value func(T) V) []V {
	for _, row := range rows {
		values = append(values, value(row))
	}
	return values
}

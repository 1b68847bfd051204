// Package sourcekit has what the sources share in making their batches.
//
// Its readers give one kind of column as another. Each serves one column on one
// worker, and its result is valid until its next call. Their zero values are
// ready to use.
package sourcekit

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/source"
)

// A Picker takes some rows out of a whole batch's column.
type Picker struct {
	vector decimal.Vector
	faults []source.Fault
	codes  []uint32
}

// Numbers returns the rows picked, with their faults.
func (p *Picker) Numbers(all source.Numbers, rows source.Rows) source.Numbers {
	if rows == nil {
		return all
	}
	p.vector.Take(all.Vector, rows)
	return source.Numbers{Vector: &p.vector, Faults: p.Faults(all.Faults, rows)}
}

// Faults returns those of the rows picked.
func (p *Picker) Faults(all []source.Fault, rows source.Rows) []source.Fault {
	if rows == nil {
		return all
	}
	p.faults = p.faults[:0]
	for _, fault := range all {
		at, _ := slices.BinarySearch(rows, uint32(fault.Row))
		for ; at < len(rows) && rows[at] == uint32(fault.Row); at++ {
			p.faults = append(p.faults, source.Fault{Row: at, Err: fault.Err})
		}
	}
	return p.faults
}

// Texts returns the rows picked.
func (p *Picker) Texts(all source.Texts, rows source.Rows) source.Texts {
	if rows == nil {
		return all
	}
	p.codes = Translate(p.codes, rows, all.Codes)
	return source.Texts{Codes: p.codes, Dict: all.Dict}
}

// Translate returns table[code] for each of the codes, in the memory of dst.
func Translate[T any](dst []T, codes []uint32, table []T) []T {
	dst = slices.Grow(dst[:0], len(codes))[:len(codes)]
	for i, code := range codes {
		dst[i] = table[code]
	}
	return dst
}

// A NumberReader reads text as numbers, parsing each entry of a dictionary once.
type NumberReader struct {
	// Column is the name that errors give.
	Column string
	// Currencies, if set, hears of the signs that are dropped.
	Currencies *Currencies

	parsed Readings[parsedNumber]
	vector decimal.Vector
	faults []source.Fault
}

type parsedNumber struct {
	source.Figure
	err  error
	told bool // whether Currencies has heard of it
}

// Read takes the texts of all the rows of a batch, and reads each in its notation.
func (r *NumberReader) Read(batch source.Batch, texts source.Texts) source.Numbers {
	table := r.parsed.Table(batch, texts.Dict, func(code uint32, in *source.Notation) parsedNumber {
		if err := texts.Dict.Fault(code); err != nil {
			return parsedNumber{Figure: source.Figure{Empty: true}, err: err}
		}
		figure, err := in.ParseNumber(r.Column, texts.Dict.Text(code))
		return parsedNumber{Figure: figure, err: err}
	})
	r.vector.Reset(len(texts.Codes))
	r.faults = r.faults[:0]
	for row, code := range texts.Codes {
		number := &table[code]
		number.Store(&r.vector, row)
		if number.err != nil {
			r.faults = append(r.faults, source.Fault{Row: row, Err: number.err})
		} else if number.Currency != "" && !number.told && r.Currencies != nil {
			r.Currencies.Note(source.Sign{Column: r.Column, Symbol: number.Currency, Value: texts.Dict.Text(code), Place: batch.Place(row)})
			number.told = true
		}
	}
	return source.Numbers{Vector: &r.vector, Faults: r.faults}
}

// A DateReader reads text as dates, parsing each entry of a dictionary once.
type DateReader struct {
	// Column is the name that errors give.
	Column string

	parsed Readings[uint32]
	dates  Interner
	codes  []uint32
}

// Read takes texts of a batch, and reads each in its notation.
func (r *DateReader) Read(batch source.Batch, texts source.Texts) source.Texts {
	table := r.parsed.Table(batch, texts.Dict, func(code uint32, in *source.Notation) uint32 {
		written := texts.Dict.Text(code)
		if err := texts.Dict.Fault(code); err != nil {
			return r.dates.Dict.AddFault(written, err)
		}
		date, err := in.ParseDate(r.Column, written)
		if err != nil {
			return r.dates.Dict.AddFault(written, err)
		}
		return r.dates.Add(date, nil)
	})
	r.codes = Translate(r.codes, texts.Codes, table)
	return source.Texts{Codes: r.codes, Dict: &r.dates.Dict}
}

// An Interner fills a dictionary, and gives a text the same code each time.
type Interner struct {
	Dict      source.Dict
	table     dictionary.Table
	codes     []uint32 // by id in the table, which has no entries for faults
	key       []byte
	notations Notations
}

// Add returns the code of a text, given its [source.Dict.Notation].
func (n *Interner) Add(text string, notation *source.Notation) uint32 {
	n.key = n.notations.Tag(append(n.key[:0], text...), notation)
	id, isNew := n.table.Add(n.key)
	if isNew {
		n.notations.Enter(&n.Dict, notation)
		n.codes = append(n.codes, n.Dict.Add(text))
	}
	return n.codes[id]
}

// An IntegerTexts gives typed values as text, printing each distinct one once.
type IntegerTexts struct {
	// Print gives a value's text, for values that stand for days, floats or the
	// like. If it is nil they print as integers, and [decimal.EmptyInt] as empty.
	Print func(int64) string

	dict source.Dict
	// near holds code+1 for the values from base on, and far has all others.
	base  int64
	near  []uint32
	far   dictionary.Table
	farTo []uint32
	codes []uint32
}

// Texts returns the values as codes into a dictionary, which is always the same.
func (t *IntegerTexts) Texts(values []int64) source.Texts {
	t.codes = slices.Grow(t.codes[:0], len(values))[:len(values)]
	codes, near, base := t.codes, t.near, t.base
	for i, value := range values {
		if at := uint64(value - base); at < uint64(len(near)) && near[at] != 0 {
			codes[i] = near[at] - 1
			continue
		}
		codes[i] = t.code(value)
		near, base = t.near, t.base
	}
	return source.Texts{Codes: codes, Dict: &t.dict}
}

func (t *IntegerTexts) code(value int64) uint32 {
	const margin, sparsest = 1 << 10, 64
	if t.near == nil && value != decimal.EmptyInt {
		t.base = -margin
		if value < -margin || value > 1<<24 {
			t.base = value - 64*margin
		}
		t.near = []uint32{}
	}
	// The array grows only as far as it will not be nearly all holes.
	at := uint64(value - t.base)
	if at >= uint64(len(t.near)) && at < uint64(128*margin+sparsest*t.dict.Len()) {
		t.near = append(t.near, make([]uint32, int(at)+margin-len(t.near))...)
	}
	var key [8]byte
	binary.LittleEndian.PutUint64(key[:], uint64(value))
	if at >= uint64(len(t.near)) {
		id, isNew := t.far.Add(key[:])
		if isNew {
			t.farTo = append(t.farTo, t.print(value))
		}
		return t.farTo[id]
	}
	if id, found := t.far.Find(key[:]); found {
		t.near[at] = t.farTo[id] + 1
	} else {
		t.near[at] = t.print(value) + 1
	}
	return t.near[at] - 1
}

func (t *IntegerTexts) print(value int64) uint32 {
	switch {
	case t.Print != nil:
		return t.dict.Add(t.Print(value))
	case value == decimal.EmptyInt:
		return t.dict.Add("")
	}
	return t.dict.Add(strconv.FormatInt(value, 10))
}

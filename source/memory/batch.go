package memory

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/source"
)

// A batch is one worker's view of a segment.
type batch struct {
	*segment
	needs []need
	lead  []byte

	notation   *source.Notation
	settledFor *part

	guard       sourcekit.FaultGuard
	faultPicker sourcekit.Picker
}

// A need is a column that is read in one way.
type need struct {
	kind source.Kind
	// index is the column's, or -1 for one that the table lacks.
	index int

	codes   []uint32
	vector  decimal.Vector
	picker  sourcekit.Picker
	printer sourcekit.IntegerTexts
	dates   sourcekit.DateReader
	parser  sourcekit.NumberReader
	// parsed is the numbers of a segment that had to go through the parser.
	parsed   source.Numbers
	parsedIn *segment

	// printed has the texts of numbers other than integers, which table finds.
	printed      source.Dict
	table        dictionary.Table
	printedCodes []uint32
	key          []byte
}

func newBatch(needs []source.Need, found []int, currencies *sourcekit.Currencies) *batch {
	b := &batch{needs: make([]need, len(needs))}
	for i, wanted := range needs {
		n := &b.needs[i]
		n.kind, n.index, n.dates.Column = wanted.Kind, found[i], wanted.Column
		n.parser = sourcekit.NumberReader{Column: wanted.Column, Currencies: currencies}
	}
	return b
}

func (b *batch) Len() int { return b.rows }

func (b *batch) Notation() *source.Notation {
	if b.settledFor != b.part {
		b.notation, b.settledFor = new(b.part.Notation), b.part
		for i := range b.needs {
			if n := &b.needs[i]; n.index >= 0 {
				b.columns[n.index].settle(b.notation, n.kind)
			}
		}
	}
	return b.notation
}

func (b *batch) Faults(rows source.Rows) []source.Fault {
	b.guard.Asked()
	return b.faultPicker.Faults(b.faults, rows)
}

func (b *batch) Place(row int) source.Place {
	place := b.first
	if b.lines != nil {
		place.Line = b.lines[row]
	} else {
		place.Line += int64(row)
	}
	return place
}

func (b *batch) Lead(row int) []byte {
	if !b.Footers {
		return nil
	}
	var code [1]uint32
	b.leads.Pick(code[:], row, []uint32{0})
	b.lead = append(slices.Grow(b.lead[:0], 1), b.part.leads.dict.Text(code[0])...)
	return b.lead
}

func (b *batch) Texts(index int, rows source.Rows) source.Texts {
	n := &b.needs[index]
	if n.kind == source.Date {
		return n.dates.Read(b, b.texts(n, rows))
	}
	return b.texts(n, rows)
}

func (b *batch) texts(n *need, rows source.Rows) source.Texts {
	if n.index < 0 {
		return n.printer.Texts(b.empty(n, rows).Ints)
	}
	c, cells := b.columns[n.index], &b.cells[n.index]
	if cells.isCoded() {
		n.codes = cells.codes.Read(n.codes, 0, b.rows, rows)
		return source.Texts{Codes: n.codes, Dict: &c.dict}
	}
	numbers := n.picker.Numbers(cells.numbers, rows)
	if cells.areIntegers {
		return n.printer.Texts(numbers.Ints)
	}
	return n.print(numbers, c.places)
}

func (n *need) print(numbers source.Numbers, places int) source.Texts {
	n.codes = n.codes[:0]
	for row := range numbers.Len() {
		n.key = numbers.Append(n.key[:0], row, places)
		id, isNew := n.table.Add(n.key)
		if isNew {
			n.printedCodes = append(n.printedCodes, n.printed.Add(string(n.key)))
		}
		n.codes = append(n.codes, n.printedCodes[id])
	}
	for _, fault := range numbers.Faults {
		n.codes[fault.Row] = n.printed.AddFault("", fault.Err)
	}
	return source.Texts{Codes: n.codes, Dict: &n.printed}
}

func (b *batch) empty(n *need, rows source.Rows) *decimal.Vector {
	if rows == nil {
		n.vector.Reset(b.rows)
	} else {
		n.vector.Reset(len(rows))
	}
	return &n.vector
}

// Sift clears the bit of each row whose code is not accepted, without unpacking
// the codes of a yes/no column.
func (b *batch) Sift(index int, accept func(*source.Dict) []bool, mask []uint64) bool {
	n := &b.needs[index]
	if n.kind != source.Text || n.index < 0 || !b.cells[n.index].isCoded() {
		return false
	}
	accepted := accept(&b.columns[n.index].dict)
	return mask == nil || b.cells[n.index].codes.Sift(0, b.rows, accepted, mask)
}

func (b *batch) Integers(index int, rows source.Rows) ([]int64, bool) {
	n := &b.needs[index]
	if n.index < 0 || !b.cells[n.index].areIntegers {
		return nil, false
	}
	return n.picker.Numbers(b.cells[n.index].numbers, rows).Ints, true
}

func (b *batch) Numbers(index int, rows source.Rows) source.Numbers {
	n := &b.needs[index]
	if n.index < 0 {
		return source.Numbers{Vector: b.empty(n, rows)}
	}
	cells := &b.cells[n.index]
	if cells.numbers.Vector != nil && (!cells.areIntegers || len(b.Missing) == 0) {
		return n.picker.Numbers(cells.numbers, rows)
	}
	if entries := b.columns[n.index].asNumbers(); entries != nil && !cells.areIntegers {
		n.vector.Take(entries, b.texts(n, rows).Codes)
		return source.Numbers{Vector: &n.vector}
	}
	if n.parsedIn != b.segment {
		n.parsed, n.parsedIn = n.parser.Read(b, b.texts(n, nil)), b.segment
	}
	return n.picker.Numbers(n.parsed, rows)
}

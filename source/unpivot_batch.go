package source

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
)

// A longBatch has a row for each of some cells of a wide batch. They go row by
// row, so that the earliest error in the batch is the earliest in the file.
type longBatch struct {
	*turning
	wide Batch
	// rows and columns say where each cell is.
	rows, columns []uint32

	filled   []bool // by column, then row, of the wide batch
	hasValue []Memo[bool]
	names    Dict
	needs    []longColumn
	wideRows []uint32
}

// A longColumn is what one need keeps from batch to batch.
type longColumn struct {
	// numbers and texts are the wide batch's, by heading, once they are read.
	numbers []Numbers
	texts   []Texts

	vector  decimal.Vector
	faults  []Fault
	merged  interner
	recoded []Memo[uint32] // by heading, into merged
	tables  [][]uint32
	codes   []uint32

	picker   Picker
	asNumber NumberReader
	asDate   DateReader
}

func newLongBatch(t *turning) *longBatch {
	b := &longBatch{turning: t, needs: make([]longColumn, len(t.routes)), hasValue: make([]Memo[bool], len(t.headings))}
	for _, heading := range t.headings {
		b.names.Add(heading)
	}
	for i, route := range t.routes {
		b.needs[i].asNumber.Column, b.needs[i].asDate.Column = route.Column, route.Column
		b.needs[i].recoded = make([]Memo[uint32], len(t.headings))
	}
	return b
}

// turn visits the cells of a wide batch, a few thousand at a time.
func (b *longBatch) turn(wide Batch, visit func(Batch) error) error {
	const enough = 4096
	b.wide, b.rows, b.columns = wide, b.rows[:0], b.columns[:0]
	for i := range b.needs {
		b.needs[i].numbers, b.needs[i].texts = b.needs[i].numbers[:0], b.needs[i].texts[:0]
	}
	height, width := wide.Len(), len(b.headings)
	b.filled = slices.Grow(b.filled[:0], height*width)[:height*width]
	for column := range width {
		b.findFilled(column, b.filled[column*height:][:height])
	}
	for row := range height {
		for column := range width {
			if b.filled[column*height+row] {
				b.rows, b.columns = append(b.rows, uint32(row)), append(b.columns, uint32(column))
			}
		}
		if len(b.rows) >= enough || row == height-1 && len(b.rows) > 0 {
			if err := visit(b); err != nil {
				return err
			}
			b.rows, b.columns = b.rows[:0], b.columns[:0]
		}
	}
	return nil
}

// findFilled counts a cell that cannot be read as filled, so that it is reported.
func (b *longBatch) findFilled(column int, filled []bool) {
	if b.tested.Kind == Number {
		numbers := b.wide.Numbers(b.tested.wide+column, nil)
		for row := range filled {
			filled[row] = !numbers.IsEmpty(row)
		}
		for _, fault := range numbers.Faults {
			filled[fault.Row] = true
		}
		return
	}
	texts := b.wide.Texts(b.tested.wide+column, nil)
	translate(filled, texts.Codes, b.hasValue[column].Table(texts.Dict, func(code uint32) bool {
		return texts.Dict.Fault(code) != nil || !b.wide.Notation().isMissing(texts.Dict.Text(code))
	}))
}

func (b *longBatch) Len() int            { return len(b.rows) }
func (b *longBatch) Place(row int) Place { return b.wide.Place(int(b.rows[row])) }
func (b *longBatch) Lead(row int) []byte { return b.wide.Lead(int(b.rows[row])) }
func (b *longBatch) Notation() *Notation { return b.wide.Notation() }

// inWide returns the rows of the wide batch that some of these come from.
func (b *longBatch) inWide(rows Rows) Rows {
	if rows == nil {
		return b.rows
	}
	if len(rows) == 0 {
		return rows
	}
	b.wideRows = translate(b.wideRows, rows, b.rows)
	return b.wideRows
}

func (b *longBatch) Integers(need int, rows Rows) ([]int64, bool) {
	if route := b.routes[need]; route.role == isKept {
		return b.wide.Integers(route.wide, b.inWide(rows))
	}
	return nil, false
}

func (b *longBatch) Texts(need int, rows Rows) Texts {
	route, c, texts := b.routes[need], &b.needs[need], Texts{b.columns, &b.names}
	switch {
	case route.role == isKept:
		return b.wide.Texts(route.wide, b.inWide(rows))
	case route.role == isValue:
		texts = b.cellTexts(c, route.wide)
	case route.Kind == Date:
		texts = c.asDate.Read(b, texts)
	}
	return c.picker.Texts(texts, rows)
}

func (b *longBatch) cellTexts(c *longColumn, first int) Texts {
	for column := len(c.texts); column < len(b.headings); column++ {
		texts := b.wide.Texts(first+column, nil)
		c.texts = append(c.texts, texts)
		c.tables = append(c.tables[:column], c.recoded[column].Table(texts.Dict, func(code uint32) uint32 {
			if err := texts.Dict.Fault(code); err != nil {
				return c.merged.dict.AddFault(texts.Dict.Text(code), err)
			}
			return c.merged.add(texts.Dict.Text(code))
		}))
	}
	c.codes = c.codes[:0]
	for i, column := range b.columns {
		c.codes = append(c.codes, c.tables[column][c.texts[column].Codes[b.rows[i]]])
	}
	return Texts{c.codes, &c.merged.dict}
}

func (b *longBatch) Numbers(need int, rows Rows) Numbers {
	route, c := b.routes[need], &b.needs[need]
	switch route.role {
	case isName:
		return c.picker.Numbers(c.asNumber.Read(b, Texts{b.columns, &b.names}), rows)
	case isValue:
		return c.picker.Numbers(b.cellNumbers(c, route.wide), rows)
	}
	return b.wide.Numbers(route.wide, b.inWide(rows))
}

func (b *longBatch) cellNumbers(c *longColumn, first int) Numbers {
	for column := len(c.numbers); column < len(b.headings); column++ {
		c.numbers = append(c.numbers, b.wide.Numbers(first+column, nil))
	}
	v := &c.vector
	v.Reset(0)
	for _, numbers := range c.numbers {
		v.Rescale(numbers.Scale)
	}
	v.Resize(len(b.rows))
	c.faults = c.faults[:0]
	for i, column := range b.columns {
		from, row := &c.numbers[column], int(b.rows[i])
		if v.Form == decimal.Narrow && from.Form == decimal.Narrow && from.Scale == v.Scale {
			v.Ints[i] = from.Ints[row]
		} else {
			v.SetFrom(i, from.Vector, row)
		}
		if len(from.Faults) > 0 {
			if at, found := slices.BinarySearchFunc(from.Faults, row, func(f Fault, row int) int { return f.Row - row }); found {
				c.faults = append(c.faults, Fault{i, from.Faults[at].Err})
			}
		}
	}
	return Numbers{v, c.faults}
}

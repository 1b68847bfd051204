package combine

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A longBatch has a row for each of some cells of a wide batch. They go row by
// row, so that the earliest error in the batch is the earliest in the file.
type longBatch struct {
	*turning
	wide source.Batch
	// rows and columns say where each cell is, and cells where it is in filled.
	rows, columns, cells []uint32

	filled   []bool // by column, then row, of the wide batch
	hasValue []sourcekit.Readings[bool]
	names    []source.Dict // by name column
	needs    []longColumn
	wideRows []uint32
}

// A longColumn is what one need keeps from batch to batch.
type longColumn struct {
	// numbers, texts and integers are the wide batch's, once they are read: by
	// heading for the value, and just one for a column that is kept.
	numbers  []source.Numbers
	texts    []source.Texts
	integers [][]int64
	// stacked is the numbers, one column after another.
	stacked decimal.Vector
	picked  []int64

	vector  decimal.Vector
	faults  []source.Fault
	merged  sourcekit.Interner
	recoded []source.Memo[uint32] // by heading, into merged
	tables  [][]uint32
	codes   []uint32

	picker   sourcekit.Picker
	asNumber sourcekit.NumberReader
	asDate   sourcekit.DateReader
}

func newLongBatch(t *turning) *longBatch {
	b := &longBatch{turning: t, needs: make([]longColumn, len(t.routes)), hasValue: make([]sourcekit.Readings[bool], len(t.headings))}
	b.names = make([]source.Dict, len(t.labels))
	for name, labels := range t.labels {
		for _, label := range labels {
			b.names[name].Add(text.Clean(label))
		}
	}
	for i, route := range t.routes {
		b.needs[i].asNumber.Column, b.needs[i].asDate.Column = route.Column, route.Column
		b.needs[i].recoded = make([]source.Memo[uint32], len(t.headings))
	}
	return b
}

// turn visits the cells of a wide batch, a few thousand at a time.
func (b *longBatch) turn(wide source.Batch, visit func(source.Batch) error) error {
	const enough = 4096
	b.wide = wide
	for i := range b.needs {
		c := &b.needs[i]
		c.numbers, c.texts, c.integers = c.numbers[:0], c.texts[:0], c.integers[:0]
	}
	height, width := wide.Len(), len(b.headings)
	b.filled = slices.Grow(b.filled[:0], height*width)[:height*width]
	for column := range width {
		b.findFilled(column, b.filled[column*height:][:height])
	}
	if !slices.Contains(b.filled, true) {
		source.RowFaults(wide, source.Rows{}) // rows without a cell make no fact that could be wrong
	}
	step := (enough + width - 1) / width
	for row := 0; row < height; row += step {
		if b.list(row, min(row+step, height)); len(b.rows) > 0 {
			if err := visit(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// list makes the batch the filled cells of some wide rows.
func (b *longBatch) list(from, to int) {
	height, width, filled := b.wide.Len(), len(b.headings), b.filled
	most, count := (to-from)*width, 0
	rows, columns, cells := mem.Sized(b.rows, most), mem.Sized(b.columns, most), mem.Sized(b.cells, most)
	for row := from; row < to; row++ {
		for column := range width {
			cell := column*height + row
			rows[count], columns[count], cells[count] = uint32(row), uint32(column), uint32(cell)
			if filled[cell] {
				count++
			}
		}
	}
	b.rows, b.columns, b.cells = rows[:count], columns[:count], cells[:count]
}

// findFilled counts a cell that cannot be read as filled, so that it is reported.
func (b *longBatch) findFilled(column int, filled []bool) {
	if b.tested.Kind == source.Number {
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
	sourcekit.Translate(filled, texts.Codes, b.hasValue[column].Present(b.wide, texts.Dict, func(code uint32, isPresent bool) bool {
		return isPresent || texts.Dict.Fault(code) != nil
	}))
}

func (b *longBatch) Len() int                   { return len(b.rows) }
func (b *longBatch) Place(row int) source.Place { return b.wide.Place(int(b.rows[row])) }
func (b *longBatch) Lead(row int) []byte        { return b.wide.Lead(int(b.rows[row])) }
func (b *longBatch) Notation() *source.Notation { return b.wide.Notation() }
func (b *longBatch) Missing() []string          { return ability.Missing(b.wide) }
func (b *longBatch) Defer() *ability.Deferred   { return ability.Defer(b.wide) }

// Faults gives each cell the fault of its row.
func (b *longBatch) Faults(rows source.Rows) []source.Fault {
	return source.RowFaults(b.wide, b.inWide(rows))
}

// inWide returns the rows of the wide batch that some of these come from.
func (b *longBatch) inWide(rows source.Rows) source.Rows {
	if rows == nil {
		return b.rows
	}
	if len(rows) == 0 {
		return rows
	}
	b.wideRows = sourcekit.Translate(b.wideRows, rows, b.rows)
	return b.wideRows
}

func (b *longBatch) Integers(need int, rows source.Rows) ([]int64, bool) {
	route, c := b.routes[need], &b.needs[need]
	if route.role != isKept {
		return nil, false
	}
	if len(c.integers) == 0 {
		all, ok := b.wide.Integers(route.wide, nil)
		if c.integers = append(c.integers, nil); ok {
			c.integers[0] = all
		}
	}
	if len(c.integers[0]) == 0 {
		return nil, false
	}
	c.picked = sourcekit.Translate(c.picked, b.inWide(rows), c.integers[0])
	return c.picked, true
}

func (b *longBatch) Texts(need int, rows source.Rows) source.Texts {
	route, c := b.routes[need], &b.needs[need]
	var texts source.Texts
	switch {
	case route.role == isKept:
		if len(c.texts) == 0 {
			c.texts = append(c.texts, b.wide.Texts(route.wide, nil))
		}
		return c.picker.Texts(c.texts[0], b.inWide(rows))
	case route.role == isValue:
		texts = b.cellTexts(c, route.wide)
	case route.Kind == source.Date:
		texts = c.asDate.Read(b, b.nameTexts(route))
	default:
		texts = b.nameTexts(route)
	}
	return c.picker.Texts(texts, rows)
}

func (b *longBatch) nameTexts(r route) source.Texts {
	return source.Texts{Codes: b.columns, Dict: &b.names[r.wide]}
}

func (b *longBatch) cellTexts(c *longColumn, first int) source.Texts {
	for column := len(c.texts); column < len(b.headings); column++ {
		texts := b.wide.Texts(first+column, nil)
		c.texts = append(c.texts, texts)
		c.tables = append(c.tables[:column], c.recoded[column].Table(texts.Dict, func(code uint32) uint32 {
			if err := texts.Dict.Fault(code); err != nil {
				return c.merged.Dict.AddFault(texts.Dict.Text(code), err)
			}
			return c.merged.Add(texts.Dict.Text(code), texts.Dict.Notation(code))
		}))
	}
	c.codes = c.codes[:0]
	for i, column := range b.columns {
		c.codes = append(c.codes, c.tables[column][c.texts[column].Codes[b.rows[i]]])
	}
	return source.Texts{Codes: c.codes, Dict: &c.merged.Dict}
}

func (b *longBatch) Numbers(need int, rows source.Rows) source.Numbers {
	route, c := b.routes[need], &b.needs[need]
	switch route.role {
	case isName:
		return c.picker.Numbers(c.asNumber.Read(b, b.nameTexts(route)), rows)
	case isValue:
		return c.picker.Numbers(b.cellNumbers(c, route.wide), rows)
	}
	return b.wide.Numbers(route.wide, b.inWide(rows))
}

func (b *longBatch) cellNumbers(c *longColumn, first int) source.Numbers {
	if len(c.numbers) == 0 {
		b.stack(c, first)
	}
	c.vector.Take(&c.stacked, b.cells)
	c.faults = c.faults[:0]
	if slices.ContainsFunc(c.numbers, func(n source.Numbers) bool { return len(n.Faults) > 0 }) {
		for i, column := range b.columns {
			faults := c.numbers[column].Faults
			if at, found := slices.BinarySearchFunc(faults, int(b.rows[i]), func(f source.Fault, row int) int { return f.Row - row }); found {
				c.faults = append(c.faults, source.Fault{Row: i, Err: faults[at].Err})
			}
		}
	}
	return source.Numbers{Vector: &c.vector, Faults: c.faults}
}

func (b *longBatch) stack(c *longColumn, first int) {
	v, height := &c.stacked, b.wide.Len()
	v.Reset(0)
	for column := range b.headings {
		c.numbers = append(c.numbers, b.wide.Numbers(first+column, nil))
		v.Rescale(c.numbers[column].Scale)
	}
	for column, from := range c.numbers {
		if v.Form == decimal.Narrow && from.Form == decimal.Narrow && from.Scale == v.Scale {
			v.Ints = append(v.Ints, from.Ints...)
			continue
		}
		v.Resize((column + 1) * height)
		for row := range height {
			v.SetFrom(column*height+row, from.Vector, row)
		}
	}
}

package xlsx

import (
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

type batch struct {
	header     source.Place
	rows       []row
	needs      []source.Need
	at         []int    // by need: its place in a row, or -1
	columns    []column // by need
	currencies *sourcekit.Currencies
	// summed is by place in a row. isBlindCopy says that it is not known.
	summed      []bool
	isBlindCopy bool
	// typed is the notation of text cells, and printed that of numbers read as text.
	typed, printed source.Notation
}

// A column is what one need keeps from batch to batch.
type column struct {
	// entered is the notation of the last entry of dict, or nil for that of text cells.
	entered *source.Notation

	dict   source.Dict
	known  map[cell]uint32
	codes  []uint32
	dates  sourcekit.DateReader
	vector decimal.Vector
	faults []source.Fault
	picker sourcekit.Picker
}

func newBatch(header source.Place, request source.Request, at []int, currencies *sourcekit.Currencies) *batch {
	needs := request.Needs
	b := &batch{header: header, isBlindCopy: request.Copy && request.Summed == nil, needs: needs, at: at, columns: make([]column, len(needs)), currencies: currencies}
	for i, need := range needs {
		b.columns[i].known, b.columns[i].dates.Column = map[cell]uint32{}, need.Column
	}
	return b
}

// settle finds the notation from the first rows. Only text cells can tell it.
func (b *batch) settle(spelling source.Spelling, rows []row) {
	typed := make([][]string, len(rows))
	for i, r := range rows {
		typed[i] = r.texts()
		for column, c := range r.cells {
			if typed[i][column] = strings.TrimSpace(c.text); c.kind != textCell {
				typed[i][column] = ""
			}
		}
	}
	sample := sheet.Sample{Rows: slices.Values(typed), Needs: b.needs, Columns: b.at, Flags: spelling.Flags}
	if b.typed = spelling.Notation(); b.typed.Mark == source.UnknownMark {
		b.typed.Mark, _ = sample.Mark()
	}
	if b.typed.Order == source.UnknownOrder {
		b.typed.Order = sample.Order()
	}
	// Number cells print with a point, whatever the text cells have.
	b.printed = b.typed
	b.printed.Mark = source.Point
}

func (b *batch) Len() int                                  { return len(b.rows) }
func (b *batch) Notation() *source.Notation                { return &b.typed }
func (b *batch) Integers(int, source.Rows) ([]int64, bool) { return nil, false }

func (b *batch) Place(row int) source.Place {
	return source.Place{File: b.header.File, Sheet: b.header.Sheet, Line: b.rows[row].number}
}

func (b *batch) Lead(row int) []byte {
	cells := b.rows[row].cells
	return []byte(strings.TrimSpace(cells[slices.IndexFunc(cells, cell.isFilled)].text))
}

// cell returns what a need reads in a row. A merged cell stands in each of its rows, but
// for a number that is summed, which must count once.
func (b *batch) cell(r row, need int) cell {
	c := r.at(b.at[need])
	switch {
	case c.repeats == 0:
	case b.summed[b.at[need]]:
		return cell{}
	case b.isBlindCopy && c.kind == numberCell && !isYear(c.text):
		c.kind = undecidedCell
	}
	c.repeats = 0
	return c
}

func isYear(number string) bool {
	return len(number) == len("2024") && "1900" <= number && number <= "2100" && !strings.Contains(number, ".")
}

// fault says why a cell cannot be read in any way.
func (c cell) fault(column string) error {
	problem, advice := "is an error in the workbook", "; correct the cell"
	switch c.kind {
	case formulaCell:
		problem, advice = "starts a formula that was saved without its result", "; open the workbook in a spreadsheet program and save it"
	case undecidedCell:
		problem = "is merged over several rows, so it counts once if it is summed, and else in each"
		advice = "; convert a job, whose measures tell which, or unmerge the cell"
	case textCell, numberCell:
		return nil
	}
	return &source.ValueError{Column: column, Value: c.text, Problem: problem, Advice: func() string { return advice }}
}

func (b *batch) Texts(need int, rows source.Rows) source.Texts {
	c := &b.columns[need]
	c.codes = c.codes[:0]
	for _, r := range b.rows {
		c.codes = append(c.codes, c.code(b.cell(r, need), b.needs[need], &b.printed))
	}
	texts := source.Texts{Codes: c.codes, Dict: &c.dict}
	if b.needs[need].Kind == source.Date {
		texts = c.dates.Read(b, texts)
	}
	return c.picker.Texts(texts, rows)
}

func (c *column) code(value cell, need source.Need, printed *source.Notation) uint32 {
	if need.Kind == source.Date && printed.Zone == "" {
		value.text = calendar.CutTime(strings.TrimSpace(value.text))
	}
	code, ok := c.known[value]
	if ok {
		return code
	}
	var notation *source.Notation
	if value.kind == numberCell && strings.Contains(value.text, ".") {
		notation = printed
	}
	if notation != c.entered {
		c.entered = notation
		c.dict.SetNotation(func() *source.Notation { return notation })
	}
	if err := value.fault(need.Column); err != nil {
		code = c.dict.AddFault(value.text, err)
	} else if need.Indented {
		const spaces = 3 // in one step of a style's indent
		code = c.dict.Add(sheet.Indent(spaces*int(value.indent), value.text))
	} else {
		code = c.dict.Add(text.Clean(value.text))
	}
	c.known[value] = code
	return code
}

func (b *batch) Numbers(need int, rows source.Rows) source.Numbers {
	c, name := &b.columns[need], b.needs[need].Column
	c.vector.Reset(len(b.rows))
	c.faults = c.faults[:0]
	for row, r := range b.rows {
		value := b.cell(r, need)
		figure, err := b.parseNumber(name, value)
		if figure.Store(&c.vector, row); err != nil {
			c.faults = append(c.faults, source.Fault{Row: row, Err: err})
		} else if figure.Currency != "" {
			b.currencies.Note(source.Sign{Column: name, Symbol: figure.Currency, Value: value.text, Place: b.Place(row)})
		}
	}
	return c.picker.Numbers(source.Numbers{Vector: &c.vector, Faults: c.faults}, rows)
}

// parseNumber takes an error cell for no value if `missing` lists it, as it may #N/A.
func (b *batch) parseNumber(column string, value cell) (source.Figure, error) {
	notation := b.typed
	if value.kind == numberCell {
		notation.Mark = source.Point
	}
	figure, err := notation.ParseNumber(column, value.text)
	if fault := value.fault(column); err != nil && fault != nil {
		err = fault
	}
	return figure, err
}

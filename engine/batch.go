package engine

import (
	"context"
	"math"
	"strconv"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/floats"
	"github.com/marrow-olap/marrow/internal/sourcekit/typed"
	"github.com/marrow-olap/marrow/source"
)

const (
	batchRows  = 4096
	batchBytes = 4 << 20
)

// A batch is rows of a statement's result. Its needs are the statement's outputs.
type batch struct {
	statement  *statement
	currencies *sourcekit.Currencies

	fields [][]byte
	data   []byte
	spans  [][]dictionary.Span // by position in the result
	rows   int
	// text is data as a string, made once so that no value needs one of its own.
	text    string
	columns []column
}

// A column reads one output.
type column struct {
	output
	isDate bool
	// current is set once texts or numbers hold the batch's rows.
	current bool
	picker  sourcekit.Picker

	ids   dictionary.Table
	dict  source.Dict
	codes []uint32
	dates sourcekit.DateReader
	texts source.Texts

	vector decimal.Vector
	faults []source.Fault
}

// run streams the result. It visits at least one batch, so that scales are known.
func (s *statement) run(ctx context.Context, visit source.Visit) error {
	if s.filter != "" && s.request.Skipped != nil {
		s.request.Skipped()
	}
	currencies := sourcekit.WatchCurrencies(s.request)
	rows := newBatch(s, currencies)
	deliver := func(visit source.Visit) error { return visit(0, rows) }
	if s.partials != nil {
		deliver = newFoldedBatch(rows).deliver
	}
	flush := func() error {
		err := deliver(visit)
		rows.reset()
		s.fail(err)
		return s.err
	}
	err := s.facts.query(ctx, s.String(), func(fields [][]byte) error {
		if rows.isFull() {
			if err := flush(); err != nil {
				return err
			}
		}
		rows.add(fields)
		return nil
	})
	if err == nil {
		err = flush()
	}
	if err == nil && s.request.Progress != nil {
		s.request.Progress(1)
	}
	for _, p := range s.partials {
		if p.input != nil {
			err = p.input.Check(err)
		}
	}
	return currencies.Check(err)
}

func newBatch(s *statement, currencies *sourcekit.Currencies) *batch {
	b := &batch{statement: s, currencies: currencies, spans: make([][]dictionary.Span, len(s.results)+s.packed), columns: make([]column, len(s.outputs))}
	for i, out := range s.outputs {
		b.columns[i] = column{output: out, isDate: i < len(s.needs) && s.needs[i].Kind == source.Date, dates: sourcekit.DateReader{Column: out.field.Name}}
		notation := func() *source.Notation { return s.notation(out.field) }
		if out.field.Type == Decimal || out.field.Type.isFloat() {
			b.columns[i].dict.SetNotation(sourcekit.WithPoint(notation))
		} else if out.field.table != s.facts {
			b.columns[i].dict.SetNotation(notation)
		}
	}
	return b
}

func (b *batch) add(fields [][]byte) {
	if b.statement.packed > 0 {
		b.fields = b.statement.unpack(append(b.fields[:0], fields...))
		fields = b.fields
	}
	for at := range b.spans {
		start := len(b.data)
		b.data = append(b.data, fields[at]...)
		b.spans[at] = append(b.spans[at], dictionary.Span{Start: uint32(start), End: uint32(len(b.data))})
	}
	b.rows++
}

func (b *batch) isFull() bool { return b.rows == batchRows || len(b.data) >= batchBytes }

func (b *batch) reset() {
	b.data = b.data[:0]
	b.text = ""
	b.keep(source.Rows{})
}

// keep leaves the batch with just these rows, which may repeat.
func (b *batch) keep(rows source.Rows) {
	b.rows = len(rows)
	for at, spans := range b.spans {
		kept := make([]dictionary.Span, len(rows))
		for i, row := range rows {
			kept[i] = spans[row]
		}
		b.spans[at] = append(spans[:0], kept...)
	}
	for i := range b.columns {
		b.columns[i].current = false
	}
}

func (b *batch) Len() int                                  { return b.rows }
func (b *batch) Place(int) source.Place                    { return b.statement.facts.place() }
func (b *batch) Integers(int, source.Rows) ([]int64, bool) { return nil, false }

func (b *batch) Lead(row int) []byte {
	if b.statement.lead < 0 {
		return nil
	}
	span := b.spans[b.statement.lead][row]
	return b.data[span.Start:span.End]
}

func (b *batch) Notation() *source.Notation { return b.statement.notation(b.statement.total(Text)) }

// inNotation is a batch whose texts are written in the way of one field.
type inNotation struct {
	*batch
	field *field
}

func (b inNotation) Notation() *source.Notation {
	if b.field.Type != Text {
		return nil
	}
	return b.statement.notation(b.field)
}

func (b *batch) value(c *column, row int) string {
	if c.at < 0 {
		return ""
	}
	if b.text == "" {
		b.text = string(b.data)
	}
	span := b.spans[c.at][row]
	return b.text[span.Start:span.End]
}

func (b *batch) Texts(need int, rows source.Rows) source.Texts {
	c := &b.columns[need]
	if !c.current {
		if c.texts = b.readTexts(c); c.isDate {
			c.texts = c.dates.Read(inNotation{b, c.field}, c.texts)
		}
		c.current = true
	}
	return c.picker.Texts(c.texts, rows)
}

func (b *batch) readTexts(c *column) source.Texts {
	c.codes = append(c.codes[:0], make([]uint32, b.rows)...)
	if c.at < 0 {
		c.ids.Add(nil)
	} else {
		c.ids.AddAll(b.data, b.spans[c.at], c.codes)
	}
	for id := c.dict.Len(); id < c.ids.Len(); id++ {
		value := string(c.ids.AppendKey(nil, uint32(id)))
		if t := c.field.Type; t.isFloat() && value != "" {
			value = typed.PrintFloat(parseFloat(value, t))
		}
		typed.AddText(&c.dict, c.field.Name, value)
	}
	return source.Texts{Codes: c.codes, Dict: &c.dict}
}

func (b *batch) Numbers(need int, rows source.Rows) source.Numbers {
	c := &b.columns[need]
	if !c.current {
		b.readNumbers(c)
		c.current = true
	}
	return c.picker.Numbers(source.Numbers{Vector: &c.vector, Faults: c.faults}, rows)
}

func (b *batch) readNumbers(c *column) {
	c.vector.Reset(0)
	if c.vector.Rescale(c.scale); c.field.Type.isFloat() {
		c.vector.Widen(decimal.Float)
	}
	c.vector.Resize(b.rows)
	c.faults = c.faults[:0]
	for row := range b.rows {
		if value := b.value(c, row); value != "" {
			if err := b.readNumber(c, row, value); err != nil {
				c.faults = append(c.faults, source.Fault{Row: row, Err: err})
			}
		}
	}
}

func (b *batch) readNumber(c *column, row int, value string) error {
	switch t := c.field.Type; {
	case value == "NaN" && t != Text:
		return nil
	case t.isFloat():
		if float := parseFloat(value, t); !math.IsInf(float, 0) {
			c.vector.Floats[row] = float
			return nil
		}
	case t.isExact():
		exact, err := decimal.Parse(value)
		if err == nil {
			c.vector.Set(row, exact)
			return nil
		}
	}
	figure, err := inNotation{b, c.field}.Notation().ParseNumber(c.field.Name, value)
	if figure.Store(&c.vector, row); figure.Currency != "" {
		b.currencies.Note(source.Sign{Column: c.field.Name, Symbol: figure.Currency, Value: value, Place: b.Place(row)})
	}
	return err
}

// parseFloat reads a float that the server has printed.
func parseFloat(printed string, t Type) float64 {
	value, _ := strconv.ParseFloat(printed, t.bits())
	if t == Float32 {
		return floats.Widen(float32(value))
	}
	return value
}

package draft

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A column is what the first rows show of it, and what the job makes of it.
type column struct {
	name string
	// values are its distinct values, and rows has one of them for each row.
	values []value
	rows   []uint32
	// filled are the values but for empty ones, marks and words for total.
	filled []value
	// inFooter says that it is empty in a row that starts with a word for total.
	inFooter bool

	part

	known map[string]uint32
}

// A value is a text, and what it can be read as.
type value struct {
	text   string
	figure source.Figure
	// notNumber and notDate say why it is neither.
	notNumber, notDate error
}

func (v value) isBlank() bool { return v.text == "" || v.notNumber == nil && v.figure.Empty }

func (c *column) add(v value) {
	c.values = append(c.values, v)
	if !v.isBlank() && !text.IsWordForTotal(v.text) {
		c.filled = append(c.filled, v)
	}
}

// count returns how many filled values pass a test.
func (c *column) count(passes func(value) bool) (passing int) {
	for _, v := range c.filled {
		if passes(v) {
			passing++
		}
	}
	return passing
}

func (c *column) any(passes func(value) bool) bool { return c.count(passes) > 0 }

// all is false for a column without values.
func (c *column) all(passes func(value) bool) bool {
	passing := c.count(passes)
	return passing > 0 && passing == len(c.filled)
}

func (c *column) at(row int) value { return c.values[c.rows[row]] }

func isNumber(v value) bool { return v.notNumber == nil }
func isDate(v value) bool   { return v.notDate == nil }

// size is 0 for what is no number.
func (v value) size() float64 { return v.figure.Exact.Float64() + v.figure.Float }

var errEnough = errors.New("enough rows were seen")

// profile reads the first rows of the columns that have a name of their own.
func (d *drafter) profile(ctx context.Context) error {
	facts := d.facts
	facts.Unique = nil // it would compare the columns that the job will not use
	rows, err := d.open(ctx, facts)
	if err != nil {
		return err
	}
	names, err := rows.Columns(ctx, nil)
	if err != nil {
		return err
	}
	d.columns = nil
	request := source.Request{Workers: 1, Copy: true}
	index := text.NameIndex{Headings: names}
	for _, name := range names {
		if _, fitting := index.Find(name); fitting == 1 && text.Clean(name) != "" {
			d.columns = append(d.columns, &column{name: text.Clean(name), known: map[string]uint32{}})
			request.Needs = append(request.Needs, source.Need{Column: name, Optional: true})
		}
	}
	return sample(ctx, rows, request, func(batch source.Batch) error {
		for need, c := range d.columns {
			if err := c.see(batch, batch.Texts(need, nil)); err != nil {
				return err
			}
		}
		return nil
	})
}

// sample shows the batches of the first rows, in their order.
func sample(ctx context.Context, rows source.Source, request source.Request, see func(source.Batch) error) error {
	const mostRows, mostValues = 200_000, 5_000_000
	count := 0
	err := rows.Scan(ctx, request, func(_ int, batch source.Batch) error {
		if err := see(batch); err != nil {
			return err
		}
		if count += batch.Len(); count >= mostRows || count*len(request.Needs) >= mostValues {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// see fails for a text in another encoding, which nothing in a job could mend.
func (c *column) see(batch source.Batch, texts source.Texts) error {
	for row, code := range texts.Codes {
		written, fault := texts.Dict.Text(code), texts.Dict.Fault(code)
		if fault != nil && strings.ContainsRune(written, utf8.RuneError) {
			return sourcekit.Placed(batch.Place(row), fault)
		}
		if _, known := c.known[written]; !known {
			c.known[written] = uint32(len(c.values))
			c.add(c.read(written, fault, sourcekit.NotationOf(batch, texts.Dict, code)))
		}
		c.rows = append(c.rows, c.known[written])
		if written == "" && !c.inFooter {
			c.inFooter = text.IsWordForTotal(text.Clean(string(batch.Lead(row))))
		}
	}
	return nil
}

func (c *column) read(written string, fault error, notation *source.Notation) value {
	v := value{text: written}
	v.figure, v.notNumber = notation.ParseNumber(c.name, written)
	_, v.notDate = notation.ParseDate(c.name, written)
	if v.notNumber != nil && fault != nil {
		v.notNumber = fault
	}
	return v
}

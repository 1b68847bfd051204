package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// sampleRows plays the part of a file's first MiB.
const sampleRows = 10_000

// settle works out how the table's texts write numbers and dates, the first time.
func (t *table) settle(ctx context.Context, needs []source.Need) (*source.Notation, error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.notation != nil {
		return t.notation, nil
	}
	names, rows, err := t.sample(ctx)
	if err != nil {
		return nil, err
	}
	sample := sheet.Sample{Rows: slices.Values(rows), Needs: needs}
	for _, need := range needs {
		column, _ := source.Find(names, need.Column)
		sample.Columns = append(sample.Columns, column)
	}
	notation := t.spec.Spelling.Notation()
	if notation.Mark == source.UnknownMark {
		notation.Mark = t.mark(sample)
	}
	notation.Order = cmp.Or(notation.Order, sample.Order())
	t.notation = &notation
	return t.notation, nil
}

// mark returns the decimal mark that a sample proves. Only a comma-separated file
// implies one: in a table's text, 1.200 may as well be a thousand and two hundred.
func (t *table) mark(sample sheet.Sample) source.Mark {
	mark, direct := sample.Mark()
	switch {
	case direct || t.spec.Format != "csv" || t.spec.Delimiter != ',':
		return mark
	case mark == source.Comma: // in a column that is not read as numbers, "1,2" may be a list
		return source.UnknownMark
	}
	return source.Point
}

// sample returns some rows of the columns that hold text, and may be read.
func (t *table) sample(ctx context.Context) (names []string, rows [][]string, err error) {
	d := t.server.dialect
	var texts []string
	for _, column := range t.columns {
		if column.Type == Text && !column.Denied {
			names = append(names, column.Name)
			texts = append(texts, "left("+d.text(t.sql(0, column))+", 100)")
		}
	}
	if texts == nil {
		return nil, nil, nil
	}
	statement := fmt.Sprintf("SELECT %s FROM %s AS t0 LIMIT %d", strings.Join(texts, ", "), t.from, sampleRows)
	err = t.query(ctx, statement, func(fields [][]byte) error {
		row := make([]string, len(fields))
		for i, value := range fields {
			row[i] = string(bytes.TrimSpace(value))
		}
		rows = append(rows, row)
		return nil
	})
	return names, rows, err
}

// An extent is the most digits that a column's numbers have before and after the point.
type extent struct{ whole, scale int }

// measure finds the extent of a column whose type does not give it. It takes a
// pass of its own, since results print at the scale of all rows, filtered or not.
func (t *table) measure(ctx context.Context, column Column, notation *source.Notation) (extent, error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	found, known := t.extents[column.Name]
	if known {
		return found, nil
	}
	d := t.server.dialect
	name := t.sql(0, column)
	statement := "SELECT " + d.text("max(scale("+name+"))") + " FROM " + t.from + " AS t0"
	note := func(printed string) {
		scale, _ := strconv.Atoi(printed)
		found = extent{decimal.MaxDigits, scale}
	}
	if column.Type == Text {
		// With all digits made alike, there are few texts left to read. But 0.125 must
		// not become 1.111, which can be read in two ways.
		text := d.text(name)
		shape := fmt.Sprintf("CASE WHEN %[2]s THEN %[1]s WHEN %[3]s THEN translate(%[1]s, '123456789', '000000000') ELSE translate(%[1]s, '023456789', '111111111') END",
			text, d.matches(text, "[0-9.][eE]"), d.matches(text, "^[^0-9]*0[.,]"))
		statement = fmt.Sprintf("SELECT DISTINCT %s FROM %s AS t0 WHERE NOT %s", shape, t.from, d.in("trim("+text+")", notation.Missing))
		note = func(shape string) {
			figure, _ := notation.ParseNumber(column.Name, shape)
			found = extent{max(found.whole, figure.Exact.WholeDigits()), max(found.scale, figure.Exact.Scale())}
		}
	}
	err := t.query(ctx, statement, func(fields [][]byte) error {
		note(string(fields[0]))
		return nil
	})
	if err == nil {
		t.extents[column.Name] = found
	}
	return found, err
}

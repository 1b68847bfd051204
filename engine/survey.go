package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
		notation.Mark, _ = sample.Mark()
	}
	if notation.Mark == source.UnknownMark && cmp.Or(t.spec.Delimiter, ',') == ',' {
		notation.Mark = source.Point
	}
	notation.Order = cmp.Or(notation.Order, sample.Order())
	t.notation = &notation
	return t.notation, nil
}

// sample returns some rows of the columns that hold text.
func (t *table) sample(ctx context.Context) (names []string, rows [][]string, err error) {
	d := t.server.dialect
	var texts []string
	for _, column := range t.columns {
		if column.Type == Text {
			names, texts = append(names, column.Name), append(texts, "left("+d.text(d.name(column.Name))+", 100)")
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
	name := d.name(column.Name)
	statement := "SELECT " + d.text("max(scale("+name+"))") + " FROM " + t.from + " AS t0"
	note := func(scale string) { found.scale, _ = strconv.Atoi(scale) }
	if column.Type == Text {
		// With all digits made alike, there are few texts left to read.
		text := d.text(name)
		shape := fmt.Sprintf("CASE WHEN %s THEN %s ELSE translate(%[2]s, '023456789', '111111111') END", d.matches(text, "[0-9.][eE]"), text)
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

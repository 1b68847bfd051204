package combine

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Unique returns the source in which rows that agree in the key's columns count once. If
// they differ in another column that a scan needs, it fails with a [*ConflictError].
//
// A scan reads on one worker, and holds each distinct row in memory.
func Unique(src source.Source, key ...string) source.Source {
	return &unique{sourcekit.NotNil(src), slices.Clone(key)}
}

// A ConflictError says that a row repeats the key of an earlier one, but not its values.
type ConflictError struct {
	Column, Value string
	// Earlier is the earlier row's value, and First its place.
	Earlier string
	First   source.Place
	Key     []string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("column %s is %s here, but %s at %s, which has the same %s; correct one of them, or add the column to `unique` if they are two facts",
		text.Quote(e.Column), text.Quote(e.Value), text.Quote(e.Earlier), e.First, strings.Join(e.Key, " and "))
}

type unique struct {
	source source.Source
	key    []string
}

func (u *unique) Size() int64  { return ability.Size(u.source) }
func (u *unique) Serial() bool { return true }

func (u *unique) Floats(ctx context.Context) (map[string]int, error) {
	return ability.Floats(ctx, u.source)
}

func (u *unique) Origins(ctx context.Context, likely []string) ability.Origins {
	return ability.OriginsOf(ctx, u.source, slices.Concat(likely, u.key))
}

func (u *unique) Columns(ctx context.Context, likely []string) ([]string, error) {
	return u.source.Columns(ctx, slices.Concat(likely, u.key))
}

func (u *unique) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return u.ScanReusing(ctx, request, ability.NewCaches(request), visit)
}

// ScanReusing implements [ability.Reuser].
func (u *unique) ScanReusing(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	if len(u.key) == 0 {
		return errors.New("`unique` needs at least one column")
	}
	inner := sourcekit.WithNeeds(request, slices.Clone(request.Needs))
	inner.Workers = 1
	s := &register{key: u.key}
	for i, need := range request.Needs {
		if !need.Optional || request.Copy { // any other is a guard's, and not the query's own
			s.compared = append(s.compared, uniqueColumn{Need: need, index: i})
		}
	}
	for _, column := range u.key {
		s.keys = append(s.keys, uniqueColumn{Need: source.Need{Column: column}, index: len(inner.Needs)})
		inner.Needs = append(inner.Needs, source.Need{Column: column})
	}
	var subset sourcekit.Subset
	return ability.ScanReusing(ctx, u.source, inner, caches, func(worker int, batch source.Batch) error {
		subset.Batch = batch
		failure := s.keepFirsts(&subset, request.Skip)
		sourcekit.Omit(request, "as repeats (unique)", int64(batch.Len()-len(subset.Kept)))
		if err := subset.Visit(visit, worker); err != nil { // the errors of earlier rows come first
			return err
		}
		return failure
	})
}

// A uniqueColumn is one need, and its values in the current batch.
type uniqueColumn struct {
	source.Need
	index   int
	texts   source.Texts
	numbers source.Numbers
}

func (c *uniqueColumn) read(batch source.Batch) {
	if c.Kind == source.Number {
		c.numbers = batch.Numbers(c.index, nil)
	} else {
		c.texts = batch.Texts(c.index, nil)
	}
}

// fault says why a row's value cannot be read, or is nil.
func (c *uniqueColumn) fault(row int) error {
	if c.Kind != source.Number {
		return c.texts.Dict.Fault(c.texts.Codes[row])
	}
	if at, found := slices.BinarySearchFunc(c.numbers.Faults, row, func(f source.Fault, row int) int { return f.Row - row }); found {
		return c.numbers.Faults[at].Err
	}
	return nil
}

// appendValue spells 30 and 30.0 alike. A number that cannot be read is as it was written.
func (c *uniqueColumn) appendValue(dst []byte, row int) []byte {
	if c.Kind != source.Number {
		return append(dst, c.texts.Dict.Text(c.texts.Codes[row])...)
	}
	if bad, ok := errors.AsType[*source.ValueError](c.fault(row)); ok {
		return append(dst, bad.Value...)
	}
	return c.numbers.Append(dst, row, 0)
}

// appendRow adds the columns' values, each after its length.
func appendRow(dst []byte, columns []uniqueColumn, row int) []byte {
	for i := range columns {
		start := len(dst) + lengthSize
		dst = columns[i].appendValue(append(dst, make([]byte, lengthSize)...), row)
		binary.LittleEndian.PutUint32(dst[start-lengthSize:], uint32(len(dst)-start))
	}
	return dst
}

const lengthSize = 4

func cutValue(row []byte) (value, rest []byte) {
	end := lengthSize + binary.LittleEndian.Uint32(row)
	return row[lengthSize:end], row[end:]
}

// A register has the first row with each key.
type register struct {
	key            []string
	keys, compared []uniqueColumn

	// ids numbers the keys. By that number, values has the compared columns, and firsts the place.
	ids    dictionary.Table
	values source.Dict
	firsts []firstRow
	files  []source.Place
	buffer []byte
}

// A firstRow is a line in one of the register's files.
type firstRow struct{ file, line uint32 }

// keepFirsts keeps the rows whose key is new. Without skip, it ends at the first conflict.
func (r *register) keepFirsts(subset *sourcekit.Subset, skip func(*source.Error)) error {
	batch := subset.Batch
	for _, columns := range [][]uniqueColumn{r.keys, r.compared} {
		for i := range columns {
			columns[i].read(batch)
		}
	}
	subset.Kept = subset.Kept[:0]
	for row := range batch.Len() {
		isNew, err := r.enter(batch, row)
		switch {
		case err != nil && skip == nil:
			return sourcekit.Placed(batch.Place(row), err)
		case err != nil:
			skip(sourcekit.Placed(batch.Place(row), err))
		case isNew:
			subset.Kept = append(subset.Kept, uint32(row))
		}
	}
	return nil
}

func (r *register) enter(batch source.Batch, row int) (isNew bool, _ error) {
	for i := range r.keys {
		if err := r.keys[i].fault(row); err != nil {
			return false, err
		}
	}
	r.buffer = appendRow(r.buffer[:0], r.keys, row)
	id, isNew := r.ids.Add(r.buffer)
	r.buffer = appendRow(r.buffer[:0], r.compared, row)
	if isNew {
		r.values.Add(string(r.buffer))
		r.firsts = append(r.firsts, r.shorten(batch.Place(row)))
	} else if r.values.Text(id) != string(r.buffer) {
		return false, r.conflict(id)
	}
	return isNew, nil
}

func (r *register) shorten(place source.Place) firstRow {
	if len(r.files) == 0 || r.files[len(r.files)-1].File != place.File {
		r.files = append(r.files, place)
	}
	return firstRow{uint32(len(r.files) - 1), uint32(place.Line)}
}

// conflict names the first column in which the buffer differs from an earlier row.
func (r *register) conflict(id uint32) error {
	first := r.files[r.firsts[id].file]
	first.Line = int64(r.firsts[id].line)
	now, then := r.buffer, []byte(r.values.Text(id))
	for i := 0; ; i++ {
		var value, earlier []byte
		value, now = cutValue(now)
		earlier, then = cutValue(then)
		if !bytes.Equal(value, earlier) {
			return &ConflictError{Column: r.compared[i].Column, Value: string(value), Earlier: string(earlier), First: first, Key: r.key}
		}
	}
}

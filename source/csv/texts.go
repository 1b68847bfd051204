package csv

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A textColumn gives each distinct field a code: its id in the table.
type textColumn struct {
	table dictionary.Table
	dict  *source.Dict
	codes []uint32
	key   []byte
	// spans and spelled are for Spell.
	spans   []span
	spelled dictionary.List
	// byOrder is the notation that some date was read by, if any needed one.
	byOrder *source.Notation
}

func (b *batch) Texts(need int, rows source.Rows) source.Texts {
	c := &b.columns[need]
	t := &c.texts
	if rows == nil && c.hasTexts {
		return source.Texts{Codes: t.codes, Dict: t.dict}
	}
	if t.dict == nil || b.outgrows(t) {
		*t = textColumn{dict: &source.Dict{}}
	}
	var spans []span
	if c.Kind == source.Date && !b.hasZone() {
		spans = b.locateDays(c, rows)
	} else {
		spans = b.locate(c, rows)
	}
	t.codes = slices.Grow(t.codes[:0], len(spans))[:len(spans)]
	if c.at < 0 { // a missing column has one value
		spans = spans[:min(1, len(spans))]
	}
	t.table.AddAll(b.text(), spans, t.codes)
	for filled := len(spans); filled < len(t.codes); filled *= 2 {
		copy(t.codes[filled:], t.codes[:filled])
	}
	for id := t.dict.Len(); id < t.table.Len(); id++ {
		t.key = t.table.AppendKey(t.key[:0], uint32(id))
		if c.Indented {
			b.addIndented(c, view(t.key))
			continue
		}
		b.addEntry(c, strings.TrimSpace(unquote(view(t.key))))
	}
	c.hasTexts = rows == nil
	return source.Texts{Codes: t.codes, Dict: t.dict}
}

// Spell implements [ability.Speller]. It leaves fields with quotes inside to the dictionary.
func (b *batch) Spell(need int, rows source.Rows) (dictionary.Keys, bool) {
	c := &b.columns[need]
	t := &c.texts
	if c.Kind != source.Text || t.table.Len() < ability.ManyTexts {
		return dictionary.Keys{}, false
	}
	t.spans = append(t.spans[:0], b.locateBare(c, rows)...)
	raw := dictionary.Keys{Data: b.text(), Spans: t.spans}
	for i := 0; i < len(t.spans) && (b.worker.grid.hasQuotes || b.worker.in.Transcoded); i++ {
		if field := raw.At(i); strings.IndexByte(field, '"') >= 0 || strings.IndexByte(field, '\r') >= 0 || b.isMisread(field) {
			return dictionary.Keys{}, false
		}
	}
	return sourcekit.CleanKeys(raw, &t.spelled)
}

// outgrows reports whether a column's dictionary takes more than its share of
// the memory, so that it had better start again.
func (b *batch) outgrows(t *textColumn) bool {
	const smallest, copies = 1 << 20, 2 // the Dict has the texts once more
	budget := b.worker.request.Memory / int64(len(b.worker.workers))
	if budget == 0 || t.table.Size() < smallest {
		return false
	}
	held := 0
	for i := range b.columns {
		held += copies * b.columns[i].texts.table.Size()
	}
	return int64(held) > budget
}

// addEntry keeps no reference to the value.
func (b *batch) addEntry(c *column, value string) {
	err := b.checkEncoding(c, value)
	if err == nil && c.Kind == source.Date {
		var date string
		if date, err = b.parseDate(c, value); err == nil {
			value = date
		}
	}
	if err != nil {
		c.texts.dict.AddFault(value, err)
	} else {
		c.texts.dict.Add(text.Clean(value))
	}
}

func (b *batch) isMisread(value string) bool {
	return b.worker.in.Transcoded && strings.ContainsRune(value, utf8.RuneError)
}

// addIndented counts the spaces before a field's opening quote, and those after it.
func (b *batch) addIndented(c *column, field string) {
	outside, value := 0, unquote(field)
	if value != field {
		outside = strings.IndexByte(field, '"')
	}
	if err := b.checkEncoding(c, value); err != nil {
		c.texts.dict.AddFault(value, err)
	} else {
		c.texts.dict.Add(sheet.Indent(outside, value))
	}
}

func (b *batch) checkEncoding(c *column, value string) error {
	problem := "is not UTF-8"
	if b.isMisread(value) {
		problem = "has bytes that its encoding does not know"
	} else if utf8.ValidString(value) {
		return nil
	}
	advice := func() string { return "; " + encodingAdvice }
	return &source.ValueError{Column: c.Column, Value: strings.Clone(value), Problem: problem, Advice: advice}
}

func (b *batch) parseDate(c *column, value string) (string, error) {
	var notation *source.Notation
	if isISO := strings.IndexByte(value, '-') == len("2024"); !isISO && value != "" || b.hasZone() {
		notation = b.worker.forDates()
		c.texts.byOrder = notation
	}
	return notation.ParseDate(c.Column, value)
}

// hasZone reports whether the time of day may change a date.
func (b *batch) hasZone() bool { return b.worker.file.options.Spelling.Zone != "" }

// locateDays leaves out the time of day, which would make every row distinct.
func (b *batch) locateDays(c *column, rows source.Rows) []span {
	spans, text := b.locateBare(c, rows), b.text()
	for i, s := range spans {
		if s.End-s.Start > uint32(len("2024-03-31")) {
			spans[i].End = s.Start + uint32(len(calendar.CutTime(view(text[s.Start:s.End]))))
		}
	}
	return spans
}

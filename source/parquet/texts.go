package parquet

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/typed"
	"github.com/marrow-olap/marrow/source"
)

// unseen stands for an entry of a file's dictionary that no row has had yet. Some
// writers list values that never occur, and those must not reach the reader.
const unseen = dictionary.Absent

// A textReader gives each value of a column the same code in all row groups.
type textReader struct {
	// A value's code is the id of its bytes in table.
	dict  source.Dict
	table dictionary.Table
	// added counts the rows without a dictionary that were looked up in the table.
	added int

	// known has the code of each entry in that edition of the cursor's dictionary,
	// and then of null. So many of the entries are unseen.
	known            []uint32
	edition, unknown int
	recent           nearCodes

	codes    []uint32
	spans    []dictionary.Span
	spelled  dictionary.List
	key      []byte
	accepted []bool

	dates sourcekit.DateReader
	days  sourcekit.IntegerTexts
}

func (b *batch) Texts(index int, rows source.Rows) source.Texts {
	n := &b.needs[index]
	switch {
	case n.Kind != source.Date || n.column.meaning == isDate:
		return n.readTexts(rows)
	case n.column.meaning == isTimestamp:
		return n.texts.dates.Read(b, n.readDays(rows))
	}
	return n.texts.dates.Read(b, n.readTexts(rows))
}

// Sift clears the bit of each row whose code is not accepted. It tests the
// indices as the file has them, and declines a page that has none.
func (b *batch) Sift(index int, accept func(*source.Dict) []bool, mask []uint64) bool {
	n := &b.needs[index]
	if n.Kind != source.Text || n.unmixer != nil || n.load().count > batchRows || !n.page.usesDictionary {
		return false
	}
	t := &n.texts
	if known := n.knownCodes(); t.unknown > 0 || n.page.hasNulls && known[len(known)-1] == unseen {
		n.readTexts(nil)
	}
	known, byCode := n.knownCodes(), accept(&t.dict)
	if mask == nil {
		return true
	}
	t.accepted = sized(t.accepted, len(known))
	for i, code := range known {
		t.accepted[i] = code != unseen && byCode[code]
	}
	if !n.page.indices.Sift(n.from, b.rows, t.accepted, mask) {
		n.fail(errIndex)
	}
	return true
}

func (n *need) readTexts(rows source.Rows) source.Texts {
	if n.unmixer != nil {
		return n.unmixer.unmix(n.readStored(rows), rows)
	}
	return n.readStored(rows)
}

// readStored gives a code to each value, however it is to be read.
func (n *need) readStored(rows source.Rows) source.Texts {
	t, p := &n.texts, n.pick(rows)
	t.codes = sized(t.codes, len(p.indices))
	switch {
	case len(p.indices) == 0:
	case n.page.usesDictionary:
		n.translate(p)
	default:
		t.table.AddAll(p.data, t.keysOf(p).Spans, t.codes)
		t.added += len(t.codes)
		n.printNew()
	}
	return source.Texts{Codes: t.codes, Dict: &t.dict}
}

// knownCodes has an entry for each index that the page may have.
func (n *need) knownCodes() []uint32 {
	t, entries := &n.texts, n.dictionary.count
	if t.edition != n.edition {
		t.known, t.edition = sized(t.known, entries+1), n.edition
		t.unknown, t.known[entries] = t.findCodes(n.dictionary), unseen
		if code, found := t.table.Find(nil); found {
			t.known[entries] = code
		}
	}
	if n.page.hasNulls {
		return t.known
	}
	return t.known[:entries]
}

// findCodes looks a dictionary's entries up, and counts those that are unseen.
func (t *textReader) findCodes(entries *values) (unknown int) {
	if t.recent.recall(entries, t.known) {
		return 0
	}
	t.spans = sized(t.spans, entries.count)
	for i := range t.spans {
		t.spans[i] = entries.span(uint32(i))
	}
	if unknown = t.table.FindAll(entries.data, t.spans, t.known); unknown == 0 {
		t.recent.note(entries, t.known)
	}
	return unknown
}

func (n *need) translate(p pick) {
	t, known := &n.texts, n.knownCodes()
	for done := 0; ; done++ {
		if done += translateKnown(t.codes[done:], p.indices[done:], known); done == len(p.indices) {
			break
		}
		t.codes[done], _ = t.table.Add(n.raw(p, done))
		if index := int(p.indices[done]); index < len(known) {
			known[index] = t.codes[done]
			t.unknown -= min(1, p.count-index)
		}
	}
	n.printNew()
}

// translateKnown stops at the first index without a code, and says where that is.
func translateKnown(codes, indices, known []uint32) int {
	codes = codes[:len(indices)]
	for i, index := range indices {
		if int(index) >= len(known) || known[index] == unseen {
			return i
		}
		codes[i] = known[index]
	}
	return len(indices)
}

// printNew adds the texts of the values that are new in the table.
func (n *need) printNew() {
	t := &n.texts
	for code := t.dict.Len(); code < t.table.Len(); code++ {
		t.key = t.table.AppendKey(t.key[:0], uint32(code))
		printed := n.column.print(t.key)
		if n.Kind == source.Date && n.column.meaning == isDate && printed != "" && !isDay(printed) {
			t.dict.AddFault(printed, &source.ValueError{Column: n.Column, Value: printed, Problem: "is not a date from the year 1 to 9999"})
		} else {
			typed.AddText(&t.dict, n.Column, printed)
		}
	}
}

// readDays keeps the time of day out of the dictionary, which would otherwise
// grow with every row.
func (n *need) readDays(rows source.Rows) source.Texts {
	p := n.pick(rows)
	days := sized(n.numbers.integers, len(p.indices))
	for i := range days {
		if raw := n.raw(p, i); len(raw) > 0 {
			moment := n.column.instant(raw)
			_, offset := moment.Zone()
			days[i] = typed.Day(moment.Unix() + int64(offset))
		} else {
			days[i] = decimal.EmptyInt
		}
	}
	n.numbers.integers, n.texts.days.Print = days, typed.PrintDay
	return n.texts.days.Texts(days)
}

func isDay(value string) bool {
	days, unit, ok := calendar.Parse(value)
	return ok && unit == calendar.Days && days.First >= calendar.Date(1, 1, 1)
}

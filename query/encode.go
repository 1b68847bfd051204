package query

import (
	"encoding/binary"
	"strings"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/source"
)

// An encoder is what one worker has worked out about a dimension's values.
type encoder struct {
	columns  []encodedColumn
	ids      []uint32
	single   source.Memo[uint32] // ids by code, for one column
	findings []finding           // that wait for their ids
	keys     dictionary.List
	values   []string

	// For levels, a row's values are numbered, and then their combinations.
	combinations dictionary.Table
	rows         dictionary.List
	combined     []uint32 // ids by combination

	limit uint32 // above every id that the worker has given
	// sightings are of the facts that stay, and glimpses of all, where the dimension drops late.
	sightings, glimpses sightings
	unknown, inner      int64 // dropped facts
}

type encodedColumn struct {
	texts   source.Texts
	numbers source.Memo[uint32]
	byCode  []uint32
	values  dictionary.Table
}

// read implements [key] for a dimension, though a feed has its ids beforehand.
func (d *dimension) read(r *reader, rows source.Rows) ([]uint32, bool) { return d.encode(r, rows) }

// encode returns the ids of the picked rows, and whether some are troubled.
func (d *dimension) encode(r *reader, rows source.Rows) ([]uint32, bool) {
	e := &d.encoders[r.worker]
	if e.columns == nil {
		e.columns = make([]encodedColumn, len(d.needs))
	}
	for i, need := range d.needs {
		e.columns[i].texts = r.batch.Texts(need, rows)
	}
	var bits uint32
	if len(d.needs) > 1 {
		combinations := d.combine(e, r.size(rows))
		e.ids, bits = translate(e.ids, e.combined, combinations)
		return e.ids, bits&troubled != 0
	}
	texts := e.columns[0].texts
	table := e.single.Extend(texts.Dict, func(ids []uint32) []uint32 { return d.resolve(e, texts.Dict, ids) })
	e.ids, bits = translate(e.ids, table, texts.Codes)
	return e.ids, bits&troubled != 0
}

// resolve appends the ids of the entries that are new in the dictionary of the one column.
func (d *dimension) resolve(e *encoder, dict *source.Dict, ids []uint32) []uint32 {
	const atOnce = 4096
	for len(ids) < dict.Len() {
		first, end := uint32(len(ids)), uint32(min(dict.Len(), len(ids)+atOnce))
		var exact []uint32
		if d.isDeclared() && !dict.HasFaults() {
			for code := first; code < end; code++ {
				e.keys.Append(dict.Text(code))
			}
			exact = d.graph.FindAll(&e.keys, d.MatchLabel)
		}
		for code := first; code < end; code++ {
			if exact != nil && int(exact[code-first]) < d.graph.Len() {
				e.findings = append(e.findings, d.declaredMember(exact[code-first]))
				continue
			}
			f, _ := d.identifyCodes(e, func(int) uint32 { return code })
			e.findings = append(e.findings, f)
		}
		ids = d.number(e, ids)
	}
	return ids
}

// identifyCodes is identify for an entry of each column's dictionary.
func (d *dimension) identifyCodes(e *encoder, code func(column int) uint32) (finding, error) {
	e.values = e.values[:0]
	for i := range e.columns {
		dict := e.columns[i].texts.Dict
		e.values = append(e.values, dict.Text(code(i)))
		// A word for a total is no date, yet it has its meaning in a calendar.
		if err := dict.Fault(code(i)); err != nil && (len(d.Calendar) == 0 || !d.shape.IsTotal(e.values[i])) {
			return finding{none: noMember}, err
		}
	}
	return d.identify(e.values)
}

func (d *dimension) identifyRow(e *encoder, entry int) (finding, error) {
	return d.identifyCodes(e, func(column int) uint32 { return e.columns[column].texts.Codes[entry] })
}

// combine numbers each row's combination of levels, and resolves the new ones.
func (d *dimension) combine(e *encoder, rows int) []uint32 {
	for i := range e.columns {
		column := &e.columns[i]
		column.byCode = column.numbers.Table(column.texts.Dict, func(code uint32) uint32 {
			number, _ := column.values.Add([]byte(column.texts.Dict.Text(code)))
			if column.texts.Dict.Fault(code) != nil {
				number |= troubled
			}
			return number
		})
	}
	for row := range rows {
		key := e.rows.Open()
		for i := range e.columns {
			key = binary.LittleEndian.AppendUint32(key, e.columns[i].byCode[e.columns[i].texts.Codes[row]])
		}
		e.rows.Close(key)
	}
	combinations := e.rows.AddTo(&e.combinations)
	// New combinations are numbered in the order of their first rows.
	for row, next := 0, len(e.combined); next < e.combinations.Len(); row++ {
		if int(combinations[row]) == next {
			f, _ := d.identifyRow(e, row)
			e.findings = append(e.findings, f)
			next++
		}
	}
	if len(e.findings) > 0 {
		e.combined = d.number(e, e.combined)
	}
	return combinations
}

// judge takes the closer look at troubled ids, and clears their bit. It raises
// the verdicts of facts that the dimension drops, and appends to doubts those
// that it refuses.
func (d *dimension) judge(r *reader, rows source.Rows, ids []uint32, setsAside bool, verdicts []verdict, doubts []source.Fault) []source.Fault {
	e, members := &d.encoders[r.worker], d.known()
	for i, id := range ids {
		if id&troubled == 0 {
			continue
		}
		id &^= troubled
		row := rowAt(rows, i)
		if id < noMember && members[id].blank && d.isFooter(r.batch.Lead(row)) {
			e.findings = append(e.findings, finding{member: member{inner: true}})
			id = d.number(e, nil)[0] &^ troubled
			members = d.known()
		}
		switch ids[i] = id; {
		case id == noMember:
			_, err := d.identifyRow(e, i)
			doubts = append(doubts, source.Fault{Row: row, Err: err})
		case id == unknownDrop && d.isDeclared():
			verdicts[i] = dropped
			e.unknown += r.tally(row)
		case id == unknownDrop || members[id].inner && d.Inner == Drop:
			if verdicts[i] = max(verdicts[i], setAside); !setsAside || id == unknownDrop {
				verdicts[i] = dropped
			}
			e.inner += r.tally(row)
		case members[id].inner && d.Inner != Add:
			doubts = append(doubts, source.Fault{Row: row, Err: d.innerFault(members[id])})
		}
	}
	return doubts
}

func (d *dimension) isFooter(lead []byte) bool {
	const longest = 64
	return len(lead) <= longest && d.shape.IsTotal(strings.TrimSpace(string(lead)))
}

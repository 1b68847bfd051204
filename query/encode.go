package query

import (
	"encoding/binary"
	"strings"

	"github.com/marrow-olap/marrow/internal/dictionary"
	"github.com/marrow-olap/marrow/internal/huge"
	"github.com/marrow-olap/marrow/source"
)

// An encoder is what one worker has worked out about a dimension's values.
type encoder struct {
	columns []encodedColumn
	ids     []uint32
	single  source.Memo[uint32] // ids by code, for one column

	// For levels, a row's values are numbered, and then their combinations.
	combinations dictionary.Table
	packed       []byte
	spans        []dictionary.Span
	combined     []uint32 // ids by combination

	limit          uint32  // above every id that the worker has given
	seen           []bool  // by id
	sighted        uint32  // how many ids are seen
	facts          []int64 // by id, where the dimension drops late
	counted        tallied
	unknown, inner int64 // dropped facts
}

type encodedColumn struct {
	texts   source.Texts
	numbers source.Memo[uint32]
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
		e.ids = d.combine(e, r.size(rows))
		e.ids, bits = translate(e.ids, e.combined, e.ids)
		return e.ids, bits&troubled != 0
	}
	texts := e.columns[0].texts
	table := e.single.Table(texts.Dict, func(code uint32) uint32 {
		id, _ := d.resolveCodes(e, func(int) uint32 { return code })
		return id
	})
	e.ids, bits = translate(e.ids, table, texts.Codes)
	return e.ids, bits&troubled != 0
}

// resolveCodes is resolve for an entry of each column's dictionary.
func (d *dimension) resolveCodes(e *encoder, code func(column int) uint32) (uint32, error) {
	values := make([]string, 0, 4)
	for i := range e.columns {
		dict := e.columns[i].texts.Dict
		values = append(values, dict.Text(code(i)))
		// A word for a total is no date, yet it has its meaning in a calendar.
		if err := dict.Fault(code(i)); err != nil && (len(d.Calendar) == 0 || !d.shape.IsTotal(values[i])) {
			return noMember | troubled, err
		}
	}
	id, err := d.resolve(values)
	e.note(id)
	return id, err
}

func (e *encoder) note(id uint32) {
	if id &^= troubled; id < noMember {
		e.limit = max(e.limit, id+1)
	}
}

func (d *dimension) resolveRow(e *encoder, entry int) (uint32, error) {
	return d.resolveCodes(e, func(column int) uint32 { return e.columns[column].texts.Codes[entry] })
}

// combine numbers each row's combination of levels, and resolves the new ones.
func (d *dimension) combine(e *encoder, rows int) []uint32 {
	width := 4 * len(e.columns)
	e.packed = huge.Sized(e.packed, rows*width+dictionary.Slack)
	for i := range e.columns {
		column := &e.columns[i]
		numbers := column.numbers.Table(column.texts.Dict, func(code uint32) uint32 {
			number, _ := column.values.Add([]byte(column.texts.Dict.Text(code)))
			if column.texts.Dict.Fault(code) != nil {
				number |= troubled
			}
			return number
		})
		for row, code := range column.texts.Codes {
			binary.LittleEndian.PutUint32(e.packed[row*width+4*i:], numbers[code])
		}
	}
	for start := uint32(len(e.spans) * width); len(e.spans) < rows; start += uint32(width) {
		e.spans = append(e.spans, dictionary.Span{Start: start, End: start + uint32(width)})
	}
	combinations := huge.Sized(e.ids, rows)
	e.combinations.AddAll(e.packed, e.spans[:rows], combinations)
	if had := len(e.combined); had < e.combinations.Len() {
		e.combined = append(e.combined, make([]uint32, e.combinations.Len()-had)...)
		for row, combination := range combinations {
			if int(combination) >= had {
				e.combined[combination], _ = d.resolveRow(e, row)
			}
		}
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
			id = intern(d, d.idOfPath, pathKey{isTotal: true}, member{inner: true}) &^ troubled
			members = d.known()
			e.note(id)
		}
		switch ids[i] = id; {
		case id == noMember:
			_, err := d.resolveRow(e, i)
			doubts = append(doubts, source.Fault{Row: row, Err: err})
		case id == unknownDrop && d.isDeclared():
			verdicts[i] = dropped
			e.unknown += r.tally(&r.dropped, row)
		case id == unknownDrop || members[id].inner && d.Inner == Drop:
			if verdicts[i] = max(verdicts[i], setAside); !setsAside || id == unknownDrop {
				verdicts[i] = dropped
			}
			e.inner += r.tally(&r.dropped, row)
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

// sight notes where facts that stay first name each found member.
func (d *dimension) sight(r *reader, rows source.Rows, ids []uint32) {
	if d.isDeclared() {
		return
	}
	e := &d.encoders[r.worker]
	for i, seen := 0, e.seen; i < len(ids) && e.sighted < e.limit; i++ {
		if id := ids[i]; int(id) >= len(seen) || !seen[id] {
			seen = d.sightFirst(e, id, r.batch.Place(rowAt(rows, i)))
		}
	}
	if d.dropsLate() {
		e.facts = append(e.facts, make([]int64, len(e.seen)-len(e.facts))...)
		for i, id := range ids {
			e.facts[id] += r.tally(&e.counted, rowAt(rows, i))
		}
	}
}

func (d *dimension) sightFirst(e *encoder, id uint32, place source.Place) (seen []bool) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if m := d.members[id]; !m.used || place.Compare(m.first) < 0 {
		m.first, m.used = place, true
	}
	e.seen = append(e.seen, make([]bool, len(d.members)-len(e.seen))...)
	e.seen[id] = true
	e.sighted++
	return e.seen
}

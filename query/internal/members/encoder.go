package members

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// An Encoder is a dimension at work in one pass. It numbers the members that the
// facts name, as they appear.
type Encoder struct {
	*Dimension
	needs []int
	// graph is the declared one, or nil until the implied members are sealed.
	graph    *graph.Graph
	recalled recollection

	lock     sync.Mutex
	members  List
	idOfCode []uint32 // plus 1, for declared members, once one is numbered
	// An implied member is found by its own key, or else by a key of its path.
	keys     *lexicon.Table
	own      ownIDs
	paths    dictionary.Table
	idOfPath []uint32

	// idOfName has, by the number of a declared name, its id with its flag, plus 1.
	idOfName func() []atomic.Uint32
	// hasAllLeaves says that a worker has begun to number them all.
	hasAllLeaves atomic.Bool

	workers []worker
	dater   *dater // nil unless the links are dated
}

// An id has the flag doubtful if [Encoder.Judge] must look at its fact. Two such
// ids stand for no member.
const (
	doubtful = 1 << 31
	// None and the id above it are those of facts without a member.
	None      = doubtful - 2 // the fact is an error
	droppedID = doubtful - 1
)

// A worker is what one goroutine has worked out about the dimension's values.
type worker struct {
	columns []column
	ids     []uint32
	idOf    source.Memo[uint32] // by code, for one column
	pending []match             // that wait for their ids
	keys    dictionary.List
	values  []string
	numbers []uint32
	spelled speller
	own     ownIDs // the encoder's, as they were
	ownIDs  []uint32

	// For levels, a row's values are numbered, and then their combinations.
	combinations    dictionary.Table
	rows            dictionary.List
	idOfCombination []uint32

	limit uint32 // above every id that the worker has given
	// kept has the members of the facts that stay. Where totals are deferred, all has
	// those of every fact, also of one that a filter rejects.
	kept, all firstOccurrences

	// dates has those of every fact, for a calendar's run.
	dates firstOccurrences

	droppedUnknown, droppedInner counts
	droppedLate                  int64
}

// A column has the values of the picked rows: spelled one by one, or else as codes.
type column struct {
	spelled   dictionary.Keys
	isSpelled bool
	texts     source.Texts

	numbers  source.Memo[uint32]
	numberOf []uint32 // by code
	values   dictionary.Table
}

// valueAt is valid for as long as the batch.
func (c *column) valueAt(picked int) string {
	if c.isSpelled {
		return c.spelled.At(picked)
	}
	return c.texts.Dict.Text(c.texts.Codes[picked])
}

// Encoder returns the dimension's working half.
func (d *Dimension) Encoder(p *pass.Pass) *Encoder {
	return pass.Working(p, d, func() *Encoder {
		e := &Encoder{Dimension: d, graph: d.declared, workers: make([]worker, p.Workers())}
		kind := source.Text
		if d.IsCalendar() || d.IsDateFrame() {
			kind = source.Date
		}
		for _, column := range d.Columns() {
			e.needs = append(e.needs, p.Need(column, kind, d.Optional))
		}
		if d.Shape.Has(calendar.Days) || d.Shape.Has(calendar.Weeks) || d.IsDateFrame() || d.EndsWithinPeriod() {
			p.NeedDays(e.needs[0])
		}
		if d.IsDeclared() {
			e.idOfName = sync.OnceValue(func() []atomic.Uint32 { return mem.Make[atomic.Uint32](d.declared.NameLimit(d.MatchLabel)) })
		} else {
			e.keys = new(lexicon.Table)
			e.members = List{keys: e.keys, shape: new(d.Shape)}
		}
		e.dater = d.newDater(p)
		return e
	})
}

// Start implements [pass.Key].
func (d *Dimension) Start(p *pass.Pass) (pass.KeyReader, error) { return d.Encoder(p), nil }

// Read returns the ids of the picked rows, and whether [Encoder.Judge] must see
// them. Only after that are they fit for a fold.
func (e *Encoder) Read(c *pass.Cursor, rows source.Rows) (ids []uint32, inDoubt bool) {
	ids, inDoubt = e.readMembers(c, rows)
	if e.dater != nil {
		inDoubt = e.date(c, rows, ids)&doubtful != 0
	}
	return ids, inDoubt
}

func (e *Encoder) readMembers(c *pass.Cursor, rows source.Rows) (ids []uint32, inDoubt bool) {
	w := &e.workers[c.Worker]
	if w.columns == nil {
		w.columns = make([]column, len(e.needs))
	}
	if e.readColumns(w, c.Batch, rows) {
		inDoubt = e.readSpelled(w, c.Size(rows))
		return w.ids, inDoubt
	}
	var table, codes []uint32
	if len(e.needs) > 1 {
		codes = e.combine(w, c.Size(rows))
		table = w.idOfCombination
	} else {
		texts := w.columns[0].texts
		codes = texts.Codes
		table = e.idsOf(w, texts.Dict)
	}
	var flags uint32
	w.ids, flags = mem.Translate(w.ids, table, codes)
	return w.ids, flags&doubtful != 0
}

// readColumns reports whether one of the columns is spelled.
func (e *Encoder) readColumns(w *worker, batch source.Batch, rows source.Rows) (isSpelled bool) {
	hasFaults := false
	for i, need := range e.needs {
		c := &w.columns[i]
		if c.spelled, c.isSpelled = ability.Spell(batch, need, rows); !c.isSpelled {
			c.texts = batch.Texts(need, rows)
			hasFaults = hasFaults || c.texts.Dict.HasFaults()
		}
		isSpelled = isSpelled || c.isSpelled
	}
	if !isSpelled || !hasFaults {
		return isSpelled
	}
	for i, need := range e.needs {
		w.columns[i].texts = batch.Texts(need, rows)
		w.columns[i].isSpelled = false
	}
	return false
}

// Finish implements [pass.KeyReader]. [Encoder.Seal] has done the work.
func (e *Encoder) Finish() {}

// Positions is [Encoder.Read] for a filter. It gives each row its member's position
// in [Encoder.Known] plus 1, or 0 if it has none.
func (e *Encoder) Positions(c *pass.Cursor, rows source.Rows) []uint32 {
	ids, _ := e.Read(c, rows)
	for i, id := range ids {
		position := id&^doubtful + 1
		if position > None {
			position = 0
		}
		ids[i] = position
	}
	return ids
}

// Known returns the members so far, by id.
func (e *Encoder) Known() List {
	e.lock.Lock()
	defer e.lock.Unlock()
	return e.members
}

// Limit is above every id that a worker has given.
func (e *Encoder) Limit(worker int) uint32 { return e.workers[worker].limit }

// resolve appends the ids of the entries that are new in the dictionary of the one column.
func (e *Encoder) resolve(w *worker, dict *source.Dict, ids []uint32) []uint32 {
	const atOnce = 4096
	for len(ids) < dict.Len() {
		first, end := uint32(len(ids)), uint32(min(dict.Len(), len(ids)+atOnce))
		var exact []uint32
		if e.IsDeclared() && !dict.HasFaults() {
			for code := first; code < end; code++ {
				w.keys.Append(dict.Text(code))
			}
			w.numbers = e.graph.NumberAll(w.keys.Take(), e.MatchLabel, w.numbers)
			e.graph.NameAll(w.numbers, e.MatchLabel)
			exact = w.numbers
		}
		for code := first; code < end; code++ {
			if exact != nil && exact[code-first] != graph.Unnamed {
				w.pending = append(w.pending, e.declaredMember(exact[code-first]))
				continue
			}
			m, _ := e.matchCodes(w, func(int) uint32 { return code }) // Judge asks again for the error
			w.pending = append(w.pending, m)
		}
		ids = e.number(w, ids)
	}
	return ids
}

// combine numbers each row's combination of levels, and resolves the new ones.
func (e *Encoder) combine(w *worker, rows int) []uint32 {
	for i := range w.columns {
		w.columns[i].numberValues()
	}
	for row := range rows {
		key := w.rows.Open()
		for i := range w.columns {
			key = binary.LittleEndian.AppendUint32(key, w.columns[i].numberOf[w.columns[i].texts.Codes[row]])
		}
		w.rows.Close(key)
	}
	combinations := w.rows.AddTo(&w.combinations)
	// New combinations are numbered in the order of their first rows.
	for row, next := 0, len(w.idOfCombination); next < w.combinations.Len(); row++ {
		if int(combinations[row]) == next {
			m, _ := e.matchRow(w, row)
			w.pending = append(w.pending, m)
			next++
		}
	}
	if len(w.pending) > 0 {
		w.idOfCombination = e.number(w, w.idOfCombination)
	}
	return combinations
}

// numberValues gives equal texts one number, whichever dictionary they come in.
func (c *column) numberValues() {
	dict := c.texts.Dict
	c.numberOf = c.numbers.Table(dict, func(code uint32) uint32 {
		number, _ := c.values.Add([]byte(dict.Text(code)))
		if dict.Fault(code) != nil {
			number |= doubtful
		}
		return number
	})
}

// number appends the id of each of the worker's pending matches, taking the lock once or twice for all.
func (e *Encoder) number(w *worker, ids []uint32) []uint32 {
	own := e.numberOwn(w)
	others := e.numberOthers(w)
	for i := range w.pending {
		m := &w.pending[i]
		var id uint32
		switch {
		case m.noID != 0:
			ids = append(ids, m.noID|doubtful)
			continue
		case m.own != "":
			id, own = own[0], own[1:]
		default:
			id, others = others[0], others[1:]
		}
		w.limit = max(w.limit, id+1)
		ids = append(ids, id|e.flagOf(m.Member))
	}
	w.pending = w.pending[:0]
	return ids
}

func (e *Encoder) numberOwn(w *worker) []uint32 {
	for i := 0; i < len(w.pending) && !e.IsDeclared(); i++ {
		if own := w.pending[i].own; own != "" {
			w.keys.Append(own)
		}
	}
	w.ownIDs = mem.Sized(w.ownIDs, w.keys.Len())
	e.addOwn(w, w.keys.Take(), w.ownIDs)
	return w.ownIDs
}

// numberOthers returns the ids of the pending members that are declared, or have a path.
func (e *Encoder) numberOthers(w *worker) []uint32 {
	w.numbers = w.numbers[:0]
	for i := range w.pending {
		if m := &w.pending[i]; m.isOther() {
			w.numbers = append(w.numbers, m.Code)
			if !e.IsDeclared() {
				w.keys.Close(m.appendKey(w.keys.Open()))
			}
		}
	}
	if len(w.numbers) == 0 {
		return nil
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	if e.IsDeclared() {
		e.numberCodes(w.numbers)
	} else {
		e.numberPaths(&w.keys, w.numbers)
	}
	for i, ids := 0, w.numbers; len(ids) > 0; i++ {
		if m := &w.pending[i]; m.isOther() {
			if int(ids[0]) == e.members.Len() {
				e.members.add(m.Member)
			}
			ids = ids[1:]
		}
	}
	return w.numbers
}

func (e *Encoder) numberPaths(keys *dictionary.List, ids []uint32) {
	count := uint32(e.members.Len())
	for i, number := range keys.AddTo(&e.paths) {
		if int(number) == len(e.idOfPath) {
			e.idOfPath = append(e.idOfPath, count)
			count++
		}
		ids[i] = e.idOfPath[number]
	}
}

// numberCodes replaces the codes of declared members with their ids.
func (e *Encoder) numberCodes(codes []uint32) {
	if e.idOfCode == nil {
		e.idOfCode = mem.Make[uint32](e.declared.Len())
	}
	mem.Preload(e.idOfCode, codes)
	count := uint32(e.members.Len())
	for i, code := range codes {
		if e.idOfCode[code] == 0 {
			count++
			e.idOfCode[code] = count
		}
		codes[i] = e.idOfCode[code] - 1
	}
}

func (e *Encoder) flagOf(m Member) uint32 {
	if m.blank || m.inner && e.Inner != Add {
		return doubtful
	}
	return 0
}

// appendKey appends what tells an implied member with a path from the others.
func (m *match) appendKey(key []byte) []byte {
	for i, id := range m.Path {
		if i == len(m.Path)-1 {
			key = append(key, id...)
		} else { // a value may hold the mark that joins the steps
			key = binary.AppendUvarint(key, uint64(len(id)))
		}
	}
	key = binary.BigEndian.AppendUint16(key, uint16(len(m.Path)))
	return append(key, byte(mem.Bit(m.inner)+2*mem.Bit(m.blank)))
}

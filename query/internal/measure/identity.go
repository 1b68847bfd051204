package measure

import (
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// An Identity is the key that tells the values of a column apart, for a distinct count.
type Identity struct {
	aggregate formula.Aggregate
	// KeepsTexts has the values read even where the source could number them itself.
	KeepsTexts bool
	// Respell, if set, appends the one spelling of the texts that are to be one value.
	Respell func(dst []byte, value string) []byte
}

// Identity returns the key of a distinct count.
func (s *Inputs) Identity(a formula.Aggregate) *Identity {
	return s.keyFor(a, &Identity{aggregate: a}).(*Identity)
}

// Columns implements [pass.Key].
func (k *Identity) Columns() []string { return columnsOf(k.aggregate) }

func columnsOf(a formula.Aggregate) []string {
	return slices.Concat(a.Value.Columns(), a.Where.Columns())
}

// Start implements [pass.Key].
func (k *Identity) Start(p *pass.Pass) (_ pass.KeyReader, err error) {
	r := k.reader(p)
	r.input, err = k.aggregate.Compile(&p.Request)
	return r, err
}

// Size is above every id that a pass has given.
func (k *Identity) Size(p *pass.Pass) int {
	r := k.reader(p)
	return int(r.direct) + r.others.size()
}

// FirstText is the least id that is not the whole number which it stands for. The first batch settles it.
func (k *Identity) FirstText(p *pass.Pass) uint32 { return uint32(k.reader(p).direct) }

// Text returns the value that has an id, after the pass. It needs KeepsTexts.
func (k *Identity) Text(p *pass.Pass, id uint32) string {
	r := k.reader(p)
	if int64(id) < r.direct {
		return strconv.FormatInt(int64(id), 10)
	}
	return textOf(r.others.key(id - uint32(r.direct)))
}

// EachText visits the values from [Identity.FirstText] on, after the pass.
func (k *Identity) EachText(p *pass.Pass, visit func(string)) {
	k.reader(p).others.keys.Each(func(key string) { visit(textOf(key)) })
}

func (k *Identity) reader(p *pass.Pass) *identityReader {
	return pass.Working(p, k, func() *identityReader {
		return &identityReader{Identity: k, workers: make([]identityWorker, p.Workers())}
	})
}

// An identityReader takes small whole numbers for their own ids, and numbers all other values.
type identityReader struct {
	*Identity
	input   *formula.Input
	workers []identityWorker

	first  sync.Once
	direct int64 // the numbers from 0 up to this are their own ids; the first batch settles it
	others numbering
}

type identityWorker struct {
	reader    *formula.Reader
	ids       []uint32
	idOf      source.Memo[uint32]
	respelled []byte

	// The values that wait for a number, and the ids that they will fill in.
	pending  dictionary.List
	integers dictionary.Keys
	places   []int
	numbers  []uint32
}

func (r *identityReader) Finish() { r.workers = nil }

func (r *identityReader) Read(c *pass.Cursor, rows source.Rows) ([]uint32, bool) {
	w := &r.workers[c.Worker]
	if w.reader == nil {
		w.reader = r.input.NewReader()
	}
	if c.Size(rows) == 0 {
		return nil, false
	}
	need, isColumn := w.reader.Need()
	if isColumn && !r.KeepsTexts {
		if ids, size, ok := ability.Identify(c.Batch, need, rows); ok {
			return r.readIdentified(w, ids, size)
		}
	}
	if integers, ok := w.reader.Integers(c.Batch, rows); ok {
		return r.readIntegers(w, integers, false)
	}
	if isColumn {
		if integers, unsigned, ok := ability.Words(c.Batch, need, rows); ok {
			return r.readIntegers(w, integers, unsigned)
		}
	}
	r.first.Do(func() {}) // a column that starts as text has no direct ids
	if isColumn {
		if texts, ok := ability.Spell(c.Batch, need, rows); ok {
			return r.readSpelled(w, texts)
		}
	}
	texts, faults := w.reader.Texts(c.Batch, rows)
	c.RefuseValues(rows, faults...)
	table := w.idOf.Table(texts.Dict, func(code uint32) uint32 { return r.textID(w, texts.Dict.Text(code), int(code)) })
	r.number(w, w.pending.Take(), table)
	var bits uint32
	w.ids, bits = mem.Translate(w.ids, table, texts.Codes)
	return w.ids, bits == cube.Omitted
}

func (r *identityReader) readIdentified(w *identityWorker, given []uint32, size uint32) (ids []uint32, omits bool) {
	r.first.Do(func() { r.direct = int64(size) })
	w.ids = append(w.ids[:0], given...)
	for row, id := range given {
		if id >= size {
			w.ids[row], omits = cube.Omitted, true
		}
	}
	return w.ids, omits
}

func (r *identityReader) readSpelled(w *identityWorker, texts dictionary.Keys) (ids []uint32, omits bool) {
	w.ids = mem.Sized(w.ids, len(texts.Spans))
	if r.Respell == nil && areOwnKeys(texts) {
		r.others.addAll(texts, w.ids, uint32(r.direct))
		return w.ids, false
	}
	for row := range w.ids {
		value := texts.At(row)
		w.ids[row] = r.textID(w, value, row)
		omits = omits || value == ""
	}
	r.number(w, w.pending.Take(), w.ids)
	return w.ids, omits
}

// areOwnKeys reports whether no text is empty or an integer, so that all can be looked up where they lie.
func areOwnKeys(texts dictionary.Keys) bool {
	for i, span := range texts.Spans {
		if span.Start == span.End {
			return false
		}
		if texts.Data[span.Start] > '9' {
			continue
		}
		if _, _, isInteger := parseInteger(texts.At(i)); isInteger {
			return false
		}
	}
	return true
}

// textID returns a value's id, or else leaves it pending for that place. It takes
// the text 7 for the integer 7, but not 07.
func (r *identityReader) textID(w *identityWorker, value string, place int) uint32 {
	if r.Respell != nil {
		w.respelled = r.Respell(w.respelled[:0], value)
		value = unsafe.String(unsafe.SliceData(w.respelled), len(w.respelled))
	}
	size, negative, isInteger := parseInteger(value)
	switch {
	case isInteger && !negative && size < uint64(r.direct):
		return uint32(size)
	case isInteger:
		w.pending.Close(appendIntegerKey(w.pending.Open(), size, negative))
		w.places = append(w.places, place)
	case value != "":
		w.pending.Append(value)
		w.places = append(w.places, place)
	}
	return cube.Omitted
}

func (r *identityReader) readIntegers(w *identityWorker, integers []int64, unsigned bool) (ids []uint32, omits bool) {
	r.first.Do(func() {
		const leastDirect, mostDirect = 1 << 24, 1 << 30
		largest := slices.Max(integers)
		if largest < mostDirect/2 {
			r.direct = max(leastDirect, 2*largest)
		}
	})
	ids, direct := mem.Sized(w.ids, len(integers)), uint64(r.direct)
	// The keys go into local slices, since a store to the worker's would make the collector look at each.
	keys := dictionary.Keys{Data: mem.Sized(w.integers.Data, integerKeyBytes*len(ids)+2*dictionary.Slack)[:0], Spans: w.integers.Spans[:0]}
	places := w.places
	for row, n := range integers {
		ids[row] = uint32(n)
		if uint64(n) < direct {
			continue
		}
		if n == decimal.EmptyInt {
			ids[row], omits = cube.Omitted, true
			continue
		}
		negative := int64(mem.Bit(n < 0) &^ mem.Bit(unsigned))
		start := uint32(len(keys.Data))
		keys.Data = appendIntegerKey(keys.Data, uint64(n^-negative+negative), negative == 1)
		keys.Spans = append(keys.Spans, dictionary.Span{Start: start, End: start + integerKeyBytes})
		places = append(places, row)
	}
	w.ids = ids
	w.integers = keys
	w.places = places
	r.number(w, keys, ids)
	return ids, omits
}

// number fills in the ids of the keys that wait for one.
func (r *identityReader) number(w *identityWorker, keys dictionary.Keys, ids []uint32) {
	if len(w.places) == 0 {
		return
	}
	w.numbers = mem.Sized(w.numbers, len(w.places))
	r.others.addAll(keys, w.numbers, uint32(r.direct))
	for i, place := range w.places {
		ids[place] = w.numbers[i]
	}
	w.places = w.places[:0]
}

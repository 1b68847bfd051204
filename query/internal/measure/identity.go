package measure

import (
	"slices"
	"strconv"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// An Identity is the key that tells the values of a column apart, for a distinct count.
type Identity struct{ aggregate formula.Aggregate }

// Identity returns the key of a distinct count.
func (s *Inputs) Identity(a formula.Aggregate) *Identity {
	return s.keyFor(a, &Identity{a}).(*Identity)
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
	return int(r.direct) + r.others.Len()
}

func (k *Identity) reader(p *pass.Pass) *identityReader {
	return pass.Working(p, k, func() *identityReader { return &identityReader{workers: make([]identityWorker, p.Workers())} })
}

// An identityReader takes small whole numbers for their own ids, and numbers all other values.
type identityReader struct {
	input   *formula.Input
	workers []identityWorker

	first  sync.Once
	direct int64 // the numbers from 0 up to this are their own ids; the first batch settles it

	lock   sync.Mutex
	others dictionary.Table
}

type identityWorker struct {
	reader *formula.Reader
	ids    []uint32
	idOf   source.Memo[uint32]

	// The values that wait for a number, and the ids that they will fill in.
	pending dictionary.List
	places  []int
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
	if integers, ok := w.reader.Integers(c.Batch, rows); ok {
		return r.readIntegers(w, integers), false
	}
	r.first.Do(func() {}) // a column that starts as text has no direct ids
	texts, faults := w.reader.Texts(c.Batch, rows)
	c.RefuseValues(rows, faults...)
	table := w.idOf.Table(texts.Dict, func(code uint32) uint32 {
		value := texts.Dict.Text(code)
		if id, ok := r.directID(value); ok {
			return id
		}
		if value != "" {
			w.pending.Append(value)
			w.places = append(w.places, int(code))
		}
		return cube.Omitted
	})
	r.number(w, table)
	var bits uint32
	w.ids, bits = mem.Translate(w.ids, table, texts.Codes)
	return w.ids, bits == cube.Omitted
}

// directID takes the text 7 for the integer 7, but not 07.
func (r *identityReader) directID(value string) (uint32, bool) {
	if r.direct == 0 || value == "" || value[0]-'0' > 9 || value[0] == '0' && len(value) > 1 {
		return 0, false
	}
	n, err := strconv.ParseInt(value, 10, 64)
	return uint32(n), err == nil && n < r.direct
}

func (r *identityReader) readIntegers(w *identityWorker, integers []int64) []uint32 {
	r.first.Do(func() {
		const leastDirect, mostDirect = 1 << 24, 1 << 30
		largest := slices.Max(integers)
		if largest < mostDirect/2 {
			r.direct = max(leastDirect, 2*largest)
		}
	})
	ids, direct := mem.Sized(w.ids, len(integers)), uint64(r.direct)
	for row, n := range integers {
		ids[row] = uint32(n)
		if uint64(n) >= direct {
			w.pending.Close(strconv.AppendInt(w.pending.Open(), n, 10))
			w.places = append(w.places, row)
		}
	}
	r.number(w, ids)
	w.ids = ids
	return ids
}

// number fills in the ids of the pending values, taking the lock once for all.
func (r *identityReader) number(w *identityWorker, ids []uint32) {
	if len(w.places) == 0 {
		return
	}
	r.lock.Lock()
	numbers := w.pending.AddTo(&r.others)
	r.lock.Unlock()
	for i, place := range w.places {
		ids[place] = uint32(r.direct) + numbers[i]
	}
	w.places = w.places[:0]
}

package query

import (
	"slices"
	"strconv"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// An identity is the key that tells the values of a column apart, for a distinct
// count. Small whole numbers are their own ids, and all other values are numbered.
type identity struct {
	aggregate formula.Aggregate
	input     *formula.Input
	workers   []identityWorker

	first  sync.Once
	direct int64 // the numbers from 0 up to this are their own ids

	lock   sync.Mutex
	others dictionary.Table
}

type identityWorker struct {
	reader *formula.Reader
	ids    []uint32
	byCode source.Memo[uint32]

	// The values that wait for a number, and the ids that they will fill in.
	pending dictionary.List
	places  []int
}

func (s *scan) identity(aggregate formula.Aggregate) (*identity, error) {
	if known, ok := s.keys[aggregate.String()]; ok {
		return known.(*identity), nil
	}
	input, err := aggregate.Compile(&s.request)
	k := &identity{aggregate: aggregate, input: input, workers: make([]identityWorker, s.options.Threads)}
	s.keys[aggregate.String()] = k
	return k, err
}

func (k *identity) columns() []string {
	return slices.Concat(k.aggregate.Value.Columns(), k.aggregate.Where.Columns())
}

func (k *identity) seal() { k.workers = nil }

// size is above every id.
func (k *identity) size() int { return int(k.direct) + k.others.Len() }

func (k *identity) read(r *reader, rows source.Rows) ([]uint32, bool) {
	w := &k.workers[r.worker]
	if w.reader == nil {
		w.reader = k.input.NewReader()
	}
	if r.size(rows) == 0 {
		return nil, false
	}
	if integers, ok := w.reader.Integers(r.batch, rows); ok {
		return k.readIntegers(w, integers), false
	}
	k.first.Do(func() {})
	texts, faults := w.reader.Texts(r.batch, rows)
	r.blame(rows, faults)
	table := w.byCode.Table(texts.Dict, func(code uint32) uint32 {
		value := texts.Dict.Text(code)
		if k.direct > 0 && value != "" && value[0]-'0' <= 9 && (value[0] != '0' || len(value) == 1) {
			if n, err := strconv.ParseInt(value, 10, 64); err == nil && n < k.direct {
				return uint32(n)
			}
		}
		if value != "" {
			w.pending.Append(value)
			w.places = append(w.places, int(code))
		}
		return cube.Omitted
	})
	k.number(w, table)
	var bits uint32
	w.ids, bits = translate(w.ids, table, texts.Codes)
	return w.ids, bits == cube.Omitted
}

func (k *identity) readIntegers(w *identityWorker, integers []int64) []uint32 {
	k.first.Do(func() {
		const leastDirect, mostDirect = 1 << 24, 1 << 30
		if largest := slices.Max(integers); largest < mostDirect/2 {
			k.direct = max(leastDirect, 2*largest)
		}
	})
	ids, direct := mem.Sized(w.ids, len(integers)), uint64(k.direct)
	for row, n := range integers {
		if ids[row] = uint32(n); uint64(n) >= direct {
			w.pending.Close(strconv.AppendInt(w.pending.Open(), n, 10))
			w.places = append(w.places, row)
		}
	}
	k.number(w, ids)
	w.ids = ids
	return ids
}

// number fills in the ids of the pending values, taking the lock once for all.
func (k *identity) number(w *identityWorker, ids []uint32) {
	if len(w.places) == 0 {
		return
	}
	k.lock.Lock()
	numbers := w.pending.AddTo(&k.others)
	k.lock.Unlock()
	for i, place := range w.places {
		ids[place] = uint32(k.direct) + numbers[i]
	}
	w.places = w.places[:0]
}

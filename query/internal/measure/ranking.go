package measure

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Ranking is the key that carries values, for percentiles.
type Ranking struct{ values *Input }

// Ranking returns the key that all percentiles of an aggregate's values share.
func (s *Inputs) Ranking(a formula.Aggregate) *Ranking {
	a.Percent = decimal.Decimal{}
	return s.keyFor(a, &Ranking{&Input{Aggregate: a}}).(*Ranking)
}

// Values is the input that is ranked.
func (k *Ranking) Values() *Input { return k.values }

// Columns implements [pass.Key].
func (k *Ranking) Columns() []string { return columnsOf(k.values.Aggregate) }

// Start implements [pass.Key].
func (k *Ranking) Start(p *pass.Pass) (pass.KeyReader, error) {
	r := k.reader(p)
	return r, r.values.Compile(&p.Request)
}

// Ranks returns the rank of each id, after the pass.
func (k *Ranking) Ranks(p *pass.Pass) []uint32 { return k.reader(p).ranks }

func (k *Ranking) reader(p *pass.Pass) *rankingReader {
	return pass.Working(p, k, func() *rankingReader {
		return &rankingReader{values: k.values.Reader(p), workers: make([]rankingWorker, p.Workers())}
	})
}

// In a rankingReader, each worker numbers the values that it meets. Finish turns those ids into ranks.
type rankingReader struct {
	values  *Reader
	workers []rankingWorker

	ranks  []uint32       // by id
	sorted decimal.Vector // by rank
}

type rankingWorker struct {
	numbers dictionary.Table
	values  decimal.Vector // by number
	keys    dictionary.List
}

func (r *rankingReader) Read(c *pass.Cursor, rows source.Rows) (ids []uint32, omits bool) {
	w, values := &r.workers[c.Worker], &r.values.read(c, rows, nil).Values
	w.pack(values)
	had := w.numbers.Len()
	ids = w.keys.AddTo(&w.numbers)
	w.values.Resize(w.numbers.Len())
	for row, number := range ids {
		if int(number) >= had {
			w.values.SetFrom(int(number), values, row)
		}
		ids[row] = number*uint32(len(r.workers)) + uint32(c.Worker)
		if values.IsEmpty(row) {
			ids[row], omits = cube.Omitted, true
		}
	}
	return ids, omits
}

// pack writes each value as bytes. Equal values may differ there, but no others agree.
func (w *rankingWorker) pack(values *decimal.Vector) {
	order := binary.LittleEndian
	for row := range values.Len() {
		switch key := w.keys.Open(); values.Form {
		case decimal.Narrow:
			w.keys.Close(order.AppendUint32(order.AppendUint64(key, uint64(values.Ints[row])), uint32(values.Scale)))
		case decimal.Wide:
			high, low := values.Decimals[row].Words()
			w.keys.Close(order.AppendUint32(order.AppendUint64(order.AppendUint64(key, low), uint64(high)), uint32(values.Decimals[row].Scale())))
		case decimal.Float:
			w.keys.Close(order.AppendUint64(key, math.Float64bits(values.Floats[row])))
		}
	}
}

func (r *rankingReader) Finish() {
	most := 0
	for i := range r.workers {
		most = max(most, r.workers[i].values.Len())
	}
	var byID decimal.Vector
	byID.Reset(most * len(r.workers))
	for i := range r.workers {
		for number := range r.workers[i].values.Len() {
			byID.SetFrom(number*len(r.workers)+i, &r.workers[i].values, number)
		}
	}
	r.workers = nil
	ranked := rankingOf(&byID)
	r.ranks, r.sorted = ranked.ranks, ranked.sorted
}

// rankingOf ranks values that have their ids already.
func rankingOf(byID *decimal.Vector) *rankingReader {
	ranks, firsts := rank(byID)
	r := &rankingReader{ranks: ranks}
	r.sorted.Take(byID, firsts)
	return r
}

// rank returns the rank of each row that has a value, and a row of each rank.
func rank(values *decimal.Vector) (ranks, firsts []uint32) {
	var rows []uint32
	var keys []uint64 // in the order of the values, as far as floats tell them apart
	for row := range values.Len() {
		if values.IsEmpty(row) {
			continue
		}
		rows = append(rows, uint32(row))
		if values.Form == decimal.Narrow {
			keys = append(keys, uint64(values.Ints[row])^1<<63)
		} else {
			keys = append(keys, radix.FloatKey(values.Float64(row)))
		}
	}
	exactly := func(a, b uint32) int {
		if values.Form != decimal.Wide {
			return 0
		}
		return values.Decimals[a].Cmp(values.Decimals[b])
	}
	radix.SortThen(keys, rows, func(_ []uint64, near []uint32) { slices.SortFunc(near, exactly) })
	ranks = make([]uint32, values.Len())
	for i, row := range rows {
		if i == 0 || keys[i] != keys[i-1] || exactly(rows[i-1], row) != 0 {
			firsts = append(firsts, row)
		}
		ranks[row] = uint32(len(firsts) - 1)
	}
	return ranks, firsts
}

package measure

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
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

// In a rankingReader, each worker gives an id to the values that are new to it. One value
// may so get several. Finish turns the ids into ranks.
type rankingReader struct {
	values  *Reader
	workers []rankingWorker

	lock   sync.Mutex
	blocks []*decimal.Vector // the values by id, end to end
	ids    int

	ranks  []uint32       // by id
	sorted decimal.Vector // by rank
}

type rankingWorker struct {
	numbers dictionary.Table
	idOf    []uint32 // by number
	// read counts the values since numbers was last emptied, and forgotten those that it lost.
	read, forgotten int
	keys            dictionary.List
	newRows         []uint32
}

func (r *rankingReader) Read(c *pass.Cursor, rows source.Rows) (ids []uint32, omits bool) {
	w, values := &r.workers[c.Worker], &r.values.read(c, rows, nil).Values
	w.forgetIfAllDiffer()
	w.pack(values)
	numbers := w.keys.AddTo(&w.numbers)
	w.read += len(numbers)
	w.newRows = w.newRows[:0]
	for row := 0; len(w.idOf)+len(w.newRows) < w.numbers.Len(); row++ {
		if int(numbers[row]) == len(w.idOf)+len(w.newRows) {
			w.newRows = append(w.newRows, uint32(row))
		}
	}
	if len(w.newRows) > 0 {
		w.idOf = mem.AppendRange(w.idOf, r.keep(values, w.newRows), len(w.newRows))
	}
	ids = numbers
	for row, number := range numbers {
		ids[row] = w.idOf[number]
		if values.IsEmpty(row) {
			ids[row], omits = cube.Omitted, true
		}
	}
	return ids, omits
}

// keep gives ids to the values in some rows, and returns the first.
func (r *rankingReader) keep(values *decimal.Vector, rows []uint32) (first int) {
	block := &decimal.Vector{}
	block.Reset(len(rows))
	for i, row := range rows {
		block.SetFrom(i, values, int(row))
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.blocks = append(r.blocks, block)
	r.ids += len(rows)
	return r.ids - len(rows)
}

// forgetIfAllDiffer empties a table in which hardly a value was met twice, since it takes
// several times the memory of the values. It may grow with what it has forgotten, and
// so catches up with values that do repeat in the end.
func (w *rankingWorker) forgetIfAllDiffer() {
	const leastTrial = 1 << 17
	known := w.numbers.Len()
	if known < max(leastTrial, w.forgotten/8) || w.read > known+known/32 {
		return
	}
	*w = rankingWorker{idOf: w.idOf[:0], forgotten: w.forgotten + known, keys: w.keys, newRows: w.newRows}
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
	r.workers = nil
	var byID decimal.Vector
	byID.Reset(r.ids)
	id := 0
	for _, block := range r.blocks {
		for row := range block.Len() {
			byID.SetFrom(id+row, block, row)
		}
		id += block.Len()
	}
	r.blocks = nil
	ranked := rankingOf(&byID)
	r.ranks, r.sorted = ranked.ranks, ranked.sorted
}

package measure

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A Ranking is the key that carries values, for percentiles.
type Ranking struct {
	values *Input
	inputs *Inputs
}

// Ranking returns the key that all percentiles of an aggregate's values share.
func (s *Inputs) Ranking(a formula.Aggregate) *Ranking {
	a.Percent = decimal.Decimal{}
	return s.keyFor(a, &Ranking{&Input{Aggregate: a}, s}).(*Ranking)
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

// Ranks returns the rank of each id, after the pass. It is nil if the folds have the ranks themselves.
func (k *Ranking) Ranks(p *pass.Pass) []uint32 { return k.reader(p).ranks }

func (k *Ranking) reader(p *pass.Pass) *rankingReader {
	return pass.Working(p, k, func() *rankingReader {
		return &rankingReader{values: k.values.Reader(p), workers: make([]rankingWorker, p.Workers()), budget: p.Budget, room: k.room(p)}
	})
}

// room is how many bytes the values may take. All rankings share half of what a rollup may
// use, since none runs before they have shrunk to a rank and a value for each id.
func (k *Ranking) room(p *pass.Pass) int64 {
	const least = 1 << 18
	rankings := 0
	for _, key := range k.inputs.Keys {
		_, isRanking := key.(*Ranking)
		rankings += mem.Bit(isRanking)
	}
	return max(least, p.Budget.ForRollup()/2/int64(rankings))
}

// In a rankingReader, each worker gives an id to the values that are new to it. One value
// may so get several. Recode turns the ids into ranks.
type rankingReader struct {
	values  *Reader
	workers []rankingWorker
	budget  *cube.Budget
	room    int64

	lock sync.Mutex
	ids  int
	form decimal.Form // the widest so far
	// The values by id are in blocks, end to end, until they outgrow their room. Then all go to spilled.
	blocks  []*decimal.Vector
	spilled *cube.Spill
	packer  cube.Packer
	err     error

	ranks  []uint32       // by id
	sorted decimal.Vector // by rank
	stored *storedValues  // in place of both, if the values were spilled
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
	if w.allDiffer() || int64(w.numbers.Size()) > r.room/int64(2*len(r.workers)) {
		w.forget()
	}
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
	first = r.ids
	r.ids += len(rows)
	r.form = max(r.form, block.Form)
	r.blocks = append(r.blocks, block)
	if r.ids >= cube.Omitted {
		r.err = errors.New("a percentile takes at most four billion different values; round them")
	}
	if r.ids > r.valuesThatFit(r.form) {
		r.spill()
	}
	if r.err != nil {
		r.ids = first // the scan goes on, so its ids must stay within 32 bits
		return 0
	}
	return first
}

// valuesThatFit reckons with what ranking takes: three copies of a value, and its rank, row and key.
func (r *rankingReader) valuesThatFit(form decimal.Form) int {
	width := (&state.Numbers{Values: decimal.Vector{Form: form}}).Width()
	return int(min(1<<30, r.room/int64(3*width+24)))
}

// spill moves the blocks to the temporary file.
func (r *rankingReader) spill() {
	if r.spilled == nil {
		r.spilled = cube.NewSpill(r.budget, 1, cube.States{state.New(state.Max)})
	}
	for _, block := range r.blocks {
		if r.err == nil {
			ids := mem.AppendRange(nil, r.spilled.Len(), block.Len())
			values := &state.Numbers{Op: state.Max, Values: *block}
			r.err = r.spilled.Add(&cube.Chunk{Codes: [][]uint32{ids}, Rows: cube.Sequence(len(ids)), States: []cube.State{values}}, &r.packer)
		}
	}
	r.blocks = nil
}

// allDiffer reports whether hardly a value was met twice, so that the table is not worth
// several times the memory of the values. It may grow with what it has forgotten, and
// so catches up with values that do repeat in the end.
func (w *rankingWorker) allDiffer() bool {
	const leastTrial = 1 << 17
	known := w.numbers.Len()
	return known >= max(leastTrial, w.forgotten/8) && w.read <= known+known/32
}

func (w *rankingWorker) forget() {
	*w = rankingWorker{idOf: w.idOf[:0], forgotten: w.forgotten + w.numbers.Len(), keys: w.keys, newRows: w.newRows}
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

func (r *rankingReader) Finish() { r.workers = nil }

// Recode implements [pass.Recoder].
func (r *rankingReader) Recode(ctx context.Context, folds []cube.Cells, keys []int) ([]cube.Cells, error) {
	if r.err != nil {
		return nil, r.err
	}
	if r.spilled == nil {
		r.rankInMemory()
		return nil, nil
	}
	const narrowDigits = 18
	extent := r.values.Extent()
	if extent.wholeDigits+extent.Scale > narrowDigits {
		r.form = max(r.form, decimal.Wide)
	}
	ranker := &spilledRanker{ctx: ctx, budget: r.budget, values: r.spilled, fit: r.valuesThatFit(r.form)}
	ranker.sorted = storedValues{form: r.form, scale: extent.Scale}
	r.stored = &ranker.sorted
	return ranker.run(folds, keys)
}

// size is the number of ranks.
func (r *rankingReader) size() int {
	if r.stored != nil {
		return r.stored.count
	}
	return r.sorted.Len()
}

func (r *rankingReader) rankInMemory() {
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

package measure

import (
	"context"
	"errors"
	"sync"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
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

	byID   *decimal.Vector
	ranks  []uint32      // by id
	firsts []uint32      // by rank, an id
	stored *storedValues // in place of those three, if the values were spilled
}

type rankingWorker struct {
	table valueTable
	ids   []uint32
	_     [64]byte // keeps workers off each other's cache lines
}

func (r *rankingReader) Read(c *pass.Cursor, rows source.Rows) (ids []uint32, omits bool) {
	w, values := &r.workers[c.Worker], &r.values.read(c, rows, nil).Values
	w.ids = mem.Sized(w.ids, values.Len())
	omits = w.table.lookUp(values, w.ids, r.room/int64(2*len(r.workers)))
	if len(w.table.newRows) > 0 {
		w.table.settle(w.ids, uint32(r.keep(values, w.table.newRows)))
	}
	return w.ids, omits
}

// keep gives ids to the values in some rows, and returns the first.
func (r *rankingReader) keep(values *decimal.Vector, rows []uint32) (first int) {
	block := &decimal.Vector{}
	block.Take(values, rows)
	r.lock.Lock()
	defer r.lock.Unlock()
	first = r.ids
	r.ids += len(rows)
	r.form = max(r.form, block.Form)
	r.blocks = append(r.blocks, block)
	if r.ids >= pending {
		r.err = errors.New("a percentile takes at most two billion different values; round them")
	}
	if r.ids > r.valuesThatFit(r.form) {
		r.spill()
	}
	if r.err != nil {
		r.ids = first // the scan goes on, so its ids must stay below pending
		return 0
	}
	return first
}

// valuesThatFit reckons with what ranking takes: two copies of a value, its rank and row, and room to sort.
func (r *rankingReader) valuesThatFit(form decimal.Form) int {
	width := (&state.Numbers{Values: decimal.Vector{Form: form}}).Width()
	return int(min(1<<30, r.room/int64(2*width+24)))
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

func (r *rankingReader) Finish() { clear(r.workers) }

// Recode implements [pass.Recoder].
func (r *rankingReader) Recode(ctx context.Context, folds []cube.Cells, keys []int) ([]cube.Cells, error) {
	if r.err != nil {
		return nil, r.err
	}
	if r.spilled == nil {
		r.rankInMemory()
		return nil, nil
	}
	extent := r.values.Extent()
	if extent.wholeDigits+extent.Scale > narrowDigits {
		r.form = max(r.form, decimal.Wide)
	}
	ranker := &spilledRanker{ctx: ctx, budget: r.budget, values: r.spilled, workers: len(r.workers), fit: r.valuesThatFit(r.form)}
	ranker.sorted = storedValues{form: r.form, scale: extent.Scale}
	r.stored = &ranker.sorted
	return ranker.run(folds, keys)
}

// size is the number of ranks.
func (r *rankingReader) size() int {
	if r.stored != nil {
		return r.stored.count
	}
	return len(r.firsts)
}

func (r *rankingReader) rankInMemory() {
	all := &state.Numbers{Op: state.Max, Values: decimal.Vector{Form: r.form, Scale: r.values.Extent().Scale}}
	all.Resize(r.ids) // for the memory
	all.Resize(0)
	for _, block := range r.blocks {
		all.Values.Concat(block)
	}
	r.blocks = nil
	r.byID = &all.Values
	r.ranks, r.firsts = rank(r.byID, len(r.workers))
}

package roll

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// slabSize is the most cells that a worker sweeps in its cache: 256 KiB for a sum.
const slabSize = 1 << 15

// A sweeper rolls up in an array with a cell for every combination of members.
// The outer axes are swept in that array. The inner ones span a slab of it,
// which a worker copies, sweeps and delivers.
type sweeper struct {
	*problem
	grid  cube.Grid
	array cube.States // the marks of cells with facts, then the states of every layer
	outer int         // how many axes are

	slab, slabsPerTask int
	inner              moves    // what sweeps that many slabs, one after the other
	wanted             []uint32 // the wanted cells of a slab
}

func (p *problem) sweep(submit func(task) error) error {
	s := &sweeper{problem: p, outer: len(p.axes), slab: 1}
	for _, a := range p.axes {
		s.grid = append(s.grid, uint32(a.size()))
	}
	for p.targets == nil && s.outer > 0 && s.slab*int(s.grid[s.outer-1]) <= slabSize {
		s.outer--
		s.slab *= int(s.grid[s.outer])
	}
	if s.grid.Cells() == 0 {
		return nil
	}
	s.slabsPerTask = min(slabSize/s.slab, s.grid[:s.outer].Cells())
	if err := s.fill(); err != nil {
		return err
	}
	if err := s.sweepOuter(); err != nil {
		return err
	}
	var slabs []uint32
	send := func() error {
		taken := slabs
		slabs = nil
		return submit(func(w *worker) error { return s.deliverSlabs(w, taken) })
	}
	for slab := range s.wantedSlabs() {
		slabs = append(slabs, slab)
		if len(slabs) == s.slabsPerTask {
			if err := send(); err != nil {
				return err
			}
		}
	}
	return send()
}

// fill puts the base cells into the array.
func (s *sweeper) fill() error {
	filled := &marks{}
	s.array = append(cube.States{filled}, s.kinds()...)
	if err := parallel.Each(s.ctx, s.workers, len(s.array), func(_, state int) error {
		s.array[state].Resize(s.grid.Cells())
		return nil
	}); err != nil {
		return err
	}
	columns := s.array[1:]
	for layer, given := range s.layers {
		own := columns[:len(given.Cells.Blank())]
		columns = columns[len(own):]
		var merging sync.Mutex // to work out the offsets takes far longer
		offsets := make([][]uint32, cube.Readers(given.Cells, s.workers))
		if err := cube.EachAtOnce(s.ctx, given.Cells, len(offsets), func(reader int, chunk *cube.Chunk) error {
			offsets[reader] = s.grid.Offsets(offsets[reader], chunk.Codes, len(chunk.Rows))
			merging.Lock()
			defer merging.Unlock()
			if layer == 0 {
				filled.set(offsets[reader])
			}
			own.Merge(offsets[reader], chunk.States, chunk.Rows, nil)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// sweepOuter sweeps the outer axes, a state per worker, and plans the inner ones.
func (s *sweeper) sweepOuter() error {
	along := make([]moves, len(s.axes))
	for i, a := range s.axes {
		var err error
		if along[i], err = a.moves(); err != nil {
			return err
		}
	}
	for slab := range s.slabsPerTask {
		for i := s.outer; i < len(s.axes); i++ {
			along[i].spread(s.grid[s.outer:], i-s.outer, slab*s.slab, &s.inner, nil)
		}
	}
	s.wanted = slices.Collect(wantedOffsets(s.axes[s.outer:]))
	return parallel.Each(s.ctx, s.workers, len(s.array), func(_, column int) error {
		var pending moves
		apply := func() bool {
			pending.apply(s.array[column:column+1], len(pending.into))
			pending.into, pending.from, pending.weights = pending.into[:0], pending.from[:0], pending.weights[:0]
			return s.ctx.Err() == nil
		}
		for i := range s.outer {
			line := along[i]
			if !takesWeights(s.array[column]) {
				line.weights = nil
			}
			line.spread(s.grid, i, 0, &pending, apply)
		}
		apply()
		return s.ctx.Err()
	})
}

func takesWeights(column cube.State) bool {
	switch column := column.(type) {
	case *marks:
		return false
	case *state.Numbers:
		return column.Op == state.Sum
	}
	return true
}

func (s *sweeper) wantedSlabs() func(yield func(uint32) bool) {
	if s.targets != nil {
		return slices.Values(s.grid.Offsets(nil, s.targets.codes, s.targets.count))
	}
	return wantedOffsets(s.axes[:s.outer])
}

// wantedOffsets numbers the wanted cells in a grid of the given axes, in order.
func wantedOffsets(axes []*axis) func(yield func(uint32) bool) {
	return func(yield func(uint32) bool) {
		var walk func(axes []*axis, offset uint32) bool
		walk = func(axes []*axis, offset uint32) bool {
			if len(axes) == 0 {
				return yield(offset)
			}
			for _, member := range axes[0].members {
				if !walk(axes[1:], offset*uint32(axes[0].size())+member) {
					return false
				}
			}
			return true
		}
		walk(axes, 0)
	}
}

func (s *sweeper) deliverSlabs(w *worker, slabs []uint32) error {
	if w.slabs == nil {
		w.slabs = s.array.Blank()
	}
	w.rows = w.rows[:0]
	for _, slab := range slabs {
		w.rows = mem.AppendRange(w.rows, int(slab)*s.slab, s.slab)
	}
	w.slabs.Take(s.array, w.rows)
	s.inner.apply(w.slabs, len(s.inner.into)/s.slabsPerTask*len(slabs))

	// Each copied cell's offset in the array is in w.rows; the delivered ones follow there.
	filled := w.slabs[0].(*marks).values
	_, chosen := mem.Lengthen(&w.rows, len(slabs)*len(s.wanted))
	n, always := 0, uint8(0)
	if s.empty {
		always = 1
	}
	for i := range slabs {
		for _, cell := range s.wanted {
			chosen[n] = cell + uint32(i*s.slab)
			n += int(filled[chosen[n]] | always)
		}
	}
	for cells := range slices.Chunk(chosen[:n], cube.ChunkSize) {
		w.take(w.slabs[1:], cells, len(s.axes))
		s.grid.Keys(w.block.Codes, mem.Gather(cells, w.rows, cells))
		if err := w.emit(); err != nil {
			return err
		}
	}
	return nil
}

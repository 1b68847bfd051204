package fold

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// dense is a table with a cell for every possible key.
type dense struct {
	grid   cube.Grid
	filled cube.Bitset
	states cube.States

	offsets, from []uint32
}

func newDense(sizes cube.Grid, kinds cube.States) *dense {
	d := &dense{grid: sizes, filled: cube.NewBitset(sizes.Cells()), states: kinds.Blank()}
	d.states.Resize(sizes.Cells())
	return d
}

func (d *dense) add(chunk *cube.Chunk, limits []uint32) bool {
	for key, limit := range limits {
		if limit > d.grid[key] {
			return false
		}
	}
	d.offsets = d.grid.Offsets(d.offsets, chunk.Codes, len(chunk.Rows))
	// In BenchmarkFewCells, sorting costs about what two states save.
	if len(d.states) > 2 && d.grid.Cells() <= cube.MostRuns && chunk.Weights == nil {
		d.addSorted(chunk)
		return true
	}
	d.filled.AddAll(d.offsets)
	d.states.Merge(d.offsets, chunk.States, chunk.Rows, chunk.Weights)
	return true
}

// addSorted is for so few cells that one entry after another would wait for the same cell.
func (d *dense) addSorted(chunk *cube.Chunk) {
	d.from = mem.Sized(d.from, len(d.offsets))
	ends := radix.Order(d.from, d.offsets, d.grid.Cells())
	mem.Gather(d.from, chunk.Rows, d.from)
	start := uint32(0)
	for cell, end := range ends {
		d.filled[cell/64] |= uint64(mem.Bit(end > start)) << (cell % 64)
		start = end
	}
	for i, state := range d.states {
		if quick, ok := state.(cube.RunMerger); !ok || !quick.MergeRuns(ends, chunk.States[i], d.from) {
			state.Merge(d.offsets, chunk.States[i], chunk.Rows, nil)
		}
	}
}

// lengthen makes room for more ids of the first key, which leaves every cell in its place.
func (d *dense) lengthen(size uint32) {
	d.grid[0] = size
	d.filled = append(d.filled, cube.NewBitset(d.grid.Cells())[len(d.filled):]...)
	d.states.Resize(d.grid.Cells())
}

func (d *dense) absorb(other *dense, workers int) bool {
	if len(d.grid) > 0 {
		if !slices.Equal(d.grid[1:], other.grid[1:]) {
			return false
		}
		d.lengthen(max(d.grid[0], other.grid[0]))
	}
	_ = parallel.Each(context.Background(), workers, len(d.states), func(_, state int) error {
		return other.filled.Each(cube.Whole, func(offsets []uint32) error {
			d.states[state].Merge(offsets, other.states[state], offsets, nil)
			return nil
		})
	})
	for i, word := range other.filled {
		d.filled[i] |= word
	}
	return true
}

func (d *dense) each(share cube.Share, visit func(*cube.Chunk) error) error {
	chunk := cube.Chunk{Codes: make([][]uint32, len(d.grid)), States: d.states}
	return d.filled.Each(share, func(offsets []uint32) error {
		d.grid.Keys(chunk.Codes, offsets)
		chunk.Rows = offsets
		return visit(&chunk)
	})
}

func (d *dense) len() int { return d.filled.Len() }

func (d *dense) bytes() int64 { return int64(len(d.filled)) * int64(8+64*d.states.Width()) }

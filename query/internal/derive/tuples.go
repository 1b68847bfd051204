package derive

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// tuples are the combinations of some keys of base cells, numbered in their order. They
// let several keys, such as a month and a customer, ride as one trailing key.
type tuples struct {
	cells
	// find returns the number that each tuple had at first, or absent.
	find  func(count int, columns [][]uint32) []uint32
	ranks []uint32 // by that number
}

// tuplesOf reads all the keys of some base cells. They lie in a grid.
func tuplesOf(ctx context.Context, base cube.Cells, g grid, workers int) (*tuples, error) {
	if g.suitsBitmap(base.Len()) {
		return markedTuples(ctx, base, g, workers)
	}
	seen := &index{cells: newCells(len(g))}
	err := cube.EachAtOnce(ctx, base, 1, func(_ int, chunk *cube.Chunk) error {
		seen.addAll(len(chunk.Rows), chunk.Codes)
		return nil
	})
	all := &tuples{cells: seen.cells, find: seen.find, ranks: mem.AppendRange(nil, 0, seen.count)}
	all.reorder(sorted(all.count, all.at...))
	return all, err
}

// markedTuples has a bit for each tuple of the grid. The number of one is how many bits are set before it.
func markedTuples(ctx context.Context, base cube.Cells, g grid, workers int) (*tuples, error) {
	marked := cube.NewBitset(int(g.size()))
	var marking sync.Mutex // to read the cells takes longer
	err := cube.EachAtOnce(ctx, base, cube.Readers(base, workers), func(_ int, chunk *cube.Chunk) error {
		positions := g.positions(len(chunk.Rows), chunk.Codes)
		marking.Lock()
		defer marking.Unlock()
		marked.AddAll(positions)
		return nil
	})
	before := make([]uint32, len(marked)+1)
	for i, word := range marked {
		before[i+1] = before[i] + uint32(bits.OnesCount64(word))
	}
	all := &tuples{cells: g.cellsOf(marked, newCells(len(g)))}
	all.ranks = mem.AppendRange(nil, 0, all.count)
	all.find = func(count int, columns [][]uint32) []uint32 {
		numbers := g.positions(count, columns)
		for i, position := range numbers {
			numbers[i] = absent
			if marked.Has(position) {
				numbers[i] = before[position/64] + uint32(bits.OnesCount64(marked[position/64]&(1<<(position%64)-1)))
			}
		}
		return numbers
	}
	return all, err
}

// reorder takes the present ranks in their new order.
func (t *tuples) reorder(order []uint32) {
	t.cells = t.pick(order)
	newRanks := make([]uint32, len(order))
	for rank, old := range order {
		newRanks[old] = uint32(rank)
	}
	mem.Gather(t.ranks, newRanks, t.ranks)
}

// ranked are base cells whose last keys are replaced by the rank of their tuple.
type ranked struct {
	cube.Cells
	tuples *tuples
}

func (r ranked) Each(visit func(*cube.Chunk) error) error { return r.EachOf(cube.Whole, visit) }

func (r ranked) EachOf(share cube.Share, visit func(*cube.Chunk) error) error {
	return cube.EachOf(r.Cells, share, func(chunk *cube.Chunk) error {
		axes := len(chunk.Codes) - len(r.tuples.at)
		numbers := r.tuples.find(len(chunk.Rows), chunk.Codes[axes:])
		codes := append(slices.Clip(chunk.Codes[:axes]), mem.Gather(numbers, r.tuples.ranks, numbers))
		return visit(&cube.Chunk{Codes: codes, Rows: chunk.Rows, States: chunk.States})
	})
}

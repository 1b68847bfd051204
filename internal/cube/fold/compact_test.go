package fold

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

var compactOps = []state.Op{state.Sum, state.Max, state.Count, state.PlainSum}

// randomChunk has a third of its facts in cell 7, and values at and within the size. As in a
// scan, its states do not say how they are to be merged.
func randomChunk(r *rand.Rand, ops []state.Op, cells uint32, size int64) *cube.Chunk {
	chunk := &cube.Chunk{Codes: make([][]uint32, 1)}
	for row := range uint32(cube.ChunkSize) {
		if r.IntN(10) > 0 {
			chunk.Rows = append(chunk.Rows, row)
			chunk.Codes[0] = append(chunk.Codes[0], []uint32{7, r.Uint32N(cells), r.Uint32N(cells)}[r.IntN(3)])
		}
	}
	for i := range ops {
		values := make([]int64, cube.ChunkSize)
		for row := range values {
			values[row] = []int64{size - 1, r.Int64N(size), r.Int64N(2), -size}[i]
		}
		chunk.States = append(chunk.States, &state.Numbers{Values: decimal.Vector{Ints: values}})
	}
	return chunk
}

func kindsOf(ops ...state.Op) (kinds cube.States) {
	for _, op := range ops {
		kinds = append(kinds, state.New(op))
	}
	return kinds
}

// printed has the states of each cell.
func printed(t *testing.T, each func(visit func(*cube.Chunk) error) error) map[uint32][4]decimal.Decimal {
	cells := map[uint32][4]decimal.Decimal{}
	err := each(func(chunk *cube.Chunk) error {
		for i, row := range chunk.Rows {
			var values [4]decimal.Decimal
			for n, s := range chunk.States {
				values[n], _ = s.(*state.Numbers).Values.Exact(int(row))
			}
			cells[chunk.Codes[0][i]] = values
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return cells
}

func TestCompactTablesAddUpAsHashedOnesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		ops := [][]state.Op{compactOps, {state.Sum, state.Sum}, {state.Sum, state.Sum, state.Count, state.Sum}}[r.IntN(3)]
		grid := cube.Grid{8 + r.Uint32N(9000)}
		first := randomChunk(r, ops, grid[0], 2)
		w, model := workerFold{}, newHashed(1, kindsOf(ops...))
		w.table = newCompact(newDense(grid, kindsOf(ops...)), first)
		for range 8 {
			chunk := randomChunk(r, ops, grid[0], 1<<r.IntN(28))
			switch values := &chunk.States[0].(*state.Numbers).Values; r.IntN(20) {
			case 0:
				values.Ints[chunk.Rows[0]] = decimal.EmptyInt
			case 1:
				values.Scale = 1
			case 2:
				chunk.Weights = slices.Repeat([]decimal.Decimal{decimal.New(2, 0)}, len(chunk.Rows))
			}
			for !w.table.add(chunk, grid) {
				w.drain()
			}
			model.add(chunk, grid)
		}
		w.drain()
		got := printed(t, func(visit func(*cube.Chunk) error) error { return w.table.each(cube.Whole, visit) })
		if !maps.Equal(got, printed(t, func(visit func(*cube.Chunk) error) error { return model.each(cube.Whole, visit) })) {
			t.Fatalf("the cells of %v in %v differ", ops, grid)
		}
	}
}

func TestAFoldOfManyCellsTurnsCompact(t *testing.T) {
	const cells, workers = 1 << 20, 2
	r := rand.New(rand.NewPCG(2, 2))
	kinds := kindsOf(compactOps...)
	f, model := New(1, kinds, workers, nil), newHashed(1, kinds)
	for i := 0; i*cube.ChunkSize < 3*cells; i++ {
		chunk := randomChunk(r, compactOps, cells, 1<<20)
		if err := f.Add(i%workers, chunk); err != nil {
			t.Fatal(err)
		}
		model.add(chunk, nil)
	}
	if _, ok := f.workers[1].table.(*compact); !ok {
		t.Fatalf("the table is a %T", f.workers[1].table)
	}
	if err := f.Finish(); err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(printed(t, f.Each), printed(t, func(visit func(*cube.Chunk) error) error { return model.each(cube.Whole, visit) })) {
		t.Error("the cells differ")
	}
}

func TestAddLanesAgreesWithThePortableOne(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	offsets, values := make([]uint32, 100), make([]lanes, 100)
	for i := range offsets {
		offsets[i], values[i] = r.Uint32N(20), lanes{r.Int32N(9), -r.Int32N(9), 5, 1}
	}
	var cells [2][20]lanes
	var full [2][100]uint32
	count := addLanes(cells[0][:], offsets, values, 4, full[0][:])
	if count != addLanesPortable(cells[1][:], offsets, values, 4, full[1][:]) || cells[0] != cells[1] || full[0] != full[1] {
		t.Error("they differ")
	}
}

// BenchmarkCompact shows from how many cells on a compact table is quicker than a dense one.
func BenchmarkCompact(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, cells := range []uint32{1 << 17, 1 << 18, 1 << 19, 1 << 20, 1 << 22} {
		chunks := make([]*cube.Chunk, 2<<20/cube.ChunkSize)
		facts := randomChunk(r, []state.Op{state.Sum, state.Sum, state.Count}, cells, 100).States
		for i := range chunks {
			chunks[i] = &cube.Chunk{Codes: make([][]uint32, 1), Rows: cube.Sequence(cube.ChunkSize), States: facts}
			for range cube.ChunkSize {
				chunks[i].Codes[0] = append(chunks[i].Codes[0], r.Uint32N(cells))
			}
		}
		d := newDense(cube.Grid{cells}, kindsOf(state.Sum, state.Sum, state.Count))
		for _, t := range []table{d, newCompact(d, chunks[0])} {
			b.Run(fmt.Sprintf("cells=%d/%T", cells, t), func(b *testing.B) {
				for b.Loop() {
					for _, chunk := range chunks {
						t.add(chunk, d.grid)
					}
				}
			})
		}
	}
}

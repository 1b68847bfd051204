package fold

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// BenchmarkTables shows up to how many places for each cell an array beats a hashed table.
func BenchmarkTables(b *testing.B) {
	const cells, factsPerCell, side = 1 << 16, 4, 256
	kinds := cube.States{&state.Numbers{Values: decimal.Vector{Ints: make([]int64, cube.ChunkSize)}}}
	for _, places := range []uint32{6, 12, 24, 48, 96} {
		sizes := cube.Grid{places * cells / side, side}
		r := rand.New(rand.NewPCG(1, 1))
		chunks := make([]cube.Chunk, cells/cube.ChunkSize)
		for i := range chunks {
			chunks[i] = cube.Chunk{Codes: make([][]uint32, len(sizes)), Rows: cube.Sequence(cube.ChunkSize), States: kinds}
			for key, size := range sizes {
				for range cube.ChunkSize {
					chunks[i].Codes[key] = append(chunks[i].Codes[key], r.Uint32N(size))
				}
			}
		}
		for name, newTable := range map[string]func() table{
			"dense":  func() table { return newDense(sizes, kinds) },
			"hashed": func() table { return newHashed(len(sizes), kinds) },
		} {
			b.Run(fmt.Sprintf("places=%d/table=%s", places, name), func(b *testing.B) {
				for b.Loop() {
					t := newTable()
					for i := range factsPerCell * len(chunks) {
						t.add(&chunks[i%len(chunks)], sizes)
					}
				}
			})
		}
	}
}

// BenchmarkFewCells shows from how many states on it pays to sort a chunk by cell.
func BenchmarkFewCells(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	facts := &state.Numbers{}
	chunk := cube.Chunk{Codes: make([][]uint32, 1), Rows: cube.Sequence(cube.ChunkSize)}
	for range cube.ChunkSize {
		chunk.Codes[0] = append(chunk.Codes[0], r.Uint32N(6))
		facts.Values.Ints = append(facts.Values.Ints, r.Int64N(1000))
	}
	for range 5 {
		chunk.States = append(chunk.States, facts)
		d := newDense(cube.Grid{6}, chunk.States)
		d.offsets = chunk.Codes[0]
		b.Run(fmt.Sprintf("states=%d/sorted", len(d.states)), func(b *testing.B) {
			for b.Loop() {
				d.addSorted(&chunk)
			}
		})
		b.Run(fmt.Sprintf("states=%d/plain", len(d.states)), func(b *testing.B) {
			for b.Loop() {
				d.filled.AddAll(d.offsets)
				d.states.Merge(d.offsets, chunk.States, chunk.Rows, nil)
			}
		})
	}
}

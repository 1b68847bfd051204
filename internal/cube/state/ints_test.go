package state

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

func randomIndices(dice *rand.Rand, n, below int) []uint32 {
	indices := make([]uint32, n)
	for i := range indices {
		indices[i] = uint32(dice.IntN(below))
	}
	return indices
}

func TestMergeIntsAgreesWithThePortableLoops(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	edges := []int64{decimal.EmptyInt, decimal.EmptyInt, 0, 1, -1, 7, math.MaxInt64, -math.MaxInt64, -1 << 62}
	for round := range 5000 {
		op, n := Op(round%int(Weight)), dice.IntN(100)
		choices := edges[:1+dice.IntN(len(edges))]
		values := mem.Gather(nil, choices, randomIndices(dice, 20, len(choices)))
		want := mem.Gather(nil, choices, randomIndices(dice, 30, len(choices)))
		got, into, from := slices.Clone(want), randomIndices(dice, n, len(want)), randomIndices(dice, n, len(values))
		if mergeInts(op, got, into, values, from) != mergeIntsPortable(op, want, into, values, from) || !slices.Equal(got, want) {
			t.Fatalf("round %d: got %v, want %v", round, got, want)
		}
	}
}

func TestMergeIntsChecksItsIndices(t *testing.T) {
	for _, entry := range [][2]uint32{{2, 0}, {0, 2}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("merging cell %d into cell %d of two did not panic", entry[1], entry[0])
				}
			}()
			mergeInts(Sum, make([]int64, 2, 3), entry[:1], make([]int64, 2, 3), entry[1:])
		}()
	}
}

func BenchmarkMergeInts(b *testing.B) {
	for _, size := range []int{2_000, 100_000, 4_000_000} {
		cells, values := mem.Make[int64](size), make([]int64, cube.ChunkSize)
		into, from := randomIndices(rand.New(rand.NewPCG(1, 2)), 1<<20, size), cube.Sequence(cube.ChunkSize)
		b.Run(fmt.Sprint("ahead/", size), func(b *testing.B) {
			for b.Loop() {
				for some := range slices.Chunk(into, cube.ChunkSize) {
					mergeInts(Sum, cells, some, values, from)
				}
			}
		})
		b.Run(fmt.Sprint("portable/", size), func(b *testing.B) {
			for b.Loop() {
				for some := range slices.Chunk(into, mem.Stretch) {
					mem.Prefetch(cells, some, 1)
					mergeIntsPortable(Sum, cells, some, values, from)
				}
			}
		})
	}
}

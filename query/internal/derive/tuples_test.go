package derive

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
)

func TestTuplesAreNumberedInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, g := range []grid{{7, 40}, {700, 1 << 30}} { // one suits a bitmap
		chunk := &cube.Chunk{Codes: make([][]uint32, 2), Rows: cube.Sequence(200)}
		var want [][]uint32
		for range chunk.Rows {
			tuple := []uint32{random.Uint32N(uint32(g[0])), 1 + random.Uint32N(uint32(g[1]-1))}
			chunk.Codes[0] = append(chunk.Codes[0], tuple[0])
			chunk.Codes[1] = append(chunk.Codes[1], tuple[1])
			want = append(want, tuple)
		}
		slices.SortFunc(want, slices.Compare)
		want = slices.CompactFunc(want, slices.Equal)
		base := fold.New(2, nil, 1, nil)
		if err := base.Add(0, chunk); err != nil {
			t.Fatal(err)
		}
		all, err := tuplesOf(t.Context(), base, g, 2)
		if err != nil || all.count != len(want) || all.find(1, [][]uint32{{0}, {0}})[0] != absent {
			t.Fatalf("%v: got %d tuples and %v, want %d without (0, 0)", g, all.count, err, len(want))
		}
		for rank, tuple := range want {
			number := all.find(1, [][]uint32{tuple[:1], tuple[1:]})[0]
			if all.ranks[number] != uint32(rank) || all.at[0][rank] != tuple[0] || all.at[1][rank] != tuple[1] {
				t.Fatalf("%v: %v has the rank %d, want %d", g, tuple, all.ranks[number], rank)
			}
		}
	}
}

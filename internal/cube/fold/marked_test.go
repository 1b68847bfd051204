package fold

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// randomVisits has the keys town, month and client. Each client has one town.
func randomVisits(r *rand.Rand, limits []uint32) *cube.Chunk {
	towns := make([]uint32, limits[2])
	for client := range towns {
		towns[client] = r.Uint32N(limits[0])
	}
	chunk := &cube.Chunk{Codes: make([][]uint32, 3), Rows: cube.Sequence(1 + r.IntN(cube.ChunkSize))}
	for range chunk.Rows {
		client := r.Uint32N(limits[2])
		for key, code := range []uint32{towns[client], r.Uint32N(limits[1]), client} {
			chunk.Codes[key] = append(chunk.Codes[key], code)
		}
	}
	return chunk
}

func TestTalliesCountEachIDOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		limits := []uint32{1 + r.Uint32N(300), 1 << r.IntN(9), 1 + r.Uint32N(20_000)}
		l, _ := newLayout(limits[:2], 2*uint64(min(limits[1]-1, 1))) // a lone month is fixed too
		m, chunk := &marked{layout: l}, randomVisits(r, limits)
		if !m.add(chunk, limits) {
			t.Fatal("the chunk does not fit")
		}
		seen, want := map[[3]uint32]bool{}, map[[2]uint32]int64{}
		for i := range chunk.Rows {
			if key := [3]uint32{chunk.Codes[0][i], chunk.Codes[1][i], chunk.Codes[2][i]}; !seen[key] {
				seen[key] = true
				want[[2]uint32(key[:2])]++
			}
		}
		got := map[[2]uint32]int64{}
		_ = m.tally(1<<30, 1+r.IntN(10)).Each(func(cells *cube.Chunk) error {
			for i, row := range cells.Rows {
				got[[2]uint32{cells.Codes[0][i], cells.Codes[1][i]}] = cells.States[0].(*state.Numbers).Values.Ints[row]
			}
			return nil
		})
		if !maps.Equal(got, want) {
			t.Fatalf("the counts differ within %v", limits)
		}
	}
}

func TestMarkingStopsAtASecondHome(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 60 {
		limits := []uint32{50, 1 + r.Uint32N(200), 40}
		l, _ := newLayout(limits[:2], 2)
		codes := randomVisits(r, limits).Codes
		moved := r.IntN(len(codes[0]))
		codes[0][moved] = (codes[0][moved] + 1) % limits[0]
		quick := &marked{layout: l, records: make([]uint64, int(limits[2])*l.words)}
		portable := &marked{layout: l, records: slices.Clone(quick.records)}
		done := quick.mark(codes[2], codes[0], codes[1])
		if done < moved || done != portable.markPortable(codes[2], codes[0], codes[1]) || !slices.Equal(quick.records, portable.records) {
			t.Fatalf("it stopped at %d, and the client moved at %d", done, moved)
		}
	}
}

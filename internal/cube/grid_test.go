package cube

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeysAreTheInverseOfOffsets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		g, n := make(Grid, r.IntN(7)), r.IntN(40)
		codes, want := make([][]uint32, len(g)), make([]uint32, n)
		for key := range g {
			g[key] = 1 + r.Uint32N(40)
			for i := range n {
				codes[key] = append(codes[key], r.Uint32N(g[key]))
				want[i] = want[i]*g[key] + codes[key][i]
			}
		}
		got := g.Offsets(slices.Repeat([]uint32{9}, n), codes, n)
		keys := make([][]uint32, len(g))
		g.Keys(keys, got)
		if !slices.Equal(got, want) || !slices.EqualFunc(keys, codes, slices.Equal) {
			t.Fatalf("in %v, %v have the offsets %v, and those the keys %v", g, codes, got, keys)
		}
	}
}

package floats

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestWidenGivesTheShortestDecimal(t *testing.T) {
	if got := Widen(1.005); got != 1.005 {
		t.Errorf("Widen(1.005) = %v", got)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200_000 {
		for _, f := range []float32{
			math.Float32frombits(random.Uint32()),
			float32(random.IntN(1e9)-5e8) / float32(math.Pow10(i%14)),
			float32(i) / 100,
			float32(math.Ldexp(1, i%80-40)),
		} {
			// Halfway between two shortest decimals, either will do.
			got, want := Widen(f), strconv.FormatFloat(float64(f), 'e', -1, 32)
			if float32(got) != f && want != "NaN" || len(strconv.FormatFloat(got, 'e', -1, 64)) != len(want) {
				t.Fatalf("Widen(%v) = %v, want %v", f, got, want)
			}
		}
	}
}

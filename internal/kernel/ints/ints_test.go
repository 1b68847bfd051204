package ints_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/kernel/ints"
)

func TestBoundsAreTheLeastAndTheGreatest(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		values := make([]int64, 1+dice.IntN(70))
		for i := range values {
			values[i] = int64(dice.Uint64()) >> dice.IntN(64)
		}
		if least, greatest := ints.Bounds(values); least != slices.Min(values) || greatest != slices.Max(values) {
			t.Fatalf("the bounds of %v are not %d and %d", values, least, greatest)
		}
	}
}

func TestSize(t *testing.T) {
	for want, values := range map[uint64][]int64{0: nil, 7: {-7, 5}, 3: {2, 3}, math.MaxInt64: {-math.MaxInt64}, 1 << 63: {1, math.MinInt64}} {
		if got := ints.Size(values); got != want || ints.IsFull(values) != (want < 1<<63) {
			t.Errorf("the size of %v is %d, not %d", values, want, got)
		}
	}
}

func BenchmarkBounds(b *testing.B) {
	values := make([]int64, 4096)
	b.Run("ints", func(b *testing.B) {
		for b.Loop() {
			ints.Bounds(values)
		}
	})
	b.Run("slices", func(b *testing.B) {
		for b.Loop() {
			_, _ = slices.Min(values), slices.Max(values)
		}
	})
}

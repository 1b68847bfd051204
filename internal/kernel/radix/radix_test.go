package radix_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

func TestSortIsAStableSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		numbers, spread := make([]float64, r.IntN(1<<r.IntN(13))), 1<<r.IntN(40)
		keys, rows := make([]uint64, len(numbers)), make([]uint32, len(numbers))
		for i := range numbers {
			numbers[i] = float64(r.IntN(spread)-spread/2) / 8
			keys[i], rows[i] = radix.FloatKey(numbers[i]), uint32(i)
		}
		want := slices.SortedStableFunc(slices.Values(rows), func(a, b uint32) int { return cmp.Compare(numbers[a], numbers[b]) })
		if radix.Sort(keys, rows); !slices.Equal(rows, want) || !slices.IsSorted(keys) {
			t.Fatalf("%v came out as %v", numbers, rows)
		}
	}
}

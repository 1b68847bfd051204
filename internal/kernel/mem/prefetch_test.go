package mem

import (
	"math"
	"slices"
	"testing"
)

func TestPrefetchChangesNothingWhereverItPoints(t *testing.T) {
	values := Make[int64](1 << 20)
	for _, at := range [][]uint32{nil, {0, 7, 1<<20 - 1}, {math.MaxUint32}} {
		Prefetch(values, at, 2)
		Prefetch([]int64(nil), at, 1)
	}
	if slices.Max(values) != 0 || slices.Min(values) != 0 {
		t.Error("a value changed")
	}
}

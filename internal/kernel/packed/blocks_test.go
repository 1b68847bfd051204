package packed_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

func TestBlocksComeBackAtEveryWidth(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		for _, count := range []int{0, 1, 7, 8, 33, packed.BlockSize, 2*packed.BlockSize + 13} {
			long, short := make([]uint64, count), make([]uint32, count)
			for i := range long {
				long[i] = dice.Uint64() >> (64 - width)
				short[i] = uint32(long[i])
			}
			used := slices.Repeat([]byte{0xff}, 1<<15)[:0]
			data := append(packed.Append(packed.Append(used, long), short), "end"...)
			gotLong, gotShort := slices.Repeat([]uint64{9}, count), slices.Repeat([]uint32{9}, count)
			rest := packed.Cut(gotShort, packed.Cut(gotLong, data))
			if !slices.Equal(gotLong, long) || !slices.Equal(gotShort, short) || string(rest) != "end" {
				t.Fatalf("%d integers of %d bits came back as others", count, width)
			}
		}
	}
}

package cube

import (
	"math/bits"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Bitset is a set of small numbers.
type Bitset []uint64

// NewBitset returns an empty set for numbers below size.
func NewBitset(size int) Bitset { return mem.Make[uint64]((size + 63) / 64) }

// Has reports whether n is in the set.
func (b Bitset) Has(n uint32) bool { return b[n/64]>>(n%64)&1 != 0 }

// AddAll puts numbers in the set.
func (b Bitset) AddAll(numbers []uint32) {
	for _, n := range numbers {
		b[n/64] |= 1 << (n % 64)
	}
}

// Len counts the numbers.
func (b Bitset) Len() (count int) {
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// Each visits a share of the numbers in order, about a chunk at a time.
func (b Bitset) Each(share Share, visit func(numbers []uint32) error) error {
	from, to := share.Range(len(b))
	numbers := make([]uint32, 0, min(ChunkSize, 64*len(b))+64)
	for i := from; i < to; i++ {
		for word := b[i]; word != 0; word &= word - 1 {
			numbers = append(numbers, uint32(64*i+bits.TrailingZeros64(word)))
		}
		if len(numbers) >= ChunkSize || i == to-1 && len(numbers) > 0 {
			if err := visit(numbers); err != nil {
				return err
			}
			numbers = numbers[:0]
		}
	}
	return nil
}

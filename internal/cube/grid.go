package cube

import (
	"math"
	"math/bits"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Grid numbers the keys of a box, the first key slowest. It is the sizes of
// the box's sides, whose product is within 32 bits.
type Grid []uint32

// Cells counts the keys.
func (g Grid) Cells() int {
	product := 1
	for _, size := range g {
		product *= int(size)
	}
	return product
}

// Offsets numbers n keys, given as columns, in the memory of buffer.
func (g Grid) Offsets(buffer []uint32, codes [][]uint32, n int) []uint32 {
	offsets := mem.Sized(buffer, n)
	done := g.leadingOffsets(offsets, codes)
	rest := offsets[done:]
	clear(rest)
	key := 0
	for ; key+1 < len(g); key += 2 { // two at a time halves the loads and stores
		first, second, inner, outer := codes[key][done:n], codes[key+1][done:n], g[key+1], g[key]*g[key+1]
		for i := range rest {
			rest[i] = rest[i]*outer + first[i]*inner + second[i]
		}
	}
	if key < len(g) {
		last, size := codes[key][done:n], g[key]
		for i := range rest {
			rest[i] = rest[i]*size + last[i]
		}
	}
	return offsets
}

// Keys is the inverse of offsets. It reuses the columns of codes.
func (g Grid) Keys(codes [][]uint32, offsets []uint32) {
	if len(g) == 0 {
		return
	}
	codes[0] = append(codes[0][:0], offsets...)
	rest := codes[0]
	for key := len(g) - 1; key > 0; key-- {
		column, size := mem.Sized(codes[key], len(rest)), g[key]
		codes[key] = column
		if size == 1 {
			clear(column)
			continue
		}
		inverse := math.MaxUint64/uint64(size) + 1 // divides any 32-bit number exactly
		for i, offset := range rest {
			quotient, _ := bits.Mul64(inverse, uint64(offset))
			column[i], rest[i] = offset-uint32(quotient)*size, uint32(quotient)
		}
	}
}

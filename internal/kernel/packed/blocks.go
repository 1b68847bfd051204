package packed

import (
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"
)

// BlockSize is how many integers [Append] stores at one width.
const BlockSize = 512

// Padding is the capacity that [Cut] needs past the end of its data.
const Padding = bitpack.PaddingInt64

// Append stores integers a block at a time: a byte for the least width that suits the
// block, and then its integers at that width. So 5, 0, 2 take that byte and nine bits.
func Append[T uint32 | uint64](data []byte, values []T) []byte {
	for block := range slices.Chunk(values, BlockSize) {
		width := uint(bits.Len64(uint64(union(block))))
		start, size := len(data)+1, bitpack.ByteCount(width*uint(len(block)))
		data = slices.Grow(append(data, byte(width)), size+Padding)[:start+size]
		if width > 0 {
			bitpack.Pack(data[start:], block, width)
		}
	}
	return data
}

// Cut fills a slice with what [Append] stored, and returns the data that follows.
func Cut[T uint32 | uint64](values []T, data []byte) (rest []byte) {
	for block := range slices.Chunk(values, BlockSize) {
		width := uint(data[0])
		if width == 0 {
			clear(block)
		} else {
			bitpack.Unpack(block, data[1:cap(data)], width)
		}
		data = data[1+bitpack.ByteCount(width*uint(len(block))):]
	}
	return data
}

// union has each bit that any of the values has.
func union[T uint32 | uint64](values []T) (all T) {
	for ; len(values) >= 4; values = values[4:] {
		all |= values[0] | values[1] | values[2] | values[3]
	}
	for _, value := range values {
		all |= value
	}
	return all
}

// Package cellkey makes one comparable value of a cell's codes.
package cellkey

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"strings"
)

// A Key is a code per dimension. The first codes share a word, and any that do
// not fit there follow in a string, so that most keys need no allocation.
type Key struct {
	head uint64
	tail string
}

// Compare orders the keys of one layout by their codes, the first slowest.
func (k Key) Compare(other Key) int {
	if k.head != other.head {
		return cmp.Compare(k.head, other.head)
	}
	return strings.Compare(k.tail, other.tail)
}

// A Layout says where each code stands in a key.
type Layout struct{ head []field }

type field struct{ shift, mask uint32 }

// NewLayout returns the layout for dimensions of the given sizes.
func NewLayout(sizes []int) Layout {
	var l Layout
	free := 64
	for _, size := range sizes {
		width := bits.Len(uint(size - 1))
		if free -= width; free < 0 {
			break
		}
		l.head = append(l.head, field{uint32(free), 1<<width - 1})
	}
	return l
}

// Pack returns the key of a code for each dimension.
func (l Layout) Pack(codes []uint32) (key Key) {
	for i, f := range l.head {
		key.head |= uint64(codes[i]) << f.shift
	}
	if len(codes) > len(l.head) {
		tail := make([]byte, 0, 128)
		for _, code := range codes[len(l.head):] {
			tail = binary.BigEndian.AppendUint32(tail, code)
		}
		key.tail = string(tail)
	}
	return key
}

// Code returns one dimension's code.
func (l Layout) Code(key Key, dimension int) uint32 {
	if dimension < len(l.head) {
		f := l.head[dimension]
		return uint32(key.head>>f.shift) & f.mask
	}
	return binary.BigEndian.Uint32([]byte(key.tail[4*(dimension-len(l.head)):][:4]))
}

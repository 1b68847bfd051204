package parquet

import (
	"encoding/binary"
	"math"
)

// nearCodes remembers the codes of 32-bit values that lie close together, such as
// days. Each row group lists these anew, and an array that stays in the cache
// finds them several times as fast as a hash table that does not.
type nearCodes struct {
	// codes has 1 more than the code of each value from base on, or else 0.
	base  uint32
	codes []uint32
}

// note forgets the earlier values.
func (n *nearCodes) note(list *values, codes []uint32) {
	const sparsest = 8
	if n.codes = n.codes[:0]; list.width != 4 {
		return
	}
	least, greatest := int64(math.MaxInt32), int64(math.MinInt32)
	for i := range uint32(list.count) {
		least, greatest = min(least, signed(list.at(i))), max(greatest, signed(list.at(i)))
	}
	if greatest < least || greatest-least >= sparsest*int64(list.count) {
		return
	}
	n.base, n.codes = uint32(least), append(n.codes, make([]uint32, greatest-least+1)...)
	for i, code := range codes[:list.count] {
		n.codes[uint32(signed(list.at(uint32(i))))-n.base] = code + 1
	}
}

// recall fills in the values' codes, and reports whether it knew them all.
func (n *nearCodes) recall(list *values, into []uint32) bool {
	if list.width != 4 {
		return false
	}
	for i := range into[:list.count] {
		at := binary.LittleEndian.Uint32(list.data[4*i:]) - n.base
		if int(at) >= len(n.codes) || n.codes[at] == 0 {
			return false
		}
		into[i] = n.codes[at] - 1
	}
	return true
}

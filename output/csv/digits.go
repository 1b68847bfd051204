package csv

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

const (
	// wordDigits is how many digits are worked out at once, a byte each.
	wordDigits = 8
	wordLimit  = 100_000_000
	zeros      = 0x3030303030303030
)

// A digitTable spreads each number below 10,000 over four bytes, first digit lowest.
type digitTable [10_000]uint32

var sharedDigits = sync.OnceValue(func() *digitTable {
	table := new(digitTable)
	for n := uint32(1); n < uint32(len(table)); n++ {
		table[n] = table[n/10]>>8 | n%10<<24
	}
	return table
})

// spread does the same for a number below wordLimit.
func (t *digitTable) spread(n uint64) uint64 {
	upper := uint32(n) / 10_000
	return uint64(t[upper]) | uint64(t[uint32(n)-upper*10_000])<<32
}

// putScaled writes n / 10^scale, for a scale below wordDigits, and returns its length.
func (t *digitTable) putScaled(room *chunk, n int64, scale int) int {
	room[0] = '-'
	at, size, least := int(uint64(n)>>63), uint64(max(n, -n)), scale+1
	if size >= wordLimit {
		upper, leastUpper := size/wordLimit, 1
		if upper >= wordLimit {
			at += putDigits(room[at:], t.spread(upper/wordLimit), 1)
			upper, leastUpper = upper%wordLimit, wordDigits
		}
		at += putDigits(room[at:], t.spread(upper), leastUpper)
		size, least = size%wordLimit, wordDigits
	}
	digits := t.spread(size)
	at += putDigits(room[at:], digits, least)
	if scale == 0 {
		return at
	}
	room[at-scale] = '.'
	binary.LittleEndian.PutUint64(room[at-scale+1:], (digits|zeros)>>(8*(wordDigits-scale)&63))
	return at + 1
}

// putDigits writes spread digits without their leading zeros, but at least that many.
func putDigits(dst []byte, digits uint64, least int) int {
	skipped := bits.TrailingZeros64(digits|1<<(8*(wordDigits-least)&63)) & 56
	binary.LittleEndian.PutUint64(dst, (digits|zeros)>>skipped)
	return wordDigits - skipped>>3
}

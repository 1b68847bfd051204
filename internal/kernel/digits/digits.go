// Package digits prints exact numbers eight digits at a time. In BenchmarkAppend that is
// twice as fast as strconv.
package digits

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

const (
	// PerWord is how many digits are worked out at once, a byte each.
	PerWord   = 8
	wordLimit = 100_000_000
	zeros     = 0x3030303030303030
)

// A Room holds any number, and what is written past its end.
type Room = [32]byte

// A Table spreads each number below 10,000 over four bytes, first digit lowest.
type Table [10_000]uint32

// Shared returns the one table.
var Shared = sync.OnceValue(func() *Table {
	table := new(Table)
	for n := uint32(1); n < uint32(len(table)); n++ {
		table[n] = table[n/10]>>8 | n%10<<24
	}
	return table
})

// spread does the same for a number below wordLimit.
func (t *Table) spread(n uint64) uint64 {
	upper := uint32(n) / 10_000
	return uint64(t[upper]) | uint64(t[uint32(n)-upper*10_000])<<32
}

// Append adds a whole number to dst.
func (t *Table) Append(dst []byte, n int64) []byte {
	had := len(dst)
	dst = slices.Grow(dst, len(Room{}))
	return dst[:had+t.PutScaled((*Room)(dst[had:][:len(Room{})]), n, 0)]
}

// IsShort reports whether a number suits [Table.PutShort].
func IsShort(n int64) bool { return uint64(n) < wordLimit }

// PutShort writes a whole number into eight bytes, and returns its length.
func (t *Table) PutShort(dst []byte, n int64) int { return putDigits(dst, t.spread(uint64(n)), 1) }

// PutScaled writes n / 10^scale, for a scale below PerWord, and returns its length.
func (t *Table) PutScaled(room *Room, n int64, scale int) int {
	room[0] = '-'
	at, size, least := int(uint64(n)>>63), uint64(max(n, -n)), scale+1
	if size >= wordLimit {
		upper, leastUpper := size/wordLimit, 1
		if upper >= wordLimit {
			at += putDigits(room[at:], t.spread(upper/wordLimit), 1)
			upper, leastUpper = upper%wordLimit, PerWord
		}
		at += putDigits(room[at:], t.spread(upper), leastUpper)
		size, least = size%wordLimit, PerWord
	}
	digits := t.spread(size)
	at += putDigits(room[at:], digits, least)
	if scale == 0 {
		return at
	}
	room[at-scale] = '.'
	binary.LittleEndian.PutUint64(room[at-scale+1:], (digits|zeros)>>(8*(PerWord-scale)&63))
	return at + 1
}

// putDigits writes spread digits without their leading zeros, but at least that many.
func putDigits(dst []byte, digits uint64, least int) int {
	skipped := bits.TrailingZeros64(digits|1<<(8*(PerWord-least)&63)) & 56
	binary.LittleEndian.PutUint64(dst, (digits|zeros)>>skipped)
	return PerWord - skipped>>3
}

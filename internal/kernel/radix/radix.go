// Package radix sorts by the digits of keys, in time linear in their number.
package radix

import (
	"math"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// Starts says, for each digit below size, how many of the digits are smaller.
func Starts(digits []uint32, size int) []uint32 {
	starts := make([]uint32, size)
	for _, digit := range digits {
		starts[digit]++
	}
	total := uint32(0)
	for digit, count := range starts {
		starts[digit], total = total, total+count
	}
	return starts
}

// Sort sorts keys, and rows along with them. Rows with equal keys keep their order.
func Sort(keys []uint64, rows []uint32) {
	if slices.IsSorted(keys) {
		return
	}
	var varying uint64
	for _, key := range keys {
		varying |= key ^ keys[0]
	}
	width := min(11, bits.Len(uint(len(keys))))
	fromKeys, fromRows := keys, rows
	toKeys, toRows, digits := mem.Make[uint64](len(keys)), mem.Make[uint32](len(keys)), mem.Make[uint32](len(keys))
	for varying != 0 {
		shift, mask := bits.TrailingZeros64(varying), uint64(1)<<width-1
		varying &^= mask << shift
		for i, key := range fromKeys {
			digits[i] = uint32(key >> shift & mask)
		}
		ends := Starts(digits, 1<<width)
		for i, digit := range digits {
			toKeys[ends[digit]], toRows[ends[digit]] = fromKeys[i], fromRows[i]
			ends[digit]++
		}
		fromKeys, fromRows, toKeys, toRows = toKeys, toRows, fromKeys, fromRows
	}
	copy(keys, fromKeys)
	copy(rows, fromRows)
}

// SortThen is [Sort] for keys that may not tell all rows apart: untie orders each run of
// those that tie, and may overwrite their keys.
func SortThen(keys []uint64, rows []uint32, untie func(keys []uint64, rows []uint32)) {
	Sort(keys, rows)
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && keys[end] == keys[start] {
			end++
		}
		if end-start > 1 {
			untie(keys[start:end], rows[start:end])
		}
	}
}

// FloatKey is a key that rises with the number.
func FloatKey(number float64) uint64 {
	key := math.Float64bits(number + 0) // adding 0 clears the sign of -0
	if key>>63 != 0 {
		return ^key
	}
	return key | 1<<63
}

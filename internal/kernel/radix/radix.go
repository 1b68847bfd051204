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

// Order fills a slice with the positions of the digits, those of the least digit first,
// and returns where each digit's positions end. So 1, 0, 1 give 1, 0, 2 and the ends 1, 3.
func Order(positions, digits []uint32, size int) (ends []uint32) {
	ends = Starts(digits, size)
	for position, digit := range digits {
		positions[ends[digit]] = uint32(position)
		ends[digit]++
	}
	return ends
}

// Sort is [Sorter.Sort] for a single use.
func Sort(keys []uint64, rows []uint32) { new(Sorter).Sort(keys, rows) }

// SortThen is [Sorter.SortThen] for a single use.
func SortThen(keys []uint64, rows []uint32, untie func(keys []uint64, rows []uint32)) {
	new(Sorter).SortThen(keys, rows, untie)
}

// A Sorter keeps its memory from one sort to the next. The zero value is ready to use.
type Sorter struct {
	keys []uint64
	rows []uint32
	// ends is a stack, with those of the buckets of each level of the sort.
	ends []uint32
}

// few keys are sorted by insertion.
const few = 24

// Sort sorts keys, and rows along with them. Rows with equal keys keep their order.
func (s *Sorter) Sort(keys []uint64, rows []uint32) {
	if len(keys) > few && !slices.IsSorted(keys) {
		s.keys, s.rows = mem.Sized(s.keys, len(keys)), mem.Sized(s.rows, len(keys))
		s.spread(keys, rows)
	}
	for i := 1; i < len(keys); i++ {
		key, row, at := keys[i], rows[i], i
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at], rows[at] = keys[at-1], rows[at-1]
		}
		keys[at], rows[at] = key, row
	}
}

// spread brings each key within a few places of its own, by the highest digits in which they differ.
func (s *Sorter) spread(keys []uint64, rows []uint32) {
	least, greatest := keys[0], keys[0]
	for _, key := range keys {
		least, greatest = min(least, key), max(greatest, key)
	}
	if least == greatest {
		return
	}
	width := bits.Len(uint(len(keys)))
	if width > 15 { // beyond the cache, there must be few places to write to
		width = 10
	}
	shift := max(0, bits.Len64(greatest-least)-width) & 63
	below := len(s.ends)
	var ends []uint32
	s.ends, ends = mem.Extend(s.ends, int((greatest-least)>>shift)+1)
	clear(ends)
	for _, key := range keys {
		ends[(key-least)>>shift]++
	}
	var total, largest uint32
	for bucket, count := range ends {
		ends[bucket] = total
		total += count
		largest = max(largest, count)
	}
	for i, key := range keys {
		end := &ends[(key-least)>>shift]
		s.keys[*end], s.rows[*end] = key, rows[i]
		*end++
	}
	copy(keys, s.keys)
	copy(rows, s.rows)
	for bucket, start := 0, uint32(0); largest > few && shift > 0 && bucket < len(ends); bucket++ {
		if end := ends[bucket]; end-start > few {
			s.spread(keys[start:end], rows[start:end])
		}
		start = ends[bucket]
	}
	s.ends = s.ends[:below]
}

// SortThen is [Sorter.Sort] for keys that may not tell all rows apart: untie orders each
// run of those that tie, and may overwrite their keys.
func (s *Sorter) SortThen(keys []uint64, rows []uint32, untie func(keys []uint64, rows []uint32)) {
	s.Sort(keys, rows)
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

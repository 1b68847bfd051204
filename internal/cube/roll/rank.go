package roll

import (
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// A ranker sorts small numbers and drops repeats, by marking them in a bitmap.
type ranker struct {
	words   cube.Bitset
	used    cube.Bitset // which words have a bit
	before  []uint32    // by word, the rank of its first number
	visited []uint32
	ranks   []uint32 // by number
}

// rank appends the different numbers to sorted, in order, and replaces each
// number by its position there. All are below size. So 7, 3, 7 append 3, 7 to an
// empty list, and become 1, 0, 1.
func (r *ranker) rank(numbers []uint32, size int, sorted []uint32) []uint32 {
	first := len(sorted)
	switch {
	case len(numbers) == 0:
		return sorted
	case size == 1:
		for i := range numbers {
			numbers[i] = uint32(first)
		}
		return append(sorted, 0)
	case rising(numbers):
		sorted, added := mem.Extend(sorted, len(numbers))
		for i, number := range numbers {
			added[i], numbers[i] = number, uint32(first+i)
		}
		return sorted
	case size <= 1<<15 && size/64 <= 2*len(numbers):
		return r.rankByTable(numbers, size, sorted)
	case size/(64*64) > 8*len(numbers): // too few to pay for a walk over the bitmap
		sorted = append(sorted, numbers...)
		slices.Sort(sorted[first:])
		distinct := slices.Compact(sorted[first:])
		for i, number := range numbers {
			at, _ := slices.BinarySearch(distinct, number)
			numbers[i] = uint32(first + at)
		}
		return sorted[:first+len(distinct)]
	}
	return r.rankByBitmap(numbers, size, sorted)
}

// rankOnce is [ranker.rank] in memory that follows the numbers, however far apart they are.
func rankOnce(numbers []uint32, size int) (sorted []uint32) {
	if size/64 <= len(numbers) {
		return new(ranker).rank(numbers, size, nil)
	}
	keys, rows := make([]uint64, len(numbers)), mem.AppendRange(nil, 0, len(numbers))
	for i, number := range numbers {
		keys[i] = uint64(number)
	}
	radix.Sort(keys, rows)
	for i, key := range keys {
		if i == 0 || key != keys[i-1] {
			sorted = append(sorted, uint32(key))
		}
		numbers[rows[i]] = uint32(len(sorted) - 1)
	}
	return sorted
}

func rising(numbers []uint32) bool {
	for i := 1; i < len(numbers); i++ {
		if numbers[i-1] >= numbers[i] {
			return false
		}
	}
	return true
}

func (r *ranker) makeRoom(size int) {
	if len(r.words)*64 < size {
		r.words = cube.NewBitset(size)
		r.used, r.before = cube.NewBitset(len(r.words)), make([]uint32, len(r.words))
	}
}

// rankByTable is for numbers that are many for their size.
func (r *ranker) rankByTable(numbers []uint32, size int, sorted []uint32) []uint32 {
	r.makeRoom(size)
	r.ranks = mem.Sized(r.ranks, size)
	words, ranks, next := r.words[:(size+63)/64], r.ranks, len(sorted)
	words.AddAll(numbers)
	sorted, _ = mem.Extend(sorted, min(size, len(numbers)))
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			number := 64*i + bits.TrailingZeros64(word)
			sorted[next], ranks[number] = uint32(number), uint32(next)
			next++
		}
	}
	clear(words)
	mem.Gather(numbers, ranks, numbers)
	return sorted[:next]
}

func (r *ranker) rankByBitmap(numbers []uint32, size int, sorted []uint32) []uint32 {
	r.makeRoom(size)
	words, used, before, visited := r.words, r.used[:(size+64*64-1)/(64*64)], r.before, r.visited[:0]
	for _, number := range numbers {
		words[number/64] |= 1 << (number % 64)
		used[number/(64*64)] |= 1 << (number / 64 % 64)
	}
	next := len(sorted)
	sorted, _ = mem.Extend(sorted, min(size, len(numbers)))
	for i, group := range used {
		for ; group != 0; group &= group - 1 {
			at := uint32(64*i + bits.TrailingZeros64(group))
			before[at], visited = uint32(next), append(visited, at)
			for word := words[at]; word != 0; word &= word - 1 {
				sorted[next] = 64*at + uint32(bits.TrailingZeros64(word))
				next++
			}
		}
	}
	for i, number := range numbers {
		numbers[i] = before[number/64] + uint32(bits.OnesCount64(words[number/64]&(1<<(number%64)-1)))
	}
	for _, at := range visited {
		words[at] = 0
	}
	clear(used)
	r.visited = visited
	return sorted[:next]
}

package cube

import (
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/huge"
	"github.com/marrow-olap/marrow/internal/radix"
)

// suffixes number the endings of a set of keys. The endings from column k on
// are numbered densely and in their order, so one 32-bit number stands for
// an ending however wide it is, and comparing numbers compares endings.
type suffixes []suffixColumn

type suffixColumn struct {
	head []uint32 // the code that each ending starts with
	tail []uint32 // the number of the rest of it, in the next column
}

// count is how many endings there are from a column on.
func (s suffixes) count(column int) int {
	if column == len(s) {
		return 1
	}
	return len(s[column].head)
}

// sortKeys radix-sorts n keys, a column per pass from the last to the first. It
// returns the rows in order, and for each of those the number of its whole key.
// Sizes are above every code of their column.
func sortKeys(columns [][]uint32, sizes []int, n int, stop func() bool) (s suffixes, rows, numbers []uint32) {
	type entry struct{ row, ending uint32 }
	sorted, spare := huge.Make[entry](n), huge.Make[entry](n)
	for row := range sorted {
		sorted[row].row = uint32(row)
	}
	s = make(suffixes, len(columns))
	var inOrder [1024]uint32
	for k := len(columns) - 1; k >= 0 && !stop(); k-- {
		digits, codes := columns[k][:n], []uint32(nil)
		if sizes[k] > 2*n { // far more buckets than keys
			digits = slices.Clone(digits)
			codes = new(ranker).rank(digits, sizes[k], nil)
		} else {
			codes = Sequence(sizes[k])
		}
		ends := radix.Starts(digits, len(codes))
		for some := range slices.Chunk(sorted, len(inOrder)) {
			for i, e := range some { // alone in their loop, these cache misses overlap
				inOrder[i] = digits[e.row]
			}
			for i, e := range some {
				end := &ends[inOrder[i]]
				spare[*end] = e
				*end++
			}
		}
		sorted, spare = spare, sorted

		most := min(n, len(codes)*s.count(k+1))
		head, tail, number, start := huge.Make[uint32](most), huge.Make[uint32](most), -1, uint32(0)
		for digit, end := range ends {
			code, last := codes[digit], uint32(Omitted)
			for i := range sorted[start:end] {
				e := &sorted[start:end][i]
				number += int(min(e.ending^last, 1))
				head[number], tail[number] = code, e.ending
				last, e.ending = e.ending, uint32(number)
			}
			start = end
		}
		s[k] = suffixColumn{head[:number+1], tail[:number+1]}
	}
	rows, numbers = huge.Make[uint32](n), huge.Make[uint32](n)
	for i, e := range sorted {
		rows[i], numbers[i] = e.row, e.ending
	}
	return s, rows, numbers
}

// A ranker sorts small numbers and drops repeats, by marking them in a bitmap.
type ranker struct {
	words   bitset
	used    bitset   // which words have a bit
	before  []uint32 // by word, the rank of its first number
	visited []uint32
	ranks   []uint32 // by number
}

// rank appends the different numbers to sorted, in order, and replaces each
// number by its position there. All are below size.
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
		sorted, added := extend(sorted, len(numbers))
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
		r.words = newBitset(size)
		r.used, r.before = newBitset(len(r.words)), make([]uint32, len(r.words))
	}
}

// rankByTable is for numbers that are many for their size.
func (r *ranker) rankByTable(numbers []uint32, size int, sorted []uint32) []uint32 {
	r.makeRoom(size)
	r.ranks = huge.Sized(r.ranks, size)
	words, ranks, next := r.words[:(size+63)/64], r.ranks, len(sorted)
	words.addAll(numbers)
	sorted, _ = extend(sorted, min(size, len(numbers)))
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			number := 64*i + bits.TrailingZeros64(word)
			sorted[next], ranks[number] = uint32(number), uint32(next)
			next++
		}
	}
	clear(words)
	gather(numbers, ranks, numbers)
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
	sorted, _ = extend(sorted, min(size, len(numbers)))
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

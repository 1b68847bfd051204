package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// suffixes number the endings of a set of keys. The endings from column k on
// are numbered densely and in their order, so one 32-bit number stands for
// an ending however wide it is, and comparing numbers compares endings.
// The keys (0, 5), (1, 2) and (1, 5) end in 2 and 5, which get the numbers 0 and 1;
// the whole keys are then the heads 0, 1, 1 with the tails 1, 0, 1.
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

// A keySorter radix-sorts keys, a column per pass from the last to the first.
type keySorter struct {
	*problem
	parts int
	// The keys in their order so far: each one's row, and the number of its ending.
	rows, endings           []uint32
	spareRows, spareEndings []uint32
	digits                  []uint32
}

// sortKeys returns the rows of n keys in order, and for each of those the number
// of its whole key. Sizes are above every code of their column.
func (p *problem) sortKeys(columns [][]uint32, sizes []int, n int) (s suffixes, rows, numbers []uint32, err error) {
	const leastPart = 1 << 15
	column := func() []uint32 { return mem.Make[uint32](n) }
	k := &keySorter{p, max(1, min(p.workers, n/leastPart)), mem.AppendRange(column()[:0], 0, n), column(), column(), column(), column()}
	s = make(suffixes, len(columns))
	for i := len(columns) - 1; i >= 0; i-- {
		digits, codes := columns[i][:n], []uint32(nil)
		if sizes[i] > 2*n { // far more buckets than keys
			digits = slices.Clone(digits)
			codes = rankOnce(digits, sizes[i])
		} else {
			codes = cube.Sequence(sizes[i])
		}
		ends, err := k.distribute(digits, len(codes))
		if err == nil {
			s[i], err = k.number(codes, ends)
		}
		if err != nil {
			return nil, nil, nil, err
		}
	}
	return s, k.rows, k.endings, nil
}

// inParts does something for equal parts of the keys, all at once.
func (k *keySorter) inParts(do func(part, from, to int)) error {
	return parallel.Each(k.ctx, k.parts, k.parts, func(_, part int) error {
		do(part, len(k.rows)*part/k.parts, len(k.rows)*(part+1)/k.parts)
		return nil
	})
}

// distribute sorts the keys by a digit for each row, and returns where each digit's keys end.
func (k *keySorter) distribute(digits []uint32, size int) (ends []uint32, err error) {
	next := make([][]uint32, k.parts) // by part and digit, where its next key goes
	if err := k.inParts(func(part, from, to int) {
		counts := make([]uint32, size)
		for _, digit := range mem.Gather(k.digits[from:to], digits, k.rows[from:to]) {
			counts[digit]++
		}
		next[part] = counts
	}); err != nil {
		return nil, err
	}
	total := uint32(0)
	for digit := range size {
		for _, counts := range next {
			counts[digit], total = total, total+counts[digit]
		}
	}
	err = k.inParts(func(part, from, to int) {
		next, rows, endings, toRows, toEndings := next[part], k.rows[from:to], k.endings[from:to], k.spareRows, k.spareEndings
		for i, digit := range k.digits[from:to] {
			at := next[digit]
			toRows[at], toEndings[at], next[digit] = rows[i], endings[i], at+1
		}
	})
	k.rows, k.spareRows, k.endings, k.spareEndings = k.spareRows, k.rows, k.spareEndings, k.endings
	return next[k.parts-1], err
}

// number gives each key the number of its ending with one more code before it.
func (k *keySorter) number(codes, ends []uint32) (column suffixColumn, err error) {
	// A part takes the whole of each digit that ends within it.
	eachDigit := func(from, to int, do func(code uint32, endings []uint32)) {
		digit, _ := slices.BinarySearch(ends, uint32(from+1))
		start := uint32(0)
		if digit > 0 {
			start = ends[digit-1]
		}
		for ; digit < len(ends) && int(ends[digit]) <= to; digit++ {
			do(codes[digit], k.endings[start:ends[digit]])
			start = ends[digit]
		}
	}
	firsts := make([]int, k.parts+1)
	if err := k.inParts(func(part, from, to int) {
		distinct := 0
		eachDigit(from, to, func(_ uint32, endings []uint32) {
			last, count := uint32(cube.Omitted), 0
			for _, ending := range endings {
				count, last = count+int(min(ending^last, 1)), ending
			}
			distinct += count
		})
		firsts[part+1] = distinct
	}); err != nil {
		return column, err
	}
	for part := range k.parts {
		firsts[part+1] += firsts[part]
	}
	head, tail := mem.Make[uint32](firsts[k.parts]), mem.Make[uint32](firsts[k.parts])
	return suffixColumn{head, tail}, k.inParts(func(part, from, to int) {
		latest := firsts[part] - 1
		eachDigit(from, to, func(code uint32, endings []uint32) {
			last, number := uint32(cube.Omitted), latest
			for i, ending := range endings {
				number += int(min(ending^last, 1))
				head[number], tail[number], endings[i], last = code, ending, uint32(number), ending
			}
			latest = number
		})
	})
}

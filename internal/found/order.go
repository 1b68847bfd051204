package found

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
)

// An entry is a member with a key that decides most comparisons, which saves fetching its text.
type entry struct {
	key    uint64
	member uint32
}

// A sorter orders members by their steps.
type sorter struct {
	steps []string
	spare []entry
}

// siblings orders each parent's children: by value if all are numbers, else by
// code point, and the blank one last.
func (t *tree) siblings() []uint32 {
	entries := make([]entry, len(t.ids)-1)
	for i := range entries {
		entries[i] = entry{uint64(t.parents[i+1]), uint32(i + 1)}
	}
	s := sorter{t.steps, make([]entry, len(entries))}
	s.sort(entries, s.sortFamily)
	order := make([]uint32, len(entries))
	for i, e := range entries {
		order[i] = e.member
	}
	return order
}

func (s sorter) sortFamily(family []entry) {
	if i := slices.IndexFunc(family, func(e entry) bool { return s.steps[e.member] == Blank }); i >= 0 {
		last := len(family) - 1
		family[i], family[last] = family[last], family[i]
		family = family[:last]
	}
	for i, e := range family {
		var isNumber bool
		if family[i].key, isNumber = numberKey(s.steps[e.member]); !isNumber {
			s.sortTexts(family, 0)
			return
		}
	}
	s.sort(family, func(near []entry) {
		slices.SortFunc(near, func(a, b entry) int {
			x, y := s.steps[a.member], s.steps[b.member]
			return cmp.Or(compareNumbers(x, y), strings.Compare(x, y))
		})
	})
}

// sortTexts orders texts that agree in their first bytes, by the next eight.
func (s sorter) sortTexts(entries []entry, agreed int) {
	const longest = 256 // bounds the recursion
	if agreed >= longest {
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(s.steps[a.member], s.steps[b.member]) })
		return
	}
	for i, e := range entries {
		var next [8]byte
		step := s.steps[e.member]
		copy(next[:], step[min(agreed, len(step)):])
		entries[i].key = binary.BigEndian.Uint64(next[:])
	}
	s.sort(entries, func(tied []entry) { s.sortTexts(tied, agreed+8) })
}

// sort orders entries by key, and has those with the same key put in order by untie.
func (s sorter) sort(entries []entry, untie func([]entry)) {
	var differing uint64
	for _, e := range entries {
		differing |= e.key ^ entries[0].key
	}
	const few = 48
	switch {
	case len(entries) < 2:
	case differing == 0:
		untie(entries)
	case len(entries) > few:
		for _, bucket := range s.partition(entries, max(0, bits.Len64(differing)-8)) {
			s.sort(bucket, untie)
		}
	default:
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
		for first, end := 0, 0; first < len(entries); first = end {
			for end < len(entries) && entries[end].key == entries[first].key {
				end++
			}
			s.sort(entries[first:end], untie)
		}
	}
}

// partition orders entries by eight bits of their keys, and returns those of each value.
func (s sorter) partition(entries []entry, shift int) (buckets [256][]entry) {
	var sizes [256]int
	for _, e := range entries {
		sizes[byte(e.key>>shift)]++
	}
	spare := s.spare[:copy(s.spare, entries)]
	for i, size := range sizes {
		buckets[i], entries = entries[:0], entries[size:]
	}
	for _, e := range spare {
		bucket := &buckets[byte(e.key>>shift)]
		*bucket = append(*bucket, e)
	}
	return buckets
}

// numberKey returns a key that never falls as the number rises.
func numberKey(s string) (key uint64, ok bool) {
	value, err := decimal.Parse(s)
	if err != nil {
		return 0, false
	}
	key = math.Float64bits(value.Float64())
	if value.Sign() < 0 {
		return ^key, true
	}
	return key | 1<<63, true
}

// compareNumbers orders two texts that are known to be numbers.
func compareNumbers(a, b string) int {
	x, _ := decimal.Parse(a)
	y, _ := decimal.Parse(b)
	return x.Cmp(y)
}

package implied

import (
	"cmp"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// siblings orders each parent's children, the blank one last.
func (t *tree) siblings() []uint32 {
	members, keys := make([]uint32, len(t.ids)-1), make([]uint64, len(t.ids)-1)
	for i := range members {
		members[i], keys[i] = uint32(i+1), uint64(t.parents[i+1])
	}
	s := sorter{fetch: func(buffer []string, members []uint32) []string {
		buffer = mem.Gather(buffer, t.steps, members)
		mem.PrefetchStrings(buffer)
		return buffer
	}}
	radix.SortThen(keys, members, func(keys []uint64, family []uint32) {
		if i := slices.IndexFunc(family, func(m uint32) bool { return t.steps[m] == Blank }); i >= 0 {
			last := len(family) - 1
			family[i], family[last] = family[last], family[i]
			keys, family = keys[:last], family[:last]
		}
		s.sort(keys, family, 0)
	})
	return members
}

// A sorter orders members by value if all are numbers, and else by code point. It goes by keys
// that decide most comparisons, which saves fetching the texts. It is for one worker.
type sorter struct {
	// fetch returns the texts of some members, in the memory of buffer, and starts to fetch their bytes.
	fetch func(buffer []string, members []uint32) []string
	texts []string
	keys  []uint64
	pair  [2]uint32
	radix radix.Sorter
	_     [64]byte // keeps workers off each other's cache lines
}

// sort skips the first so many bytes, which all the texts share. It overwrites the keys, of
// which there is one for each member.
func (s *sorter) sort(keys []uint64, members []uint32, skip int) {
	if s.numberKeys(keys, members, skip) {
		s.sortNumbers(keys, members, skip)
	} else {
		s.sortTexts(keys, members, skip)
	}
}

// each visits the texts of some members, for as long as visit says so, and reports whether it did to the end.
func (s *sorter) each(members []uint32, visit func(i int, text string) bool) bool {
	for first := 0; first < len(members); first += mem.Stretch {
		s.texts = s.fetch(s.texts, members[first:min(first+mem.Stretch, len(members))])
		for i, text := range s.texts {
			if !visit(first+i, text) {
				return false
			}
		}
	}
	return true
}

// numberKeys reports whether all the texts are numbers, and then leaves keys that rise with them.
func (s *sorter) numberKeys(keys []uint64, members []uint32, skip int) bool {
	return s.each(members, func(i int, text string) bool {
		if len(text) == skip || text[skip] > '9' { // which spares the making of an error
			return false
		}
		value, err := decimal.Parse(text[skip:])
		keys[i] = radix.FloatKey(value.Float64())
		return err == nil
	})
}

func (s *sorter) sortNumbers(keys []uint64, members []uint32, skip int) {
	s.radix.SortThen(keys, members, func(_ []uint64, near []uint32) {
		s.sortBy(near, func(a, b string) int { return cmp.Or(compareNumbers(a[skip:], b[skip:]), strings.Compare(a, b)) })
	})
}

// sortTexts orders texts that agree in their first so many bytes, by the next eight.
func (s *sorter) sortTexts(keys []uint64, members []uint32, agreed int) {
	const few, longest = 4, 256 // the latter bounds the recursion
	if len(members) <= few || agreed >= longest {
		s.sortBy(members, strings.Compare)
		return
	}
	s.textKeys(keys, members, agreed)
	s.sortKeyedTexts(keys, members, agreed)
}

func (s *sorter) textKeys(keys []uint64, members []uint32, agreed int) {
	s.each(members, func(i int, text string) bool {
		next, key := text[min(agreed, len(text)):min(agreed+8, len(text))], uint64(0)
		for at := range len(next) {
			key |= uint64(next[at]) << ((56 - 8*at) & 63)
		}
		keys[i] = key
		return true
	})
}

func (s *sorter) sortKeyedTexts(keys []uint64, members []uint32, agreed int) {
	s.radix.SortThen(keys, members, func(keys []uint64, tied []uint32) { s.sortTexts(keys, tied, agreed+8) })
}

func (s *sorter) sortBy(members []uint32, compare func(a, b string) int) {
	slices.SortFunc(members, func(a, b uint32) int {
		s.pair = [2]uint32{a, b}
		s.texts = s.fetch(s.texts, s.pair[:])
		return compare(s.texts[0], s.texts[1])
	})
}

// compareNumbers orders two texts that are known to be numbers.
func compareNumbers(a, b string) int {
	x, _ := decimal.Parse(a)
	y, _ := decimal.Parse(b)
	return x.Cmp(y)
}

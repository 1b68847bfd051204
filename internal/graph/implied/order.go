package implied

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// siblings orders each parent's children: by value if all are numbers, else by
// code point, and the blank one last.
func (t *tree) siblings() []uint32 {
	members, keys := make([]uint32, len(t.ids)-1), make([]uint64, len(t.ids)-1)
	for i := range members {
		members[i], keys[i] = uint32(i+1), uint64(t.parents[i+1])
	}
	radix.SortThen(keys, members, t.sortFamily)
	return members
}

// sortFamily sorts by keys that decide most comparisons, which saves fetching the texts.
func (t *tree) sortFamily(keys []uint64, family []uint32) {
	if i := slices.IndexFunc(family, func(m uint32) bool { return t.steps[m] == Blank }); i >= 0 {
		last := len(family) - 1
		family[i], family[last] = family[last], family[i]
		keys, family = keys[:last], family[:last]
	}
	for i, m := range family {
		value, err := decimal.Parse(t.steps[m])
		if err != nil {
			t.sortTexts(keys, family, 0)
			return
		}
		keys[i] = radix.FloatKey(value.Float64())
	}
	radix.SortThen(keys, family, func(_ []uint64, near []uint32) {
		slices.SortFunc(near, func(a, b uint32) int {
			return cmp.Or(compareNumbers(t.steps[a], t.steps[b]), strings.Compare(t.steps[a], t.steps[b]))
		})
	})
}

// sortTexts orders texts that agree in their first bytes, by the next eight.
func (t *tree) sortTexts(keys []uint64, members []uint32, agreed int) {
	const few, longest = 16, 256 // the latter bounds the recursion
	if len(members) <= mem.Stretch && mem.Uncached(t.steps) {
		t.texts = mem.Gather(t.texts, t.steps, members)
		mem.PrefetchStrings(t.texts)
	}
	if len(members) <= few || agreed >= longest {
		slices.SortFunc(members, func(a, b uint32) int { return strings.Compare(t.steps[a], t.steps[b]) })
		return
	}
	for i, m := range members {
		var next [8]byte
		copy(next[:], t.steps[m][min(agreed, len(t.steps[m])):])
		keys[i] = binary.BigEndian.Uint64(next[:])
	}
	radix.SortThen(keys, members, func(keys []uint64, tied []uint32) { t.sortTexts(keys, tied, agreed+8) })
}

// compareNumbers orders two texts that are known to be numbers.
func compareNumbers(a, b string) int {
	x, _ := decimal.Parse(a)
	y, _ := decimal.Parse(b)
	return x.Cmp(y)
}

package csv

import (
	"slices"

	"github.com/marrow-olap/marrow/query"
)

// findChanges fills p.changed. A block's first row changes every key.
func (p *part) findChanges(block *query.Block) {
	changed := slices.Grow(p.changed[:0], block.Len)[:block.Len]
	last := steadyKeys(block, len(p.keys))
	p.steady, p.prefix = last, p.prefix[:0]
	for row := range changed {
		changed[row] = int32(last)
	}
	for key := last - 1; key >= 0; key-- {
		markChanges(changed, block.Members[key][:block.Len], int32(key))
	}
	clear(changed[:min(1, block.Len)])
	p.changed = changed
}

// steadyKeys counts the keys before the last, or before the first that changes in each of a few rows.
func steadyKeys(block *query.Block, keys int) (count int) {
	const samples = 16
	changes := func(members []uint32) bool {
		for sample := 1; sample <= samples; sample++ {
			if row := sample * (block.Len - 1) / samples; row < 1 || members[row] == members[row-1] {
				return false
			}
		}
		return true
	}
	for count < keys-1 && !changes(block.Members[count]) {
		count++
	}
	return count
}

func markChanges(changed []int32, members []uint32, key int32) {
	const stride = 64 // rows that are passed over with one comparison
	for from := 1; from < len(members); from += stride {
		some := members[from:min(from+stride, len(members))]
		if len(some) == stride && *(*[stride]uint32)(some) == *(*[stride]uint32)(members[from-1:]) {
			continue
		}
		previous, marks := members[from-1], changed[from:][:len(some)]
		for i, member := range some {
			mark := marks[i]
			if member != previous {
				mark = key
			}
			marks[i], previous = mark, member
		}
	}
}

// renewPrefix keeps the keys that a row shares with the one before, and writes the others.
func (p *part) renewPrefix(block *query.Block, row int) {
	from, last := int(p.changed[row]), p.steady
	prefix := p.prefix[:p.ends[from]]
	for key := from; key < last; key++ {
		prefix = appendText(prefix, p.keys[key].text(block.Members[key][row]))
		p.ends[key+1] = len(prefix)
	}
	p.prefix, p.changed[row] = prefix, int32(last)
}

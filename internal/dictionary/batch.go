package dictionary

import (
	"encoding/binary"

	"github.com/marrow-olap/marrow/internal/huge"
)

// Slack is how many bytes [Table.AddAll] likes to have after the end of a key.
const Slack = 16

// A Span is the bytes from Start up to End.
type Span struct{ Start, End uint32 }

// AddAll is [Table.Add] for many keys within data, and several times as fast. It
// writes an id for each span. The new ones are those from the earlier Len on.
func (t *Table) AddAll(data []byte, spans []Span, ids []uint32) {
	if t.slots == nil {
		t.grow()
	}
	for len(spans) > 0 {
		count := min(len(spans), run)
		if findFirst(t, data, spans[:count], ids[:count])&missed != 0 {
			t.warm(data, spans[:count], ids)
			for i, span := range spans[:count] {
				if ids[i]&missed != 0 {
					ids[i], _ = t.Add(data[span.Start:span.End])
				}
			}
		}
		spans, ids = spans[count:], ids[count:]
	}
}

// In short runs, a key that is new is soon found by the quick way.
const run = 256

const missed = 1 << 31

// warm brings into the cache what the slow way will read for the missed keys of a
// run: their slots, then their words, then their bytes. Each waits for the one
// before, so a large table would otherwise stall three times for every key.
func (t *Table) warm(data []byte, spans []Span, ids []uint32) {
	if !huge.Uncached(t.keys) {
		return
	}
	var places, tags [run]uint32
	count, mask := 0, uint32(len(t.slots)-1)
	for i, span := range spans {
		if ids[i]&missed != 0 {
			hash := wordsOf(data[span.Start:span.End]).hash()
			places[count], tags[count] = uint32(hash)&mask, t.tag(hash)
			count++
		}
	}
	huge.Prefetch(t.slots, places[:count], 1)
	for i, slot := range places[:count] {
		for t.slots[slot] != 0 && t.slots[slot]^tags[i] > mask {
			slot = (slot + 1) & mask
		}
		places[i] = t.slots[slot] & mask
	}
	huge.Prefetch(t.keys, places[:count], 1)
	if huge.Uncached(t.long) {
		const unit = 16 // so that 32 bits reach far enough
		for i, index := range places[:count] {
			places[i] = uint32(t.keys[index].high / unit)
		}
		huge.Prefetch(t.long, places[:count], unit)
	}
}

// findFirstPortable finds the short keys that are in their first slot, and marks the
// others as missed. It returns all the ids or-ed together. No branch and no
// address of a store waits for the table, so the cache misses of a large one overlap.
func findFirstPortable(t *Table, data []byte, spans []Span, ids []uint32) (all uint32) {
	slots, keys, mask := t.slots, t.keys, uint32(len(t.slots)-1)
	for i, span := range spans {
		id := uint32(missed)
		if start, length := int(span.Start), span.End-span.Start; length <= longestShort && start+Slack <= len(data) {
			padded, keep := data[start:start+Slack], &masks[length]
			w := words{
				binary.LittleEndian.Uint64(padded) & keep.low,
				binary.LittleEndian.Uint64(padded[8:])&keep.high | uint64(length)<<56,
			}
			index := slots[uint32(w.hash())&mask] & mask
			differs := (keys[index].low ^ w.low) | (keys[index].high ^ w.high)
			id = (index - 1) | uint32((differs|-differs)>>32)&missed
		}
		ids[i] = id
		all |= id
	}
	return all
}

// masks[n] keeps the first n of sixteen bytes.
var masks = func() (table [longestShort + 1]words) {
	for n := range table {
		table[n] = words{1<<(8*n) - 1, 1<<(8*max(0, n-8)) - 1}
	}
	return table
}()

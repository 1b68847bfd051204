package dictionary

import (
	"encoding/binary"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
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
		if t.findMost(data, spans[:count], ids[:count])&missed != 0 {
			t.addMissed(data, spans[:count], ids)
		}
		spans, ids = spans[count:], ids[count:]
	}
}

func (t *Table) addMissed(data []byte, spans []Span, ids []uint32) {
	for i, span := range spans {
		if ids[i]&missed != 0 {
			ids[i], _ = t.Add(data[span.Start:span.End])
		}
	}
}

// In short runs, a key that is new is soon found by the quick way.
const run = 256

const missed = 1 << 31

// findMost finds most keys of a run, and marks the others as missed. Its
// result has that mark if any id does.
func (t *Table) findMost(data []byte, spans []Span, ids []uint32) (all uint32) {
	if mem.Uncached(t.keys) || 4*t.long.keys > len(t.keys) {
		return t.findInStages(data, spans, ids)
	}
	return findFirst(t, data, spans, ids)
}

// findInStages is for many keys, or long ones. It fetches the slots of all, and then
// their keys. The one waits for the other, so going key by key would stall twice for each.
func (t *Table) findInStages(data []byte, spans []Span, ids []uint32) (all uint32) {
	var sought [run]words
	var places, tags, short, long [run]uint32
	slots, keys, mask := t.slots, t.keys, uint32(len(t.slots)-1)
	shorts, longs := 0, 0
	for i, span := range spans {
		ids[i] = missed
		if span.End-span.Start > longestShort {
			long[longs] = uint32(i)
			longs++
			continue
		}
		w, ok := paddedWords(data, span)
		if !ok {
			w = wordsOf(data[span.Start:span.End])
		}
		hash := w.hash()
		short[shorts], sought[shorts] = uint32(i), w
		places[shorts], tags[shorts] = uint32(hash)&mask, uint32(hash>>32)&^mask
		shorts++
	}
	mem.Preload(slots, places[:shorts])
	if longs > 0 {
		all = t.long.findInStages(data, spans, long[:longs], ids)
	}
	for n, slot := range places[:shorts] {
		for slots[slot]^tags[n] > mask && slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		places[n] = slots[slot] & mask
	}
	mem.Preload(keys, places[:shorts])
	for n, index := range places[:shorts] {
		if keys[index] == sought[n] {
			ids[short[n]] = index - 1
		} else {
			all = missed
		}
	}
	return all
}

// paddedWords is wordsOf without its branches, for a short key that has [Slack].
func paddedWords(data []byte, span Span) (w words, ok bool) {
	length := span.End - span.Start
	if data = data[span.Start:]; length > longestShort || len(data) < Slack {
		return w, false
	}
	keep := &masks[length]
	return words{binary.LittleEndian.Uint64(data) & keep.low, binary.LittleEndian.Uint64(data[8:])&keep.high | uint64(length)<<56}, true
}

// findFirstPortable finds the short keys that are in their first slot. No branch
// and no address of a store waits for the table.
func findFirstPortable(t *Table, data []byte, spans []Span, ids []uint32) (all uint32) {
	slots, keys, mask := t.slots, t.keys, uint32(len(t.slots)-1)
	for i, span := range spans {
		id := uint32(missed)
		if w, ok := paddedWords(data, span); ok {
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

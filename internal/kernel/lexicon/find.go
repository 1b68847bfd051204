package lexicon

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
)

const (
	// run is how many keys are looked up before the new ones among them are added.
	run = 512
	// step is how many keys a stage takes at a time. Finding one among 2M UUIDs takes 45 ns at 4, and 30 from 16 on.
	step = 32
	// groupSlots are looked at together. A key's search starts at the first slot of a group.
	groupSlots = 4
)

// FindAll writes the id of each key, and reports whether none is [Absent].
func (t *Table) FindAll(keys dictionary.Keys, ids []uint32) (all bool) {
	t.growing.RLock()
	defer t.growing.RUnlock()
	if t.slots == nil {
		clear(ids[:len(keys.Spans)])
		return len(keys.Spans) == 0
	}
	var hashes [run]uint64
	data := withSlack(keys.Data)
	all = true
	for spans := range slices.Chunk(keys.Spans, run) {
		all = t.findRun(data, spans, hashes[:], ids) && all
		ids = ids[len(spans):]
	}
	return all
}

// withSlack lets a whole block be read from the start of any key.
func withSlack(data []byte) []byte { return slices.Grow(data, blockBytes) }

// findRun takes keys through three stages, each of which starts to fetch what the next one needs.
// They take turns on a few keys, so that the processor has work while it waits for memory:
//
//	hash     keys 64 to 95   and fetch their slots
//	locate   keys 32 to 63   and fetch the keys that their slots name
//	compare  keys  0 to 31
func (t *Table) findRun(data []byte, spans []dictionary.Span, hashes []uint64, ids []uint32) (all bool) {
	differ := false
	var located, compared int
	for hashed := 0; compared < len(spans); {
		next := min(hashed+step, len(spans))
		hashKeys(data, spans[hashed:next], hashes[hashed:next], t.slots)
		locate(hashes[located:hashed], ids[located:hashed], t.slots, t.pages)
		differ = compare(data, spans[compared:located], ids[compared:located], t.pages) || differ
		compared = located
		located = hashed
		hashed = next
	}
	all = true
	for i := 0; differ && i < len(spans); i++ {
		if ids[i] == mistaken {
			_, ids[i] = t.probe(data[spans[i].Start:spans[i].End], hashes[i])
		}
		all = all && ids[i] != Absent
	}
	return all
}

// mistaken stands for the id of another key that has the same tag.
const mistaken = 1

func home(slots []uint32, hash uint64) uint32 {
	return uint32(hash) & uint32(len(slots)-groupSlots)
}

func tag(slots []uint32, hash uint64) uint32 { return uint32(hash>>32) &^ uint32(len(slots)-1) }

// seek returns the first slot from one on that is free or has the tag of a hash, and the id in it.
func seek(slots []uint32, from uint32, hash uint64) (slot, id uint32) {
	mask := uint32(len(slots) - 1)
	for slot = from & mask; ; slot = (slot + 1) & mask {
		held := atomic.LoadUint32(&slots[slot])
		if held == 0 || held&^mask == tag(slots, hash) {
			return slot, held & mask
		}
	}
}

// probe returns a key's id, or else the free slot for it.
func (t *Table) probe(key []byte, hash uint64) (slot, id uint32) {
	for slot = home(t.slots, hash); ; slot++ {
		slot, id = seek(t.slots, slot, hash)
		if id == Absent || string(t.pages[id/pageIDs].key(id)) == string(key) {
			return slot, id
		}
	}
}

var seed = maphash.MakeSeed()

func hashPortable(data []byte, spans []dictionary.Span, hashes []uint64) {
	for i, span := range spans {
		hashes[i] = maphash.Bytes(seed, data[span.Start:span.End])
	}
}

// locatePortable writes the first id that has the tag of each hash.
func locatePortable(hashes []uint64, ids, slots []uint32) {
	for i, hash := range hashes {
		_, ids[i] = seek(slots, home(slots, hash), hash)
	}
}

// comparePortable marks the ids that are mistaken, and reports whether any is that or absent.
func comparePortable(data []byte, spans []dictionary.Span, ids []uint32, pages []page) (differ bool) {
	for i, id := range ids {
		if id == Absent || string(pages[id/pageIDs].key(id)) != string(data[spans[i].Start:spans[i].End]) {
			ids[i] = min(id, mistaken)
			differ = true
		}
	}
	return differ
}

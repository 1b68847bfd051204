// Package dictionary numbers byte strings in the order in which they appear.
//
// A key of up to 15 bytes is held and compared as two machine words, so finding
// it takes a multiplication, two loads and no pointer. A longer key takes two loads too:
// its slot has the address of its bytes. The garbage collector scans neither.
//
//	slots       | 0 | tag, 1 | 0 | 0 | …
//	keys        | none | "Lyon", 4 | hash, address | …
//	long.slots  | 0 | 0 | tag, address | 0 | …
//	long.pages  | id 1, 20, "Villefranche-sur-Mer" | …
package dictionary

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Table gives each distinct key an id, counting from 0. The zero value is
// empty. It is for one goroutine at a time.
type Table struct {
	// slots is an open-addressed index of the short keys, in which 0 is free. The bits
	// that an index cannot need hold part of the hash, to save looking at keys.
	slots []uint32
	// keys[id+1] is the key of an id; keys[0] matches nothing.
	keys []words
	long store
}

// words holds a short key's bytes, with its length in the last. For a long key,
// low is its hash, and high is isLong plus its address in Table.long.
type words struct{ low, high uint64 }

const (
	longestShort = 15
	isLong       = 1 << 63
	spice        = 0x9e3779b97f4a7c15 // odd, and without a pattern in its bits
)

var (
	salt   = rand.Uint64()
	pepper = rand.Uint64()
)

func (w words) hash() uint64 {
	high, low := bits.Mul64(w.low^salt, w.high^spice)
	return bits.RotateLeft64((high^low)*spice, 32)
}

// wordsOf is for a short key.
func wordsOf(key []byte) words {
	n, le := len(key), binary.LittleEndian
	w := words{high: uint64(n) << 56}
	switch { // overlapping loads, which stay within the key
	case n >= 8:
		w.low = le.Uint64(key)
		w.high |= le.Uint64(key[n-8:]) >> uint(8*(16-n))
	case n >= 4:
		w.low = uint64(le.Uint32(key)) | uint64(le.Uint32(key[n-4:]))<<uint(8*(n-4))
	case n > 0:
		w.low = uint64(key[0]) | uint64(key[n/2])<<uint(8*(n/2)) | uint64(key[n-1])<<uint(8*(n-1))
	}
	return w
}

// Len is the number of keys.
func (t *Table) Len() int { return max(0, len(t.keys)-1) }

// Size is about how many bytes the table holds.
func (t *Table) Size() int {
	return 4*len(t.slots) + 16*cap(t.keys) + 8*len(t.long.slots) + t.long.size
}

// AppendKey adds the key of an id to dst.
func (t *Table) AppendKey(dst []byte, id uint32) []byte {
	w := t.keys[id+1]
	if w.high >= isLong {
		_, key := t.long.entry(w.high)
		return append(dst, key...)
	}
	end := len(dst) + int(w.high>>56)
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, w.low), w.high)[:end]
}

// Find returns the id of a key, if it has one. It changes nothing, so any number
// of goroutines may call it while none adds.
func (t *Table) Find(key []byte) (id uint32, found bool) {
	if t.slots == nil {
		return 0, false
	}
	if len(key) > longestShort {
		_, id, found = t.long.probe(hashLong(key), key)
		return id, found
	}
	_, index := t.probe(wordsOf(key))
	return index - 1, index != 0
}

// Add returns the id of a key, giving it the next one if it is new.
func (t *Table) Add(key []byte) (id uint32, isNew bool) {
	if t.slots == nil {
		t.grow()
	}
	if len(key) > longestShort {
		return t.addLong(key)
	}
	if len(t.keys) > room(len(t.slots)) {
		t.grow()
	}
	w := wordsOf(key)
	slot, index := t.probe(w)
	if index != 0 {
		return index - 1, false
	}
	t.slots[slot] = uint32(len(t.keys)) | t.tag(w.hash())
	return t.number(w), true
}

// number gives the next id.
func (t *Table) number(w words) uint32 {
	t.keys = append(mem.Reserve(t.keys, len(t.keys)+1), w)
	return uint32(len(t.keys) - 2)
}

func (t *Table) tag(hash uint64) uint32 { return uint32(hash>>32) &^ uint32(len(t.slots)-1) }

// probe returns where a short key is in keys, or else 0 and the free slot for it.
func (t *Table) probe(w words) (slot, index uint32) {
	hash, mask := w.hash(), uint32(len(t.slots)-1)
	tag := t.tag(hash)
	for slot = uint32(hash) & mask; t.slots[slot] != 0; slot = (slot + 1) & mask {
		if index = t.slots[slot] ^ tag; index > mask {
			continue
		}
		if t.keys[index] == w {
			return slot, index
		}
	}
	return slot, 0
}

// room is how many keys so many slots take. Small tables stay nearly empty,
// which costs little and puts almost every key in its first slot.
func room(slots int) int {
	switch {
	case slots <= 1<<16:
		return slots / 32
	case slots <= 1<<19:
		return slots / 8
	}
	return slots / 2
}

// slotsFor returns how many slots have room for more than so many keys.
func slotsFor(keys int) int {
	size := 512
	for room(size) <= keys {
		size *= 2
	}
	return size
}

func (t *Table) grow() {
	if t.keys == nil {
		t.keys = []words{{high: isLong}}
	}
	size := slotsFor(len(t.keys))
	t.slots = mem.Make[uint32](size)
	t.keys = mem.Reserve(t.keys, room(size)+1)
	for first := 1; first < len(t.keys); first += run {
		t.place(first, min(first+run, len(t.keys)))
	}
}

// place gives a slot to each of the short keys from first up to end.
func (t *Table) place(first, end int) {
	var places, entries [run]uint32
	slots, mask, count := t.slots, uint32(len(t.slots)-1), 0
	for i, w := range t.keys[first:end] {
		hash := w.hash()
		places[count] = uint32(hash) & mask
		entries[count] = uint32(first+i) | t.tag(hash)
		count += mem.Bit(w.high < isLong)
	}
	mem.Preload(slots, places[:count])
	for i, slot := range places[:count] {
		for slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		slots[slot] = entries[i]
	}
}

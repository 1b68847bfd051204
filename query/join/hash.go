package join

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A hashTable holds keys and nothing else, since a key's slot is its group. A key's hash
// chooses a bucket, which is one cache line, and the key takes the first free slot from there on.
// A slot has its key's distance from noKey, and so is 0 where it is free.
type hashTable []uint64

const bucketSlots = 8

// newHashTable has room for that many keys. Once they are in, 2% are past their own bucket.
func newHashTable(keys int) hashTable {
	return mem.Make[uint64]((keys*7/4/bucketSlots + 1) * bucketSlots)
}

func held(key int64) uint64 { return uint64(key - noKey) }

func (h hashTable) key(slot uint32) int64 { return int64(h[slot]) + noKey }

const spice = 0x9e3779b97f4a7c15 // odd, and without a pattern in its bits

var salt = rand.Uint64()

// home is the first slot of a key's bucket.
func (h hashTable) home(held uint64) uint32 {
	high, low := bits.Mul64(held^salt, spice)
	bucket, _ := bits.Mul64((high^low)*spice, uint64(len(h)/bucketSlots))
	return uint32(bucket * bucketSlots)
}

// add takes the keys from the least on. Any number of workers may add at once.
func (h hashTable) add(keys []int64, least int64, slots []uint32) {
	for some := range slices.Chunk(keys, mem.Stretch) {
		for i, key := range some {
			slots[i] = h.home(held(key))
		}
		mem.Prefetch(h, slots[:len(some)], 1)
		for i, key := range some {
			if key >= least {
				slots[i] = h.claim(slots[i], held(key))
			} else {
				slots[i] = noSlot
			}
		}
		slots = slots[len(some):]
	}
}

func (h hashTable) claim(slot uint32, held uint64) uint32 {
	for {
		switch there := atomic.LoadUint64(&h[slot]); {
		case there == held, there == 0 && atomic.CompareAndSwapUint64(&h[slot], 0, held):
			return slot
		case there != 0:
			slot = h.after(slot)
		}
	}
}

func (h hashTable) after(slot uint32) uint32 {
	if int(slot) == len(h)-1 {
		return 0
	}
	return slot + 1
}

// noSlot is that of a key which the table does not have.
const noSlot = 1<<32 - 1

// findPortable writes the slot of each key, and reports whether all have one.
func (h hashTable) findPortable(keys []int64, slots []uint32) (all bool) {
	all = true
	for i, key := range keys {
		slots[i] = h.home(held(key))
	}
	for i, key := range keys {
		if i%mem.Stretch == 0 {
			mem.Prefetch(h, slots[i:min(i+mem.Stretch, len(keys))], 1)
		}
		slot := slots[i]
		for h[slot] != held(key) && h[slot] != 0 {
			slot = h.after(slot)
		}
		if h[slot] == 0 {
			slot, all = noSlot, false
		}
		slots[i] = slot
	}
	return all
}

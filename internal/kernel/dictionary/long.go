package dictionary

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A store holds the keys that do not fit their words, each after its id and its length.
// It grows by pages, so that no key is ever copied again.
type store struct {
	// A slot is 0, or the upper bits of a hash above an address: a page's number plus 1, and an offset.
	slots      []uint64
	pages      [][]byte
	keys, size int
}

const (
	headerBytes = 8
	offsetBits  = 22
	addressBits = 40
	addressMask = 1<<addressBits - 1
)

func (t *Table) addLong(key []byte) (id uint32, isNew bool) {
	s := &t.long
	if s.keys >= room(len(s.slots)) {
		s.grow(t.keys[1:])
	}
	hash := hashLong(key)
	slot, id, found := s.probe(hash, key)
	if found {
		return id, false
	}
	address := s.add(uint32(t.Len()), key)
	s.slots[slot] = hash&^addressMask | address
	return t.number(words{hash, isLong | address}), true
}

// probe returns a key's id, or else the free slot for it.
func (s *store) probe(hash uint64, key []byte) (slot, id uint32, found bool) {
	if s.slots == nil {
		return 0, 0, false
	}
	for slot = uint32(hash); ; slot++ {
		if slot = s.seek(slot, hash); s.slots[slot] == 0 {
			return slot, 0, false
		}
		if id, held := s.entry(s.slots[slot]); sameLong(held, key) {
			return slot, id, true
		}
	}
}

// seek returns the first slot from one on that is free, or has the upper bits of a hash.
func (s *store) seek(slot uint32, hash uint64) uint32 {
	mask := uint32(len(s.slots) - 1)
	for slot &= mask; s.slots[slot]^hash > addressMask && s.slots[slot] != 0; {
		slot = (slot + 1) & mask
	}
	return slot
}

// grow makes more slots for the long ones among all keys.
func (s *store) grow(keys []words) {
	s.slots = mem.Make[uint64](slotsFor(s.keys))
	mask := uint32(len(s.slots) - 1)
	var places [run]uint32
	for some := range slices.Chunk(keys, run) {
		for i, w := range some {
			places[i] = uint32(w.low) & mask
		}
		mem.Preload(s.slots, places[:len(some)])
		for i, w := range some {
			if w.high < isLong {
				continue
			}
			slot := places[i]
			for s.slots[slot] != 0 {
				slot = (slot + 1) & mask
			}
			s.slots[slot] = w.low&^addressMask | w.high&addressMask
		}
	}
}

func (s *store) add(id uint32, key []byte) (address uint64) {
	const smallestPage = 1 << 9
	last := len(s.pages) - 1
	if need := headerBytes + len(key); last < 0 || cap(s.pages[last])-len(s.pages[last]) < need {
		size := max(need, smallestPage, min(s.size, 1<<offsetBits))
		s.pages = append(s.pages, mem.Make[byte](size)[:0])
		s.size += size
		last++
	}
	page := s.pages[last]
	s.pages[last] = append(binary.LittleEndian.AppendUint64(page, uint64(len(key))<<32|uint64(id)), key...)
	s.keys++
	return uint64(last+1)<<offsetBits | uint64(len(page))
}

// from returns the bytes from an address on. It ignores the bits above that.
func (s *store) from(address uint64) []byte {
	return s.pages[address&addressMask>>offsetBits-1][address&(1<<offsetBits-1):]
}

func (s *store) entry(address uint64) (id uint32, key []byte) {
	stored := s.from(address)
	header := binary.LittleEndian.Uint64(stored)
	return uint32(header), stored[headerBytes:][:header>>32]
}

// findInStages is [Table.findInStages] for those of the spans that are listed.
func (s *store) findInStages(data []byte, spans []Span, listed, ids []uint32) (all uint32) {
	if s.slots == nil {
		return missed
	}
	var hashes [run]uint64
	var places [run]uint32
	for n, i := range listed {
		hashes[n] = hashLong(data[spans[i].Start:spans[i].End])
		places[n] = uint32(hashes[n]) & uint32(len(s.slots)-1)
	}
	mem.Preload(s.slots, places[:len(listed)])
	var starts [run]*byte
	addresses, count := &hashes, 0
	for n, i := range listed {
		address := s.slots[s.seek(places[n], hashes[n])]
		if address == 0 {
			all = missed
			continue
		}
		listed[count], addresses[count], starts[count] = i, address, &s.from(address)[0]
		count++
	}
	if s.size > mem.CacheBytes {
		mem.PrefetchTexts(starts[:count])
	}
	for n, i := range listed[:count] {
		if id, held := s.entry(addresses[n]); sameLong(held, data[spans[i].Start:spans[i].End]) {
			ids[i] = id
		} else {
			all = missed
		}
	}
	return all
}

// A long key is read in blocks of 16 bytes. Its first, middle and last block overlap
// to cover up to 48, so names and UUIDs take no branch that depends on their length:
//
//	key     0123456789abcdefghijklmnopqrstuvwxyz
//	blocks  0123456789abcdef    klmnopqrstuvwxyz
//	                  abcdefghijklmnop
const (
	blockBytes = 16
	covered    = 3 * blockBytes
)

func blockAt(key []byte, at int) words {
	block := (*[blockBytes]byte)(key[at:])
	return words{binary.LittleEndian.Uint64(block[:8]), binary.LittleEndian.Uint64(block[8:])}
}

func (w words) mix(state uint64) uint64 {
	high, low := bits.Mul64(w.low^state, w.high^pepper)
	return high ^ low
}

func (w words) difference(other words) uint64 { return (w.low ^ other.low) | (w.high ^ other.high) }

func hashLong(key []byte) uint64 {
	last := len(key) - blockBytes
	hash := blockAt(key, 0).mix(salt) + blockAt(key, last/2).mix(salt*spice) + blockAt(key, last).mix(^salt)
	if len(key) > covered {
		for at := blockBytes; at < last; at += blockBytes {
			hash = blockAt(key, at).mix(hash)
		}
	}
	return bits.RotateLeft64((hash+uint64(len(key)))*spice, 32)
}

func sameLong(a, b []byte) bool {
	if len(a) != len(b) || len(a) > covered {
		return bytes.Equal(a, b)
	}
	last := len(a) - blockBytes
	return blockAt(a, 0).difference(blockAt(b, 0))|
		blockAt(a, last/2).difference(blockAt(b, last/2))|
		blockAt(a, last).difference(blockAt(b, last)) == 0
}

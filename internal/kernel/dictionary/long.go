package dictionary

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A store holds the keys that do not fit their words, each after its length. It
// grows by pages, so that no key is ever copied again.
type store struct {
	pages      [][]byte
	keys, size int
}

const lengthBytes = 4

// add returns the key's address: its page, above 32 bits of offset.
func (s *store) add(key []byte) (address uint64) {
	const smallestPage, largestPage = 1 << 9, 1 << 22
	last := len(s.pages) - 1
	if need := lengthBytes + len(key); last < 0 || cap(s.pages[last])-len(s.pages[last]) < need {
		size := max(need, smallestPage, min(s.size, largestPage))
		s.pages = append(s.pages, mem.Make[byte](size)[:0])
		s.size += size
		last++
	}
	page := s.pages[last]
	s.pages[last] = append(binary.LittleEndian.AppendUint32(page, uint32(len(key))), key...)
	s.keys++
	return uint64(last)<<32 | uint64(len(page))
}

// from returns the bytes from an address on. It ignores the bit isLong.
func (s *store) from(address uint64) []byte { return s.pages[address<<1>>33][uint32(address):] }

func (s *store) key(address uint64) []byte {
	stored := s.from(address)
	return stored[lengthBytes:][:binary.LittleEndian.Uint32(stored)]
}

// prefetch starts to bring up to a run of keys into the cache, or the first lines of them.
func (s *store) prefetch(addresses []uint64) {
	if s.size <= mem.CacheBytes {
		return
	}
	var starts [run]*byte
	for i, address := range addresses {
		starts[i] = &s.from(address)[0]
	}
	mem.PrefetchTexts(starts[:len(addresses)])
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
	return hash + uint64(len(key))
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

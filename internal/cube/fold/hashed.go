package fold

import (
	"math/bits"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// hashed is a table for keys of any width and sparseness. Its cells are
// numbered as they appear.
type hashed struct {
	// A slot is 0, or a key's hash above its cell's number plus 1. The top bits of
	// the hash say where probing starts, so growing needs no keys.
	slots  []uint64
	width  int      // ids in a key
	keys   []uint32 // cell after cell
	cells  int
	states cube.States

	hashes, into, key []uint32
	others            [mem.Stretch]uint32
}

func newHashed(keys int, kinds cube.States) *hashed {
	return &hashed{width: keys, states: kinds.Blank()}
}

func (h *hashed) add(chunk *cube.Chunk, _ []uint32) bool {
	n := len(chunk.Rows)
	h.makeRoom(h.cells + n)
	h.hash(chunk.Codes, n)
	h.into = mem.Sized(h.into, n)
	for first := 0; first < n; first += mem.Stretch {
		last := min(first+mem.Stretch, n)
		h.place(h.findMost(first, last))
	}
	h.states.Resize(h.cells)
	h.states.Merge(h.into, chunk.States, chunk.Rows, chunk.Weights)
	return true
}

// hash fills in the hashes, and lays the keys out row by row.
func (h *hashed) hash(codes [][]uint32, n int) {
	hashes, keys, width := mem.Sized(h.hashes, n), mem.Sized(h.key, n*h.width), h.width
	clear(hashes)
	for key, ids := range codes {
		for i, id := range ids[:n] {
			mixed := (uint64(hashes[i])<<32 | uint64(id)) * 0x9E3779B97F4A7C15
			hashes[i] = uint32((mixed ^ mixed>>29) * 0xBF58476D1CE4E5B9 >> 32)
			keys[i*width+key] = id
		}
	}
	h.hashes, h.key = hashes, keys
}

func (h *hashed) shift() uint { return uint(33-bits.Len(uint(len(h.slots)))) & 63 }

// findMost finds the keys that are in the first slot they may be in, and returns
// the other entries. It has no branch that depends on a key, and fetches ahead.
func (h *hashed) findMost(first, last int) (others []uint32) {
	hashes, into, slots, shift, width := h.hashes[first:last], h.into[first:last], h.slots, h.shift(), h.width
	for i, hash := range hashes {
		into[i] = hash >> shift
	}
	mem.Prefetch(slots, into, 1)
	for i, hash := range hashes {
		slot, cell := slots[hash>>shift], uint32(0) // cell 0 stands for none, and is compared in vain
		if uint32(slot>>32) == hash {
			cell = uint32(slot)
		}
		into[i] = max(cell, 1) - 1
	}
	mem.Prefetch(h.keys, into, width)
	others, n := h.others[:len(hashes)], 0
	if h.cells == 0 {
		return mem.AppendRange(others[:0], first, len(hashes))
	}
	for i, cell := range into {
		others[n] = uint32(first + i)
		n += int(min(difference(h.key[(first+i)*width:][:width], h.keys[int(cell)*width:]), 1))
	}
	return others[:n]
}

// place finds or adds the keys of some entries.
func (h *hashed) place(entries []uint32) {
	slots, width, shift, mask := h.slots, h.width, h.shift(), uint32(len(h.slots)-1)
	for _, i := range entries {
		hash, key := h.hashes[i], h.key[int(i)*width:][:width]
		for at := hash >> shift; ; at = (at + 1) & mask {
			slot := slots[at]
			if slot == 0 {
				copy(h.keys[h.cells*width:], key)
				h.into[i] = uint32(h.cells)
				h.cells++
				slots[at] = uint64(hash)<<32 | uint64(h.cells)
				break
			}
			if cell := uint32(slot) - 1; uint32(slot>>32) == hash && difference(key, h.keys[int(cell)*width:]) == 0 {
				h.into[i] = cell
				break
			}
		}
	}
}

func difference(key, stored []uint32) (differs uint32) {
	for k, id := range stored[:len(key)] {
		differs |= id ^ key[k]
	}
	return differs
}

func (h *hashed) makeRoom(cells int) {
	h.keys = mem.Reserve(h.keys[:h.cells*h.width], cells*h.width)[:cells*h.width]
	if cells*5 < len(h.slots)*2 {
		return
	}
	old := h.slots
	h.slots = mem.Make[uint64](1 << bits.Len(uint(cells*5/2)))
	shift, mask := h.shift(), uint32(len(h.slots)-1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := uint32(slot>>32) >> shift
		for h.slots[at] != 0 {
			at = (at + 1) & mask
		}
		h.slots[at] = slot
	}
}

func (h *hashed) clear() {
	clear(h.slots)
	h.cells = 0
	h.states.Resize(0)
}

func (h *hashed) each(share cube.Share, visit func(*cube.Chunk) error) error {
	chunk := cube.Chunk{Codes: make([][]uint32, h.width), States: h.states}
	for first, end := share.Range(h.cells); first < end; first += cube.ChunkSize {
		n := min(cube.ChunkSize, end-first)
		for key := range chunk.Codes {
			ids, keys, width := mem.Sized(chunk.Codes[key], n), h.keys[first*h.width+key:], h.width
			for i := range ids {
				ids[i] = keys[i*width]
			}
			chunk.Codes[key] = ids
		}
		chunk.Rows = mem.AppendRange(chunk.Rows[:0], first, n)
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}

func (h *hashed) len() int { return h.cells }

func (h *hashed) bytes() int64 { return int64(h.cells) * h.cellBytes() }

// cellBytes counts the slots at their emptiest, and the slack of growing slices.
func (h *hashed) cellBytes() int64 { return int64(40 + 8*h.width + 2*h.states.Width()) }

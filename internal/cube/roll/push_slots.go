package roll

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A directory gives each cell of a live cube a slot, in order of appearance.
//
// A key is a number whose digits are the codes. With axes of 5, 20 and 10 members, the
// cell (3, 7, 2) is 3×200 + 7×10 + 2. Axes that do not fit one word go on in the next.
type directory struct {
	digits []keyDigit // by axis
	words  int
	// possible counts the keys, if they have one word.
	possible uint64

	keys []uint64 // by slot, so many words each
	// direct has each key's slot plus 1. It takes over from hashed once enough keys occur.
	direct  []uint32
	hashed  dictionary.Table
	pending dictionary.List
	found   []uint32
}

type keyDigit struct {
	word        int
	place, size uint64
}

func newDirectory(axes []*axis) *directory {
	d := &directory{words: 1, possible: 1}
	for _, a := range axes {
		size := uint64(a.size())
		if over, _ := bits.Mul64(d.possible, size); over != 0 {
			d.words++
			d.possible = 1
		}
		for i := range d.digits {
			if d.digits[i].word == d.words-1 {
				d.digits[i].place *= size
			}
		}
		d.digits = append(d.digits, keyDigit{word: d.words - 1, place: 1, size: size})
		d.possible *= size
	}
	return d
}

func (d *directory) len() int { return len(d.keys) / d.words }

func (d *directory) pack(codes []uint32) []uint64 {
	key := make([]uint64, d.words)
	for axis, digit := range d.digits {
		key[digit.word] += uint64(codes[axis]) * digit.place
	}
	return key
}

func (d *directory) unpack(codes []uint32, key []uint64) {
	for axis, digit := range d.digits {
		codes[axis] = uint32(key[digit.word] / digit.place % digit.size)
	}
}

// cross returns the keys of all ways to take a code from each axis, the first axis fastest.
func (d *directory) cross(keys []uint64, codes [][]uint32) []uint64 {
	keys = mem.Zeroed(keys, d.words)
	for axis, digit := range d.digits {
		had := len(keys)
		keys = mem.Reserve(keys, had*len(codes[axis]))[:had*len(codes[axis])]
		for i, code := range slices.Backward(codes[axis]) {
			block, step := keys[i*had:][:had], uint64(code)*digit.place
			copy(block, keys[:had])
			for at := digit.word; at < had; at += d.words {
				block[at] += step
			}
		}
	}
	return keys
}

// slots finds the cells of some different keys, or makes them. They are valid until the next call.
func (d *directory) slots(keys []uint64) []uint32 {
	if d.direct == nil {
		return d.hashedSlots(keys)
	}
	found := mem.Sized(d.found, len(keys))
	for i, key := range keys {
		if d.direct[key] == 0 {
			d.keys = append(mem.Reserve(d.keys, len(d.keys)+1), key)
			d.direct[key] = uint32(len(d.keys))
		}
		found[i] = d.direct[key] - 1
	}
	d.found = found
	return found
}

func (d *directory) hashedSlots(keys []uint64) []uint32 {
	for at := 0; at < len(keys); at += d.words {
		d.pending.Close(appendWords(d.pending.Open(), keys[at:at+d.words]))
	}
	next := uint32(d.hashed.Len())
	found := d.pending.AddTo(&d.hashed)
	for i := 0; int(next) < d.hashed.Len(); i++ {
		if found[i] == next {
			d.keys = append(mem.Reserve(d.keys, len(d.keys)+d.words), keys[i*d.words:][:d.words]...)
			next++
		}
	}
	const emptiest = 16 // at which an array takes about twice the table's memory
	if d.words == 1 && d.possible/emptiest <= uint64(len(d.keys)) {
		d.hashed = dictionary.Table{}
		d.direct = make([]uint32, d.possible)
		for slot, key := range d.keys {
			d.direct[key] = uint32(slot + 1)
		}
	}
	return found
}

func (d *directory) find(key []uint64) (slot uint32, ok bool) {
	if d.direct != nil {
		return d.direct[key[0]] - 1, d.direct[key[0]] != 0
	}
	return d.hashed.Find(appendWords(nil, key))
}

func appendWords(bytes []byte, words []uint64) []byte {
	for _, word := range words {
		bytes = binary.LittleEndian.AppendUint64(bytes, word)
	}
	return bytes
}

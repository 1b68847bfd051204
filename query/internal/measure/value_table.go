package measure

import (
	"math"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A valueTable has the ids of the values that one worker has met. One value may have several
// ids, so unlike a dictionary the table may forget them all, and then keeps its memory. It holds
// a number in its slot, which in the workload median takes a third of a dictionary's time.
type valueTable struct {
	slots []valueSlot
	// known counts its values, read those looked up since it was empty, and forgotten those that it lost.
	known, read, forgotten int

	keys   []valueKey
	places []uint32
	// newRows have the values that were new in the last batch, and newSlots are theirs.
	newRows, newSlots []uint32
}

// A valueKey is a number's last 64 bits, and a tag with its form, its scale and any other bits.
// Equal values may differ there, but no others agree. A free slot has the tag 0.
type valueKey struct {
	bits uint64
	tag  uint32
}

type valueSlot struct {
	bits    uint64
	tag, id uint32
}

// pending marks an id that is a position among the new rows. Real ids stay below it.
const pending = 1 << 31

// lookUp writes each row's id, or a pending one. It reports whether any row is empty.
func (t *valueTable) lookUp(values *decimal.Vector, ids []uint32, bytes int64) (omits bool) {
	t.makeRoom(len(ids), bytes)
	t.pack(values)
	t.places = mem.Sized(t.places, len(ids))
	for row, key := range t.keys {
		t.places[row] = t.home(key)
	}
	t.newRows, t.newSlots = t.newRows[:0], t.newSlots[:0]
	for first := 0; first < len(ids); first += mem.Stretch {
		end := min(first+mem.Stretch, len(ids))
		mem.Prefetch(t.slots, t.places[first:end], 1)
		for row := first; row < end; row++ {
			ids[row] = t.idOf(values, row)
			omits = omits || ids[row] == cube.Omitted
		}
	}
	t.read += len(ids)
	return omits
}

func (t *valueTable) idOf(values *decimal.Vector, row int) uint32 {
	key := t.keys[row]
	slot := t.seek(key, t.places[row])
	if t.slots[slot].tag != 0 {
		return t.slots[slot].id
	}
	if values.IsEmpty(row) {
		return cube.Omitted
	}
	id := pending | uint32(len(t.newRows))
	t.newRows = append(t.newRows, uint32(row))
	if key.tag != 0 {
		t.slots[slot] = valueSlot{key.bits, key.tag, id}
		t.newSlots = append(t.newSlots, slot)
		t.known++
	}
	return id
}

// settle gives the new values their ids, from the first on.
func (t *valueTable) settle(ids []uint32, first uint32) {
	for _, slot := range t.newSlots {
		t.slots[slot].id += first - pending
	}
	for row, id := range ids {
		ids[row] += (first - pending) * uint32(mem.Bit(id >= pending)&mem.Bit(id != cube.Omitted))
	}
}

func (t *valueTable) home(key valueKey) uint32 {
	const spice = 0x9e3779b97f4a7c15
	mixed := (key.bits + uint64(key.tag)<<32) * spice
	return uint32((mixed ^ mixed>>32) * spice >> (bits.LeadingZeros64(uint64(len(t.slots))) + 1))
}

// seek returns the first slot from one on that has a key, or is free.
func (t *valueTable) seek(key valueKey, slot uint32) uint32 {
	for s := &t.slots[slot]; s.tag != 0 && (s.bits != key.bits || s.tag != key.tag); s = &t.slots[slot] {
		slot = (slot + 1) & uint32(len(t.slots)-1)
	}
	return slot
}

// pack gives the tag 0 to a value that is too long for a key. Such a one is new each time.
func (t *valueTable) pack(values *decimal.Vector) {
	const scaleBits, highBits = 10, 20
	tagOf := func(scale int) uint32 { return uint32(scale)<<2 | uint32(values.Form+1) }
	keys := mem.Sized(t.keys, values.Len())
	switch values.Form {
	case decimal.Narrow:
		for row, value := range values.Ints {
			keys[row] = valueKey{uint64(value), tagOf(values.Scale)}
		}
	case decimal.Float:
		for row, value := range values.Floats {
			keys[row] = valueKey{math.Float64bits(value), tagOf(0)}
		}
	case decimal.Wide:
		for row, value := range values.Decimals {
			high, low := value.Words()
			keys[row] = valueKey{}
			if uint(value.Scale()) < 1<<scaleBits && max(high, -high) < 1<<(highBits-1) {
				keys[row] = valueKey{low, uint32(high)<<(32-highBits) | tagOf(value.Scale())}
			}
		}
	}
	t.keys = keys
}

// makeRoom keeps the slots at most half full with so many more values.
func (t *valueTable) makeRoom(more int, bytes int64) {
	const slotBytes = 16
	if 2*(t.known+more) < len(t.slots) {
		return
	}
	if t.allDiffer() || 2*slotBytes*int64(len(t.slots)) > bytes {
		clear(t.slots)
		t.forgotten += t.known
		t.known, t.read = 0, 0
	}
	if size := 1 << bits.Len(uint(2*(t.known+more))); size > len(t.slots) {
		old := slices.DeleteFunc(t.slots, func(s valueSlot) bool { return s.tag == 0 })
		t.slots = mem.Make[valueSlot](size)
		for _, s := range old {
			key := valueKey{s.bits, s.tag}
			t.slots[t.seek(key, t.home(key))] = s
		}
	}
}

// allDiffer reports whether hardly a value was met twice, so that the table is not worth
// several times the memory of the values. It may grow with what it has forgotten, and
// so catches up with values that do repeat in the end.
func (t *valueTable) allDiffer() bool {
	const leastTrial = 100_000
	return t.known >= max(leastTrial, t.forgotten/8) && t.read <= t.known+t.known/32
}

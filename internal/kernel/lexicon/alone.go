package lexicon

import (
	"unsafe"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// PageIDs is how many consecutive ids a worker takes at a time.
const PageIDs = pageIDs

// The methods in this file take no lock, and so are for a time when nobody else adds.

// Find returns the id of one key, or [Absent].
func (t *Table) Find(key string) uint32 {
	if t.slots == nil {
		return Absent
	}
	var buffer [4 * blockBytes]byte
	data := withSlack(append(buffer[:0], key...))
	_, id := t.probe(data, t.hash(data))
	return id
}

// Add is [Table.AddAll] for one key.
func (t *Table) Add(key string) uint32 {
	if id := t.Find(key); id != Absent {
		return id
	}
	w := t.borrow()
	defer t.giveBack(w)
	var buffer [4 * blockBytes]byte
	data := withSlack(append(buffer[:0], key...))
	for ; ; t.grow() {
		if c := t.cursorFor(w, widthFor(uint32(len(key)))); c != nil {
			return t.add(c, data, t.hash(data))
		}
	}
}

func (t *Table) hash(key []byte) uint64 {
	var hashes [1]uint64
	hashKeys(key, []dictionary.Span{{End: uint32(len(key))}}, hashes[:], t.slots)
	return hashes[0]
}

// Has reports whether an id below the limit was given to a key. No other may be asked for its text.
func (t *Table) Has(id uint32) bool {
	c := t.cursors[id/pageIDs]
	return c != nil && id < c.next
}

// Key is [Table.Text].
func (t *Table) Key(id uint32) string {
	key := t.pages[id/pageIDs].key(id)
	return unsafe.String(unsafe.SliceData(key), len(key))
}

// Prefetch starts to fetch the keys of up to a [mem.Stretch] of ids. It skips any that are past the limit.
func (t *Table) Prefetch(ids []uint32) {
	var starts [mem.Stretch]*byte
	count, limit := 0, t.Limit()
	for _, id := range ids {
		if int(id) < limit {
			starts[count] = &t.pages[id/pageIDs].entry(id)[0]
			count++
		}
	}
	mem.PrefetchTexts(starts[:count])
}

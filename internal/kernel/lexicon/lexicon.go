// Package lexicon numbers millions of byte strings, for any number of workers at once.
//
// Unlike a shared dictionary, it lets workers add side by side, and for that its ids have gaps
// and no order. A worker takes ids a page at a time, and fills the page with keys of about one
// length. So an id says where its key is, and a key of any length is found with two loads:
//
//	slots    | 0 | tag, id 2049 | 0 | tag, id 1024 | tag, id 2048 | …
//	page 0   none, so that no id is 0
//	page 1   | "Lyon", 4 | …                                           16 bytes each
//	page 2   | "Villefranche-sur-Mer", 20 | "Boulogne-sur-Mer", 16 | …   24 bytes each
package lexicon

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// Absent is the id of a key that has none.
const Absent = 0

// A Table gives each distinct key an id. The zero value is empty.
type Table struct {
	// growing is held for reading by whoever uses the slots or the pages.
	growing sync.RWMutex
	// A slot is 0, or an id. The bits that no id needs hold part of the key's hash: its tag.
	slots []uint32
	// pages has room for half as many ids as there are slots.
	pages []page
	// cursors say how full each page is. They change with each key, and so lie apart.
	cursors []*cursor
	// lastPage is the last that was taken, or else past the room.
	lastPage atomic.Int64

	lock sync.Mutex
	// Of so many writers, these are not in use.
	writers int
	idle    []*writer
}

// A page holds the keys of consecutive ids, each in the same number of bytes. The last of
// those is the low byte of the key's length. The assembly takes a page to have 16 bytes.
type page struct {
	start *byte
	width uint32
}

const (
	pageBits = 10
	pageIDs  = 1 << pageBits
	// blockBytes is how much of a key is read at a time.
	blockBytes = 16
	// mostSpare is the most by which a key is shorter than its page's width.
	mostSpare = 128
)

// widthFor is the width of the pages for keys of some length.
func widthFor(length uint32) uint32 {
	if length < mostSpare {
		return max(length|7+1, blockBytes)
	}
	return length | (mostSpare - 1) + 1
}

func (p *page) entry(id uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(p.start), uintptr(id%pageIDs)*uintptr(p.width))), p.width)
}

func (p *page) key(id uint32) []byte {
	entry := p.entry(id)
	last := len(entry) - 1
	return entry[:last-int(byte(last)-entry[last])]
}

// Text returns the key of an id, without copying it.
func (t *Table) Text(id uint32) string {
	t.growing.RLock()
	defer t.growing.RUnlock()
	key := t.pages[id/pageIDs].key(id)
	return unsafe.String(unsafe.SliceData(key), len(key)) // the bytes are never written again
}

// Crowded reports whether half of all ids are taken, so that it is time to stop adding.
func (t *Table) Crowded() bool { return t.lastPage.Load() > 1<<30/pageIDs }

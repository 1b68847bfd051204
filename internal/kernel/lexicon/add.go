package lexicon

import (
	"context"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// A writer has the pages that one worker at a time is filling.
type writer struct {
	// narrow has those of the usual widths, by width / 8, and wide the others.
	narrow [mostSpare/8 + 1]*cursor
	wide   map[uint32]*cursor
	// spare is memory for more pages, out of so much that was made.
	spare []byte
	made  int
}

// A cursor has the ids that are left of a page.
type cursor struct{ next, end uint32 }

func (c *cursor) isFull() bool { return c == nil || c.next == c.end }

// AddAll writes the id of each key, and gives one to those that are new. It returns
// about how many bytes those take.
func (t *Table) AddAll(keys dictionary.Keys, ids []uint32) (bytes int) {
	w := t.borrow()
	defer t.giveBack(w)
	data := withSlack(keys.Data)
	for done := 0; done < len(keys.Spans); {
		spans := keys.Spans[done:min(done+run, len(keys.Spans))]
		count, size := t.addRun(w, data, spans, ids[done:])
		if count < len(spans) {
			t.grow()
		}
		done += count
		bytes += size
	}
	return bytes
}

func (t *Table) borrow() *writer {
	t.lock.Lock()
	defer t.lock.Unlock()
	if len(t.idle) == 0 {
		t.writers++
		return &writer{wide: map[uint32]*cursor{}}
	}
	w := t.idle[len(t.idle)-1]
	t.idle = t.idle[:len(t.idle)-1]
	return w
}

func (t *Table) giveBack(w *writer) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.idle = append(t.idle, w)
}

// addRun stops at a key for which the table has to grow, and says how many came before it.
func (t *Table) addRun(w *writer, data []byte, spans []dictionary.Span, ids []uint32) (count, bytes int) {
	const slotBytes = 16 // for each key, where the slots are a quarter full
	t.growing.RLock()
	defer t.growing.RUnlock()
	if t.slots == nil {
		return 0, 0
	}
	var hashes [run]uint64
	if t.findRun(data, spans, hashes[:], ids) {
		return len(spans), 0
	}
	for i, span := range spans {
		if ids[i] != Absent {
			continue
		}
		key := data[span.Start:span.End]
		width := widthFor(uint32(len(key)))
		c := t.cursorFor(w, width)
		if c == nil {
			return i, bytes
		}
		ids[i] = t.add(c, key, hashes[i])
		bytes += int(width) + slotBytes
	}
	return len(spans), bytes
}

// add offers a key the cursor's next id. It may have got another since it was looked up,
// from another worker or earlier in the run.
func (t *Table) add(c *cursor, key []byte, hash uint64) uint32 {
	entry := t.pages[c.next/pageIDs].entry(c.next)
	copy(entry, key)
	entry[len(entry)-1] = byte(len(key))
	for {
		slot, id := t.probe(key, hash)
		if id != Absent {
			return id
		}
		if atomic.CompareAndSwapUint32(&t.slots[slot], 0, tag(t.slots, hash)|c.next) {
			c.next++
			return c.next - 1
		}
	}
}

// cursorFor returns nil if that would take a page for which the table has no room.
func (t *Table) cursorFor(w *writer, width uint32) *cursor {
	if width > mostSpare {
		if w.wide[width].isFull() {
			w.wide[width] = t.takePage(w, width)
		}
		return w.wide[width]
	}
	if w.narrow[width/8].isFull() {
		w.narrow[width/8] = t.takePage(w, width)
	}
	return w.narrow[width/8]
}

func (t *Table) takePage(w *writer, width uint32) *cursor {
	const mostPageBytes, mostSpareBytes = mostSpare * pageIDs, 1 << 20
	number := t.lastPage.Add(1)
	if number >= int64(len(t.pages)) {
		return nil
	}
	count := min(max(mostPageBytes/width, 1), pageIDs)
	size := int(count * width)
	if len(w.spare) < size {
		w.spare = mem.Make[byte](max(size, min(w.made, mostSpareBytes)))
		w.made += len(w.spare)
	}
	t.pages[number] = page{start: &w.spare[0], width: width}
	w.spare = w.spare[size:]
	first := uint32(number) * pageIDs
	t.cursors[number] = &cursor{next: first, end: first + count}
	return t.cursors[number]
}

// grow doubles the room, unless another worker just did.
func (t *Table) grow() {
	const leastPages = 8
	t.growing.Lock()
	defer t.growing.Unlock()
	had := len(t.pages)
	if t.lastPage.Load() < int64(had) {
		return
	}
	taken, more := max(had-1, 0), max(had, leastPages)
	t.lastPage.Store(int64(taken))
	t.pages = slices.Concat(t.pages, make([]page, more))
	t.cursors = slices.Concat(t.cursors, make([]*cursor, more))
	t.slots = mem.Make[uint32](2 * pageIDs * len(t.pages))

	t.lock.Lock()
	waiting := t.writers - len(t.idle) // their cores have nothing else to do
	t.lock.Unlock()
	_ = parallel.Each(context.Background(), waiting, taken, func(_, i int) error {
		t.place(uint32(i + 1))
		return nil
	})
}

// place gives a slot to each key of a page.
func (t *Table) place(number uint32) {
	const few = 64 // keys, whose slots are fetched at once
	var spans [few]dictionary.Span
	var hashes [few]uint64
	p, slots, end := &t.pages[number], t.slots, t.cursors[number].next
	for first := number * pageIDs; first < end; first += few {
		count := min(few, end-first)
		for i := range count {
			spans[i] = dictionary.Span{Start: i * p.width, End: i*p.width + uint32(len(p.key(first+i)))}
		}
		hashKeys(unsafe.Slice(&p.entry(first)[0], count*p.width), spans[:count], hashes[:], slots)
		for i, hash := range hashes[:count] {
			slot, held := home(slots, hash), tag(slots, hash)|(first+uint32(i))
			for atomic.LoadUint32(&slots[slot]) != 0 || !atomic.CompareAndSwapUint32(&slots[slot], 0, held) {
				slot = (slot + 1) & uint32(len(slots)-1)
			}
		}
	}
}

package dictionary

import (
	"encoding/binary"
	"unsafe"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

var isLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// Text returns the key of an id without copying it. The string stays valid, since
// the bytes of a key are never written again.
func (t *Table) Text(id uint32) string {
	w := &t.keys[id+1]
	switch {
	case w.high >= isLong:
		_, key := t.long.entry(w.high)
		return unsafe.String(unsafe.SliceData(key), len(key))
	case isLittleEndian:
		return unsafe.String((*byte)(unsafe.Pointer(w)), w.high>>56)
	}
	return string(t.AppendKey(nil, id))
}

// Texts is [Table.Text] for many ids, in the memory of buffer. Their cache misses overlap.
func (t *Table) Texts(buffer []string, ids []uint32) []string {
	buffer = mem.Sized(buffer, len(ids))
	for i, id := range ids {
		if i%mem.Stretch == 0 {
			mem.Prefetch(t.keys[1:], ids[i:min(i+mem.Stretch, len(ids))], 1)
		}
		buffer[i] = t.Text(id)
	}
	return buffer
}

// Text is [Table.Text].
func (s *Shared) Text(id uint32) string {
	s.lock.RLock()
	defer s.lock.RUnlock()
	return s.table.Text(id)
}

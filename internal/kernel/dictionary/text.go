package dictionary

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Text returns the key of an id without copying it. The string stays valid, since
// the bytes of a key are never written again.
func (t *Table) Text(id uint32) string {
	w := &t.keys[id+1]
	switch {
	case w.high >= isLong:
		_, key := t.long.entry(w.high)
		return unsafe.String(unsafe.SliceData(key), len(key))
	case !cpu.IsBigEndian:
		return unsafe.String((*byte)(unsafe.Pointer(w)), w.high>>56)
	}
	return string(t.AppendKey(nil, id))
}

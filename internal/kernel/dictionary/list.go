package dictionary

import (
	"unsafe"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// Keys are spans of some bytes.
type Keys struct {
	Data  []byte
	Spans []Span
}

// At returns a key. The string must not outlive the next change of the data.
func (k Keys) At(i int) string {
	key := k.Data[k.Spans[i].Start:k.Spans[i].End]
	return unsafe.String(unsafe.SliceData(key), len(key))
}

// A List gathers keys, to look them up all at once. The zero value is empty.
type List struct {
	data  []byte
	spans []Span
	ids   []uint32
}

// Append adds a key.
func (l *List) Append(key string) { l.Close(append(l.data, key...)) }

// Open returns bytes to append a key to, which then go to [List.Close].
func (l *List) Open() []byte { return l.data }

// Close adds the key that was appended to the bytes from [List.Open].
func (l *List) Close(data []byte) {
	l.data, l.spans = data, append(l.spans, Span{uint32(len(l.data)), uint32(len(data))})
}

// Len is the number of keys.
func (l *List) Len() int { return len(l.spans) }

// AddTo adds the keys to a table, and empties the list. The ids are valid until its next look-up.
func (l *List) AddTo(t *Table) []uint32 {
	keys := l.Take()
	l.ids = mem.Sized(l.ids, len(keys.Spans))
	t.AddAll(keys.Data, keys.Spans, l.ids)
	return l.ids
}

// FindIn is [List.AddTo] without the adding, as in [Table.FindAll].
func (l *List) FindIn(t *Table) []uint32 {
	keys := l.Take()
	l.ids = mem.Sized(l.ids, len(keys.Spans))
	t.FindAll(keys.Data, keys.Spans, l.ids)
	return l.ids
}

// Take empties the list. The keys are valid until the next is added.
func (l *List) Take() Keys {
	keys := Keys{append(l.data, make([]byte, Slack)...), l.spans}
	l.data, l.spans = keys.Data[:0], keys.Spans[:0]
	return keys
}

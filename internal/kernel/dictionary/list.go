package dictionary

import "github.com/marrow-olap/marrow/internal/kernel/mem"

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

// AddTo adds the keys to a table, and empties the list. The ids are valid until its next look-up.
func (l *List) AddTo(t *Table) []uint32 {
	t.AddAll(l.take())
	return l.ids
}

// FindIn is [List.AddTo] without the adding, as in [Table.FindAll].
func (l *List) FindIn(t *Table) []uint32 {
	t.FindAll(l.take())
	return l.ids
}

func (l *List) take() (data []byte, spans []Span, ids []uint32) {
	l.data = append(l.data, make([]byte, Slack)...)
	data, spans = l.data, l.spans
	l.data, l.spans, l.ids = data[:0], spans[:0], mem.Sized(l.ids, len(spans))
	return data, spans, l.ids
}

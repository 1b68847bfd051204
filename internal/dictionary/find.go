package dictionary

import "math"

// Absent is what [Table.FindAll] gives for a key that has no id.
const Absent = math.MaxUint32

// FindAll is [Table.AddAll] without the adding. It counts the keys that are absent.
func (t *Table) FindAll(data []byte, spans []Span, ids []uint32) (absent int) {
	if t.slots == nil {
		t.grow()
	}
	if len(spans) == 0 || findFirst(t, data, spans, ids[:len(spans)])&missed == 0 {
		return 0
	}
	for i, span := range spans {
		if i%run == 0 {
			t.warm(data, spans[i:min(i+run, len(spans))], ids[i:])
		}
		if ids[i]&missed == 0 {
			continue
		}
		id, found := t.Find(data[span.Start:span.End])
		if ids[i] = id; !found {
			ids[i] = Absent
			absent++
		}
	}
	return absent
}

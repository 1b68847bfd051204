package dictionary

import "math"

// Absent is what [Table.FindAll] gives for a key that has no id.
const Absent = math.MaxUint32

// FindAll is [Table.AddAll] without the adding. It counts the keys that are absent.
// Like [Table.Find], it changes nothing.
func (t *Table) FindAll(data []byte, spans []Span, ids []uint32) (absent int) {
	if t.slots == nil {
		for i := range spans {
			ids[i] = Absent
		}
		return len(spans)
	}
	for len(spans) > 0 {
		count := min(len(spans), run)
		if t.findMost(data, spans[:count], ids[:count])&missed != 0 {
			absent += t.findMissed(data, spans[:count], ids)
		}
		spans, ids = spans[count:], ids[count:]
	}
	return absent
}

func (t *Table) findMissed(data []byte, spans []Span, ids []uint32) (absent int) {
	for i, span := range spans {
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

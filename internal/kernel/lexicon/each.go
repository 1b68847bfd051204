package lexicon

import "unsafe"

// Limit is above every id. It is for a time when nobody adds.
func (t *Table) Limit() int { return int(t.lastPage.Load()+1) * pageIDs }

// Each visits the keys in the order of their ids. It is for a time when nobody adds.
func (t *Table) Each(visit func(key string)) {
	for number, c := range t.cursors {
		for id := uint32(number) * pageIDs; c != nil && id < c.next; id++ {
			key := t.pages[number].key(id)
			visit(unsafe.String(unsafe.SliceData(key), len(key)))
		}
	}
}

package members

import (
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
)

// ownIDs lead from the number of a key in [List.keys] to its member's id.
//
// Those numbers have gaps, which would bloat a small fold. So the first members get their ids one
// by one. Once there are many, each page of numbers gets a run of ids, used or not. That takes
// no large table to look in, and hardly ever a lock.
type ownIDs struct {
	// early has the ids of the first pages plus 1. It is full and final once there are many.
	early   []uint32
	areMany bool
	// starts has the first id of each later page.
	starts []uint32
}

func (o *ownIDs) limit() int { return len(o.early) + len(o.starts)*lexicon.PageIDs }

func (o *ownIDs) translate(numbers []uint32) {
	early, starts := o.early, o.starts
	for i, number := range numbers {
		if int(number) < len(early) {
			numbers[i] = early[number] - 1
		} else {
			numbers[i] = starts[(int(number)-len(early))/lexicon.PageIDs] + number%lexicon.PageIDs
		}
	}
}

// addOwn writes the ids of some members whose keys spell their paths.
func (e *Encoder) addOwn(w *worker, keys dictionary.Keys, ids []uint32) {
	if len(ids) > 0 {
		e.keys.AddAll(keys, ids)
		e.identify(w, ids)
	}
}

// identify replaces the numbers of keys with ids, and [lexicon.Absent] with [dictionary.Absent].
func (e *Encoder) identify(w *worker, numbers []uint32) {
	top := 0
	for _, number := range numbers {
		top = max(top, int(number))
	}
	if !w.own.areMany || top >= w.own.limit() {
		e.lock.Lock()
		defer e.lock.Unlock()
		e.own.cover(&e.members, numbers, top)
		w.own = e.own
	}
	w.own.translate(numbers)
}

// cover gives ids to some numbers, of which top is the greatest.
func (o *ownIDs) cover(list *List, numbers []uint32, top int) {
	if o.areMany {
		for top >= o.limit() {
			first := list.addOwn(o.limit(), lexicon.PageIDs)
			o.starts = append(o.starts, first)
		}
		return
	}
	pages := top/lexicon.PageIDs + 1
	o.early = append(o.early, make([]uint32, max(0, pages*lexicon.PageIDs-len(o.early)))...)
	for _, number := range numbers {
		o.coverEarly(list, int(number))
	}
	o.areMany = list.Len() >= ability.ManyTexts
	for number := lexicon.PageIDs; o.areMany && number < len(o.early); number++ {
		o.coverEarly(list, number)
	}
}

func (o *ownIDs) coverEarly(list *List, number int) {
	if o.early[number] == 0 && number != lexicon.Absent {
		o.early[number] = list.addOwn(number, 1) + 1
	}
}

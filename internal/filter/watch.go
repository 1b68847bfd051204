package filter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Text is one that a job compares a column with.
type Text struct {
	Value string
	// Alone says that it is the only one in its filter.
	Alone bool
	// InPath says that it may be a part of a value, so that no source can skip by it.
	InPath bool
	// At and In say where it was written: job.yaml:7, and "where channel".
	At source.Place
	In string
}

// Kept lists what a source must keep, with all that has the same [Look], so that a
// watch sees every look-alike of the text but the typing slips.
func (t Text) Kept() []string { return append([]string{t.Value}, meanings(t.Value, t.Alone)...) }

// A Watch looks through one column for some texts, so that a filter misses no fact
// in silence. A text is an error if the column has it in another letter case too
// (Budget and budget), or if it never occurs while a look-alike does (50 and 050,
// Forcast and Forecast). Any number of workers may use one watch.
type Watch struct {
	targets []*target
	// textsOf, if set, lists the texts that a value stands for.
	textsOf func(value string) []string
	// byLook leads from a look to the targets that it resembles, and bySlip from the
	// looks of typing slips. Those with a letter added are found by taking it out.
	byLook, bySlip map[string][]*target
	// lengths marks the lengths in bytes that a slip with a letter added may have.
	lengths map[int]bool
	// cased says that some text could be spelled in another letter case.
	cased bool

	absent atomic.Int64 // targets that have not occurred
	lock   sync.Mutex
}

// A target is a text, and what has been seen of it.
type target struct {
	Text
	occurs bool
	// alike has the first row of each look-alike, and of each other spelling.
	alike map[string]source.Place
}

// An occurrence is a value, and the first row that has it.
type occurrence struct {
	value string
	place source.Place
}

// NewWatch returns a watch for some texts. Unless it is nil, textsOf lists those that a
// value of the column stands for: Costs and Costs:Travel for the path Costs:Travel.
func NewWatch(texts []Text, textsOf func(value string) []string) *Watch {
	w := &Watch{textsOf: textsOf, byLook: map[string][]*target{}, bySlip: map[string][]*target{}, lengths: map[int]bool{}}
	for _, given := range texts {
		t := &target{Text: given, alike: map[string]source.Place{}}
		w.targets = append(w.targets, t)
		w.cased = w.cased || strings.ContainsFunc(t.Value, func(r rune) bool { return unicode.SimpleFold(r) != r })
		for _, kept := range t.Kept() {
			w.byLook[Look(kept)] = append(w.byLook[Look(kept)], t)
		}
		look := Look(t.Value)
		for _, slip := range slipsOf(look) {
			w.bySlip[slip] = append(w.bySlip[slip], t)
		}
		for added := 1; added <= 4 && t.maySlip(); added++ {
			w.lengths[len(look)+added] = true
		}
	}
	w.absent.Store(int64(len(w.targets)))
	return w
}

// maySlip counts one letter more, which the text may lack.
func (t *target) maySlip() bool { return letters(t.Value)+1 >= fewestLetters }

// Concerns reports whether the first row with a value should be noted.
func (w *Watch) Concerns(value string) bool {
	resembles := func(text string) bool { return len(w.resembled(text)) > 0 }
	if w.textsOf == nil {
		return resembles(value)
	}
	return slices.ContainsFunc(w.textsOf(value), resembles)
}

// resembled lists the targets that a value is, or looks like. Typing slips no
// longer matter once all have occurred.
func (w *Watch) resembled(value string) []*target {
	look := Look(value)
	found := w.byLook[look]
	if w.absent.Load() == 0 || len(w.lengths) == 0 {
		return found
	}
	found = append(slices.Clip(found), w.bySlip[look]...)
	if !w.lengths[len(look)] {
		return found
	}
	var room [longestSlip]byte
	for shorter := range omissions(look, room[:]) {
		found = append(slices.Clip(found), w.byLook[string(shorter)]...)
	}
	return found
}

// Note takes a value that occurs, and its row.
func (w *Watch) Note(value string, place source.Place) {
	w.lock.Lock()
	defer w.lock.Unlock()
	texts := []string{value}
	if w.textsOf != nil {
		texts = w.textsOf(value)
	}
	for _, seen := range texts {
		for _, t := range w.resembled(seen) {
			first, known := t.alike[seen]
			switch {
			case seen == t.Value:
				w.absent.Add(-int64(oneIf(!t.occurs)))
				t.occurs = true
			case !known || place.Compare(first) < 0:
				t.alike[strings.Clone(seen)] = place
			}
		}
	}
}

// IsSettled reports whether no further row could make an error.
func (w *Watch) IsSettled() bool { return !w.cased && w.absent.Load() == 0 }

// Kept is [Text.Kept] for all the texts. It is nil if a source may skip nothing, as
// while a typing slip matters, since no source knows to keep those.
func (w *Watch) Kept() (values []string) {
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, t := range w.targets {
		if t.InPath || !t.occurs && t.maySlip() {
			return nil
		}
		values = append(values, t.Kept()...)
	}
	return values
}

// Err returns the error of the first text that has one, once all rows are seen. A
// value that the job names too is one that it knows of, and counts against no text.
func (w *Watch) Err(isNamed func(value string) bool) error {
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, t := range w.targets {
		other := t.firstAlike(isNamed)
		switch {
		case other == nil:
		case t.occurs:
			return t.At.Errorf("%s: %s also occurs as %s%s; name both spellings, or declare the column as a dimension with case: fold or case: keep",
				t.In, text.Quote(t.Value), text.Quote(other.value), other.where())
		default:
			return t.At.Errorf("%s: %s never occurs, but %s does%s; %s", t.In, text.Quote(t.Value), text.Quote(other.value), other.where(), t.advice())
		}
	}
	return nil
}

// firstAlike returns the first value that counts against the text, or nil. Among
// rows without an order, as those of a server, that is the least.
func (t *target) firstAlike(isNamed func(string) bool) (first *occurrence) {
	for value, place := range t.alike {
		if isNamed(value) || t.occurs && text.Caseless(value) != text.Caseless(t.Value) {
			continue
		}
		if first == nil || cmp.Or(place.Compare(first.place), cmp.Compare(value, first.value)) < 0 {
			first = &occurrence{value, place}
		}
	}
	return first
}

func (t *target) advice() string {
	if len(meanings(t.Value, t.Alone)) > 1 {
		return "write it as the facts do, and several in brackets"
	}
	return "write it as the facts do, or if it is right, declare the column as a dimension with case: keep"
}

func (o *occurrence) where() string {
	if o.place.File == "" {
		return ""
	}
	return fmt.Sprintf(", at %s", o.place)
}

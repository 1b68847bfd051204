package query

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
)

// A watch is a filter's list of values. It notes which of them occur and which
// only nearly do, since a filter on 50 would silently miss 050.
type watch struct {
	filter   Filter
	test     int    // its place among the sieve's
	column   string // set if the values are simply a column's texts
	foldCase bool
	listed   map[string]bool
	looks    map[string]bool

	lock      sync.Mutex
	occurs    map[string]bool
	lookAlike map[string]string // by look, the first in order that is not listed
}

// watch must be followed by its test.
func (v *sieve) watch(f Filter, letterCase implied.Case) *watch {
	w := &watch{
		filter: f, test: len(v.tests), foldCase: letterCase == implied.Fold,
		listed: map[string]bool{}, looks: map[string]bool{}, occurs: map[string]bool{}, lookAlike: map[string]string{},
	}
	for _, value := range f.Values {
		w.listed[w.spell(value)] = true
		for _, look := range w.filter.looksOf(value) {
			w.looks[look] = true
		}
	}
	v.watches = append(v.watches, w)
	return w
}

// looksOf lists the looks of what a value may have been meant as: itself, its text
// without the quotes of a word processor, or a list that lacks its brackets.
func (f Filter) looksOf(value string) []string {
	looks, parts := []string{criteria.Look(value)}, []string{value}
	if len(f.Values) == 1 {
		parts = strings.Split(value, ",")
	}
	for _, part := range parts {
		if part = strings.Trim(part, " “”„‘’‚«»"); part != value && part != "" {
			looks = append(looks, criteria.Look(part))
		}
	}
	return looks
}

func (w *watch) spell(value string) string {
	if w.foldCase {
		return text.Fold(value)
	}
	return value
}

// has reports whether a value that occurs is listed.
func (w *watch) has(value string) bool {
	its := criteria.Look(value)
	if year, ok := criteria.Year(value); ok && !w.looks[its] {
		its = year // only in a calendar does a year stand for its days
	}
	if !w.looks[its] {
		return false
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.listed[w.spell(value)] {
		w.occurs[w.spell(value)] = true
		return true
	}
	if other, known := w.lookAlike[its]; !known || value < other {
		w.lookAlike[its] = value
	}
	return false
}

// hasText is has for a column's text, which may be empty.
func (w *watch) hasText(value string) bool {
	if value == "" && !w.listed[""] {
		value = implied.Blank
	}
	return w.has(value)
}

// hints lists the texts whose look-alikes the watch must see, or nil for all.
func (w *watch) hints() []string {
	if w.listed[w.spell(implied.Blank)] {
		return nil
	}
	values := slices.Clone(w.filter.Values)
	for _, value := range w.filter.Values {
		values = append(values, w.filter.looksOf(value)[1:]...)
	}
	return values
}

// isSettled reports whether every listed value has occurred.
func (w *watch) isSettled() bool {
	w.lock.Lock()
	defer w.lock.Unlock()
	return len(w.occurs) == len(w.listed)
}

func (w *watch) slip() error {
	for _, value := range w.filter.Values {
		for _, look := range w.filter.looksOf(value) {
			if other, known := w.lookAlike[look]; known && !w.occurs[w.spell(value)] {
				advice := "write it as the facts do, and several in brackets"
				if look != criteria.Look(other) {
					advice = fmt.Sprintf("for the whole year, say {min: %s-01, max: %[1]s-12}", look)
				}
				return w.filter.At.Errorf("where %s: %s never occurs, but %s does; %s", w.filter.Name, text.Quote(value), text.Quote(other), advice)
			}
		}
	}
	return nil
}

package where

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
)

// A valueList is a filter's values at work. It notes which of them occur, and
// which only have a near miss in the facts: 050 where it lists 50.
type valueList struct {
	filter   Filter
	tester   int    // its place among the selector's
	column   string // set if the values are simply a column's texts
	foldCase bool
	listed   map[string]bool
	looks    map[string]bool

	lock     sync.Mutex
	occurs   map[string]bool
	nearMiss map[string]string // by look, the first in order that is not listed
}

// newList must be followed by its tester.
func (s *Selector) newList(f Filter, letterCase implied.Case) *valueList {
	l := &valueList{
		filter: f, tester: len(s.testers), foldCase: letterCase == implied.Fold,
		listed: map[string]bool{}, looks: map[string]bool{}, occurs: map[string]bool{}, nearMiss: map[string]string{},
	}
	for _, value := range f.Values {
		l.listed[l.spell(value)] = true
		for _, look := range f.looksOf(value) {
			l.looks[look] = true
		}
	}
	s.lists = append(s.lists, l)
	return l
}

// looksOf lists the looks of what a value may have been meant as: itself, its text
// without the quotes of a word processor, or a list that lacks its brackets.
func (f Filter) looksOf(value string) []string {
	looks, parts := []string{criteria.Look(value)}, []string{value}
	if len(f.Values) == 1 {
		parts = strings.Split(value, ",")
	}
	for _, part := range parts {
		part = strings.Trim(part, " “”„‘’‚«»")
		if part != value && part != "" {
			looks = append(looks, criteria.Look(part))
		}
	}
	return looks
}

func (l *valueList) spell(value string) string {
	if l.foldCase {
		return text.Fold(value)
	}
	return value
}

// has reports whether a value that occurs is listed.
func (l *valueList) has(value string) bool {
	look := criteria.Look(value)
	if year, ok := criteria.Year(value); ok && !l.looks[look] {
		look = year // only in a calendar does a year stand for its days
	}
	if !l.looks[look] {
		return false
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.listed[l.spell(value)] {
		l.occurs[l.spell(value)] = true
		return true
	}
	if other, ok := l.nearMiss[look]; !ok || value < other {
		l.nearMiss[look] = value
	}
	return false
}

// hasText is has for a column's text, which may be empty.
func (l *valueList) hasText(value string) bool {
	if value == "" && !l.listed[""] {
		value = implied.Blank
	}
	return l.has(value)
}

// hints lists the texts whose near misses the list must see, or nil for all.
func (l *valueList) hints() []string {
	if l.listed[l.spell(implied.Blank)] {
		return nil
	}
	values := slices.Clone(l.filter.Values)
	for _, value := range l.filter.Values {
		values = append(values, l.filter.looksOf(value)[1:]...)
	}
	return values
}

func (l *valueList) allOccur() bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	return len(l.occurs) == len(l.listed)
}

// NearMiss returns the error for a value that never occurred while one like it did.
func (s *Selector) NearMiss() error {
	for _, l := range s.lists {
		for _, value := range l.filter.Values {
			if err := l.nearMissOf(value); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *valueList) nearMissOf(value string) error {
	for _, look := range l.filter.looksOf(value) {
		other, ok := l.nearMiss[look]
		if !ok || l.occurs[l.spell(value)] {
			continue
		}
		advice := "write it as the facts do, and several in brackets"
		if look != criteria.Look(other) {
			advice = fmt.Sprintf("for the whole year, say {min: %s-01, max: %[1]s-12}", look)
		}
		return l.filter.At.Errorf("where %s: %s never occurs, but %s does; %s", l.filter.Name, text.Quote(value), text.Quote(other), advice)
	}
	return nil
}

package query

import (
	"sync"

	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/found"
	"github.com/marrow-olap/marrow/internal/text"
)

// A watch is a filter's list of values. It notes which of them occur and which
// only nearly do, since a filter on 50 would silently miss 050.
type watch struct {
	filter   Filter
	foldCase bool
	listed   map[string]bool
	looks    map[string]bool

	lock      sync.Mutex
	occurs    map[string]bool
	lookAlike map[string]string // by look, the first in order that is not listed
}

func (v *sieve) watch(f Filter, letterCase found.Case) *watch {
	w := &watch{
		filter: f, foldCase: letterCase == found.Fold,
		listed: map[string]bool{}, looks: map[string]bool{}, occurs: map[string]bool{}, lookAlike: map[string]string{},
	}
	for _, value := range f.Values {
		w.listed[w.spell(value)], w.looks[criteria.Look(value)] = true, true
	}
	v.watches = append(v.watches, w)
	return w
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

func (w *watch) slip() error {
	for _, value := range w.filter.Values {
		if other, known := w.lookAlike[criteria.Look(value)]; known && !w.occurs[w.spell(value)] {
			return w.filter.At.Errorf("where %s: %s never occurs, but %s does; write it as the facts do",
				w.filter.Name, text.Quote(value), text.Quote(other))
		}
	}
	return nil
}

package graph

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
)

// A List gathers the links for [Build], and where each was written. The zero value is empty.
type List[Origin any] struct {
	Links   []Link
	Origins []Origin
	// single numbers the members that may have only one link, and linkOf has that link.
	single dictionary.Table
	linkOf []int
	// last is the latest branch, of which the next one often repeats the start.
	last      []string
	namesakes map[string]namesake[Origin] // by name
}

// A Clash is a member that may have one parent, and was given a second.
type Clash[Origin any] struct {
	ID, Parent string
	Origin     Origin
	// FirstParent is empty if the member is a root.
	FirstParent string
	FirstOrigin Origin
}

// Add adds a link as it is.
func (l *List[Origin]) Add(link Link, at Origin) {
	if n := len(l.Links); n == cap(l.Links) { // append alone would copy a large hierarchy five times over
		l.Links, l.Origins = slices.Grow(l.Links, n), slices.Grow(l.Origins, n)
	}
	l.Links, l.Origins = append(l.Links, link), append(l.Origins, at)
}

// AddOnce adds a member that may be listed again, but only under the same parent.
func (l *List[Origin]) AddOnce(id, parent string, at Origin) *Clash[Origin] {
	number, isNew := l.single.Add([]byte(id))
	if isNew {
		l.linkOf = append(l.linkOf, len(l.Links))
		l.Add(Link{ID: id, Parent: parent}, at)
	} else if first := l.linkOf[number]; l.Links[first].Parent != parent {
		return &Clash[Origin]{id, parent, at, l.Links[first].Parent, l.Origins[first]}
	}
	return nil
}

// AddBranch is [List.AddOnce] for ids that each lie under the one before, and the
// first under the root, which is the same for all branches. An id that is empty,
// or repeats the one before it, is skipped.
func (l *List[Origin]) AddBranch(root string, ids []string, at Origin) *Clash[Origin] {
	parent, known := root, true
	for level, id := range ids {
		known = known && level < len(l.last) && id == l.last[level]
		if id == "" || id == parent {
			continue
		}
		if !known {
			if clash := l.AddOnce(id, parent, at); clash != nil {
				return clash
			}
		}
		parent = id
	}
	l.last = append(l.last[:0], ids...)
	return nil
}

package graph

import (
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A List gathers links, and where each was written. The zero value is empty.
type List[Origin any] struct {
	Links
	Origins []Origin
	// onlyLink has, by the number of an id that may have only one link, that link plus 1.
	onlyLink []uint32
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
	l.add(link)
	l.Origins = append(mem.Reserve(l.Origins, l.Len()), at)
}

// AddOnce adds a member that may be listed again, but only under the same parent.
func (l *List[Origin]) AddOnce(id, parent string, at Origin) *Clash[Origin] {
	return l.addOnce(l.NumberOf(id), l.NumberOf(parent), at)
}

func (l *List[Origin]) addOnce(id, parent uint32, at Origin) *Clash[Origin] {
	if id == NoID {
		l.addNumbered(id, parent, at) // for Build to refuse
		return nil
	}
	if int(id) >= len(l.onlyLink) {
		l.onlyLink = append(l.onlyLink, make([]uint32, l.names.Limit()-len(l.onlyLink))...)
	}
	if l.onlyLink[id] == 0 {
		l.addNumbered(id, parent, at)
		l.onlyLink[id] = uint32(l.Len())
		return nil
	}
	first := l.onlyLink[id] - 1
	if firstParent := l.columns.Parents[first]; firstParent != parent {
		return &Clash[Origin]{l.name(id), l.name(parent), at, l.name(firstParent), l.Origins[first]}
	}
	return nil
}

func (l *List[Origin]) addNumbered(id, parent uint32, at Origin) {
	l.Append(Columns{IDs: []uint32{id}, Parents: []uint32{parent}})
	l.Origins = append(mem.Reserve(l.Origins, l.Len()), at)
}

// AddPlainBranch is [List.AddBranch] for the numbers of ids. It stops, and reports false, at one that
// clashes or repeats the one before. The branch must then be added by its ids.
func (l *List[Origin]) AddPlainBranch(root uint32, ids []uint32, at Origin) bool {
	parent := root
	for _, id := range ids {
		if id == NoID {
			continue
		}
		if id == parent || l.addOnce(id, parent, at) != nil {
			return false
		}
		parent = id
	}
	return true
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

package members

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A Member is what one or more spellings in the facts come to.
type Member struct {
	Path []string // of an implied member
	Code uint32   // of a declared member, or of any once sealed
	// inner says that the member has children, or is a word for a total. Of some
	// implied members, only sealing shows it.
	inner bool
	blank bool
}

// IsInner reports whether the member has children, or is a word for a total.
func (m Member) IsInner() bool { return m.inner }

// IsBlank reports whether the member is that of empty values.
func (m Member) IsBlank() bool { return m.blank }

// A List has the members that facts have named, by id. A million that are declared, or
// spelled just as their ids, hold no pointer for the collector to trace.
type List struct {
	entries []entry
	paths   [][]string
	// keys numbers implied members, and is nil for declared ones. The key of an entry without a path spells that.
	keys  *dictionary.Shared
	shape *implied.Shape
}

type entry struct {
	code uint32
	// path is the place in [List.paths] plus 1.
	path         uint32
	inner, blank bool
}

// Len is above every id.
func (l List) Len() int { return len(l.entries) }

// At returns a member.
func (l List) At(id uint32) Member {
	e := l.entries[id]
	m := Member{Code: e.code, inner: e.inner, blank: e.blank}
	if e.path > 0 {
		m.Path = l.paths[e.path-1]
	} else if l.keys != nil {
		m.Path = l.shape.OwnPath(l.keys.Text(id))
	}
	return m
}

// Code is quicker than that of [List.At].
func (l List) Code(id uint32) uint32 { return l.entries[id].code }

// IsInner is quicker than that of [List.At].
func (l List) IsInner(id uint32) bool { return l.entries[id].inner }

func (l *List) add(m *match) {
	e := entry{code: m.Code, inner: m.inner, blank: m.blank}
	if l.keys != nil && m.own == "" {
		l.paths = append(mem.Reserve(l.paths, len(l.paths)+1), m.Path)
		e.path = uint32(len(l.paths))
	}
	l.entries = append(mem.Reserve(l.entries, l.Len()+1), e)
}

// clone returns a list whose entries may be changed.
func (l List) clone() List {
	l.entries = slices.Clone(l.entries)
	l.paths = slices.Clip(l.paths)
	return l
}

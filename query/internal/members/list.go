package members

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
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
//
// Among many, some ids stand for no member of any fact, and some for none at all: see [List.IsSpare].
type List struct {
	entries []entry
	paths   [][]string
	// keys has the implied members whose ids spell their paths, as shape says.
	keys  *lexicon.Table
	shape *implied.Shape
	// codes is set in a list that is kept from query to query, and so never changes.
	codes func() []uint32
}

type entry struct {
	code uint32
	// at is the number of an own key, or else the place in [List.paths] plus 1, or 0.
	at                  uint32
	isOwn, inner, blank bool
}

// Len is above every id.
func (l List) Len() int { return len(l.entries) }

// IsSpare reports whether an id was set aside for a key that never came. It is for after the scan.
func (l List) IsSpare(id uint32) bool { return l.entries[id].isOwn && !l.keys.Has(l.entries[id].at) }

// At returns a member. The id must not be spare.
func (l List) At(id uint32) Member {
	e := l.entries[id]
	m := Member{Code: e.code, inner: e.inner, blank: e.blank}
	if e.isOwn {
		m.Path = l.shape.OwnPath(l.keys.Text(e.at))
	} else if e.at > 0 {
		m.Path = l.paths[e.at-1]
	}
	return m
}

// Code is quicker than that of [List.At].
func (l List) Code(id uint32) uint32 { return l.entries[id].code }

// Codes is [List.Code] for many ids, in the memory of buffer.
func (l List) Codes(buffer, ids []uint32) []uint32 {
	buffer = mem.Sized(buffer, len(ids))
	for i, id := range ids {
		buffer[i] = l.entries[id].code
	}
	return buffer
}

// IsInner is quicker than that of [List.At].
func (l List) IsInner(id uint32) bool { return l.entries[id].inner }

func (l *List) add(m Member) {
	e := entry{code: m.Code, inner: m.inner, blank: m.blank}
	if m.Path != nil {
		l.paths = append(mem.Reserve(l.paths, len(l.paths)+1), m.Path)
		e.at = uint32(len(l.paths))
	}
	l.entries = append(mem.Reserve(l.entries, l.Len()+1), e)
}

// addOwn adds so many members with consecutive keys, and returns the first id.
func (l *List) addOwn(key, count int) uint32 {
	var added []entry
	l.entries, added = mem.Extend(l.entries, count)
	for i := range added {
		added[i] = entry{at: uint32(key + i), isOwn: true}
	}
	return uint32(l.Len() - count)
}

// frozen returns the list for those who will not change it.
func (l List) frozen() List {
	entries := l.entries
	l.codes = sync.OnceValue(func() []uint32 {
		codes := mem.Make[uint32](len(entries))
		for id, e := range entries {
			codes[id] = e.code
		}
		return codes
	})
	return l
}

// clone returns a list whose entries may be changed.
func (l List) clone() List {
	l.entries = slices.Clone(l.entries)
	l.paths = slices.Clip(l.paths)
	l.codes = nil
	return l
}

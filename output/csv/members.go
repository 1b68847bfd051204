package csv

import (
	"strconv"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/query"
)

// memberTexts has the fields of a key's members, for all parts. It prepares them a
// page at a time, when they are first needed.
type memberTexts struct {
	dialect
	key   query.Key
	pages []atomic.Pointer[page]
}

const pageMembers = 64

// A page has its members' fields end to end, with their separators, and a chunk of room after them.
type page struct {
	text   []byte
	starts [pageMembers + 1]uint32
}

func newMemberTexts(key query.Key, d dialect) memberTexts {
	m := memberTexts{d, key, make([]atomic.Pointer[page], key.Frame.Len()/pageMembers+1)}
	for number := 0; m.areFew() && number < len(m.pages); number++ {
		m.prepare(uint32(number))
	}
	return m
}

// areFew reports whether all the texts stay in the cache. Those are ready from the start.
func (m *memberTexts) areFew() bool {
	return len(m.pages) <= 64
}

func (p *page) textOf(member uint32) []byte {
	return p.text[p.starts[member%pageMembers]:p.starts[member%pageMembers+1]]
}

// text is for a member that was made ready.
func (m *memberTexts) text(member uint32) []byte {
	return m.pages[member/pageMembers].Load().textOf(member)
}

// makeReady prepares the texts of up to [mem.Stretch] members, and
// starts to bring them into the cache, so that the misses overlap.
func (m *memberTexts) makeReady(members []uint32) {
	if m.areFew() {
		return
	}
	var starts [mem.Stretch]*byte
	for i, member := range members {
		p := m.pages[member/pageMembers].Load()
		if p == nil {
			p = m.prepare(member / pageMembers)
		}
		starts[i] = &p.textOf(member)[0]
	}
	mem.PrefetchTexts(starts[:len(members)])
}

// prepare makes a page. Two parts may do so at once, and make the same.
func (m *memberTexts) prepare(number uint32) *page {
	members, p := (*graph.Graph)(m.key.Frame), &page{}
	text := make([]byte, 0, 32*pageMembers)
	first := number * pageMembers
	members.PrefetchIDs(first, pageMembers)
	for member := first; member < min(first+pageMembers, uint32(members.Len())); member++ {
		text = m.appendField(text, members.ID(member))
		if m.key.ShowLabel {
			text = m.appendField(text, members.Label(member))
		}
		if m.key.ShowLevel {
			text = append(strconv.AppendInt(text, int64(members.Level(member)), 10), m.separator)
		}
		p.starts[member-first+1] = uint32(len(text))
	}
	p.text = append(make([]byte, 0, len(text)+chunkSize), text...)
	m.pages[number].Store(p)
	return p
}

package csv

import (
	"math/bits"
	"strconv"

	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query"
)

// mostSlots bounds a part's memory, however many members a key has.
const mostSlots = 1 << 15

// memberTexts prepares the fields of a key's members when they are first
// needed. A member has one slot, which in a large frame it shares with others.
type memberTexts struct {
	dialect
	key   query.Key
	slots []slot // a power of two of them
}

type slot struct {
	holds uint32 // the member plus one
	text  []byte // with its separators, and a capacity of at least a chunk
}

func newMemberTexts(key query.Key, d dialect) memberTexts {
	count := min(1<<bits.Len(uint(key.Frame.Len())), mostSlots)
	return memberTexts{d, key, make([]slot, count)}
}

func (m *memberTexts) slot(member uint32) *slot { return &m.slots[int(member)&(len(m.slots)-1)] }

func (m *memberTexts) text(member uint32) []byte {
	s := m.slot(member)
	if s.holds != member+1 {
		m.prepare(s, member)
	}
	return s.text
}

func (m *memberTexts) prepare(s *slot, member uint32) {
	if s.text == nil {
		s.text = make([]byte, 0, chunkSize)
	}
	members := (*graph.Graph)(m.key.Frame)
	text := m.appendField(s.text[:0], members.ID(member))
	if m.key.ShowLabel {
		text = m.appendField(text, members.Label(member))
	}
	if m.key.ShowLevel {
		text = append(strconv.AppendInt(text, int64(members.Level(member)), 10), m.separator)
	}
	s.holds, s.text = member+1, text
}

package graph

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/lexicon"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An idList has the id of each member. Those of a declared hierarchy stay in the table that
// finds them, so a million of them take no second copy and no pointer.
type idList struct {
	// table has the texts below some number, and more has the others.
	table   *lexicon.Table
	inTable uint32
	more    []string
	// numbers says which text each member has.
	numbers []uint32
}

func listOf(ids ...string) idList {
	return idList{more: ids, numbers: mem.AppendRange(nil, 0, len(ids))}
}

func (l *idList) len() int { return len(l.numbers) }

func (l *idList) at(m uint32) string {
	number := l.numbers[m]
	if number < l.inTable {
		return l.table.Key(number)
	}
	return l.more[number-l.inTable]
}

// prefetch starts to fetch the ids of up to a [mem.Stretch] of members.
func (l *idList) prefetch(from, to uint32) {
	if l.table != nil && mem.Uncached(l.numbers) {
		l.table.Prefetch(l.numbers[from:to])
	}
}

// add returns the new member.
func (l *idList) add(id string) uint32 {
	l.numbers = append(l.numbers, l.inTable+uint32(len(l.more)))
	l.more = append(l.more, id)
	return uint32(l.len() - 1)
}

// clipped returns a list that can be added to without changing this one.
func (l idList) clipped() idList {
	l.more = slices.Clip(l.more)
	l.numbers = slices.Clip(l.numbers)
	return l
}

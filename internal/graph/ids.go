package graph

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An idList has the id of each member. Those of a declared hierarchy stay in the table that
// finds them, so a million of them take no second copy and no pointer.
type idList struct {
	// table has the first so many texts, and more has the others.
	table   *dictionary.Table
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
		return l.table.Text(number)
	}
	return l.more[number-l.inTable]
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

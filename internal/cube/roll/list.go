package roll

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A list is cells in memory, a column per key and state.
type list struct {
	codes  [][]uint32
	states cube.States
	count  int
}

func newList(keys int, kinds cube.States) *list {
	return &list{codes: make([][]uint32, keys), states: kinds.Blank()}
}

// reserve makes room for that many cells in an empty list.
func (l *list) reserve(cells int) {
	for key := range l.codes {
		l.codes[key] = mem.Reserve(l.codes[key], cells)
	}
	l.states.Resize(cells)
	l.states.Resize(0)
}

func (l *list) add(chunk *cube.Chunk) error {
	for key, codes := range chunk.Codes {
		l.codes[key] = append(l.codes[key], codes...)
	}
	l.states.Append(l.count, chunk.States, chunk.Rows)
	l.count += len(chunk.Rows)
	return nil
}

func (l *list) clear() {
	for key := range l.codes {
		l.codes[key] = l.codes[key][:0]
	}
	l.count = 0
	l.states.Resize(0)
}

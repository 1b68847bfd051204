package roll

import (
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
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

// load lists some base cells, in no order.
func (p *problem) load(cells cube.Cells, keys int) (*list, error) {
	l, readers := newList(keys, cells.Blank()), cube.Readers(cells, p.workers)
	room := cells.Len()
	if err := parallel.Each(p.ctx, readers, keys+len(l.states), func(_, column int) error {
		if column < keys {
			l.codes[column] = mem.Reserve(l.codes[column], room)
		} else {
			l.states[column-keys].Resize(room)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	l.clear()
	var adding sync.Mutex
	return l, cube.EachAtOnce(p.ctx, cells, readers, func(_ int, chunk *cube.Chunk) error {
		adding.Lock()
		defer adding.Unlock()
		l.add(chunk)
		return nil
	})
}

func (l *list) add(chunk *cube.Chunk) {
	for key, codes := range chunk.Codes {
		l.codes[key] = append(l.codes[key], codes...)
	}
	l.states.Append(l.count, chunk.States, chunk.Rows)
	l.count += len(chunk.Rows)
}

func (l *list) clear() {
	for key := range l.codes {
		l.codes[key] = l.codes[key][:0]
	}
	l.count = 0
	l.states.Resize(0)
}

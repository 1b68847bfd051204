package roll

import (
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v3"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/cellkey"
)

// pageSize weighs the cost of a lock against that of a copy after a snapshot.
const pageSize = 512

// paged is a table that many workers add to at once. A concurrent map gives
// each key a slot, and the slots lie in pages that each have a lock.
type paged struct {
	axes   []*axis
	layout cellkey.Layout
	kinds  cube.States
	slots  *xsync.MapOf[cellkey.Key, uint32]
	pages  atomic.Pointer[[]*page]

	growing sync.Mutex
	keys    []cellkey.Key // by slot
}

type page struct {
	lock   sync.Mutex
	states cube.States
}

func newPaged(axes []*axis, kinds cube.States) *paged {
	sizes := make([]int, len(axes))
	for i, a := range axes {
		sizes[i] = a.size()
	}
	t := &paged{axes: axes, layout: cellkey.NewLayout(sizes), kinds: kinds, slots: xsync.NewMapOf[cellkey.Key, uint32]()}
	t.pages.Store(new([]*page))
	return t
}

// slot finds a cell, or makes an empty one.
func (t *paged) slot(codes []uint32) uint32 {
	key := t.layout.Pack(codes)
	slot, known := t.slots.Load(key)
	if !known {
		slot, _ = t.slots.LoadOrCompute(key, func() uint32 { return t.grow(key) })
	}
	return slot
}

func (t *paged) grow(key cellkey.Key) (slot uint32) {
	t.growing.Lock()
	defer t.growing.Unlock()
	if len(t.keys)%pageSize == 0 {
		fresh := &page{states: t.kinds.Blank()}
		fresh.states.Resize(pageSize)
		t.pages.Store(new(append(*t.pages.Load(), fresh)))
	}
	t.keys = append(t.keys, key)
	return uint32(len(t.keys) - 1)
}

func (t *paged) page(number uint32) *page { return (*t.pages.Load())[number] }

func (p *page) merge(into []uint32, other cube.States, from []uint32, weights []decimal.Decimal) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.states.Merge(into, other, from, weights)
}

// Len implements [cube.Cells].
func (t *paged) Len() int { return len(t.keys) }

// Blank implements [cube.Cells].
func (t *paged) Blank() []cube.State { return t.kinds.Blank() }

// Each implements [cube.Cells], once nothing is added any more.
func (t *paged) Each(visit func(*cube.Chunk) error) error {
	chunk := cube.Chunk{Codes: make([][]uint32, len(t.axes))}
	for number, page := range *t.pages.Load() {
		keys := t.keys[number*pageSize : min((number+1)*pageSize, len(t.keys))]
		for axis := range chunk.Codes {
			chunk.Codes[axis] = chunk.Codes[axis][:0]
			for _, key := range keys {
				chunk.Codes[axis] = append(chunk.Codes[axis], t.layout.Code(key, axis))
			}
		}
		chunk.Rows, chunk.States = cube.Sequence(len(keys)), page.states
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}

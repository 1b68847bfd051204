package roll

import (
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/google/btree"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/cellkey"
)

// mostCellsPerFact keeps one fact of a live cube from taking all memory.
const mostCellsPerFact = 1 << 24

var errTorn = errors.New("the live cube has a fact in only some of its cells, since its aggregator panicked")

// Live is the push strategy for facts that keep arriving. It is safe for concurrent use.
type Live struct {
	table   *paged
	pushers sync.Pool
	// Writers share the barrier, and a snapshot takes it alone: between two facts.
	barrier sync.RWMutex
	// torn says that a writer panicked half way, and may have recovered.
	torn atomic.Bool

	// The tree has the first so many slots. Only snapshots need it, so they bring it up to date.
	ordering sync.Mutex
	tree     *btree.BTreeG[slotted]
}

type slotted struct {
	key  cellkey.Key
	slot uint32
}

// NewLive returns an empty cube with states like the given ones.
func NewLive(graphs []*graph.Graph, kinds []cube.State) *Live {
	const degree = 32
	axes := make([]*axis, len(graphs))
	for i, g := range graphs {
		axes[i] = newAxis(Axis{Graph: g})
	}
	l := &Live{table: newPaged(axes, kinds), tree: btree.NewG(degree, func(a, b slotted) bool { return a.key.Compare(b.key) < 0 })}
	l.pushers.New = func() any { return newPusher(l.table, nil, func() error { return nil }) }
	return l
}

// Add pushes the one fact of a chunk to all its cells, or on an error to none.
func (l *Live) Add(fact *cube.Chunk) error {
	if l.torn.Load() {
		return errTorn
	}
	p := l.pushers.Get().(*pusher)
	if err := p.admit(fact); err != nil {
		return err
	}
	l.barrier.RLock()
	defer l.barrier.RUnlock()
	returned := false
	defer func() {
		if !returned {
			l.torn.Store(true)
		}
	}()
	err := p.push(fact, 0, 1)
	returned = true
	l.pushers.Put(p)
	return err
}

// admit finds whatever would stop a fact half way.
func (p *pusher) admit(fact *cube.Chunk) error {
	if err := p.climb(fact, 0); err != nil {
		return err
	}
	cells, weighted := 1, false
	for i, above := range p.above {
		weighted = weighted || p.table.axes[i].graph.Weighted()
		cells *= len(above)
		if cells > mostCellsPerFact {
			return fmt.Errorf("the fact lies in more than the limit of %d cells; use fewer dimensions", mostCellsPerFact)
		}
	}
	if !weighted {
		return nil
	}
	return p.spread(0, one, interval{}, func(decimal.Decimal) error { return nil })
}

// Get returns a copy of a cell as it is now. Without facts, its states are empty.
func (l *Live) Get(codes []uint32) ([]cube.State, error) {
	if l.torn.Load() {
		return nil, errTorn
	}
	cell := l.table.kinds.Blank()
	cell.Resize(1)
	if slot, ok := l.table.slots.Load(l.table.layout.Pack(codes)); ok {
		page := l.table.page(slot / pageSize)
		page.lock.Lock()
		defer page.lock.Unlock()
		cell.Take(page.states, []uint32{slot % pageSize})
	}
	return cell, nil
}

// A Snapshot is a live cube at a moment between facts.
type Snapshot struct {
	// Err, if set, says why its cells are not to be trusted.
	Err error

	table *paged
	tree  *btree.BTreeG[slotted]
	pages []cube.States
}

// Snapshot holds writers up only while it marks the pages as shared.
func (l *Live) Snapshot() *Snapshot {
	l.ordering.Lock()
	defer l.ordering.Unlock()
	s := &Snapshot{table: l.table}

	l.barrier.Lock()
	if l.torn.Load() {
		s.Err = errTorn
	}
	keys := l.table.keysSoFar()
	for _, page := range *l.table.pages.Load() {
		s.pages = append(s.pages, page.share())
	}
	l.barrier.Unlock()

	for slot := l.tree.Len(); slot < len(keys); slot++ {
		l.tree.ReplaceOrInsert(slotted{keys[slot], uint32(slot)})
	}
	s.tree = l.tree.Clone()
	return s
}

// Len counts the cells that have facts.
func (s *Snapshot) Len() int { return s.tree.Len() }

// From yields the codes and a copy of each cell, in order, from the given codes
// on. Both are valid until the next cell.
func (s *Snapshot) From(first []uint32) iter.Seq2[[]uint32, []cube.State] {
	return func(yield func([]uint32, []cube.State) bool) {
		codes, cell, row := make([]uint32, len(first)), s.table.kinds.Blank(), make([]uint32, 1)
		s.tree.AscendGreaterOrEqual(slotted{key: s.table.layout.Pack(first)}, func(at slotted) bool {
			for axis := range codes {
				codes[axis] = s.table.layout.Code(at.key, axis)
			}
			row[0] = at.slot % pageSize
			cell.Take(s.pages[at.slot/pageSize], row)
			return yield(codes, cell)
		})
	}
}

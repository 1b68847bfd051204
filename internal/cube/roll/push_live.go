package roll

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/google/btree"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
)

// mostCellsPerFact keeps one fact of a live cube from taking all memory.
const mostCellsPerFact = 1 << 24

var errTorn = errors.New("the live cube has a fact in only some of its cells, since its aggregator panicked")

// A LiveState takes facts one at a time. So must its blanks.
type LiveState interface {
	cube.State
	// AddFact merges the one cell of a state of the same type into a cell, without a weight.
	AddFact(cell uint32, fact cube.State)
}

// Live is the push strategy for facts that keep arriving. It is safe for concurrent use.
//
// Writers take turns. All facts meet in the cells near the root, so a lock for each
// page would cost every fact many locks, and still leave the writers in one queue.
type Live struct {
	axes []*axis
	kind cube.State

	lock  sync.Mutex
	cells *directory
	pages []livePage
	// torn says that a writer panicked half way, and may have recovered.
	torn bool
	// reached has, for each axis that is no plain tree, the ancestors of the codes so far.
	reached []map[uint32][]graph.Edge
	// These describe the fact at hand. Only if some axis has weights are there any, one for each key.
	above   [][]uint32
	keys    []uint64
	weights []decimal.Decimal

	// The tree has the first so many slots. Only snapshots need it, so they bring it up to date.
	ordering sync.Mutex
	tree     *btree.BTreeG[slotted]
}

type livePage struct {
	state LiveState
	// shared says that a snapshot has this state too, so it must not change.
	shared bool
}

type slotted struct {
	key  []uint64
	slot uint32
}

// NewLive returns an empty cube with a state like the given one.
func NewLive(graphs []*graph.Graph, kind LiveState) *Live {
	const degree = 32
	l := &Live{kind: kind, above: make([][]uint32, len(graphs))}
	for _, g := range graphs {
		l.axes = append(l.axes, newAxis(Axis{Graph: g}))
		l.reached = append(l.reached, map[uint32][]graph.Edge{})
		if g.HasWeights() || g.Weighted() {
			l.weights = []decimal.Decimal{one}
		}
	}
	l.cells = newDirectory(l.axes)
	l.tree = btree.NewG(degree, func(a, b slotted) bool { return slices.Compare(a.key, b.key) < 0 })
	return l
}

// Add pushes a fact, which is a state of one cell, to all its cells, or on an error to none.
func (l *Live) Add(codes []uint32, fact cube.State) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.torn {
		return errTorn
	}
	if err := l.climb(codes); err != nil {
		return err
	}
	if err := l.weigh(codes); err != nil {
		return err
	}
	l.torn = true // until the aggregator has returned
	l.keys = l.cells.cross(l.keys, l.above)
	slots := l.cells.slots(l.keys)
	for len(l.pages)*pageSize < l.cells.len() {
		l.pages = append(l.pages, livePage{state: l.newPage()})
	}
	for i, slot := range slots {
		page := &l.pages[slot/pageSize]
		if page.shared {
			l.unshare(page)
		}
		if l.weights == nil || l.weights[i] == one {
			page.state.AddFact(slot%pageSize, fact)
		} else {
			page.state.Merge(cube.Sequence(pageSize)[slot%pageSize:][:1], fact, cube.Sequence(1), l.weights[i:i+1])
		}
	}
	l.torn = false
	return nil
}

// climb finds the members that a fact reaches on every axis.
func (l *Live) climb(codes []uint32) error {
	cells := 1
	for i, a := range l.axes {
		above, code := l.above[i][:0], codes[i]
		if a.plain {
			for member := a.lowest[code]; member >= 0; member = a.up[member] {
				above = append(above, uint32(member))
			}
		} else {
			edges, err := l.over(i, code)
			if err != nil {
				return err
			}
			for _, edge := range edges {
				above = append(above, edge.Member)
			}
		}
		l.above[i] = above
		cells *= len(above)
		if cells > mostCellsPerFact {
			return fmt.Errorf("the fact lies in more than the limit of %d cells; use fewer dimensions", mostCellsPerFact)
		}
	}
	return nil
}

func (l *Live) over(axis int, code uint32) ([]graph.Edge, error) {
	if edges, ok := l.reached[axis][code]; ok {
		return edges, nil
	}
	edges, err := l.axes[axis].over(code, nil)
	if err == nil {
		l.reached[axis][code] = edges
	}
	return edges, err
}

// weigh works out the fact's weight in each of its cells, in the order of [directory.cross].
func (l *Live) weigh(codes []uint32) error {
	if l.weights == nil {
		return nil
	}
	l.weights = append(l.weights[:0], one)
	for axis, above := range l.above {
		had, edges := len(l.weights), l.reached[axis][codes[axis]]
		for range len(above) - 1 {
			l.weights = append(l.weights, l.weights[:had]...)
		}
		for i, edge := range edges {
			for at := i * had; at < (i+1)*had; at++ {
				product, err := graph.Times(l.weights[at], edge.Weight)
				if err != nil {
					return fmt.Errorf("multiplying the weights of several dimensions: %w", err)
				}
				l.weights[at] = product
			}
		}
	}
	return nil
}

func (l *Live) newPage() LiveState {
	state := l.kind.Blank().(LiveState)
	state.Resize(pageSize)
	return state
}

func (l *Live) unshare(page *livePage) {
	own := l.newPage()
	own.Merge(cube.Sequence(pageSize), page.state, cube.Sequence(pageSize), nil)
	*page = livePage{state: own}
}

// Get returns a copy of a cell as it is now. Without facts, its state is empty.
func (l *Live) Get(codes []uint32) ([]cube.State, error) {
	cell := cube.States{l.kind.Blank()}
	cell.Resize(1)
	key := l.cells.pack(codes)
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.torn {
		return nil, errTorn
	}
	if slot, ok := l.cells.find(key); ok {
		cell.Take(cube.States{l.pages[slot/pageSize].state}, []uint32{slot % pageSize})
	}
	return cell, nil
}

// A Snapshot is a live cube at a moment between facts.
type Snapshot struct {
	// Err, if set, says why its cells are not to be trusted.
	Err error

	kind   cube.State
	layout *directory // without keys
	tree   *btree.BTreeG[slotted]
	pages  []cube.State
}

// Snapshot holds writers up only while it marks the pages as shared.
func (l *Live) Snapshot() *Snapshot {
	l.ordering.Lock()
	defer l.ordering.Unlock()
	words := l.cells.words
	s := &Snapshot{kind: l.kind, layout: &directory{digits: l.cells.digits, words: words}}

	l.lock.Lock()
	if l.torn {
		s.Err = errTorn
	}
	keys := l.cells.keys
	s.pages = make([]cube.State, len(l.pages))
	for i := range l.pages {
		l.pages[i].shared = true
		s.pages[i] = l.pages[i].state
	}
	l.lock.Unlock()

	first := l.tree.Len()
	fresh := slices.Clone(keys[first*words:]) // or the tree would keep each array that the keys outgrow
	for i := range len(fresh) / words {
		l.tree.ReplaceOrInsert(slotted{fresh[i*words:][:words], uint32(first + i)})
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
		codes, cell := make([]uint32, len(first)), cube.States{s.kind.Blank()}
		s.tree.AscendGreaterOrEqual(slotted{key: s.layout.pack(first)}, func(at slotted) bool {
			s.layout.unpack(codes, at.key)
			cell.Take(s.pages[at.slot/pageSize:][:1], cube.Sequence(pageSize)[at.slot%pageSize:][:1])
			return yield(codes, cell)
		})
	}
}

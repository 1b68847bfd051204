package roll

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// pushFits reports whether the budget holds the whole result, as push needs, and a decimal
// the product of the weights on all axes, which the other strategies never form.
func (p *problem) pushFits() bool {
	var axes []Axis
	for _, a := range p.axes {
		axes = append(axes, Axis{Graph: a.graph})
	}
	if whole, places := WeightDigits(axes); whole+places >= decimal.MaxDigits {
		return false
	}
	const inMap = 96 // bytes for a cell's key and slot
	cells := p.cells(func(a *axis) float64 { return a.fan })
	if p.targets != nil {
		cells = float64(p.targets.count)
	}
	return cells*float64(len(p.layers)) <= float64(p.cellsThatFit())/2 && cells*inMap <= float64(p.budget.ForRollup())/2
}

// push adds each base cell to all the wanted cells above it. Pruning those, with
// nothing left to roll up, then puts them in order.
func (p *problem) push(submit func(task) error) error {
	pushed := *p
	pushed.axes, pushed.layers = slices.Clone(p.axes), slices.Clone(p.layers)
	for i, a := range p.axes {
		pushed.axes[i] = a.rolled()
	}
	for i, layer := range p.layers {
		table, err := p.pushLayer(layer.Cells)
		if err != nil {
			return err
		}
		pushed.layers[i].Cells = table
	}
	return pushed.pruneInMemory(pushed.pruneOrder(), submit)
}

func (p *problem) pushLayer(base cube.Cells) (*paged, error) {
	const entriesPerTask = 256
	table := newPaged(p.axes, base.Blank())
	pushers := make([]*pusher, p.workers)
	for i := range pushers {
		pushers[i] = newPusher(table, p.targets, p.ctx.Err)
	}
	return table, p.each(base, func(chunk *cube.Chunk) error {
		entries := len(chunk.Rows)
		return parallel.Each(p.ctx, p.workers, (entries+entriesPerTask-1)/entriesPerTask, func(worker, task int) error {
			return pushers[worker].push(chunk, task*entriesPerTask, min(entries, (task+1)*entriesPerTask))
		})
	})
}

// A pusher is one worker's way into a paged table.
type pusher struct {
	table   *paged
	targets *sortedTargets // nil for all cells
	stop    func() error

	// recent has the ancestors of some codes of each axis. Those of all would be too many.
	recent [][64]ancestors
	// These describe the entry at hand.
	from  cube.States
	row   uint32
	above [][]graph.Edge
	codes []uint32

	// Merges wait in the lane of their page, so that one lock serves many.
	lanes [32]moves
}

// ancestors are the wanted members that a code reaches.
type ancestors struct {
	known bool
	code  uint32
	edges []graph.Edge
}

func newPusher(table *paged, targets *sortedTargets, stop func() error) *pusher {
	axes := len(table.axes)
	return &pusher{
		table: table, targets: targets, stop: stop,
		recent: make([][64]ancestors, axes), above: make([][]graph.Edge, axes), codes: make([]uint32, axes),
	}
}

// push adds some entries of a chunk to all their cells.
func (p *pusher) push(chunk *cube.Chunk, first, end int) error {
	var all interval
	if p.targets != nil {
		all.to = uint32(p.targets.count)
	}
	p.from = chunk.States
	for entry := first; entry < end; entry++ {
		p.row = chunk.Rows[entry]
		if err := p.climb(chunk, entry); err != nil {
			return err
		}
		if err := p.spread(0, one, all, p.add); err != nil {
			return err
		}
	}
	for lane := range p.lanes {
		p.flush(&p.lanes[lane])
	}
	return nil
}

// climb finds an entry's ancestors on every axis.
func (p *pusher) climb(chunk *cube.Chunk, entry int) error {
	for i, a := range p.table.axes {
		code := chunk.Codes[i][entry]
		memo := &p.recent[i][int(code)%len(p.recent[i])]
		if !memo.known || memo.code != code {
			edges, err := a.over(code, memo.edges)
			if *memo = (ancestors{err == nil, code, edges}); err != nil {
				return err
			}
		}
		p.above[i] = memo.edges
	}
	return nil
}

// over returns the wanted members that a code reaches, in the memory of edges.
func (a *axis) over(code uint32, edges []graph.Edge) (_ []graph.Edge, err error) {
	edges = append(edges[:0], graph.Edge{Member: code, Weight: one})
	if !a.isRolled {
		edges, err = a.graph.Over(code, edges)
	}
	return slices.DeleteFunc(edges, func(e graph.Edge) bool { return !a.wanted[e.Member] }), err
}

// spread tries every ancestor on one axis after another, as far as some target
// agrees, and visits each cell with its codes in p.codes.
func (p *pusher) spread(axis int, weight decimal.Decimal, targets interval, visit func(weight decimal.Decimal) error) error {
	if p.targets != nil && targets.from == targets.to {
		return nil
	}
	if axis == len(p.above) {
		return visit(weight)
	}
	for _, edge := range p.above[axis] {
		p.codes[axis] = edge.Member
		product, err := graph.Times(weight, edge.Weight)
		if err != nil {
			return fmt.Errorf("multiplying the weights of several dimensions: %w", err)
		}
		if err := p.spread(axis+1, product, p.narrow(targets, axis, edge.Member), visit); err != nil {
			return err
		}
	}
	return nil
}

// narrow keeps those of some targets, alike on the earlier axes, that have a member.
func (p *pusher) narrow(targets interval, axis int, member uint32) interval {
	if p.targets == nil {
		return targets
	}
	codes := p.targets.codes[axis][targets.from:targets.to]
	from, _ := slices.BinarySearch(codes, member)
	to, _ := slices.BinarySearch(codes, member+1)
	return interval{targets.from + uint32(from), targets.from + uint32(to)}
}

func (p *pusher) add(weight decimal.Decimal) error {
	slot := int(p.table.slot(p.codes))
	lane := &p.lanes[slot/pageSize%len(p.lanes)]
	lane.add(slot, int(p.row), 1, weight)
	if len(lane.into) < pageSize {
		return nil
	}
	p.flush(lane)
	return p.stop()
}

// flush makes a lane's merges, those for one page at a time.
func (p *pusher) flush(lane *moves) {
	for first, end := 0, 0; first < len(lane.into); first = end {
		page := lane.into[first] / pageSize
		for ; end < len(lane.into) && lane.into[end]/pageSize == page; end++ {
			lane.into[end] %= pageSize
		}
		var weights []decimal.Decimal
		if lane.weights != nil {
			weights = lane.weights[first:end]
		}
		p.table.page(page).merge(lane.into[first:end], p.from, lane.from[first:end], weights)
	}
	lane.into, lane.from, lane.weights = lane.into[:0], lane.from[:0], nil
}

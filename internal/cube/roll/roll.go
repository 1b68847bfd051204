// Package roll turns base cells into all the wanted cells above them. [Run] streams
// those in order, by one of these strategies, which all give the same bytes:
//
//   - prune goes depth first, an axis at a time, and only where something is
//     wanted. Past the memory budget it takes the base cells a partition at a time.
//     Where nothing is added into a parent, it comes down to a sort.
//   - sweep adds child into parent in a dense array.
//   - push adds each base cell to all its ancestors in a concurrent map.
//
// What cannot be merged rides in a [Layer] of its own, as a trailing key that is
// never rolled up. To count distinct clients, the client is such a key: one who buys
// in two shops is one id in their region's run of ids. Where an array of the wanted
// cells pays, such a layer is swept id by id instead.
package roll

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// MaxAxes is how many dimensions a rollup may have.
const MaxAxes = 32

// A Spec says what to roll up.
type Spec struct {
	Axes []Axis
	// Layers has the base cells. A cell has facts if it has any in the first layer.
	Layers []Layer
	// Targets, if set, are the only cells wanted. They are delivered in their
	// order, with or without facts.
	Targets *Targets
	// Empty also delivers the cells without facts.
	Empty bool

	// Strategy is followed where it can be: sweep needs its array to fit the
	// budget, and takes only a trailing key that can do without runs. Push takes none.
	Strategy Strategy
	Workers  int
	Budget   *cube.Budget
	// MaxCells, if not 0, is the most cells that may be delivered.
	MaxCells int64
}

// An Axis is a dimension of a rollup.
type Axis struct {
	Graph *graph.Graph
	// Wanted says by code which members to deliver. Nil is all of them.
	Wanted []bool
	// Rolled says that the cells are totals along this axis already, so that
	// nothing passes from a member to its parents.
	Rolled bool
}

// Targets are cells, as a column of codes per axis.
type Targets struct {
	Len   int
	Codes [][]uint32
	// Sort has them delivered without repeats, and in the order of any other result.
	Sort bool
}

// A Layer is base cells with a key per axis, and perhaps one more.
type Layer struct {
	Cells    cube.Cells
	Trailing *Trailing
}

// Trailing describes a last key that is not rolled up. Each cell ends with a run
// of its ids, which Reduce turns into states.
type Trailing struct {
	// Size is above every id.
	Size int
	// Kinds are the states that Reduce makes. They stand for the layer's in a block.
	Kinds []cube.State
	// Reduce fills in empty states that have a cell per run. It is called from
	// several workers at once.
	Reduce func(into []cube.State, runs *Runs) error

	// Pick, unless nil, is Reduce for one cell whose facts are counted in the layer's
	// first state. Nth gives the id of a fact, where they are in the order of their ids.
	Pick func(into []cube.State, cell int, facts int64, nth func(int64) uint32) error
	// Picks, unless nil, appends each n that Pick may ask for in a cell of so many facts. They are always as many.
	Picks func(ns []int64, facts int64) []int64

	// Summarize, unless nil, is Reduce for a layer of sums and counts that needs only each cell's
	// number of ids, and a summary of each state with so many Largest. Those last until the next call of cell.
	Summarize func(into []cube.State, cell func(int) (ids int, states []Summary)) error
	Largest   int

	// Total, unless nil, is Reduce for one cell with ids, where that needs only their number
	// and the sum of their Values. Any such sum must fit 64 bits.
	Total  func(into []cube.State, cell, ids int, sum int64)
	Values []int64 // by id

	counts bool // it only counts the ids
}

// Counts reports whether the one state is the number of ids.
func (t *Trailing) Counts() bool { return t.counts }

// Runs are the ids under each cell of a block, ascending and without repeats.
type Runs struct {
	// Codes has the cells, a column per axis.
	Codes [][]uint32
	// Starts has an element more than there are cells: cell i has the ids, and the
	// cells of States, from Starts[i] up to Starts[i+1].
	Starts []uint32
	IDs    []uint32
	States []cube.State
}

// A Block is consecutive cells of a result: the first axis slowest, and each in
// the order of its codes.
type Block struct {
	Len   int
	Codes [][]uint32
	// States are those of each layer in turn, with Len cells each. They are the
	// block's own, and may be changed.
	States []cube.State
}

// A Part takes one stretch of a result after another.
type Part interface {
	// Add takes the next block of the stretch, while other parts take theirs. The
	// block is valid until it returns.
	Add(block *Block) error
	// Flush ends the stretch. Stretches are flushed one at a time, in order.
	Flush() error
}

// TooManyCellsError refuses a result past [Spec.MaxCells].
type TooManyCellsError struct{ Limit int64 }

func (e *TooManyCellsError) Error() string {
	return fmt.Sprintf("the result has more than the limit of %d cells", e.Limit)
}

// Run delivers the wanted cells. It calls newPart about once per worker, never
// twice at once. The base cells are left as they were.
func Run(ctx context.Context, spec Spec, newPart func() Part) error {
	spec, newPart = narrowed(spec, newPart)
	p, err := newProblem(ctx, spec)
	if err != nil {
		return err
	}
	if spec.Targets != nil {
		return p.rollTargets(spec.Targets, newPart)
	}
	if err := p.refuseTooMany(); err != nil {
		return err
	}
	if newPart, err = p.sweepIDs(newPart); err != nil {
		return err
	}
	return p.roll(newPart)
}

// A problem is a spec made ready, or a part of one.
type problem struct {
	ctx     context.Context
	axes    []*axis
	layers  []Layer
	targets *sortedTargets
	empty   bool

	strategy Strategy
	workers  int
	budget   *cube.Budget
	maxCells int64
}

func newProblem(ctx context.Context, spec Spec) (*problem, error) {
	if len(spec.Axes) > MaxAxes {
		return nil, fmt.Errorf("%d dimensions are more than the limit of %d", len(spec.Axes), MaxAxes)
	}
	p := &problem{
		ctx: ctx, layers: slices.Clone(spec.Layers), empty: spec.Empty && spec.Targets == nil,
		strategy: spec.Strategy, workers: parallel.Workers(spec.Workers), budget: spec.Budget, maxCells: spec.MaxCells,
	}
	for i, given := range spec.Axes {
		if spec.Targets != nil {
			given.Wanted = make([]bool, given.Graph.Len())
			for _, code := range spec.Targets.Codes[i] {
				given.Wanted[code] = true
			}
		}
		p.axes = append(p.axes, newAxis(given))
	}
	if spec.Targets != nil {
		var err error
		if p.targets, err = p.sortTargets(spec.Targets); err != nil {
			return nil, err
		}
	}
	return p, parallel.Each(ctx, p.workers, len(p.layers)-1, func(_, i int) error {
		p.layers[i+1] = p.countEarly(p.layers[i+1])
		return nil
	})
}

// A task delivers one stretch of the result through a worker.
type task func(*worker) error

func (p *problem) roll(newPart func() Part) error {
	return p.lifted(func(rest *problem) error { return rest.rollByStrategy(newPart) })
}

func (p *problem) rollByStrategy(newPart func() Part) error {
	switch p.choose() {
	case Sweep:
		return p.deliver(newPart, p.sweep)
	case Push:
		return p.deliver(newPart, p.push)
	default:
		return p.deliver(newPart, p.prune)
	}
}

func (p *problem) deliver(newPart func() Part, produce func(submit func(task) error) error) error {
	var delivered atomic.Int64
	return parallel.InOrder(p.ctx, p.workers, func() parallel.Worker[task] {
		return &worker{Part: newPart(), delivered: &delivered, maxCells: p.maxCells}
	}, produce)
}

// kinds returns blank states like those of a block.
func (p *problem) kinds() (kinds cube.States) {
	for _, layer := range p.layers {
		kinds = append(kinds, layer.kinds()...)
	}
	return kinds
}

func (l Layer) kinds() cube.States {
	if l.Trailing != nil {
		return cube.States(l.Trailing.Kinds).Blank()
	}
	return l.Cells.Blank()
}

// each is [cube.Cells.Each] that stops when the problem is cancelled.
func (p *problem) each(cells cube.Cells, visit func(*cube.Chunk) error) error {
	return cells.Each(func(chunk *cube.Chunk) error {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		return visit(chunk)
	})
}

// A worker is a part, and the memory that tasks reuse in filling it.
type worker struct {
	Part
	delivered *atomic.Int64
	maxCells  int64

	block   Block
	rows    []uint32
	slabs   cube.States
	descent *descent
	sorting sortSpace
}

func (w *worker) Do(t task) error { return t(w) }

// emit hands the worker's block to its part.
func (w *worker) emit() error {
	if w.block.Len == 0 {
		return nil
	}
	if w.maxCells > 0 && w.delivered.Add(int64(w.block.Len)) > w.maxCells {
		return &TooManyCellsError{w.maxCells}
	}
	return w.Add(&w.block)
}

// take starts a block with copies of some cells, and leaves its codes to the caller.
func (w *worker) take(from cube.States, cells []uint32, axes int) {
	if w.block.Codes == nil {
		w.block = Block{Codes: make([][]uint32, axes), States: from.Blank()}
	}
	w.block.Len = len(cells)
	cube.States(w.block.States).Take(from, cells)
}

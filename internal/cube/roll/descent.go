package roll

import (
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// groups are sets of cells, each of which has its members fixed on the axes
// above some depth, and the base members on the rest.
type groups struct {
	depth, count int
	codes        [][]uint32 // by depth and group, the member
	targets      []interval // by group, the sorted targets below it
	layers       []runs
}

type interval struct{ from, to uint32 }

// runs are one layer's cells of each group.
type runs struct {
	starts []uint32 // by group, and one more
	keys   []uint32 // the number of each cell's ending; they rise within a group
	states cube.States
}

func (r *runs) size(group int) uint32 { return r.starts[group+1] - r.starts[group] }

// A descent takes groups down through the remaining axes, a few thousand cells
// at a time, so that it needs little memory and its states merge in batches.
type descent struct {
	steps   []step
	reduced []cube.States // by layer
	runs    Runs
	ranker  ranker
}

func newDescent(r *pruner) *descent {
	d := &descent{steps: make([]step, len(r.order)), reduced: make([]cube.States, len(r.layers))}
	d.serve(r)
	for layer, given := range r.problem.layers {
		if given.Trailing != nil {
			d.reduced[layer] = cube.States(given.Trailing.Kinds).Blank()
		}
	}
	return d
}

// serve points the descent at another part of the same problem.
func (d *descent) serve(r *pruner) {
	for depth := range d.steps {
		s := &d.steps[depth]
		s.pruner, s.axis, s.ranker = r, r.axes[r.order[depth]], &d.ranker
	}
}

// descend delivers the cells below some groups.
func (w *worker) descend(r *pruner, in *groups, from, to int) error {
	if w.descent == nil {
		w.descent = newDescent(r)
	}
	w.descent.serve(r)
	if in.depth == len(r.order) {
		return w.finish(r, in.copy(from, to))
	}
	var next func(out *groups) error
	next = func(out *groups) error {
		if out.depth == len(r.order) {
			return w.finish(r, out)
		}
		return w.descent.steps[out.depth].run(out, 0, out.count, next)
	}
	return w.descent.steps[in.depth].run(in, from, to, next)
}

// copy returns some of the groups, with states of their own.
func (g *groups) copy(from, to int) *groups {
	some := &groups{depth: g.depth, count: to - from}
	for _, codes := range g.codes {
		some.codes = append(some.codes, codes[from:to])
	}
	for _, layer := range g.layers {
		first, end := layer.starts[from], layer.starts[to]
		copied := runs{keys: layer.keys[first:end], states: layer.states.Blank()}
		for _, start := range layer.starts[from : to+1] {
			copied.starts = append(copied.starts, start-first)
		}
		copied.states.Take(layer.states, mem.AppendRange(nil, int(first), int(end-first)))
		some.layers = append(some.layers, copied)
	}
	return some
}

// finish delivers groups that have all their members fixed, as a cell each.
func (w *worker) finish(r *pruner, in *groups) error {
	d, block := w.descent, &w.block
	block.Len, block.Codes, block.States = in.count, append(block.Codes[:0], in.codes...), block.States[:0]
	for depth, axis := range r.order {
		block.Codes[axis] = in.codes[depth]
	}
	for i := range in.layers {
		layer, trailing := &in.layers[i], r.problem.layers[i].Trailing
		if trailing == nil && len(layer.keys) == in.count {
			block.States = append(block.States, layer.states...)
			continue
		}
		if d.reduced[i] == nil {
			d.reduced[i] = layer.states.Blank()
		}
		d.reduced[i].Resize(0)
		d.reduced[i].Resize(in.count)
		block.States = append(block.States, d.reduced[i]...)
		if trailing == nil {
			w.rows = layer.filled(w.rows[:0])
			d.reduced[i].Merge(w.rows, layer.states, cube.Sequence(len(w.rows)), nil)
			continue
		}
		d.runs = Runs{block.Codes, layer.starts, mem.Gather(d.runs.IDs, r.layers[i].suffixes[in.depth].head, layer.keys), layer.states}
		if err := trailing.Reduce(d.reduced[i], &d.runs); err != nil {
			return err
		}
	}
	return w.emit()
}

// filled appends the groups that have a cell.
func (r *runs) filled(groups []uint32) []uint32 {
	for group := range len(r.starts) - 1 {
		if r.size(group) > 0 {
			groups = append(groups, uint32(group))
		}
	}
	return groups
}

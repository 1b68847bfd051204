package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// rowsPerTask bounds what a part holds before it is flushed.
const rowsPerTask = 1 << 15

// A pruner rolls up base cells that fit in memory. It goes an axis at a time,
// from groups whose cells agree in the members so far to smaller groups that
// agree in one more; see [descent]. The pruner itself goes only as deep as it
// takes to cut the work into tasks.
type pruner struct {
	*problem
	order  []int // the axis at each depth
	layers []sortedLayer
	// From each depth on: how many cells one base cell reaches, and how many there can be.
	fan, grid   []float64
	workPerTask float64
}

// A sortedLayer has the keys of a layer, numbered.
type sortedLayer struct {
	suffixes
	// first has, by depth and code, the first ending that starts with that code or a later one.
	first [][]uint32
}

// pruneOrder puts first the axes that want one member, since they only shrink
// the cells and cannot change the order of the result.
func (p *problem) pruneOrder() []int {
	var single, others []int
	for i, a := range p.axes {
		if len(a.members) == 1 {
			single = append(single, i)
		} else {
			others = append(others, i)
		}
	}
	return append(single, others...)
}

func (p *problem) prune(submit func(task) error) error {
	return p.pruneInParts(p.pruneOrder(), 0, submit)
}

func (p *problem) pruneInMemory(order []int, submit func(task) error) error {
	if p.isFlat() {
		return p.newSorter().run(submit)
	}
	r := &pruner{problem: p, order: order, layers: make([]sortedLayer, len(p.layers))}
	root := &groups{count: 1, layers: make([]runs, len(p.layers))}
	if err := parallel.Each(p.ctx, p.workers, len(p.layers), func(_, layer int) error {
		return r.sort(layer, &root.layers[layer])
	}); err != nil {
		return err
	}
	if p.targets != nil {
		root.targets = []interval{{0, uint32(p.targets.count)}}
	} else if len(root.layers[0].keys) == 0 && !p.empty {
		return nil
	}
	r.fan, r.grid = make([]float64, len(order)+1), make([]float64, len(order)+1)
	r.fan[len(order)], r.grid[len(order)] = 1, 1
	for depth, i := range slices.Backward(order) {
		r.fan[depth] = r.fan[depth+1] * max(1, p.axes[i].fan)
		r.grid[depth] = r.grid[depth+1] * float64(len(p.axes[i].members))
	}
	_, work := r.weigh(root, 0)
	r.workPerTask = work / float64(8*p.workers)
	return r.divide(root, newDescent(r), submit)
}

// sort loads a layer, and makes it the one run of the group at the root.
func (r *pruner) sort(layer int, root *runs) error {
	given := r.problem.layers[layer]
	var sizes []int
	for _, i := range r.order {
		sizes = append(sizes, r.axes[i].size())
	}
	keys := r.order
	if given.Trailing != nil {
		keys, sizes = append(slices.Clone(keys), len(keys)), append(sizes, given.Trailing.Size)
	}
	cells, err := r.load(given.Cells, len(keys))
	if err != nil {
		return err
	}
	numbered, rows, numbers, err := r.sortKeys(mem.Choose(nil, cells.codes, keys), sizes, cells.count)
	if err != nil {
		return err
	}
	distinct := min(cells.count, numbered.count(0))
	*root = runs{starts: []uint32{0, uint32(distinct)}, keys: cube.Sequence(distinct), states: cells.states.Blank()}
	first := make([][]uint32, len(r.order))
	r.layers[layer] = sortedLayer{numbered, first}
	return parallel.Each(r.ctx, cube.Readers(given.Cells, r.workers), len(root.states)+len(first), func(_, task int) error {
		if depth := task - len(root.states); depth >= 0 {
			first[depth] = radix.Starts(numbered[depth].head, sizes[depth]+1)
			return nil
		}
		root.states[task].Resize(distinct)
		root.states[task].Merge(numbers, cells.states[task], rows, nil)
		return nil
	})
}

// weigh estimates the rows that a group will give, and the work for them.
func (r *pruner) weigh(in *groups, group int) (rows, work float64) {
	if r.targets != nil {
		targets := float64(in.targets[group].to - in.targets[group].from)
		return targets, targets
	}
	rows = r.grid[in.depth]
	if !r.empty {
		rows = min(rows, float64(in.layers[0].size(group))*r.fan[in.depth])
	}
	for layer := range in.layers {
		work += float64(in.layers[layer].size(group)) * r.fan[in.depth]
	}
	return rows, work + rows
}

// divide makes tasks of consecutive small groups, and descends into large ones.
// The groups must not change afterwards.
func (r *pruner) divide(in *groups, d *descent, submit func(task) error) error {
	var first int
	var rows, work float64
	cut := func(end int) error {
		from := first
		first, rows, work = end, 0, 0
		if from == end {
			return nil
		}
		return submit(func(w *worker) error { return w.descend(r, in, from, end) })
	}
	for group := range in.count {
		moreRows, moreWork := r.weigh(in, group)
		if rows+moreRows > rowsPerTask || work+moreWork > r.workPerTask {
			if err := cut(group); err != nil {
				return err
			}
		}
		if in.depth == len(r.order) || moreRows <= rowsPerTask && moreWork <= r.workPerTask {
			rows, work = rows+moreRows, work+moreWork
			continue
		}
		first = group + 1
		step := &d.steps[in.depth]
		if err := step.run(in, group, group+1, func(*groups) error { return r.divide(step.detach(), d, submit) }); err != nil {
			return err
		}
	}
	return cut(in.count)
}

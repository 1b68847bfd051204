package roll

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
)

// Where the wanted cells fit an array, a layer with a trailing key needs no runs. Its base
// cells are sorted by id instead, and each is added to all the cells above it. A cell
// remembers the last id that it met, and so knows whether one is new:
//
//	id 7 in Lyon     Lyon: 7, new    France: 7, new
//	id 7 in Paris    Paris: 7, new   France: 7, again
//	id 8 in Lyon     Lyon: 8, new    France: 8, new
//
// Workers take different ids, each into an array of its own. The other layers are
// then rolled up as if this one were not there, and its results join their blocks.

// A sweptLayer has a layer's results for all cells of a [crossing].
type sweptLayer interface {
	// fill gives empty states the results of some cells. Several calls may run at once.
	fill(into cube.States, cells []uint32) error
}

// errInexact says that a layer's values do not add up within 64 bits.
var errInexact = errors.New("the values are too long for a summary")

// bytesPerCell is what a worker's array takes for a layer, or 0 if that needs its runs.
func (p *problem) bytesPerCell(l Layer) int {
	switch t := l.Trailing; {
	case t == nil:
		return 0
	case t.counts:
		return 8
	case t.Total != nil:
		return 16
	case t.Picks != nil:
		return 24 + 12*len(t.Picks(nil, 1))
	case t.Summarize != nil && !slices.ContainsFunc(p.axes, func(a *axis) bool { return a.graph.Weighted() }):
		return 8 + 8*len(l.Cells.Blank())*(summaryWords+t.Largest)
	}
	return 0
}

// idWorkers is how many workers should sweep a layer by id, or 0 if it had better be pruned.
func (p *problem) idWorkers(l Layer) int {
	width := float64(p.bytesPerCell(l))
	if width == 0 || p.targets != nil || p.strategy == Prune || p.strategy == Push || p.possible() == 0 {
		return 0
	}
	room, entries, cells := float64(p.budget.ForRollup()), float64(l.Cells.Len()), p.possible()
	lists, fits := p.crossingBytes()
	words := entries * float64(1+len(l.Cells.Blank()))
	if !fits || lists+8*words > room/2 || words >= 1<<32 {
		return 0
	}
	// An array more does not pay for a worker with fewer entries than it has cells.
	workers := min(float64(p.workers), max(1, entries/cells), room/4/float64(len(p.layers))/(width*cells))
	// The costs are in nanoseconds, as the workloads distinct, median and visitors show them.
	cost := entries*(10+2*p.product(func(a *axis) float64 { return a.fan })) + cells*width + 2*lists
	if p.strategy == Auto && cost > p.runsCost(l) {
		return 0
	}
	return int(workers)
}

// runsCost is that of pruning a layer with a trailing key.
func (p *problem) runsCost(l Layer) float64 {
	entries := float64(l.Cells.Len())
	cost := entries * 20 * float64(len(p.axes)+1)
	groups, below := 1.0, p.array()*float64(l.Trailing.Size)
	for _, i := range p.pruneOrder() {
		a := p.axes[i]
		groups *= float64(len(a.members))
		below /= float64(a.size())
		cost += 12 * entries * a.fan
		entries = min(entries*a.fan, groups*below)
	}
	return cost
}

// sweepIDs takes the layers that it can sweep out of the problem. It returns
// the parts that put their results back.
func (p *problem) sweepIDs(newPart func() Part) (func() Part, error) {
	var all *crossing
	var swept []insertion
	isSwept := make([]bool, len(p.layers))
	states := 0
	for i, l := range p.layers {
		at := states
		states += len(l.kinds())
		workers := p.idWorkers(l)
		if workers == 0 {
			continue
		}
		if all == nil {
			all = p.newCrossing()
		}
		switch results, err := p.sweepLayer(l, all, workers); {
		case err == nil:
			swept = append(swept, insertion{results, l.Trailing.Kinds, at})
			isSwept[i] = true
		case !errors.Is(err, errInexact):
			return nil, err
		}
	}
	if swept == nil {
		return newPart, nil
	}
	p.layers = p.without(func(layer int) bool { return isSwept[layer] })
	return func() Part { return newInserter(newPart(), all, swept) }, nil
}

// without returns the layers but for some. Of the first it keeps the keys, which say what cells have facts.
func (p *problem) without(goes func(layer int) bool) (left []Layer) {
	for i, l := range p.layers {
		if !goes(i) {
			left = append(left, l)
		} else if i == 0 {
			left = append(left, p.keysOnly(l))
		}
	}
	return left
}

func (p *problem) sweepLayer(l Layer, all *crossing, workers int) (sweptLayer, error) {
	sorted, err := p.byID(l, all)
	switch {
	case err != nil:
		return nil, err
	case l.Trailing.counts:
		return p.countByID(sorted, workers)
	case l.Trailing.Total != nil:
		return p.totalByID(sorted, l.Trailing, workers)
	case l.Trailing.Picks != nil:
		return p.pickByID(sorted, l.Trailing, workers)
	}
	return p.summarizeByID(sorted, l.Trailing, workers)
}

// keysOnly returns a layer without its trailing key and its states.
func (p *problem) keysOnly(l Layer) Layer {
	view := &cube.View{Of: l.Cells}
	for key := range p.axes {
		view.Keys = append(view.Keys, key)
	}
	return Layer{Cells: view}
}

// An insertion is a swept layer, and where its states go among those of a block.
type insertion struct {
	sweptLayer
	states cube.States
	at     int
}

// An inserter completes blocks for the part behind it.
type inserter struct {
	Part
	all   *crossing
	swept []insertion
	block Block
	cells []uint32
}

func newInserter(next Part, all *crossing, swept []insertion) *inserter {
	in := &inserter{Part: next, all: all, swept: slices.Clone(swept)}
	for i := range in.swept {
		in.swept[i].states = in.swept[i].states.Blank()
	}
	return in
}

func (in *inserter) Add(block *Block) error {
	in.cells = in.all.find(in.cells, block)
	in.block = Block{Len: block.Len, Codes: block.Codes, States: append(in.block.States[:0], block.States...)}
	for _, layer := range in.swept {
		layer.states.Resize(0)
		layer.states.Resize(block.Len)
		if err := layer.fill(layer.states, in.cells); err != nil {
			return err
		}
		in.block.States = slices.Insert(in.block.States, layer.at, layer.states...)
	}
	return in.Part.Add(&in.block)
}

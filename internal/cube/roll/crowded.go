package roll

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// withoutRuns is for a problem of one cell, whose ids are too many to sort within the
// budget. It works out distinct counts and percentiles as the ids stream by, and returns
// the problem in which their layers have only those results.
func (p *problem) withoutRuns() (*problem, error) {
	reduced := *p
	reduced.layers = slices.Clone(p.layers)
	for i, layer := range p.layers {
		if !layer.streams() {
			continue
		}
		results := cube.States(layer.Trailing.Kinds).Blank()
		results.Resize(1)
		reduce := p.pickStreaming
		if layer.Trailing.counts {
			reduce = p.countStreaming
		}
		hasFacts, err := reduce(layer, results)
		if err != nil {
			return nil, err
		}
		if hasFacts {
			reduced.layers[i] = p.layerOf(layer, results)
		}
	}
	return &reduced, nil
}

// streams reports whether a layer's one cell can do without a sorted run of its ids, and gains by that.
func (l Layer) streams() bool {
	const bitsToSort = 512 // for each entry, where a count takes one for each possible id
	if l.Trailing == nil {
		return false
	}
	return l.Trailing.Pick != nil || l.Trailing.counts && l.Cells.Len() > l.Trailing.Size/bitsToSort
}

// layerOf returns the layer that gives the problem's one cell some results. It has the states
// of the layer that it stands for, since a worker keeps their memory from part to part.
func (p *problem) layerOf(given Layer, results cube.States) Layer {
	only := &oneCell{Rows: cube.Sequence(1), States: given.Cells.Blank()}
	cube.States(only.States).Resize(1)
	for _, a := range p.axes {
		only.Codes = append(only.Codes, a.members[:1])
	}
	only.Codes = append(only.Codes, []uint32{0})
	return Layer{Cells: only, Trailing: &Trailing{Size: 1, Kinds: given.Trailing.Kinds, Reduce: func(into []cube.State, runs *Runs) error {
		for cell := range uint32(len(runs.Starts) - 1) {
			if runs.Starts[cell] < runs.Starts[cell+1] {
				cube.States(into).Merge([]uint32{cell}, results, cube.Sequence(1), nil)
			}
		}
		return nil
	}}}
}

// oneCell is the [cube.Cells] of a chunk with one entry.
type oneCell cube.Chunk

func (c *oneCell) Len() int                                 { return 1 }
func (c *oneCell) Blank() []cube.State                      { return cube.States(c.States).Blank() }
func (c *oneCell) Each(visit func(*cube.Chunk) error) error { return visit((*cube.Chunk)(c)) }

func (p *problem) countStreaming(layer Layer, results cube.States) (hasFacts bool, err error) {
	seen := make([]uint64, layer.Trailing.Size/64+1)
	err = p.each(layer.Cells, func(chunk *cube.Chunk) error {
		for _, id := range chunk.Codes[len(p.axes)][:len(chunk.Rows)] {
			seen[id/64] |= 1 << (id % 64)
		}
		return nil
	})
	count := &results[0].(*state.Numbers).Values.Ints[0]
	for _, word := range seen {
		*count += int64(bits.OnesCount64(word))
	}
	return *count > 0, err
}

// pickStreaming counts the facts in each stretch of ids. It reads them again only for the
// stretches in which a percentile lies.
func (p *problem) pickStreaming(layer Layer, results cube.States) (hasFacts bool, err error) {
	shift := bits.Len(uint(layer.Trailing.Size)) / 2
	byStretch, err := p.countFacts(layer, 0, shift, layer.Trailing.Size>>shift+1)
	var facts int64
	for _, count := range byStretch {
		facts += count
	}
	if err != nil || facts == 0 {
		return false, err
	}
	var byID []int64
	loaded := -1
	nth := func(n int64) uint32 {
		stretch, n := locate(byStretch, n)
		if stretch != loaded && err == nil {
			byID, err = p.countFacts(layer, uint32(stretch<<shift), 0, 1<<shift)
			loaded = stretch
		}
		if err != nil {
			return 0
		}
		id, _ := locate(byID, n)
		return uint32(stretch<<shift + id)
	}
	picking := layer.Trailing.Pick(results, 0, facts, nth)
	return true, cmp.Or(err, picking)
}

// countFacts counts those of so many stretches of 2^shift ids, from the first id on.
func (p *problem) countFacts(layer Layer, first uint32, shift, stretches int) ([]int64, error) {
	counts := make([]int64, stretches)
	err := p.each(layer.Cells, func(chunk *cube.Chunk) error {
		ids, facts := chunk.Codes[len(p.axes)], chunk.States[0].(*state.Numbers).Values.Ints
		for entry, row := range chunk.Rows {
			if id := ids[entry]; id >= first && int((id-first)>>shift) < stretches {
				counts[(id-first)>>shift] += facts[row]
			}
		}
		return nil
	})
	return counts, err
}

// locate returns under which of some counts the nth fact falls, and its number there.
func locate(counts []int64, n int64) (at int, within int64) {
	for ; n >= counts[at]; at++ {
		n -= counts[at]
	}
	return at, n
}

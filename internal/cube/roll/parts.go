package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/graph"
)

// pruneInParts prunes base cells of any number within the budget. If they do not
// fit, it sorts them into partitions by the axis at this depth. Members whose
// partitions fit are then pruned together. For a larger member, its cells are
// folded anew with that axis fixed, which leaves the same problem one axis down.
//
// By shop and product, a few hundred shops may go at a time. "All shops" has every
// cell under it, so it is folded to a cell per product, and partitioned by those.
func (p *problem) pruneInParts(order []int, depth int, submit func(task) error) error {
	fit, cells := p.cellsThatFit(), 0
	for _, layer := range p.layers {
		cells += layer.Cells.Len()
	}
	if cells <= fit && (cells <= 4*cube.ManyCells || p.budget == nil) || p.isFlat() && p.newSorter().fits() {
		return p.pruneInMemory(order, submit)
	}
	if depth == len(order) {
		reduced, err := p.withoutRuns()
		if err != nil {
			return err
		}
		return reduced.pruneInMemory(order, submit)
	}
	return p.withScratch(func(p *problem) error {
		return p.prunePartitions(order, depth, min(fit, cube.ManyCells), submit)
	})
}

// withScratch runs work whose spills end with it. Tasks may outlive them, as they hold their cells in memory.
func (p *problem) withScratch(work func(*problem) error) (err error) {
	own := *p
	own.budget = p.budget.Scratch()
	defer func() {
		if closeErr := own.budget.Close(); err == nil {
			err = closeErr
		}
	}()
	return work(&own)
}

// prunePartitions takes no more than fit cells at a time.
func (p *problem) prunePartitions(order []int, depth, fit int, submit func(task) error) error {
	key := order[depth]
	s, err := p.partition(key, max(1, fit/8))
	if err != nil {
		return err
	}
	var batch []uint32 // members
	var needed []int   // their partitions
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		part := p.with(key, p.axes[key].only(batch[0], batch[len(batch)-1]), func(layer int) cube.Cells { return s.cells(layer, needed) })
		batch = batch[:0]
		return part.pruneInMemory(order, submit)
	}
	for _, member := range p.axes[key].members {
		spans, err := p.axes[key].under(member)
		if err != nil {
			return err
		}
		own := s.holding(spans)
		if both := union(needed, own); s.size(both) <= fit {
			batch, needed = append(batch, member), both
			continue
		}
		if err := flush(); err != nil {
			return err
		}
		needed = own
		if s.size(own) <= fit {
			batch = append(batch, member)
			continue
		}
		needed = nil
		if err := p.withScratch(func(p *problem) error {
			return p.pruneMember(s, member, spans, func(part *problem) error { return part.pruneInParts(order, depth+1, submit) })
		}); err != nil {
			return err
		}
	}
	return flush()
}

// cellsThatFit reckons with the sort's columns, and with a copy of every cell at
// each depth of a descent.
func (p *problem) cellsThatFit() int {
	const most = 1 << 30 // cells are numbered in 32 bits
	keys, width := len(p.axes)+1, 0
	for _, layer := range p.layers {
		width = max(width, cube.States(layer.Cells.Blank()).Width())
	}
	return int(min(most, max(1, p.budget.ForRollup()/int64(32+keys*(24+width)+2*width))))
}

// with returns the problem with another axis and other cells.
func (p *problem) with(key int, a *axis, cells func(layer int) cube.Cells) *problem {
	part := *p
	part.axes, part.layers = slices.Clone(p.axes), slices.Clone(p.layers)
	part.axes[key] = a
	for layer := range part.layers {
		part.layers[layer].Cells = cells(layer)
	}
	return &part
}

// pruneMember folds the cells under a member into that member, and goes on with those.
func (p *problem) pruneMember(s *partitions, member uint32, spans []graph.Span, next func(*problem) error) error {
	views := make([]cube.Cells, len(p.layers))
	for layer := range views {
		cells := s.cells(layer, s.holding(spans))
		pickers := make([]spanPicker, cube.Readers(cells, p.workers))
		folded := fold.New(cells.Keys(), cells.Blank(), len(pickers), p.budget)
		defer folded.Release()
		if err := cube.EachAtOnce(p.ctx, cells, len(pickers), func(reader int, chunk *cube.Chunk) error {
			return folded.Add(reader, pickers[reader].pick(chunk, s.key, spans, p.axes[s.key].graph.Weighted()))
		}); err != nil {
			return err
		}
		if err := folded.Finish(); err != nil {
			return err
		}
		view := &cube.View{Of: folded, Keys: indices(cells.Keys()), Codes: make([][]uint32, cells.Keys()), States: indices(len(cells.Blank()))}
		view.Codes[s.key] = []uint32{member}
		views[layer] = view
	}
	return next(p.with(s.key, p.axes[s.key].only(member, member).rolled(), func(layer int) cube.Cells { return views[layer] }))
}

// A spanPicker is the memory in which one reader picks the cells under a member.
type spanPicker struct {
	picked  cube.Chunk
	entries []uint32
	weights []decimal.Decimal
}

// pick returns the entries whose key lies in one of the spans. It makes that key 0, so that it takes no room in a fold.
func (s *spanPicker) pick(chunk *cube.Chunk, key int, spans []graph.Span, weighted bool) *cube.Chunk {
	s.entries, s.weights = s.entries[:0], s.weights[:0]
	span := &spans[0]
	for entry, code := range chunk.Codes[key] {
		if code < span.From || code >= span.To {
			other, found := SpanOf(spans, code)
			if !found {
				continue
			}
			span = &spans[other]
		}
		s.entries = append(s.entries, uint32(entry))
		if weighted {
			s.weights = append(s.weights, span.Weight)
		}
	}
	s.picked.Pick(chunk, s.entries)
	s.picked.Weights = s.weights
	clear(s.picked.Codes[key])
	return &s.picked
}

// indices returns 0, 1, … n-1.
func indices(n int) (all []int) {
	for i := range n {
		all = append(all, i)
	}
	return all
}

func union(a, b []int) []int {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

package roll

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// lifted rolls up the tangled axes that it can ahead of any strategy, and goes on with the rest.
//
// With 400,000 items in two of 2,000 categories each, nearly every item is a span of its own, and
// an array with a place for each is far larger than the result. So all workers fold the base
// cells anew, a copy for each wanted member above, into tables that have only those members.
func (p *problem) lifted(next func(*problem) error) error {
	key := slices.IndexFunc(p.axes, p.isWorthLifting)
	if key < 0 {
		return next(p)
	}
	return p.withScratch(func(p *problem) error { return p.liftAxis(key, next) })
}

func (p *problem) liftAxis(key int, next func(*problem) error) error {
	a := p.axes[key]
	y, err := a.ancestry()
	if err != nil {
		return next(p)
	}
	folds := make([]*fold.Fold, len(p.layers))
	for i, layer := range p.layers {
		folds[i] = fold.New(len(p.axes), layer.Cells.Blank(), p.workers, p.budget)
		defer folds[i].Release()
		if err := p.lift(layer.Cells, key, y, folds[i]); errors.Is(err, errLongWeight) {
			return next(p)
		} else if err != nil {
			return err
		}
	}
	return p.with(key, a.rolled(), func(layer int) cube.Cells {
		view := &cube.View{Of: folds[layer], Codes: make([][]uint32, len(p.axes)), Keys: upTo(len(p.axes)), States: upTo(len(folds[layer].Blank()))}
		view.Codes[key] = a.members
		return view
	}).lifted(next)
}

// errLongWeight ends a lift, and leaves it to a strategy to blame the same member at any number of threads.
var errLongWeight = errors.New("a weight is too long")

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// isWorthLifting reports whether the lifted cells are sure to be not many more than the base cells.
func (p *problem) isWorthLifting(a *axis) bool {
	if p.strategy != Auto || !a.isTangled() || slices.ContainsFunc(p.layers, func(l Layer) bool { return l.Trailing != nil }) {
		return false
	}
	cells := p.array() / float64(a.size()) * float64(len(a.members))
	return cells <= 4*float64(p.layers[0].Cells.Len()) &&
		cells*float64(2*p.workers*(1+p.kinds().Width())) <= float64(p.budget.ForRollup())
}

// lift folds copies of some cells, in which one key is the rank of a wanted member.
func (p *problem) lift(cells cube.Cells, key int, y *ancestry, into *fold.Fold) error {
	const sharesEach = 16 // since members have ancestors in very different numbers
	lifters := make([]lifter, cube.Readers(cells, p.workers))
	shares := 1 + sharesEach*(len(lifters)-1)
	err := parallel.Each(p.ctx, len(lifters), shares, func(worker, share int) error {
		l := &lifters[worker]
		if l.tracer == nil {
			*l = lifter{tracer: y.newTracer(), key: key, add: func(copies *cube.Chunk) error { return into.Add(worker, copies) }}
		}
		return cube.EachOf(cells, cube.Share{Part: share, Of: shares}, func(chunk *cube.Chunk) error {
			if err := p.ctx.Err(); err != nil {
				return err
			}
			return l.lift(chunk)
		})
	})
	if err != nil {
		return err
	}
	return into.Finish()
}

// A lifter makes one worker's copies.
type lifter struct {
	tracer *tracer
	key    int
	add    func(*cube.Chunk) error

	// Each copy that waits has the entry that it is made of, its rank, and perhaps its weight.
	entries, ranks []uint32
	weights        []decimal.Decimal
	links          []uint32
	copies         cube.Chunk
	_              [64]byte // keeps workers off each other's cache lines
}

func (l *lifter) lift(chunk *cube.Chunk) error {
	codes := chunk.Codes[l.key][:len(chunk.Rows)]
	l.prefetch(codes)
	for first, end, fetched := 0, 0, 0; first < len(codes); first = end {
		if first >= fetched {
			fetched = first + l.tracer.prefetch(codes[first:])
		}
		for end < len(codes) && codes[end] == codes[first] {
			end++
		}
		above, err := l.tracer.trace(codes[first])
		if err != nil {
			return errLongWeight
		}
		if err := l.copy(chunk, above, first, end); err != nil {
			return err
		}
	}
	return l.flush(chunk)
}

func (l *lifter) prefetch(codes []uint32) {
	up := l.tracer.up
	l.links = mem.Gather(l.links, up.Start, codes)
	mem.Preload(up.Ends, l.links)
	mem.Preload(up.Weights.Of, l.links)
	mem.Preload(l.tracer.wanted, codes)
}

// copy takes some entries of one member. Those of one weight stay together, since sums merge quicker so.
func (l *lifter) copy(chunk *cube.Chunk, above line, first, end int) error {
	run := end - first
	for done := 0; done < len(above.ranks); {
		some := above.ranks[done:min(len(above.ranks), done+1+cube.ChunkSize/run)]
		_, entries := mem.Lengthen(&l.entries, run*len(some))
		_, ranks := mem.Lengthen(&l.ranks, run*len(some))
		for entry := range run {
			for i, rank := range some {
				entries[i*run+entry] = uint32(first + entry)
				ranks[i*run+entry] = rank
			}
		}
		for i := 0; i < len(some) && len(above.weights) > 0; i++ {
			for range run {
				l.weights = append(l.weights, above.weights[done+i])
			}
		}
		done += len(some)
		if len(l.entries) >= cube.ChunkSize {
			if err := l.flush(chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lifter) flush(from *cube.Chunk) error {
	if len(l.entries) == 0 {
		return nil
	}
	c := &l.copies
	c.Pick(from, l.entries)
	copy(c.Codes[l.key], l.ranks)
	c.Weights = l.weights
	l.entries = l.entries[:0]
	l.ranks = l.ranks[:0]
	l.weights = l.weights[:0]
	return l.add(c)
}

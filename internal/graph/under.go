package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/advice"
	"github.com/marrow-olap/marrow/internal/text"
)

// A Span is the members from one code up to, but without, another, and the
// weight that they have in an ancestor's sums.
type Span struct {
	From, To uint32
	Weight   decimal.Decimal
}

// Under lists the members whose facts reach c, itself included, as ascending
// and disjoint spans that overwrite the buffer. Nothing passes a link of weight
// 0, but paths that cancel give a span of weight 0. Weights are trimmed.
func (g *Graph) Under(c uint32, buffer []Span) ([]Span, error) {
	if g.plain[c] {
		return append(buffer[:0], Span{c, g.end[c], one}), nil
	}
	d := descent{Graph: g, top: c, whole: g.plain, spans: buffer[:0]}
	if err := d.run(); err != nil {
		return nil, err
	}
	slices.SortFunc(d.spans, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	joined := d.spans[:1]
	for _, span := range d.spans[1:] {
		if last := &joined[len(joined)-1]; last.To == span.From && last.Weight == span.Weight {
			last.To = span.To
		} else {
			joined = append(joined, span)
		}
	}
	return joined, nil
}

// Descendants marks, by code, some members and all that lie under them. Unlike
// [Graph.Under] it goes by the links alone, those of weight 0 included. Of
// a member that moves, it marks the stretches during which it lies under one of them.
func (g *Graph) Descendants(tops []uint32) []bool {
	marked := g.descendants(tops, func(uint32) bool { return true })
	if g.HasStretches() {
		for c, isUnder := range g.descendants(tops, func(child uint32) bool { return !g.Moves(child) }) {
			marked[c] = isUnder || marked[c] && g.Moves(uint32(c))
		}
	}
	return marked
}

func (g *Graph) descendants(tops []uint32, follows func(child uint32) bool) []bool {
	marked := make([]bool, g.Len())
	for waiting := slices.Clone(tops); len(waiting) > 0; {
		c := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if marked[c] {
			continue
		}
		marked[c] = true
		for _, child := range g.Children(c) {
			if follows(child.Member) {
				waiting = append(waiting, child.Member)
			}
		}
	}
	return marked
}

// checkOverlaps refuses members whose weight in an ancestor is in doubt. Unless
// they add up, paths that agree in a topmost ancestor agree in all below it.
func (g *Graph) checkOverlaps() error {
	if g.IsDated() || !g.shared || !g.Weighted() || g.overlap == OverlapSum && g.hidden == nil {
		return nil
	}
	reaches := make([]bool, g.Len()) // some parent
	for i, a := range g.arcs {
		if g.weights.At(uint32(i)).Sign() != 0 {
			reaches[a.child] = true
		}
	}
	unshared := g.routes().unshared
	d := descent{Graph: g, whole: unshared, strict: g.overlap == ""}
	for c := range uint32(g.Len()) {
		if (!reaches[c] || g.overlap == OverlapSum) && !unshared[c] {
			d.top, d.spans = c, d.spans[:0]
			if err := d.run(); err != nil {
				return err
			}
		}
	}
	return nil
}

// A descent visits the members below top, each once and after all its parents,
// so that its cost follows the links and not the paths.
type descent struct {
	*Graph
	top uint32
	// whole marks the members that stand for all codes up to their end.
	whole []bool
	// strict refuses any second path.
	strict bool
	queue  queue
	spans  []Span
}

func (d *descent) run() error {
	d.push(d.top, d.top, one)
	for len(d.queue) > 0 {
		here, err := d.next()
		if err != nil {
			return err
		}
		c := here.member()
		if d.whole[c] && d.absorb(c) {
			d.emit(Span{c, d.end[c], here.weight})
			continue
		}
		d.emit(Span{c, c + 1, here.weight})
		for _, step := range d.routes().from(c) {
			switch weight, err := Times(here.weight, step.Weight); {
			case err != nil:
				return d.tooLong(c, step.Member, err)
			case step.end != 0:
				d.emit(Span{step.Member, step.end, weight})
			default:
				d.push(c, step.Member, weight)
			}
		}
	}
	return nil
}

func (d *descent) push(via, c uint32, weight decimal.Decimal) {
	d.queue = d.queue.push(arrival{d.rank(c), via, weight})
}

func (d *descent) pop() (least arrival) {
	least, d.queue = d.queue.pop()
	return least
}

func (d *descent) emit(span Span) { d.spans = append(d.spans, span) }

// absorb drops the other paths into the codes that c stands for, and fails if
// they must be added up instead.
func (d *descent) absorb(c uint32) bool {
	for len(d.queue) > 0 && d.end[d.queue[0].member()] > c {
		if d.overlap == OverlapSum {
			return false
		}
		d.pop()
	}
	return true
}

// next takes all the arrivals at the next member, and makes one of them.
func (d *descent) next() (arrival, error) {
	first := d.pop()
	c := first.member()
	for len(d.queue) > 0 && d.queue[0].rank == first.rank {
		other := d.pop()
		if d.overlap == OverlapSum && !d.isSharedLabel(c) {
			sum, err := Plus(first.weight, other.weight)
			if err != nil {
				return first, d.tooLong(other.via, c, err)
			}
			first.weight = sum
		} else if first.weight != other.weight || d.strict && !d.isSharedLabel(c) {
			return first, d.doubt(other, first)
		}
	}
	return first, nil
}

// doubt explains why two paths to one member cannot be settled.
func (d *descent) doubt(a, b arrival) error {
	c := a.member()
	member, top := d.quoted(c), d.quoted(d.top)
	viaA, viaB := d.quoted(a.via), d.quoted(b.via)
	var err error
	switch {
	case d.isSharedLabel(c):
		err = fmt.Errorf("the label %s cannot count once in %s, where its bearer %s weighs %v and %s weighs %v; give them different labels",
			member, top, viaA, a.weight, viaB, b.weight)
	case d.strict:
		err = advice.Errorf("%s reaches %s through both %s and %s, and the dimension has weights; %v to add all paths, or %v to take one",
			member, top, viaA, viaB, advice.Say("overlap", OverlapSum), advice.Set("overlap", OverlapOnce))
	default:
		err = advice.Errorf("%s weighs differently in %s: %v through %s and %v through %s; make the weights agree, or %v to add all paths",
			member, top, a.weight, viaA, b.weight, viaB, advice.Say("overlap", OverlapSum))
	}
	return d.atLink(b.via, c, err)
}

func (d *descent) tooLong(parent, child uint32, err error) error {
	return d.atLink(parent, child, fmt.Errorf("%s has too long a weight in %s: %w", d.quoted(child), d.quoted(d.top), err))
}

func (d *descent) quoted(c uint32) string { return text.Quote(d.ID(c)) }

func (d *descent) atLink(parent, child uint32, err error) error {
	return &arcError{parent: d.ID(parent), child: d.ID(child), error: err}
}

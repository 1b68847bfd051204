package roll

import (
	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An ancestry knows the wanted members at or above each parent in a graph that is no plain
// tree. Any member's are then those of its parents, merged: see [tracer]. It never changes.
type ancestry struct {
	*axis
	up       *graph.Adjacency
	weighted bool
	// rank has each wanted member's place in [axis.members], by code.
	rank []uint32
	// lineOf has, by a parent's code, its place in lines. The first of those stands for none.
	lineOf []uint32
	lines  []line
}

// A line is the ranks of the wanted members that a member reaches, in no order. Its
// weight in each is there only if the graph has any.
type line struct {
	ranks   []uint32
	weights []decimal.Decimal
}

func (l line) weight(i int) decimal.Decimal {
	if len(l.weights) == 0 {
		return one
	}
	return l.weights[i]
}

func (a *axis) newAncestry() (*ancestry, error) {
	y := &ancestry{
		axis: a, up: a.graph.Upward(), weighted: a.graph.Weighted(),
		rank: mem.Make[uint32](a.size()), lineOf: mem.Make[uint32](a.size()), lines: make([]line, 1),
	}
	for rank, member := range a.members {
		y.rank[member] = uint32(rank)
	}
	t := y.newTracer()
	for link, parent := range y.up.Ends {
		if y.lineOf[parent] == 0 && y.passes(uint32(link)) {
			if err := t.keep(parent); err != nil {
				return nil, err
			}
		}
	}
	return y, nil
}

// passes reports whether facts go along a link upward.
func (y *ancestry) passes(link uint32) bool {
	return y.up.Weights.Of == nil || y.up.Weights.At(link).Sign() != 0
}

// A tracer works out lines, for one worker.
type tracer struct {
	*ancestry
	line
	// A rank is in the line at hand if its turn is the present one, and then at its place.
	turn          uint32
	turns, places []uint32
	_             [64]byte // keeps workers off each other's cache lines
}

func (y *ancestry) newTracer() *tracer {
	t := &tracer{ancestry: y, turns: make([]uint32, len(y.members))}
	if y.weighted {
		t.places = make([]uint32, len(y.members))
	}
	return t
}

// keep adds a parent's line to the ancestry, after those of all above it.
func (t *tracer) keep(code uint32) error {
	for link := t.up.Start[code]; link < t.up.Start[code+1]; link++ {
		if parent := t.up.Ends[link]; t.lineOf[parent] == 0 && t.passes(link) {
			if err := t.keep(parent); err != nil {
				return err
			}
		}
	}
	l, err := t.trace(code)
	t.lineOf[code] = uint32(len(t.lines))
	t.lines = append(t.lines, line{append([]uint32(nil), l.ranks...), append([]decimal.Decimal(nil), l.weights...)})
	return err
}

// prefetch starts to fetch the lines of the parents of the first few members, and says of how many.
func (y *ancestry) prefetch(codes []uint32) (members int) {
	if !mem.Uncached(y.lines) {
		return len(codes)
	}
	var buffer [mem.Stretch / 2]uint32
	places := buffer[:0]
	for ; members < len(codes) && len(places) < len(buffer); members++ {
		parents := y.up.Of(codes[members])
		places = append(places, parents[:min(len(parents), len(buffer)-len(places))]...)
	}
	places = mem.Gather(places, y.lineOf, places)
	var starts [len(buffer)]*byte
	count := 0
	for _, place := range places {
		if ranks := y.lines[place].ranks; len(ranks) > 0 {
			starts[count] = &mem.Bytes(ranks)[0]
			count++
		}
	}
	mem.PrefetchTexts(starts[:count])
	return members
}

// trace returns a member's line, which starts with the member itself if that is wanted.
// It is valid until the next call.
func (t *tracer) trace(code uint32) (line, error) {
	t.begin(code)
	for link := t.up.Start[code]; link < t.up.Start[code+1]; link++ {
		if !t.passes(link) {
			continue
		}
		above := &t.lines[t.lineOf[t.up.Ends[link]]]
		if !t.weighted {
			t.add(above.ranks)
		} else if err := t.addWeighted(above, t.up.Weights.At(link), t.graph.AddsPaths(code)); err != nil {
			return line{}, t.graph.TooLong(code, err)
		}
	}
	return t.line, nil
}

func (t *tracer) begin(code uint32) {
	if t.turn++; t.turn == 0 {
		clear(t.turns)
		t.turn++
	}
	t.ranks = t.ranks[:0]
	t.weights = t.weights[:0]
	if t.wanted[code] {
		t.ranks = append(t.ranks, t.rank[code])
		if t.weighted {
			t.weights = append(t.weights, one)
		}
	}
}

// add takes the ranks that are new, without a branch that depends on them.
func (t *tracer) add(more []uint32) {
	ranks, _ := mem.Extend(t.ranks, len(more))
	count, turns, turn := len(t.ranks), t.turns, t.turn
	for _, rank := range more {
		ranks[count] = rank
		count += mem.Bit(turns[rank] != turn)
		turns[rank] = turn
	}
	t.ranks = ranks[:count]
}

func (t *tracer) addWeighted(above *line, factor decimal.Decimal, addsPaths bool) error {
	for i, rank := range above.ranks {
		weight, err := graph.Times(factor, above.weights[i])
		switch {
		case err != nil:
		case t.turns[rank] != t.turn:
			t.turns[rank] = t.turn
			t.places[rank] = uint32(len(t.ranks))
			t.ranks = append(t.ranks, rank)
			t.weights = append(t.weights, weight)
		case addsPaths:
			known := &t.weights[t.places[rank]]
			*known, err = graph.Plus(*known, weight)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

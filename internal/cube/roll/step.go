package roll

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A step fixes the member of one more axis. From each group it makes a group
// per wanted member, out of the cells under that member. As codes are in
// depth-first order, those cells are one run, or a few.
type step struct {
	*pruner
	axis *axis

	in         *groups
	out        *groups
	parents    []uint32 // by group of out, its group of in
	members    []uint32 // and its member
	merges     []merges // by layer
	climber    climber
	path, rows []uint32 // by height: the members above a cell, and their new groups
	ranker     *ranker
}

// merges are what the states of one layer still have to do.
type merges struct {
	into, from []uint32
	weights    []decimal.Decimal
	cursor     uint32 // in the group at hand, no cell before this one is needed again
}

// run takes the groups from first up to end, and calls next with the new groups
// whenever they fill a chunk.
func (s *step) run(in *groups, first, end int, next func(*groups) error) error {
	s.in = in
	s.begin()
	s.prefetch(first, end)
	simple := s.axis.plain && len(in.layers) == 1 && s.targets == nil && !s.empty
	for group := first; group < end; {
		switch {
		case simple && s.axis.onlyLeaves:
			group = s.cutAtLeaves(group, end)
		case simple && s.isSmallAndLast(group):
			group = s.climbFromCells(group, end)
		case simple && in.layers[0].size(group) == 1:
			group = s.repeatLoneCells(group, end)
		default:
			if err := s.split(group, next); err != nil {
				return err
			}
			group++
		}
		if err := s.flushAt(cube.ChunkSize, next); err != nil {
			return err
		}
	}
	return s.flushAt(1, next)
}

// prefetch asks for the endings of some groups' cells, unless there are too many to stay in the cache.
func (s *step) prefetch(first, end int) {
	for layer, in := range s.in.layers {
		if keys := in.keys[in.starts[first]:in.starts[end]]; len(keys) <= 8*cube.ChunkSize {
			endings := s.layers[layer].suffixes[s.in.depth]
			mem.Prefetch(endings.head, keys, 1)
			mem.Prefetch(endings.tail, keys, 1)
		}
	}
}

func (s *step) begin() {
	if s.out == nil {
		s.out = &groups{depth: s.in.depth + 1, codes: make([][]uint32, s.in.depth+1), layers: make([]runs, len(s.in.layers))}
		for layer := range s.out.layers {
			s.out.layers[layer].states = s.in.layers[layer].states.Blank()
		}
	}
	if s.merges == nil {
		s.merges = make([]merges, len(s.in.layers))
	}
	s.parents, s.members, s.out.targets = s.parents[:0], s.members[:0], s.out.targets[:0]
	for layer := range s.merges {
		m, out := &s.merges[layer], &s.out.layers[layer]
		m.into, m.from, m.weights = m.into[:0], m.from[:0], m.weights[:0]
		out.starts, out.keys = append(out.starts[:0], 0), out.keys[:0]
	}
}

// detach gives the new groups away for good.
func (s *step) detach() *groups {
	out := s.out
	s.out, s.members = nil, nil
	return out
}

// flushAt passes the new groups on, if they have reached that size.
func (s *step) flushAt(size int, next func(*groups) error) error {
	full := len(s.parents) >= size
	for layer := range s.merges {
		full = full || len(s.merges[layer].from) >= 2*size
	}
	if !full {
		return nil
	}
	return s.flush(next)
}

func (s *step) flush(next func(*groups) error) error {
	out := s.out
	out.count = len(s.parents)
	for depth, codes := range s.in.codes {
		out.codes[depth] = mem.Gather(out.codes[depth], codes, s.parents)
	}
	out.codes[s.in.depth] = s.members
	for layer, m := range s.merges {
		if len(m.weights) == 0 {
			m.weights = nil
		}
		out.layers[layer].states.Resize(0)
		out.layers[layer].states.Resize(len(out.layers[layer].keys))
		out.layers[layer].states.Merge(m.into, s.in.layers[layer].states, m.from, m.weights)
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	err := next(out)
	s.begin()
	return err
}

// split makes the new groups of one group.
func (s *step) split(group int, next func(*groups) error) error {
	for layer := range s.merges {
		s.merges[layer].cursor = s.in.layers[layer].starts[group]
	}
	if s.targets != nil {
		return s.splitTargets(group, next)
	}
	members := s.axis.members
	if !s.empty {
		members = s.reached(group)
	}
	for _, member := range members {
		if err := s.add(group, member, next); err != nil {
			return err
		}
	}
	return nil
}

func (s *step) splitTargets(group int, next func(*groups) error) error {
	codes, all := s.targets.codes[s.order[s.in.depth]], s.in.targets[group]
	for from, to := all.from, all.from; from < all.to; from = to {
		for to < all.to && codes[to] == codes[from] {
			to++
		}
		if !s.axis.wanted[codes[from]] {
			continue
		}
		s.out.targets = append(s.out.targets, interval{from, to})
		if err := s.add(group, codes[from], next); err != nil {
			return err
		}
	}
	return nil
}

// reached lists the wanted members that have cells in a group.
func (s *step) reached(group int) []uint32 {
	in, heads := &s.in.layers[0], s.layers[0].suffixes[s.in.depth].head
	s.climber.found = s.climber.found[:0]
	last := uint32(cube.Omitted)
	for _, key := range in.keys[in.starts[group]:in.starts[group+1]] {
		if code := heads[key]; code != last {
			s.climber.add(s.axis, code)
			last = code
		}
	}
	return s.climber.finish(s.axis)
}

// add makes the new group for one member. Members come in ascending order.
func (s *step) add(group int, member uint32, next func(*groups) error) error {
	s.parents, s.members = append(s.parents, uint32(group)), append(s.members, member)
	full := len(s.parents) >= cube.ChunkSize
	for layer := range s.merges {
		m, out := &s.merges[layer], &s.out.layers[layer]
		had := len(m.into)
		if s.axis.plain {
			s.collectRun(layer, group, member)
		} else if err := s.collectSpans(layer, group, member); err != nil {
			return err
		}
		out.keys = s.ranker.rank(m.into[had:], s.layers[layer].count(s.in.depth+1), out.keys)
		out.starts = append(out.starts, uint32(len(out.keys)))
		full = full || len(m.from) >= 2*cube.ChunkSize
	}
	if full {
		return s.flush(next)
	}
	return nil
}

// collectRun notes the cells under a member of a plain tree. For now, each merges
// into the number of its tail.
func (s *step) collectRun(layer, group int, member uint32) {
	in, m, sorted := &s.in.layers[layer], &s.merges[layer], &s.layers[layer]
	first, tails := sorted.first[s.in.depth], sorted.suffixes[s.in.depth].tail
	keys, cell := in.keys[:in.starts[group+1]], int(m.cursor)
	for least := first[member]; cell < len(keys) && keys[cell] < least; {
		cell++
	}
	m.cursor = uint32(cell)
	end, bound := cell, first[s.axis.end[member]]
	for end < len(keys) && keys[end] < bound {
		end++
	}
	_, into := mem.Lengthen(&m.into, end-cell)
	_, from := mem.Lengthen(&m.from, end-cell)
	for i, key := range keys[cell:end] {
		into[i], from[i] = tails[key], uint32(cell+i)
	}
}

// collectSpans is collectRun for any graph.
func (s *step) collectSpans(layer, group int, member uint32) error {
	spans, err := s.axis.under(member)
	in, m, sorted := &s.in.layers[layer], &s.merges[layer], &s.layers[layer]
	first, endings := sorted.first[s.in.depth], sorted.suffixes[s.in.depth]
	keys, cell, weighted := in.keys[:in.starts[group+1]], int(in.starts[group]), s.axis.graph.Weighted()
	// Either list may be far the longer, so each skips ahead to the other.
	for cell < len(keys) && len(spans) > 0 {
		if code := endings.head[keys[cell]]; code >= spans[0].To {
			if spans = spans[1:]; len(spans) > 0 && code >= spans[0].To {
				skipped, _ := SpanOf(spans, code)
				spans = spans[skipped:]
			}
			continue
		}
		span := &spans[0]
		least := first[span.From]
		// Keys rise, so the one sought is no further away than its number.
		near := keys[cell:min(len(keys), cell+int(least-min(least, keys[cell])))]
		skipped := len(near)
		if len(near) > 0 && near[len(near)-1] >= least {
			skipped, _ = slices.BinarySearch(near, least)
		}
		for cell += skipped; cell < len(keys) && keys[cell] < first[span.To]; cell++ {
			m.into, m.from = append(m.into, endings.tail[keys[cell]]), append(m.from, uint32(cell))
			if weighted {
				m.weights = append(m.weights, span.Weight)
			}
		}
	}
	return err
}

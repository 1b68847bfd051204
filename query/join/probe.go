package join

import (
	"context"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// tuples are rows of a join in the making.
type tuples struct {
	length int
	// at[0] picks rows of the driver's batch, and is nil for all of them. Then come
	// the positions in each step so far.
	at [][]uint32
	// faulty is set if any of them may lack a match that it should have.
	faulty bool
}

// A probe is one worker's way through a pipeline.
type probe struct {
	batch
	deliver func(*batch) error
	// matched is how many of the driver's rows gave tuples, and next is above those rows.
	matched int
	next    uint32

	sieve  sieve
	states []fate
	passed []uint32
	levels []level
}

// A level holds the buffers for one step.
type level struct {
	finder
	readers []keyReader
	// picks and positions pair tuples that came in with their matches.
	picks, positions []uint32
	at, buffers      [][]uint32
}

func newProbe(line *pipeline, deliver func(*batch) error) *probe {
	p := &probe{batch: newBatch(line), deliver: deliver}
	for _, s := range line.steps {
		l := level{at: make([][]uint32, s.slot+1), buffers: make([][]uint32, s.slot)}
		for range s.head.from {
			l.readers = append(l.readers, keyReader{lexicon: s.head.store.lexicon})
		}
		p.levels = append(p.levels, l)
	}
	return p
}

func (p *probe) run(ctx context.Context, driven source.Batch) error {
	p.driven = driven
	start, err := p.start()
	if err != nil {
		return err
	}
	p.matched, p.next = 0, 0
	if err := p.advance(ctx, start); err != nil {
		return err
	}
	if p.unmatched != nil {
		p.unmatched(start.length - p.matched)
	}
	if p.matched > 0 {
		return nil
	}
	// Even without rows, a batch tells the scale of its numbers.
	none := tuples{at: make([][]uint32, len(p.steps)+1)}
	for slot := range none.at {
		none.at[slot] = []uint32{}
	}
	p.show(none)
	return p.deliver(&p.batch)
}

// start picks the driver's rows that pass its filters.
func (p *probe) start() (tuples, error) {
	all := tuples{length: p.driven.Len(), at: [][]uint32{nil}}
	if !p.driver.isFiltered() && !p.driver.summed {
		return all, nil
	}
	var states []fate
	if s, loaded := p.driven.(*loadedBatch); loaded {
		states = p.driver.states[s.from:s.to]
	} else {
		p.states = mem.Sized(p.states, all.length)
		states = p.states
		if err := p.sieve.sift(p.driver, p.driven, states); err != nil {
			return all, err
		}
	}
	passed, count := mem.Sized(p.passed, len(states)), 0
	for row, state := range states {
		passed[count] = uint32(row)
		count += mem.Bit(state != dropped)
	}
	p.passed = passed
	if count < all.length {
		all.length, all.at[0] = count, passed[:count]
	}
	return all, nil
}

// advance takes tuples through the remaining steps.
func (p *probe) advance(ctx context.Context, in tuples) error {
	if in.length == 0 {
		return nil
	}
	done := len(in.at) - 1
	if done == len(p.steps) {
		p.show(in)
		p.countMatched(in)
		return p.deliver(&p.batch)
	}
	s, l := p.steps[done], &p.levels[done]
	groups, found := l.find(s.head.index, func(i int) []int64 {
		r := s.head.from[i]
		if r.relation == p.driver && s.head.isDateKey(i) {
			return l.dates.ofTexts(p.driven.Texts(r.need, in.at[0]))
		}
		if r.relation == p.driver {
			return l.readers[i].read(p.driven, r.need, in.at[0])
		}
		l.keys = gather(l.keys, p.views[r].keys, in.at[r.relation.step.slot])
		if s.head.isDateKey(i) {
			return l.dates.ofKeys(r.column().lexicon, l.keys)
		}
		return l.keys
	})
	switch {
	case s.starts != nil:
		return p.multiply(ctx, in, groups)
	case found && s.smooth, s.fates.allKept(groups):
		return p.advance(ctx, l.extend(in, groups))
	}
	return p.advance(ctx, l.lookUp(in, groups, s.fates))
}

// countMatched counts the driver's rows in the tuples: exactly, if someone listens.
func (p *probe) countMatched(out tuples) {
	if p.unmatched == nil || out.at[0] == nil {
		p.matched += out.length
		return
	}
	for _, row := range out.at[0] {
		p.matched += mem.Bit(row >= p.next)
		p.next = row + 1
	}
}

// extend adds a position to each tuple.
func (l *level) extend(in tuples, positions []uint32) tuples {
	copy(l.at, in.at)
	l.at[len(in.at)] = positions
	return tuples{in.length, l.at, in.faulty}
}

// pair makes tuples of the first so many picks and positions.
func (l *level) pair(in tuples, count int) tuples {
	for slot, at := range in.at {
		l.at[slot] = compose(&l.buffers[slot], at, l.picks[:count])
	}
	l.at[len(in.at)] = l.positions[:count]
	return tuples{count, l.at, in.faulty}
}

// lookUp keeps the tuples whose positions are not dropped.
func (l *level) lookUp(in tuples, groups []uint32, fates fates) tuples {
	l.picks, l.positions = mem.Sized(l.picks, len(groups)), mem.Sized(l.positions, len(groups))
	picks, positions := l.picks, l.positions
	count, seen := 0, kept
	for i, group := range groups {
		state := fates.at(group)
		picks[count], positions[count] = uint32(i), group
		count += mem.Bit(state != dropped)
		seen |= state
	}
	in.faulty = in.faulty || seen&faulty != 0
	if count == in.length {
		return l.extend(in, groups)
	}
	return l.pair(in, count)
}

// multiply pairs each tuple with all the positions of its group, a batch at a time.
func (p *probe) multiply(ctx context.Context, in tuples, groups []uint32) error {
	s, l := p.steps[len(in.at)-1], &p.levels[len(in.at)-1]
	l.picks, l.positions = mem.Sized(l.picks, batchRows), mem.Sized(l.positions, batchRows)
	picks, positions := l.picks, l.positions
	flush := func(count int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		out := l.pair(in, count)
		for _, position := range positions[:count] {
			out.faulty = out.faulty || s.fates.at(position) == faulty
		}
		return p.advance(ctx, out)
	}
	count := 0
	for i, group := range groups {
		for position, end := s.starts[group], s.starts[group+1]; position < end; position++ {
			picks[count], positions[count] = uint32(i), position
			if count++; count == batchRows {
				if err := flush(count); err != nil {
					return err
				}
				count = 0
			}
		}
	}
	return flush(count)
}

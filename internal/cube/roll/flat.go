package roll

import (
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// A sorter prunes a flat problem, in which a base cell reaches at most one wanted
// cell, as in a plain GROUP BY. All that takes is to sort the cells and merge neighbours.
//
// It packs each key into words, and cuts the cells into segments that are sorted by
// the key's first digit. A task then gathers a range of digits from every segment,
// few enough cells to finish within the cache.
//
//	segment 0  | 0 0 1 | 2 2 2 3 | …
//	segment 1  | 0 1 1 | 2 3 3   | …
//	             task 0  task 1
type sorter struct {
	*problem
	fields []field // by axis
	used   []uint  // by word, how many of its upper bits
}

// A field is where a packed key holds an axis's member, counted from the first that is wanted.
type field struct {
	word        int
	shift       uint
	mask, first uint32
}

// A digit is the bits of a word that follow so many upper ones.
type digit struct {
	word  int
	after uint
}

const (
	digitBits    = 12
	segmentCells = 1 << 16
	cellsPerTask = 1 << 14
)

func (p *problem) isFlat() bool {
	return len(p.layers) == 1 && p.layers[0].Trailing == nil && p.targets == nil && !p.empty &&
		!slices.ContainsFunc(p.axes, func(a *axis) bool { return !a.plain || a.mostFan > 1 || len(a.members) == 0 })
}

func (p *problem) newSorter() *sorter {
	s := &sorter{problem: p, used: []uint{0}}
	for _, a := range p.axes {
		width := uint(bits.Len32(a.members[len(a.members)-1] - a.members[0]))
		if s.used[len(s.used)-1]+width > 64 {
			s.used = append(s.used, 0)
		}
		word := len(s.used) - 1
		s.used[word] += width
		s.fields = append(s.fields, field{word, (64 - s.used[word]) & 63, 1<<width - 1, a.members[0]})
	}
	return s
}

// fits reckons with a second copy of the cells, for a digit that most of them have.
func (s *sorter) fits() bool {
	return 2*int64(s.layers[0].Cells.Len())*int64(8*len(s.used)+s.kinds().Width()) <= s.budget.ForRollup()
}

func (s *sorter) run(submit func(task) error) error {
	cells := s.layers[0].Cells
	loaders := make([]loader, cube.Readers(cells, s.workers))
	for i := range loaders {
		loaders[i].held = s.newSegment()
	}
	if err := cube.EachAtOnce(s.ctx, cells, len(loaders), func(reader int, chunk *cube.Chunk) error {
		l := &loaders[reader]
		if s.pack(l.held, chunk, &l.space); l.held.len() >= segmentCells {
			l.seal()
		}
		return nil
	}); err != nil {
		return err
	}
	var segments []*segment
	for i := range loaders {
		loaders[i].seal()
		segments = append(segments, loaders[i].sorted...)
	}
	return s.divide(segments, digit{}, submit)
}

func (s *sorter) newSegment() *segment {
	return &segment{words: make([][]uint64, len(s.used)), states: s.kinds()}
}

// A loader makes sorted segments of one reader's base cells.
type loader struct {
	held   *segment
	sorted []*segment
	space  sortSpace
}

func (l *loader) seal() {
	l.sorted = append(l.sorted, l.held.sortedBy(digit{}, &l.space))
	l.held.clear()
}

// pack adds those cells of a chunk that reach a wanted one.
func (s *sorter) pack(into *segment, chunk *cube.Chunk, space *sortSpace) {
	had, rows := into.len(), chunk.Rows
	for word := range into.words {
		into.words[word], _ = mem.Extend(into.words[word], len(rows))
		clear(into.words[word][had:])
	}
	var all int32
	for i, f := range s.fields {
		keys, lowest := into.words[f.word][had:], s.axes[i].lowest
		for entry, code := range chunk.Codes[i][:len(keys)] {
			all |= lowest[code]
			keys[entry] |= uint64(uint32(lowest[code])-f.first) << (f.shift & 63)
		}
	}
	if all < 0 {
		rows = s.dropUnwanted(into, had, chunk, space)
	}
	into.addStates(chunk.States, rows)
}

// dropUnwanted takes the keys that reach no wanted cell out again, and returns the rows of the others.
func (s *sorter) dropUnwanted(from *segment, had int, chunk *cube.Chunk, space *sortSpace) (rows []uint32) {
	entries := mem.AppendRange(space.rows[:0], 0, len(chunk.Rows))
	for i, a := range s.axes {
		entries = slices.DeleteFunc(entries, func(entry uint32) bool { return a.lowest[chunk.Codes[i][entry]] < 0 })
	}
	for word, keys := range from.words {
		mem.Gather(keys[had:], keys[had:], entries)
		from.words[word] = keys[:had+len(entries)]
	}
	space.rows = mem.Gather(entries, chunk.Rows, entries)
	return space.rows
}

// divide makes tasks of consecutive digits that have few cells. It sorts the cells of
// any other by their next digit.
func (s *sorter) divide(segments []*segment, by digit, submit func(task) error) error {
	starts := make([]int, 1<<digitBits+1)
	for _, g := range segments {
		for d, start := range g.starts {
			starts[d] += int(start)
		}
	}
	for from, to := 0, 0; from < 1<<digitBits; from = to {
		for to = from + 1; to < 1<<digitBits && starts[to+1]-starts[from] <= cellsPerTask; {
			to++
		}
		var err error
		next, hasNext := s.after(by)
		switch cells, end := starts[to]-starts[from], to; {
		case cells > rowsPerTask && hasNext:
			err = s.divideDigit(segments, from, next, submit)
		case cells > 0:
			first := from
			err = submit(func(w *worker) error { return w.sortAndMerge(s, segments, first, end) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) after(d digit) (next digit, ok bool) {
	if d.after+digitBits < s.used[d.word] {
		return digit{d.word, d.after + digitBits}, true
	}
	return digit{d.word + 1, 0}, d.word+1 < len(s.used)
}

// divideDigit gathers the cells that have one digit into segments of their own.
func (s *sorter) divideDigit(segments []*segment, d int, next digit, submit func(task) error) error {
	var groups [][]*segment
	cells := segmentCells
	for _, g := range segments {
		if cells >= segmentCells {
			groups, cells = append(groups, nil), 0
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], g)
		cells += int(g.starts[d+1] - g.starts[d])
	}
	finer, spaces := make([]*segment, len(groups)), make([]sortSpace, s.workers)
	if err := parallel.Each(s.ctx, s.workers, len(groups), func(worker, i int) error {
		held := spaces[worker].gather(s, groups[i], d, d+1)
		finer[i] = held.sortedBy(next, &spaces[worker])
		return nil
	}); err != nil {
		return err
	}
	return s.divide(finer, next, submit)
}

// sortAndMerge delivers the cells whose digit lies in a range.
func (w *worker) sortAndMerge(s *sorter, segments []*segment, from, to int) error {
	space := &w.sorting
	held := space.gather(s, segments, from, to)
	space.keys = append(space.keys[:0], held.words[0]...)
	space.rows = mem.AppendRange(space.rows[:0], 0, held.len())
	held.sort(space.keys, space.rows, 0, &space.radix)
	for word, keys := range held.words {
		space.keys = mem.Gather(space.keys, keys, space.rows)
		held.words[word], space.keys = space.keys, keys
	}
	for first := 0; first < held.len(); {
		end := held.number(first, space)
		space.merged.Resize(0)
		space.merged.Resize(len(space.samples))
		space.merged.Merge(space.into, held.states, space.rows[first:end], nil)
		s.unpack(held, space)
		w.block = Block{len(space.samples), append(w.block.Codes[:0], space.codes...), append(w.block.States[:0], space.merged...)}
		if err := w.emit(); err != nil {
			return err
		}
		first = end
	}
	return nil
}

// unpack fills in the codes of the cells that [segment.number] found.
func (s *sorter) unpack(held *segment, space *sortSpace) {
	for i, f := range s.fields {
		codes, keys := mem.Sized(space.codes[i], len(space.samples)), held.words[f.word]
		for cell, sample := range space.samples {
			codes[cell] = uint32(keys[sample]>>(f.shift&63))&f.mask + f.first
		}
		space.codes[i] = codes
	}
}

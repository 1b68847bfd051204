package roll

import (
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// idBuckets are a layer's base cells in buckets, each of which has all entries of some
// ids and fits the cache. An entry is a few words: its id above its place in the
// crossing, and then the value of each state.
type idBuckets struct {
	*crossing
	kinds cube.States
	width int // words in an entry
	// The high bits of an id are its bucket, and the lowBits its position there.
	count, lowBits int
	// Unless it matters which is which, ids are multiplied by an odd number to fill the buckets evenly.
	scatter, mask uint32
	loads         []idLoad
}

// An idLoad is entries that were read together, bucket after bucket.
type idLoad struct {
	words  []uint64
	starts []uint32 // by bucket and one more, in words
}

const (
	entriesPerBucket = 1 << 13
	mostBucketBits   = 10 // with more places to write to, the sort misses the cache
	entriesPerLoad   = 1 << 17
)

// byID reads a layer into buckets.
func (p *problem) byID(l Layer, all *crossing) (*idBuckets, error) {
	idBits := bits.Len(uint(max(1, l.Trailing.Size) - 1))
	bucketBits := min(idBits, mostBucketBits, bits.Len(uint(l.Cells.Len()/entriesPerBucket)))
	b := &idBuckets{crossing: all, kinds: l.Cells.Blank(), count: 1 << bucketBits, lowBits: idBits - bucketBits, scatter: 1, mask: 1<<idBits - 1}
	b.width = 1 + len(b.kinds)
	if l.Trailing.Picks == nil && l.Trailing.Total == nil {
		b.scatter = 0x9E3779B1
	}
	loaders := make([]*idLoader, cube.Readers(l.Cells, p.workers))
	for i := range loaders {
		loaders[i] = &idLoader{idBuckets: b, values: b.kinds.Blank()}
	}
	err := cube.EachAtOnce(p.ctx, l.Cells, len(loaders), func(reader int, chunk *cube.Chunk) error { return loaders[reader].add(chunk) })
	sizes := 0.0
	for _, loader := range loaders {
		loader.unload()
		b.loads = append(b.loads, loader.done...)
		sizes += loader.sizes
	}
	if err == nil && sizes > 1<<62 {
		err = errInexact
	}
	return b, err
}

// An idLoader reads one part of a layer.
type idLoader struct {
	*idBuckets
	done []idLoad
	// sizes is above the sum of all values without their signs.
	sizes float64

	held   []uint64
	places []uint32
	values cube.States
}

func (l *idLoader) add(chunk *cube.Chunk) error {
	count, width := len(chunk.Rows), l.width
	if count == 0 {
		return nil
	}
	var words []uint64
	l.held, words = mem.Extend(l.held, count*width)
	l.places = l.crossing.places(l.places, chunk.Codes, count)
	for i, id := range chunk.Codes[len(l.strides)][:count] {
		words[i*width] = uint64(id*l.scatter&l.mask)<<32 | uint64(l.places[i])
	}
	l.values.Take(chunk.States, chunk.Rows)
	for i, column := range l.values {
		numbers := column.(*state.Numbers)
		if numbers.Values.Form != decimal.Narrow || !numbers.IsWhole() || numbers.Values.Scale != l.scale(i) {
			return errInexact
		}
		largest := int64(0)
		for entry, value := range numbers.Values.Ints {
			words[entry*width+1+i] = uint64(value)
			largest = max(largest, value, -value) // an empty value is its own negative
		}
		l.sizes += float64(largest) * float64(count)
	}
	if len(l.held) >= entriesPerLoad*width {
		l.unload()
	}
	return nil
}

func (b *idBuckets) scale(column int) int { return b.kinds[column].(*state.Numbers).Values.Scale }

func (l *idLoader) unload() {
	load := idLoad{words: mem.Make[uint64](len(l.held)), starts: make([]uint32, l.count+1)}
	sortEntries(load.words, l.held, l.width, l.lowBits, load.starts[1:])
	l.done = append(l.done, load)
	l.held = l.held[:0]
}

// sortEntries copies entries in the order of one digit of their ids, which starts at some bit.
// Ends must be zeros, as many as the digit has values. It is left with where each one's words end.
func sortEntries(into, from []uint64, width, bit int, ends []uint32) {
	shift, mask := uint(32+bit), uint64(len(ends)-1)
	for i := 0; i < len(from); i += width {
		ends[from[i]>>shift&mask] += uint32(width)
	}
	total := uint32(0)
	for digit, words := range ends {
		ends[digit] = total
		total += words
	}
	if width == 1 {
		for _, word := range from {
			end := &ends[word>>shift&mask]
			into[*end] = word
			*end++
		}
		return
	}
	for i := 0; i < len(from); i += width {
		end := &ends[from[i]>>shift&mask]
		at := int(*end)
		for j, word := range from[i : i+width] {
			into[at+j] = word
		}
		*end += uint32(width)
	}
}

func (l *idLoad) bucket(i int) []uint64 { return l.words[l.starts[i]:l.starts[i+1]] }

// A bucketSorter is the memory in which one worker sorts buckets.
type bucketSorter struct {
	words, spare []uint64
	ends         []uint32
}

// sort returns a bucket's entries in the order of their ids.
func (s *bucketSorter) sort(b *idBuckets, bucket int) []uint64 {
	s.words = s.words[:0]
	for i := range b.loads {
		s.words = append(s.words, b.loads[i].bucket(bucket)...)
	}
	s.spare = mem.Sized(s.spare, len(s.words))
	widest := min(15, max(8, bits.Len(uint(len(s.words)))))
	passes := (b.lowBits + widest - 1) / widest
	for pass := range passes {
		from, to := b.lowBits*pass/passes, b.lowBits*(pass+1)/passes
		s.ends = mem.Zeroed(s.ends, 1<<(to-from))
		sortEntries(s.spare, s.words, b.width, from, s.ends)
		s.words, s.spare = s.spare, s.words
	}
	return s.words
}

// eachBucket hands the buckets to some workers, sorted.
func (p *problem) eachBucket(b *idBuckets, workers int, visit func(worker int, entries []uint64)) error {
	sorters := make([]bucketSorter, workers)
	return parallel.Each(p.ctx, workers, b.count, func(worker, bucket int) error {
		visit(worker, sorters[worker].sort(b, bucket))
		return nil
	})
}

// stretches cuts the buckets into so many with about as many entries, and says where each starts.
func (b *idBuckets) stretches(count int) []int {
	before := make([]int, b.count+1)
	for _, load := range b.loads {
		for bucket, start := range load.starts {
			before[bucket] += int(start)
		}
	}
	starts := make([]int, count, count+1)
	for i := range starts {
		starts[i], _ = slices.BinarySearch(before, before[b.count]*i/count)
	}
	return append(starts, b.count)
}

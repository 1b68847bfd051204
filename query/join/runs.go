package join

import (
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/packed"
)

// A keyRun is the keys of consecutive rows, on their way into an index.
type keyRun struct {
	bounds
	rows int
	// Its keys are plain, or else packed as their distances from a base.
	plain  []int64
	packed []byte
	base   int64
}

// bounds are the lowest and highest of some keys that stand for values, and the highest for a text.
type bounds struct{ low, high, highText int64 }

var noBounds = bounds{math.MaxInt64, lostKey, lostKey}

func (b bounds) with(other bounds) bounds {
	return bounds{min(b.low, other.low), max(b.high, other.high), max(b.highText, other.highText)}
}

// boundsOf also returns the lowest key of all.
func boundsOf(keys []int64) (b bounds, least int64) {
	least, high := int64(math.MaxInt64), int64(lostKey)
	for _, key := range keys {
		least, high = min(least, key), max(high, key)
	}
	switch {
	case least >= leastInteger:
		return bounds{least, high, lostKey}, least
	case least > lostKey && high < leastInteger:
		return bounds{least, high, high}, least
	}
	b = noBounds
	for _, key := range keys {
		if key > lostKey {
			b.low = min(b.low, key)
		}
		if key < leastInteger {
			b.highText = max(b.highText, key)
		}
	}
	b.high = high
	return b, least
}

// plainRuns cuts keys into runs, without copying them.
func plainRuns(keys []int64) (runs []keyRun) {
	const runRows = 1 << 14
	for some := range slices.Chunk(keys, runRows) {
		b, _ := boundsOf(some)
		runs = append(runs, keyRun{bounds: b, rows: len(some), plain: some})
	}
	return runs
}

// A runPacker copies keys into as few bits as they need, for one worker.
type runPacker struct {
	distances []uint64
	data      []byte
}

func (p *runPacker) pack(keys []int64) keyRun {
	b, base := boundsOf(keys)
	p.distances = mem.Sized(p.distances, len(keys))
	for i, key := range keys {
		p.distances[i] = uint64(key - base)
	}
	p.data = packed.Append(p.data[:0], p.distances)
	own := mem.Make[byte](len(p.data) + packed.Padding)[:len(p.data)]
	copy(own, p.data)
	return keyRun{bounds: b, rows: len(keys), packed: own, base: base}
}

func (r *keyRun) keys(buffer *[]int64) []int64 {
	if r.packed == nil {
		return r.plain
	}
	*buffer = mem.Sized(*buffer, r.rows)
	keys := *buffer
	packed.Cut(unsafecast.Slice[uint64](keys), r.packed)
	for i := range keys {
		keys[i] += r.base
	}
	return keys
}

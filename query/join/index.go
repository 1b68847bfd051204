package join

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// An index sorts keys into numbered groups, one for each key that the rows have.
// Where the keys are dense, a group is just the key's distance from the lowest,
// and some groups are holes, without rows. Where only the texts among them are dense,
// as in the codes A17, B20 and 90210, their groups follow those of a hash table.
//
// Two more groups follow: size itself for a key that is empty or not there, and
// size+1 for one that is lost.
type index struct {
	size uint32
	// groups has an entry for each row, the spare ones included.
	groups []uint32
	// span is how many keys from the lowest on are dense. Hash has the others, and is nil if there are none.
	span uint32
	hash *hashTable

	low, high int64
	distinct  int
	// repeats says that some group has several rows.
	repeats bool
	// present marks the groups that have rows.
	present []bool

	lock  sync.Mutex
	pairs map[*index]*lazy[index]
}

func (c *column) index(ctx context.Context, workers int) (*index, error) {
	return c.indexed.get(func() (*index, error) {
		if c.keys == nil { // narrow numbers are their own keys
			return newIndex(ctx, workers, c.numbers.Ints)
		}
		return newIndex(ctx, workers, c.keys)
	})
}

// measure returns an index that knows only the range of the keys, and which of them are dense.
// The others, from the least one on, need a hash table.
func measure(keys []int64) (x *index, least int64, dense bool) {
	low, high, highText := int64(math.MaxInt64), int64(lostKey), int64(lostKey)
	for _, key := range keys {
		if key > lostKey {
			low, high = min(low, key), max(high, key)
		}
		if key < leastInteger {
			highText = max(highText, key)
		}
	}
	// An array with up to three holes for each row is still smaller than a hash table. One
	// that fits the cache is worth many more. A lexicon leaves some even between a few texts.
	const lexiconHoles = 1 << 15
	rows := uint64(len(keys))
	room := max(4*rows+256, min(16*rows, mem.CacheBytes))
	x = &index{low: low, high: high}
	switch {
	case high < low:
		return x, 0, true
	case highText >= low && uint64(highText-low) < room+lexiconHoles:
		x.span = uint32(highText - low + 1)
		return x, leastInteger, high == highText
	case uint64(high-low) < room:
		x.span = uint32(high - low + 1)
		return x, 0, true
	}
	return x, low, false
}

func newIndex(ctx context.Context, workers int, keys []int64) (*index, error) {
	x, least, dense := measure(keys)
	x.groups = mem.Make[uint32](len(keys))
	x.size = x.span
	if dense {
		x.find(keys, x.groups)
	} else if err := x.addHashTable(ctx, workers, keys, least); err != nil {
		return nil, err
	}
	x.survey()
	return x, nil
}

func (x *index) addHashTable(ctx context.Context, workers int, keys []int64, least int64) (err error) {
	x.hash, err = newHashTable(ctx, workers, keys, least, x.groups)
	if err != nil {
		return err
	}
	x.size += x.hash.size
	x.hash.size = x.size
	for row, key := range keys {
		if key < least {
			x.groups[row] = x.inSpan(key)
		}
	}
	return nil
}

// inSpan is the group of a key that is not in the hash table.
func (x *index) inSpan(key int64) uint32 {
	if distance := uint64(key - x.low); distance < uint64(x.span) {
		return x.size - x.span + uint32(distance)
	}
	return absent(key, x.size)
}

func (x *index) survey() {
	x.present = make([]bool, x.size)
	for _, group := range x.groups {
		switch {
		case group >= x.size:
		case !x.present[group]:
			x.present[group] = true
			x.distinct++
		default:
			x.repeats = true
		}
	}
}

// absent is the group of a key that no row has.
func absent(key int64, size uint32) uint32 {
	if key == lostKey {
		return size + 1
	}
	return size
}

// find writes the group of each key, and reports whether none is past the size.
func (x *index) find(keys []int64, groups []uint32) (all bool) {
	switch {
	case x.hash != nil && x.span > 0:
		return x.findMixed(keys, groups)
	case x.hash != nil:
		return x.hash.find(keys, groups)
	}
	all, groups = true, groups[:len(keys)]
	low, size := x.low, x.size
	for i, key := range keys {
		if distance := uint64(key - low); distance < uint64(size) {
			groups[i] = uint32(distance)
		} else {
			groups[i], all = absent(key, size), false
		}
	}
	return all
}

func (x *index) findMixed(keys []int64, groups []uint32) (all bool) {
	var integers [mem.Stretch]int64
	var places, found [mem.Stretch]uint32
	var highest uint32
	for some := range slices.Chunk(keys, mem.Stretch) {
		count := 0
		for i, key := range some {
			groups[i] = x.inSpan(key)
			integers[count] = key
			places[count] = uint32(i)
			count += mem.Bit(key >= leastInteger)
		}
		x.hash.find(integers[:count], found[:])
		for i, place := range places[:count] {
			groups[place] = found[i]
		}
		highest = max(highest, slices.Max(groups[:len(some)]))
		groups = groups[len(some):]
	}
	return highest < x.size
}

// pairKeys makes one key of each two groups, the first of x and the second of y.
func pairKeys(buffer []int64, x, y *index, first, second []uint32) []int64 {
	buffer = mem.Sized(buffer, len(first))
	for i, a := range first {
		switch b := second[i]; {
		case a > x.size || b > y.size:
			buffer[i] = lostKey
		case a == x.size || b == y.size:
			buffer[i] = noKey
		default:
			buffer[i] = int64(a)*int64(y.size) + int64(b)
		}
	}
	return buffer
}

// paired returns the index on the keys of both x and y, which have the same rows.
func (x *index) paired(ctx context.Context, workers int, y *index) (*index, error) {
	x.lock.Lock()
	if x.pairs == nil {
		x.pairs = map[*index]*lazy[index]{}
	}
	if x.pairs[y] == nil {
		x.pairs[y] = new(lazy[index])
	}
	pair := x.pairs[y]
	x.lock.Unlock()
	return pair.get(func() (*index, error) { return newIndex(ctx, workers, pairKeys(nil, x, y, x.groups, y.groups)) })
}

// A compound is an index on one column or several, which it takes in one by one.
type compound struct {
	// index is the last of the prefixes.
	*index
	// prefixes[i] is on columns[0] to columns[i].
	columns, prefixes []*index
	// history, unless nil, finds the last column by the latest date.
	history *history
}

func newCompound(ctx context.Context, workers int, columns []*column) (*compound, error) {
	c := &compound{}
	for _, column := range columns {
		x, err := column.index(ctx, workers)
		if err != nil {
			return nil, err
		}
		c.columns = append(c.columns, x)
		if c.index != nil {
			if x, err = c.paired(ctx, workers, x); err != nil {
				return nil, err
			}
		}
		c.index, c.prefixes = x, append(c.prefixes, x)
	}
	return c, nil
}

// A finder is one worker's way into a compound.
type finder struct {
	groups, next []uint32
	pairs        []int64
	dates        dayReader
}

// find is [index.find] for the keys of each column. For that of a history, it takes days.
func (f *finder) find(c *compound, keys func(column int) []int64) (groups []uint32, all bool) {
	first := keys(0)
	f.groups = mem.Sized(f.groups, len(first))
	all = c.columns[0].find(first, f.groups)
	for i := 1; i < len(c.columns); i++ {
		if c.history != nil && i == len(c.columns)-1 {
			return f.groups, c.history.find(f.groups, keys(i), c.size)
		}
		f.next = mem.Sized(f.next, len(first))
		c.columns[i].find(keys(i), f.next)
		f.pairs = pairKeys(f.pairs, c.prefixes[i-1], c.columns[i], f.groups, f.next)
		all = c.prefixes[i].find(f.pairs, f.groups)
	}
	return f.groups, all
}

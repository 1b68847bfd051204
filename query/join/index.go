package join

import (
	"context"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// An index sorts keys into numbered groups, one for each key that the rows have. Some groups
// are holes, without rows. Where the keys are dense, a group is just the key's distance
// from the lowest, and else it is a slot of a hash table. Where only the texts among them are
// dense, as in the codes A17, B20 and 90210, their groups follow those of the table.
//
// Two more groups follow: size itself for a key that is empty or not there, and
// size+1 for one that is lost.
type index struct {
	size uint32
	// groups has an entry for each row, the spare ones included.
	groups []uint32
	// span is how many keys from the lowest on are dense. Hash has the others, and is nil if there are none.
	span uint32
	hash hashTable

	bounds
	distinct int
	// repeats says that some group has several rows.
	repeats bool
	// present marks the groups that have rows.
	present []bool

	lock  sync.Mutex
	pairs map[*index]*lazy[index]
}

func (c *column) index(ctx context.Context, workers int) (*index, error) {
	if c.keys != nil {
		return c.keys, nil
	}
	return c.indexed.get(func() (*index, error) {
		return newIndex(ctx, workers, plainRuns(c.numbers.Ints)) // narrow numbers are their own keys
	})
}

func newIndex(ctx context.Context, workers int, runs []keyRun) (*index, error) {
	x := &index{bounds: noBounds}
	firsts := make([]int, len(runs)+1)
	for i, run := range runs {
		x.bounds = x.with(run.bounds)
		firsts[i+1] = firsts[i] + run.rows
	}
	rows := firsts[len(runs)]
	x.groups = mem.Make[uint32](rows)
	if dense := x.chooseSpan(rows); !dense {
		x.hash = newHashTable(rows)
	}
	err := x.fill(ctx, workers, runs, firsts)
	if hashed := x.distinct - countTrue(x.present[len(x.present)-int(x.span):]); err == nil && x.hash != nil && 4*hashed < rows {
		x.hash = newHashTable(hashed) // the keys repeat, and now it is known how many they are
		err = x.fill(ctx, workers, runs, firsts)
	}
	return x, err
}

func countTrue(marks []bool) (count int) {
	for _, is := range marks {
		count += mem.Bit(is)
	}
	return count
}

// chooseSpan reports whether the span has all the keys.
func (x *index) chooseSpan(rows int) (dense bool) {
	// An array with up to three holes for each row is still quicker than a hash table. One
	// that fits the cache is worth many more. A lexicon leaves some even between a few texts.
	const lexiconHoles = 1 << 15
	room := uint64(max(4*rows+256, min(16*rows, mem.CacheBytes)))
	switch {
	case x.high < x.low:
		return true
	case x.highText >= x.low && uint64(x.highText-x.low) < room+lexiconHoles:
		x.span = uint32(x.highText - x.low + 1)
		return x.high == x.highText
	case uint64(x.high-x.low) < room:
		x.span = uint32(x.high - x.low + 1)
		return true
	}
	return false
}

// fill writes the groups of the runs, which start at those rows.
func (x *index) fill(ctx context.Context, workers int, runs []keyRun, firsts []int) error {
	x.size = uint32(len(x.hash)) + x.span
	buffers := make([][]int64, workers)
	err := parallel.Each(ctx, workers, len(runs), func(worker, i int) error {
		keys, groups := runs[i].keys(&buffers[worker]), x.groups[firsts[i]:]
		if x.hash == nil {
			x.find(keys, groups)
			return nil
		}
		x.hash.add(keys, x.low+int64(x.span), groups)
		x.findUnhashed(keys, groups)
		return nil
	})
	x.survey()
	return err
}

func (x *index) survey() {
	x.present = mem.Make[bool](int(x.size))
	x.distinct, x.repeats = 0, false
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
	if x.hash != nil {
		return x.hash.find(keys, groups) || x.findUnhashed(keys, groups)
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

// findUnhashed is find for the keys that have no slot.
func (x *index) findUnhashed(keys []int64, groups []uint32) (all bool) {
	var highest uint32
	for i, key := range keys {
		group := absent(key, x.size)
		if distance := uint64(key - x.low); distance < uint64(x.span) {
			group = uint32(len(x.hash)) + uint32(distance)
		}
		groups[i] = min(groups[i], group) // any slot is below these
		highest = max(highest, groups[i])
	}
	return highest < x.size
}

// key is the inverse of find, for a group that has rows.
func (x *index) key(group uint32) int64 {
	switch slots := uint32(len(x.hash)); {
	case group < slots:
		return x.hash.key(group)
	case group < x.size:
		return x.low + int64(group-slots)
	}
	return noKey + int64(group-x.size)
}

func (x *index) keyAt(row int) int64 { return x.key(x.groups[row]) }

// keysOf returns the keys of some groups, in the memory of buffer.
func (x *index) keysOf(buffer []int64, groups []uint32) []int64 {
	buffer = mem.Sized(buffer, len(groups))
	for i, group := range groups {
		buffer[i] = x.key(group)
	}
	return buffer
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
	return pair.get(func() (*index, error) {
		return newIndex(ctx, workers, plainRuns(pairKeys(nil, x, y, x.groups, y.groups)))
	})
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
	keys, pairs  []int64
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

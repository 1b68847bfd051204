package join

import (
	"context"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
)

// partitionRows is about how many keys a partition gets, so that it is built within the cache.
const partitionRows = 1 << 14

// hashBytes is about the memory that a row takes while a hash table is built.
const hashBytes = 80

// A hashTable numbers keys. The top bits of a key's hash choose its partition,
// and lower ones its slot there.
type hashTable struct {
	shift      uint
	partitions []partition
	// slots are those of all the partitions, one after the other.
	slots []slot
	// size is the index's, which may have more groups than the table has keys.
	size uint32
	// least is the lowest key that the table takes.
	least int64
}

type partition struct {
	slots []slot
	// first is where its slots start among all, and before is the number of keys in earlier partitions.
	first, before uint32
}

// A slot's number counts from 1 within the partition, and is 0 where it is free.
type slot struct {
	key    int64
	number uint32
}

func hash(key int64) uint64 {
	high, low := bits.Mul64(uint64(key)^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return (high ^ low) * 0xd6e8feb86659fd93
}

func (p *partition) home(hash uint64) uint32 {
	return uint32(uint64(uint32(hash>>16)) * uint64(len(p.slots)) >> 32)
}

// seek returns the key's slot, or the free one where it belongs.
func (p *partition) seek(key int64, hash uint64) *slot {
	at := int(p.home(hash))
	for p.slots[at].key != key && p.slots[at].number != 0 {
		if at++; at == len(p.slots) {
			at = 0
		}
	}
	return &p.slots[at]
}

// newHashTable also writes the group of each key from the least on.
func newHashTable(ctx context.Context, workers int, keys []int64, least int64, groups []uint32) (*hashTable, error) {
	const maxBits = 10 // more partitions would make the scattering miss the cache
	width := min(bits.Len(uint(len(keys)/partitionRows)), maxBits)
	h := &hashTable{shift: uint(64 - width), partitions: make([]partition, 1<<width), least: least}
	scattered, starts, err := h.scatter(ctx, workers, keys)
	if err != nil {
		return nil, err
	}
	counts := make([]uint32, len(h.partitions))
	err = parallel.Each(ctx, workers, len(h.partitions), func(_, i int) error {
		counts[i] = h.partitions[i].fill(scattered[starts[i]:starts[i+1]])
		return nil
	})
	if err != nil {
		return nil, err
	}
	slots := 0
	for i, count := range counts {
		p := &h.partitions[i]
		p.first, p.before = uint32(slots), h.size
		slots, h.size = slots+len(p.slots), h.size+count
	}
	h.slots = mem.Make[slot](slots)
	return h, parallel.Each(ctx, workers, len(h.partitions), func(_, i int) error {
		p := &h.partitions[i]
		p.slots = append(h.slots[p.first:p.first], p.slots...)
		for _, e := range scattered[starts[i]:starts[i+1]] {
			groups[e.row] = p.before + e.number - 1
		}
		return nil
	})
}

// An entry is a row on its way into a partition.
type entry struct {
	key         int64
	row, number uint32
}

// scatter sorts the rows that have keys by partition, and says where each starts.
func (h *hashTable) scatter(ctx context.Context, workers int, keys []int64) (entries []entry, starts []int, err error) {
	blockRows := max(len(keys)/(4*workers), partitionRows)
	cursors := make([][]int, (len(keys)+blockRows-1)/blockRows)
	// The first sweep counts each block's rows by partition, and the second moves them.
	sweep := func(_, block int) error {
		if cursors[block] == nil {
			cursors[block] = make([]int, len(h.partitions))
		}
		cursor := cursors[block]
		for row := block * blockRows; row < min((block+1)*blockRows, len(keys)); row++ {
			if key := keys[row]; key >= h.least {
				i := hash(key) >> h.shift
				if entries != nil {
					entries[cursor[i]] = entry{key: key, row: uint32(row)}
				}
				cursor[i]++
			}
		}
		return nil
	}
	if err := parallel.Each(ctx, workers, len(cursors), sweep); err != nil {
		return nil, nil, err
	}
	total := 0
	for i := range h.partitions {
		starts = append(starts, total)
		for _, cursor := range cursors {
			cursor[i], total = total, total+cursor[i]
		}
	}
	entries = mem.Make[entry](total)
	return entries, append(starts, total), parallel.Each(ctx, workers, len(cursors), sweep)
}

// fill numbers the entries, and returns how many keys they have.
func (p *partition) fill(entries []entry) (count uint32) {
	p.slots = make([]slot, 2*min(len(entries), partitionRows)+2)
	for i := range entries {
		e := &entries[i]
		s := p.seek(e.key, hash(e.key))
		if s.number == 0 {
			count++
			*s = slot{e.key, count}
		}
		e.number = s.number
		if int(count) > len(p.slots)*5/8 {
			p.grow()
		}
	}
	return count
}

func (p *partition) grow() {
	old := p.slots
	p.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.number != 0 {
			*p.seek(s.key, hash(s.key)) = s
		}
	}
}

func (h *hashTable) find(keys []int64, groups []uint32) (all bool) {
	var others [mem.Stretch]uint32
	all = true
	for some := range slices.Chunk(keys, mem.Stretch) {
		for _, i := range h.findAtHome(some, groups, &others) {
			key := some[i]
			hashed := hash(key)
			p := &h.partitions[hashed>>h.shift]
			if number := p.seek(key, hashed).number; number != 0 {
				groups[i] = p.before + number - 1
			} else {
				groups[i], all = absent(key, h.size), false
			}
		}
		groups = groups[len(some):]
	}
	return all
}

// findAtHome finds the keys that are in their first slot, and lists the others. It has
// no branch that depends on a key, so its cache misses overlap.
func (h *hashTable) findAtHome(keys []int64, groups []uint32, others *[mem.Stretch]uint32) []uint32 {
	var homes [mem.Stretch]uint32
	for i, key := range keys {
		hashed := hash(key)
		p := &h.partitions[hashed>>h.shift]
		homes[i], groups[i] = p.first+p.home(hashed), p.before-1
	}
	mem.Prefetch(h.slots, homes[:len(keys)], 1)
	count := 0
	for i, key := range keys {
		s := &h.slots[homes[i]]
		groups[i] += s.number
		others[count] = uint32(i)
		count += mem.Bit(s.key != key) | mem.Bit(s.number == 0)
	}
	return others[:count]
}

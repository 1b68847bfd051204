package fold

import (
	"math"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// marked is a table without states whose last key, the id, fixes most of the
// others: a client has one address, but buys in many months. Each id has a
// record with the fixed keys, and a bit for each combination of the free ones.
//
// With the keys city (fixed), month (free) and client, the records might be:
//
//	          bit 63                                  0
//	          ┌────────┬────────────────┬─────────────┐
//	          │ unused │ spots: Dec…Jan │ home        │
//	client 0  │        │ 0000 0001 0001 │ city 7, + 1 │  bought in January and May
//	client 1  │        │ 0000 0000 0000 │ 0           │  not seen
//	client 2  │        │ 1000 0000 0000 │ city 2, + 1 │  bought in December
//	          └────────┴────────────────┴─────────────┘
//
// More spots run on into further words. If client 0 turns up in another city, that
// key is loose, and the cells move to a table in which it is free.
type marked struct {
	layout
	// A record's first homeBits are 0, or the offset of its fixed keys plus 1.
	records []uint64
	// loose has a bit for each key that turned out not to be fixed.
	loose uint64

	columns      [][]uint32
	homes, spots []uint32
}

// A layout says which keys are fixed and which free, and how they are numbered.
type layout struct {
	fixed, free         []int
	fixedGrid, freeGrid cube.Grid
	words               int // in a record
	homeBits            uint32
}

// newLayout fails if the keys do not fit a record. Sizes are those of all keys but the id.
func newLayout(sizes []uint32, free uint64) (l layout, ok bool) {
	const mostSpots = 1 << 12
	homes, spots := 1.0, 1.0
	for key, size := range sizes {
		if free>>key&1 != 0 {
			l.free, l.freeGrid, spots = append(l.free, key), append(l.freeGrid, size), spots*float64(size)
		} else {
			size = 1 << bits.Len32(size-1)
			l.fixed, l.fixedGrid, homes = append(l.fixed, key), append(l.fixedGrid, size), homes*float64(size)
		}
	}
	if homes > 1<<31 || spots > mostSpots {
		return l, false
	}
	l.words = (bits.Len32(uint32(homes)) + int(spots) + 63) / 64
	l.homeBits = uint32(min(32, 64*l.words-int(spots)))
	// Spare bits cost nothing, and save laying the records out anew.
	for i := 0; len(l.fixed) > 0 && bits.Len32(uint32(homes)) < int(l.homeBits)-1; i++ {
		l.fixedGrid[i%len(l.fixed)] *= 2
		homes *= 2
	}
	return l, true
}

// home returns what a record's first word holds of its fixed keys.
func (l *layout) home(word uint64) uint32 { return uint32(word & (1<<(l.homeBits&63) - 1)) }

func (m *marked) add(chunk *cube.Chunk, limits []uint32) bool {
	ids := int(limits[len(limits)-1])
	if !holds(m.fixedGrid, limits, m.fixed) || !holds(m.freeGrid, limits, m.free) || len(m.records) > 0 && ids*m.words > min(1<<31, 4*cap(m.records)) {
		return false
	}
	if ids*m.words > cap(m.records) { // the highest id usually creeps up for a while
		m.records = mem.Reserve(m.records, int(roomFor(uint32(ids)))*m.words)
	}
	m.records = m.records[:ids*m.words]
	n := len(chunk.Rows)
	m.columns = mem.Choose(m.columns[:0], chunk.Codes, m.fixed)
	m.homes = m.fixedGrid.Offsets(m.homes, m.columns, n)
	m.columns = mem.Choose(m.columns[:0], chunk.Codes, m.free)
	m.spots = m.freeGrid.Offsets(m.spots, m.columns, n)

	column := chunk.Codes[len(limits)-1][:n]
	done := m.mark(column, m.homes, m.spots)
	if done < n { // marking twice does no harm, so those before may stay
		m.loosen(m.home(m.records[int(column[done])*m.words])-1, m.homes[done])
	}
	return done == n
}

// markPortable stops at an id that has another home already, and says how many came before it.
func (m *marked) markPortable(ids, homes, spots []uint32) int {
	records, words, homeBits, mask := m.records, m.words, m.homeBits, m.home(math.MaxUint64)
	homes, spots = homes[:len(ids)], spots[:len(ids)]
	for i, id := range ids {
		if i%mem.Stretch == 0 {
			mem.Prefetch(records, ids[i:min(i+mem.Stretch, len(ids))], words)
		}
		record, home := int(id)*words, homes[i]+1
		if held := uint32(records[record]) & mask; held != home && held != 0 {
			return i
		}
		records[record] |= uint64(home)
		spot := spots[i] + homeBits
		records[record+int(spot/64)] |= 1 << (spot % 64)
	}
	return len(ids)
}

// looseKeys has a bit for each key in which, in a sample of the table's ids, two
// cells of one id differ. To learn that by trial would cost a table each time.
func looseKeys(t table) (loose uint64) {
	const sampled, mostIDs, mostChunks = 8, 1 << 14, 64
	first, chunks := map[uint32][]uint32{}, 0
	_ = t.each(cube.Whole, func(chunk *cube.Chunk) error {
		keys, ids := chunk.Codes[:len(chunk.Codes)-1], chunk.Codes[len(chunk.Codes)-1]
		for i, id := range ids {
			if id%sampled != 0 {
				continue
			}
			known, seen := first[id]
			for key, codes := range keys {
				if seen && known[key] != codes[i] {
					loose |= 1 << key
				} else if !seen {
					known = append(known, codes[i])
				}
			}
			first[id] = known
		}
		chunks++
		if len(first) > mostIDs || chunks == mostChunks {
			return errMisfit // only to stop
		}
		return nil
	})
	return loose
}

// holds reports whether the grid, which is for the given keys, has room for their limits.
func holds(g cube.Grid, limits []uint32, keys []int) bool {
	for i, key := range keys {
		if limits[key] > g[i] {
			return false
		}
	}
	return true
}

// loosen notes the keys in which two homes of one id differ.
func (m *marked) loosen(a, b uint32) {
	for i, key := range slices.Backward(m.fixed) {
		size := m.fixedGrid[i]
		if a%size != b%size {
			m.loose |= 1 << key
		}
		a, b = a/size, b/size
	}
}

func (m *marked) absorb(other *marked) bool {
	if m.words != other.words || !slices.Equal(m.free, other.free) || !slices.Equal(m.fixedGrid, other.fixedGrid) || !slices.Equal(m.freeGrid, other.freeGrid) {
		return false
	}
	for record := 0; record < min(len(m.records), len(other.records)); record += m.words {
		if a, b := m.home(m.records[record]), m.home(other.records[record]); a != b && a != 0 && b != 0 {
			return false
		}
	}
	if len(other.records) > len(m.records) {
		m.records, other.records = other.records, m.records
	}
	for i, word := range other.records {
		m.records[i] |= word
	}
	return true
}

// appendSpots appends the combinations of free keys that a record has.
func (l *layout) appendSpots(spots []uint32, record []uint64) []uint32 {
	for i, word := range record {
		if i == 0 {
			word = word >> l.homeBits << l.homeBits
		}
		for ; word != 0; word &= word - 1 {
			spots = append(spots, uint32(64*i+bits.TrailingZeros64(word))-l.homeBits)
		}
	}
	return spots
}

func (m *marked) each(share cube.Share, visit func(*cube.Chunk) error) error {
	chunk := cube.Chunk{Codes: make([][]uint32, len(m.fixed)+len(m.free)+1)}
	var homes, spots, ids []uint32
	from, to := share.Range(len(m.records) / m.words)
	for first := from * m.words; first < to*m.words; first += m.words {
		for spots = m.appendSpots(spots, m.records[first:first+m.words]); len(ids) < len(spots); {
			homes, ids = append(homes, m.home(m.records[first])-1), append(ids, uint32(first/m.words))
		}
		if len(ids) < cube.ChunkSize && (first+m.words < to*m.words || len(ids) == 0) {
			continue
		}
		m.keys(chunk.Codes, homes, spots)
		chunk.Codes[len(chunk.Codes)-1], chunk.Rows = ids, cube.Sequence(len(ids))
		if err := visit(&chunk); err != nil {
			return err
		}
		homes, spots, ids = homes[:0], spots[:0], ids[:0]
	}
	return nil
}

// keys fills in the columns of the fixed and the free keys.
func (l *layout) keys(codes [][]uint32, homes, spots []uint32) {
	decode := func(keys []int, g cube.Grid, offsets []uint32) {
		columns := mem.Choose(nil, codes, keys)
		g.Keys(columns, offsets)
		for i, key := range keys {
			codes[key] = columns[i]
		}
	}
	decode(l.fixed, l.fixedGrid, homes)
	decode(l.free, l.freeGrid, spots)
}

func (m *marked) len() int {
	cells := cube.Bitset(m.records).Len()
	for first := 0; first < len(m.records); first += m.words {
		cells -= bits.OnesCount32(m.home(m.records[first]))
	}
	return cells
}

func (m *marked) bytes() int64 { return 8 * int64(cap(m.records)) }

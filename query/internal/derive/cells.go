package derive

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
)

// cells are tuples of numbers, as a column for each axis.
type cells struct {
	count int
	at    [][]uint32
}

func newCells(axes int) cells { return cells{at: make([][]uint32, axes)} }

// add appends a copy of one of some cells.
func (c *cells) add(from [][]uint32, cell int) {
	for axis := range c.at {
		c.at[axis] = append(c.at[axis], from[axis][cell])
	}
	c.count++
}

func (c *cells) concat(more cells) {
	for axis := range c.at {
		c.at[axis] = append(c.at[axis], more.at[axis]...)
	}
	c.count += more.count
}

func (c cells) pick(which []uint32) cells {
	picked := cells{count: len(which)}
	for _, column := range c.at {
		picked.at = append(picked.at, mem.Gather(nil, column, which))
	}
	return picked
}

// where lists the cells whose number on an axis passes a test.
func (c cells) where(axis int, passes func(uint32) bool) (which []uint32) {
	for cell, number := range c.at[axis] {
		if passes(number) {
			which = append(which, uint32(cell))
		}
	}
	return which
}

func (c cells) same(a, b uint32) bool {
	for _, column := range c.at {
		if column[a] != column[b] {
			return false
		}
	}
	return true
}

// sorted lists the cells in the order of some columns, of which the first is slowest.
func sorted(count int, columns ...[]uint32) []uint32 {
	order := mem.AppendRange(nil, 0, count)
	keys := make([]uint64, count)
	for len(columns) > 0 && count > 0 {
		clear(keys)
		for used := 0; len(columns) > 0; columns = columns[:len(columns)-1] {
			column := columns[len(columns)-1]
			width := bits.Len32(slices.Max(column))
			if used+width > 64 {
				break
			}
			for i, cell := range order {
				keys[i] |= uint64(column[cell]) << used
			}
			used += width
		}
		if !slices.IsSorted(keys) {
			radix.Sort(keys, order)
		}
	}
	return order
}

// An index numbers tuples in the order in which they are first added.
type index struct {
	cells
	table dictionary.Table
	keys  dictionary.List
}

func appendKeys(keys *dictionary.List, columns [][]uint32, first, end int) {
	for cell := first; cell < end; cell++ {
		key := keys.Open()
		for _, column := range columns {
			key = binary.LittleEndian.AppendUint32(key, column[cell])
		}
		keys.Close(key)
	}
}

func (x *index) addAll(count int, columns [][]uint32) {
	appendKeys(&x.keys, columns, 0, count)
	for cell, number := range x.keys.AddTo(&x.table) {
		if int(number) == x.count {
			x.add(columns, cell)
		}
	}
}

// absent is the number of a tuple that an index lacks.
const absent = dictionary.Absent

// find returns the number of each tuple. Several goroutines may call it at once.
func (x *index) find(count int, columns [][]uint32) []uint32 {
	if x.count == 0 {
		return slices.Repeat([]uint32{absent}, count)
	}
	var keys dictionary.List
	numbers := make([]uint32, 0, count)
	for first := 0; first < count; first += cube.ChunkSize {
		appendKeys(&keys, columns, first, min(count, first+cube.ChunkSize))
		numbers = append(numbers, keys.FindIn(&x.table)...)
	}
	return numbers
}

// tuples are the combinations of some keys of base cells, numbered in their order. They
// let several keys, such as a month and a customer, ride as one trailing key.
type tuples struct {
	cells
	seen  index
	ranks []uint32 // by number in seen
}

// tuplesOf reads all the keys of some base cells.
func tuplesOf(base cube.Cells, keys int) (*tuples, error) {
	t := &tuples{seen: index{cells: newCells(keys)}}
	err := base.Each(func(chunk *cube.Chunk) error {
		t.seen.addAll(len(chunk.Rows), chunk.Codes)
		return nil
	})
	t.cells, t.ranks = t.seen.cells, mem.AppendRange(nil, 0, t.seen.count)
	t.reorder(sorted(t.count, t.at...))
	return t, err
}

// reorder takes the present ranks in their new order.
func (t *tuples) reorder(order []uint32) {
	t.cells = t.pick(order)
	newRanks := make([]uint32, len(order))
	for rank, old := range order {
		newRanks[old] = uint32(rank)
	}
	mem.Gather(t.ranks, newRanks, t.ranks)
}

// ranked are base cells whose last keys are replaced by the rank of their tuple.
type ranked struct {
	cube.Cells
	tuples *tuples
}

func (r ranked) Each(visit func(*cube.Chunk) error) error {
	return r.Cells.Each(func(chunk *cube.Chunk) error {
		axes := len(chunk.Codes) - len(r.tuples.at)
		numbers := r.tuples.seen.find(len(chunk.Rows), chunk.Codes[axes:])
		codes := append(chunk.Codes[:axes:axes], mem.Gather(numbers, r.tuples.ranks, numbers))
		return visit(&cube.Chunk{Codes: codes, Rows: chunk.Rows, States: chunk.States})
	})
}

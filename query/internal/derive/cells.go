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
		c.at[axis] = append(mem.Reserve(c.at[axis], c.count+1), from[axis][cell])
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
func (c cells) where(axis int, passes func(uint32) bool) []uint32 {
	which := make([]uint32, 0, c.count)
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
	// Where all possible tuples are few, numbers has that of each plus 1, in place of the table.
	grid    grid
	numbers []uint32
}

// A grid is all the tuples whose numbers are below some sizes, in order.
type grid []int

func (g grid) size() float64 {
	size := 1.0
	for _, count := range g {
		size *= float64(count)
	}
	return size
}

// positions returns where some tuples are in a grid of fewer than 2³² of them.
func (g grid) positions(count int, columns [][]uint32) []uint32 {
	positions := make([]uint32, count)
	for axis, column := range columns {
		size := uint32(g[axis])
		for i, number := range column[:count] {
			positions[i] = positions[i]*size + number
		}
	}
	return positions
}

// newIndex takes the grid that holds the tuples, and the most places that an array may have.
func newIndex(g grid, most int) index {
	x := index{cells: newCells(len(g)), grid: g}
	if g.size() <= float64(most) {
		x.numbers = make([]uint32, int(g.size()))
	}
	return x
}

// sortedSet returns some cells of a grid in order, and each once. If they fill much of
// it, marking them is far quicker than sorting. It may overwrite them.
func (g grid) sortedSet(c cells) cells {
	if g.size() > min(1<<31, 64*float64(c.count)) {
		return c.pick(slices.CompactFunc(sorted(c.count, c.at...), c.same))
	}
	marked := cube.NewBitset(int(g.size()))
	positions := g.positions(c.count, c.at)
	marked.AddAll(positions)
	positions = positions[:0]
	for i, word := range marked {
		for ; word != 0; word &= word - 1 {
			positions = append(positions, uint32(64*i+bits.TrailingZeros64(word)))
		}
	}
	set := cells{count: len(positions), at: make([][]uint32, len(g))}
	for axis, size := range slices.Backward(g) {
		column := c.at[axis][:set.count]
		for i, position := range positions {
			column[i], positions[i] = position%uint32(size), position/uint32(size)
		}
		set.at[axis] = column
	}
	return set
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
	if x.numbers != nil {
		for cell, position := range x.grid.positions(count, columns) {
			if x.numbers[position] == 0 {
				x.add(columns, cell)
				x.numbers[position] = uint32(x.count)
			}
		}
		return
	}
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
	if x.numbers != nil {
		numbers := x.grid.positions(count, columns)
		for i, position := range numbers {
			numbers[i] = x.numbers[position] - 1 // 0 becomes absent
		}
		return numbers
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
		codes := append(slices.Clip(chunk.Codes[:axes]), mem.Gather(numbers, r.tuples.ranks, numbers))
		return visit(&cube.Chunk{Codes: codes, Rows: chunk.Rows, States: chunk.States})
	})
}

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

// add appends copies of some cells.
func (c *cells) add(from [][]uint32, which []uint32) {
	for axis := range c.at {
		_, added := mem.Lengthen(&c.at[axis], len(which))
		mem.Gather(added, from[axis], which)
	}
	c.count += len(which)
}

// slice returns the cells from first up to end, in the same memory.
func (c cells) slice(first, end int) cells {
	some := cells{count: end - first}
	for _, column := range c.at {
		some.at = append(some.at, column[first:end:end])
	}
	return some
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
	fresh   []uint32 // the tuples that the last addition found new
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

func (g grid) sides() (sides cube.Grid) {
	for _, size := range g {
		sides = append(sides, uint32(size))
	}
	return sides
}

// positions returns where some tuples are in a grid of fewer than 2³² of them.
func (g grid) positions(count int, columns [][]uint32) []uint32 {
	return g.sides().Offsets(nil, columns, count)
}

// suitsBitmap reports whether so many tuples fill enough of the grid that marking them is quicker than sorting.
func (g grid) suitsBitmap(count int) bool { return g.size() <= min(1<<31, 64*float64(count)) }

// cellsOf lists the marked cells in order, in the memory of buffer.
func (g grid) cellsOf(marked cube.Bitset, buffer cells) cells {
	set := cells{count: marked.Len(), at: make([][]uint32, len(g))}
	for axis := range g {
		set.at[axis] = mem.Reserve(buffer.at[axis][:0], set.count)
	}
	sides, columns := g.sides(), make([][]uint32, len(g))
	_ = marked.Each(cube.Whole, func(positions []uint32) error {
		sides.Keys(columns, positions)
		for axis, column := range columns {
			set.at[axis] = append(set.at[axis], column...)
		}
		return nil
	})
	return set
}

// newIndex takes the grid that holds the tuples, and the most places that an array may have.
func newIndex(g grid, most int) index {
	x := index{cells: newCells(len(g)), grid: g}
	if g.size() <= float64(most) {
		x.numbers = mem.Make[uint32](int(g.size()))
	}
	return x
}

// sortedSet returns some cells of a grid in order, and each once. It may overwrite them.
func (g grid) sortedSet(c cells) cells {
	if !g.suitsBitmap(c.count) {
		return c.pick(slices.CompactFunc(sorted(c.count, c.at...), c.same))
	}
	marked, sides := cube.NewBitset(int(g.size())), g.sides()
	var positions []uint32
	for first := 0; first < c.count; first += cube.ChunkSize {
		some := c.slice(first, min(first+cube.ChunkSize, c.count))
		positions = sides.Offsets(positions, some.at, some.count)
		marked.AddAll(positions)
	}
	return g.cellsOf(marked, c)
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
	x.fresh = x.fresh[:0]
	if x.numbers != nil {
		for cell, position := range x.grid.positions(count, columns) {
			if x.numbers[position] == 0 {
				x.fresh = append(x.fresh, uint32(cell))
				x.numbers[position] = uint32(x.count + len(x.fresh))
			}
		}
	} else {
		appendKeys(&x.keys, columns, 0, count)
		for cell, number := range x.keys.AddTo(&x.table) {
			if int(number) == x.count+len(x.fresh) {
				x.fresh = append(x.fresh, uint32(cell))
			}
		}
	}
	x.add(columns, x.fresh)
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

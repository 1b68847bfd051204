package roll

import (
	"math"
	"math/bits"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A crossing numbers the wanted cells as in an array, and lists those above a base cell.
// A list for each base cell would outgrow the caches, so the axes are cut into two halves
// with lists of their own. The cells above are all the sums of a number from each.
type crossing struct {
	cells        int
	outer, inner lists
	// A base cell's place is the number of its outer list, and in the last innerBits that of its inner one.
	innerBits uint32
	// strides say what a code counts for in a place, and offsets what a wanted member adds to a cell's number.
	strides []uint32
	offsets [][]uint32
}

// lists has one for each combination of the codes of some axes.
type lists struct{ starts, cells []uint32 }

func (l *lists) at(i uint32) []uint32 { return l.cells[l.starts[i]:l.starts[i+1]] }

func (l *lists) len() int { return len(l.starts) - 1 }

// cross returns the lists for the combinations with one more axis, which runs fastest.
func (l lists) cross(last lists) (both lists) {
	both.starts = append(make([]uint32, 0, l.len()*last.len()+1), 0)
	both.cells = make([]uint32, 0, len(l.cells)*len(last.cells))
	for i := range uint32(l.len()) {
		for j := range uint32(last.len()) {
			for _, first := range l.at(i) {
				for _, second := range last.at(j) {
					both.cells = append(both.cells, first+second)
				}
			}
			both.starts = append(both.starts, uint32(len(both.cells)))
		}
	}
	return both
}

// halve returns how many axes the outer half should have, and what the lists of both then take.
func (p *problem) halve() (outer int, bytes float64) {
	bytesOf := func(axes []*axis) float64 {
		lists, fan := 1.0, 1.0
		for _, a := range axes {
			lists *= float64(a.size())
			fan *= a.fan
		}
		return 4 * lists * (1 + fan)
	}
	bytes = math.Inf(1)
	for cut := range max(1, len(p.axes)) {
		if both := bytesOf(p.axes[:cut]) + bytesOf(p.axes[cut:]); both < bytes {
			outer, bytes = cut, both
		}
	}
	return outer, bytes
}

// crossingBytes also reports whether places and lists stay within 32 bits.
func (p *problem) crossingBytes() (bytes float64, fits bool) {
	_, bytes = p.halve()
	return bytes, p.array() < 1<<31 && bytes < 1<<30
}

func (p *problem) newCrossing() *crossing {
	c := &crossing{cells: int(p.possible()), strides: make([]uint32, len(p.axes))}
	c.outer = lists{[]uint32{0, 1}, []uint32{0}}
	c.inner = c.outer
	outer, _ := p.halve()
	step := c.cells
	for i, a := range p.axes {
		step /= len(a.members)
		offsets := make([]uint32, a.size())
		for position, member := range a.members {
			offsets[member] = uint32(position * step)
		}
		c.offsets = append(c.offsets, offsets)
		if i < outer {
			c.outer = c.outer.cross(a.listsAbove(offsets))
		} else {
			c.inner = c.inner.cross(a.listsAbove(offsets))
		}
	}
	c.innerBits = uint32(bits.Len(uint(c.inner.len() - 1)))
	stride := uint32(1)
	for i := len(p.axes) - 1; i >= 0; i-- {
		if i == outer-1 {
			stride = 1 << c.innerBits
		}
		c.strides[i] = stride
		stride *= uint32(p.axes[i].size())
	}
	return c
}

// listsAbove has, for each code, the offsets of the wanted members at or above it.
func (a *axis) listsAbove(offsets []uint32) lists {
	var c climber
	above := lists{starts: append(make([]uint32, 0, a.size()+1), 0)}
	for code := range uint32(a.size()) {
		for _, member := range c.reach(a, code) {
			above.cells = append(above.cells, offsets[member])
		}
		above.starts = append(above.starts, uint32(len(above.cells)))
	}
	return above
}

// above returns the two lists of a place.
func (c *crossing) above(place uint32) (outer, inner []uint32) {
	return c.outer.at(place >> (c.innerBits & 31)), c.inner.at(place & (1<<(c.innerBits&31) - 1))
}

// places returns those of so many base cells, in the memory of buffer.
func (c *crossing) places(buffer []uint32, codes [][]uint32, count int) []uint32 {
	places := mem.Zeroed(buffer, count)
	for axis, stride := range c.strides {
		for i, code := range codes[axis][:count] {
			places[i] += code * stride
		}
	}
	return places
}

// find returns the numbers of a block's cells, in the memory of buffer.
func (c *crossing) find(buffer []uint32, block *Block) []uint32 {
	cells := mem.Zeroed(buffer, block.Len)
	for axis, offsets := range c.offsets {
		for i, code := range block.Codes[axis][:block.Len] {
			cells[i] += offsets[code]
		}
	}
	return cells
}

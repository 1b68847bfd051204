package cube

import (
	"math"
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A grid numbers the keys of a box, the first key slowest. It is the sizes of
// the box's sides, whose product is within 32 bits.
type grid []uint32

func (g grid) cells() int {
	product := 1
	for _, size := range g {
		product *= int(size)
	}
	return product
}

// offsets numbers n keys, given as columns, in the memory of buffer.
func (g grid) offsets(buffer []uint32, codes [][]uint32, n int) []uint32 {
	offsets := mem.Sized(buffer, n)
	clear(offsets)
	key := 0
	for ; key+1 < len(g); key += 2 { // two at a time halves the loads and stores
		first, second, inner, outer := codes[key][:n], codes[key+1][:n], g[key+1], g[key]*g[key+1]
		for i := range offsets {
			offsets[i] = offsets[i]*outer + first[i]*inner + second[i]
		}
	}
	if key < len(g) {
		last, size := codes[key][:n], g[key]
		for i := range offsets {
			offsets[i] = offsets[i]*size + last[i]
		}
	}
	return offsets
}

// keys is the inverse of offsets. It reuses the columns of codes.
func (g grid) keys(codes [][]uint32, offsets []uint32) {
	if len(g) == 0 {
		return
	}
	codes[0] = append(codes[0][:0], offsets...)
	rest := codes[0]
	for key := len(g) - 1; key > 0; key-- {
		column, size := mem.Sized(codes[key], len(rest)), g[key]
		if codes[key] = column; size == 1 {
			clear(column)
			continue
		}
		inverse := math.MaxUint64/uint64(size) + 1 // divides any 32-bit number exactly
		for i, offset := range rest {
			quotient, _ := bits.Mul64(inverse, uint64(offset))
			column[i], rest[i] = offset-uint32(quotient)*size, uint32(quotient)
		}
	}
}

// A bitset is a set of small numbers.
type bitset []uint64

func newBitset(size int) bitset { return mem.Make[uint64]((size + 63) / 64) }

func (b bitset) has(n uint32) bool { return b[n/64]>>(n%64)&1 != 0 }

func (b bitset) addAll(numbers []uint32) {
	for _, n := range numbers {
		b[n/64] |= 1 << (n % 64)
	}
}

func (b bitset) len() (count int) {
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

// each visits the numbers in order, about a chunk at a time.
func (b bitset) each(visit func(numbers []uint32) error) error {
	numbers := make([]uint32, 0, min(chunkSize, 64*len(b))+64)
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			numbers = append(numbers, uint32(64*i+bits.TrailingZeros64(word)))
		}
		if len(numbers) >= chunkSize || i == len(b)-1 && len(numbers) > 0 {
			if err := visit(numbers); err != nil {
				return err
			}
			numbers = numbers[:0]
		}
	}
	return nil
}

// dense is a table with a cell for every possible key.
type dense struct {
	grid    grid
	filled  bitset
	states  states
	offsets []uint32
}

func newDense(sizes grid, kinds states) *dense {
	d := &dense{grid: sizes, filled: newBitset(sizes.cells()), states: kinds.blank()}
	d.states.resize(sizes.cells())
	return d
}

func (d *dense) add(chunk *Chunk, limits []uint32) bool {
	for key, limit := range limits {
		if limit > d.grid[key] {
			return false
		}
	}
	d.offsets = d.grid.offsets(d.offsets, chunk.Codes, len(chunk.Rows))
	d.filled.addAll(d.offsets)
	d.states.merge(d.offsets, chunk.States, chunk.Rows, chunk.Weights)
	return true
}

// lengthen makes room for more ids of the first key, which leaves every cell in its place.
func (d *dense) lengthen(size uint32) {
	d.grid[0] = size
	d.filled = append(d.filled, newBitset(d.grid.cells())[len(d.filled):]...)
	d.states.resize(d.grid.cells())
}

func (d *dense) absorb(other *dense) bool {
	if len(d.grid) > 0 {
		if !slices.Equal(d.grid[1:], other.grid[1:]) {
			return false
		}
		d.lengthen(max(d.grid[0], other.grid[0]))
	}
	_ = other.filled.each(func(offsets []uint32) error {
		d.states.merge(offsets, other.states, offsets, nil)
		return nil
	})
	for i, word := range other.filled {
		d.filled[i] |= word
	}
	return true
}

func (d *dense) each(visit func(*Chunk) error) error {
	chunk := Chunk{Codes: make([][]uint32, len(d.grid)), States: d.states}
	return d.filled.each(func(offsets []uint32) error {
		d.grid.keys(chunk.Codes, offsets)
		chunk.Rows = offsets
		return visit(&chunk)
	})
}

func (d *dense) len() int { return d.filled.len() }

func (d *dense) bytes() int64 { return int64(len(d.filled)) * int64(8+64*d.states.width()) }

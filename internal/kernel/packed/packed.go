// Package packed holds small integers at a fixed number of bits each, and reads
// or tests them without unpacking more than it must.
package packed

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// MaxWidth is the most bits that a code can have.
const MaxWidth = 32

// slack lets whole words be loaded and stored at the last code.
const slack = 2 * bitpack.PaddingInt32

// Codes is a list of integers, packed from the lowest bit up as in Parquet. The
// zero value is empty. Any number of goroutines may read it.
type Codes struct {
	width uint
	count int
	data  []byte
}

// Len is the number of codes.
func (c *Codes) Len() int { return c.count }

// Reset empties c, and makes room for that many codes of that many bits.
func (c *Codes) Reset(width, room int) {
	size := (width*room+7)/8 + slack
	c.width, c.count, c.data = uint(width), 0, slices.Grow(c.data[:0], size)[:size]
}

// Pack makes c hold the codes, at the least width that suits them.
func (c *Codes) Pack(codes []uint32) {
	var all uint32
	for _, code := range codes {
		all |= code
	}
	c.Reset(bits.Len32(all), len(codes))
	if c.count = len(codes); all != 0 {
		bitpack.Pack(c.data, codes, c.width)
	}
}

// AppendPacked adds the first codes of data, which is packed at the width of c.
func (c *Codes) AppendPacked(data []byte, count int) {
	data = data[:bitpack.ByteCount(uint(count)*c.width)]
	end := uint(c.count) * c.width
	into, shift := c.data[end/8:], end%8
	c.count += count
	if shift == 0 {
		copy(into, data)
		return
	}
	carry := uint64(into[0]) & (1<<shift - 1)
	for ; len(data) >= 8; data, into = data[8:], into[8:] {
		word := binary.LittleEndian.Uint64(data)
		binary.LittleEndian.PutUint64(into, carry|word<<shift)
		carry = word >> (64 - shift)
	}
	var last [8]byte
	copy(last[:], data)
	binary.LittleEndian.PutUint64(into, carry|binary.LittleEndian.Uint64(last[:])<<shift)
}

// AppendRun adds one code, which must fit the width, that many times.
func (c *Codes) AppendRun(code uint32, count int) {
	const seeds = 16 // enough to fill whole bytes with eight codes, wherever they start
	start := uint(c.count) * c.width
	for i := range uint(min(count, seeds)) {
		bit := start + i*c.width
		into, shift := c.data[bit/8:], bit%8
		binary.LittleEndian.PutUint64(into, uint64(into[0])&(1<<shift-1)|uint64(code)<<shift)
	}
	if c.count += count; count > seeds {
		run := c.data[bitpack.ByteCount(start):bitpack.ByteCount(uint(c.count)*c.width)]
		for done := int(c.width); done < len(run); {
			done += copy(run[done:], run[:done])
		}
	}
}

// Unpack fills a slice with the codes from a position on.
func (c *Codes) Unpack(into []uint32, from int) {
	if c.width == 0 {
		clear(into)
		return
	}
	head := min(-from&7, len(into)) // up to the first code that starts a byte
	c.Pick(into, from, []uint32{0, 1, 2, 3, 4, 5, 6}[:head])
	if head < len(into) {
		bitpack.Unpack(into[head:], c.data[(from+head)/8*int(c.width):], c.width)
	}
}

// Pick writes the code at from+row for each of the rows.
func (c *Codes) Pick(into []uint32, from int, rows []uint32) {
	data, width, mask := c.data, c.width, uint64(1)<<c.width-1
	into = into[:len(rows)]
	for i, row := range rows {
		bit := (uint(from) + uint(row)) * width
		into[i] = uint32(binary.LittleEndian.Uint64(data[bit/8:bit/8+8]) >> (bit % 8) & mask)
	}
}

// Read returns, in the buffer's memory, what [Codes.Pick] gives. Nil rows stand
// for count rows from the position on.
func (c *Codes) Read(buffer []uint32, from, count int, rows []uint32) []uint32 {
	if rows == nil {
		buffer = slices.Grow(buffer[:0], count)[:count]
		c.Unpack(buffer, from)
		return buffer
	}
	if 2*len(rows) > count { // to unpack a code takes a sixth of the time to pick it
		buffer = mem.Sized(buffer, len(rows)+count)
		all := buffer[len(rows):]
		c.Unpack(all, from)
		return mem.Gather(buffer, all, rows)
	}
	buffer = slices.Grow(buffer[:0], len(rows))[:len(rows)]
	c.Pick(buffer, from, rows)
	return buffer
}

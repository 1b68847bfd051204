package packed

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack/unsafecast"
)

// Sift looks at count codes from a position on, and clears bit i of the mask
// unless the i-th is accepted. It reports whether all are within the table.
func (c *Codes) Sift(from, count int, accepted []bool, mask []uint64) (valid bool) {
	whole := count &^ 63
	switch c.width {
	case 1:
		valid = c.siftBits(from, accepted, mask[:whole/64])
	case 2:
		valid = c.siftPairs(from, accepted, mask[:whole/64])
	default:
		whole, valid = 0, true
	}
	return valid && c.siftAny(from+whole, count-whole, accepted, mask[whole/64:])
}

// word returns the 64 bits from one on.
func word(data []byte, bit uint) uint64 {
	nine, shift := data[bit/8:bit/8+9], bit%8
	return binary.LittleEndian.Uint64(nine)>>shift | uint64(nine[8])<<1<<(63-shift)
}

// verdicts has, for each of the first four codes, a word that is all ones if the
// code is accepted, and another that is if it lies outside the table.
func verdicts(accepted []bool) (yes, outside [4]uint64) {
	for code := range yes {
		if code >= len(accepted) {
			outside[code] = ^uint64(0)
		} else if accepted[code] {
			yes[code] = ^uint64(0)
		}
	}
	return yes, outside
}

func choose(by, ifClear, ifSet uint64) uint64 { return ifClear&^by | ifSet&by }

func (c *Codes) siftBits(from int, accepted []bool, mask []uint64) bool {
	yes, outside := verdicts(accepted)
	var strays uint64
	for i := range mask {
		codes := word(c.data, uint(from+64*i))
		mask[i] &= choose(codes, yes[0], yes[1])
		strays |= choose(codes, outside[0], outside[1])
	}
	return strays == 0
}

// siftPairs matters because some writers spend two bits on a yes/no column.
func (c *Codes) siftPairs(from int, accepted []bool, mask []uint64) bool {
	const even = 0x5555555555555555
	yes, outside := verdicts(accepted)
	var strays uint64
	for i := range mask {
		bit := 2 * uint(from+64*i)
		first, second := word(c.data, bit), word(c.data, bit+64)
		// The two words' codes take turns, until unshuffle puts them in order.
		low, high := first&even|second&even<<1, first>>1&even|second&^even
		mask[i] &= unshuffle(choose(high, choose(low, yes[0], yes[1]), choose(low, yes[2], yes[3])))
		strays |= choose(high, choose(low, outside[0], outside[1]), choose(low, outside[2], outside[3]))
	}
	return strays == 0
}

// unshuffle moves the even bits to the lower half, and the odd ones to the upper.
func unshuffle(x uint64) uint64 {
	x = swapBits(x, 0x2222222222222222, 1)
	x = swapBits(x, 0x0c0c0c0c0c0c0c0c, 2)
	x = swapBits(x, 0x00f000f000f000f0, 4)
	x = swapBits(x, 0x0000ff000000ff00, 8)
	return swapBits(x, 0x00000000ffff0000, 16)
}

// swapBits exchanges the chosen bits with those that stand so far above them.
func swapBits(x, chosen uint64, distance uint) uint64 {
	differing := (x ^ x>>distance) & chosen
	return x ^ differing ^ differing<<distance
}

func (c *Codes) siftAny(from, count int, accepted []bool, mask []uint64) bool {
	const step = 512
	var (
		codes  [step]uint32
		passes [step]byte
	)
	table := unsafecast.Slice[byte](accepted)
	for done := 0; done < count; done += step {
		some := codes[:min(step, count-done)]
		c.Unpack(some, from+done)
		if !lookUp(&passes, some, table) {
			return false
		}
		for i := len(some); i%64 != 0; i++ {
			passes[i] = 1
		}
		for i := 0; i < len(some); i += 64 {
			mask[(done+i)/64] &= toBits((*[64]byte)(passes[i:]))
		}
	}
	return true
}

// lookUp is kept apart so that its loop has the registers to itself.
//
//go:noinline
func lookUp(into *[512]byte, codes []uint32, table []byte) bool {
	results := into[:len(codes)]
	for i, code := range codes {
		if int(code) >= len(table) {
			return false
		}
		results[i] = table[code]
	}
	return true
}

// toBits turns bytes that are 0 or 1 into bits.
func toBits(flags *[64]byte) (result uint64) {
	for i := 0; i < 64; i += 8 {
		result = result>>8 | binary.LittleEndian.Uint64(flags[i:])*0x0102040810204080&(0xff<<56)
	}
	return result
}

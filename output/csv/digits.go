package csv

import (
	"encoding/binary"
	"math/bits"
)

const (
	// wordDigits is how many digits are worked out at once, a byte each.
	wordDigits = 8
	wordLimit  = 100_000_000
	zeros      = 0x3030303030303030
)

// numberRoom holds any int64 with its sign and point, and a word written past them.
type numberRoom = [32]byte

// spread returns the digits of a number below wordLimit, the first in the lowest byte.
func spread(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f // each half / 100
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f // each quarter / 10
	return tens | (twos-10*tens)<<8
}

// putScaled writes n / 10^scale, for a scale below wordDigits, and returns its length.
func putScaled(room *numberRoom, n int64, scale int) int {
	room[0] = '-'
	at, size := int(uint64(n)>>63), uint64(max(n, -n))
	var digits uint64
	if size < wordLimit {
		digits = spread(size)
		at += putShort(room[at:], digits, scale+1)
	} else {
		upper := size / wordLimit
		if upper < wordLimit {
			at += putShort(room[at:], spread(upper), 1)
		} else {
			at += putShort(room[at:], spread(upper/wordLimit), 1)
			at += putShort(room[at:], spread(upper%wordLimit), wordDigits)
		}
		digits = spread(size % wordLimit)
		at += putShort(room[at:], digits, wordDigits)
	}
	if scale == 0 {
		return at
	}
	room[at-scale] = '.'
	binary.LittleEndian.PutUint64(room[at-scale+1:], (digits|zeros)>>(8*(wordDigits-scale)&63))
	return at + 1
}

// putShort writes spread digits without their leading zeros, but at least that many.
func putShort(dst []byte, digits uint64, least int) int {
	skipped := bits.TrailingZeros64(digits|1<<(8*(wordDigits-least)&63)) / 8
	binary.LittleEndian.PutUint64(dst, (digits|zeros)>>(8*skipped&63))
	return wordDigits - skipped
}

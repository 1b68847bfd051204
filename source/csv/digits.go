package csv

import (
	"encoding/binary"
	"math/bits"

	"github.com/marrow-olap/marrow/decimal"
)

const plainDigits = 18

var powersOfTen = [plainDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// readPlain fills in plain numbers at a scale, and passes over empty fields. It
// returns how far it came: up to a field that needs anything more.
func readPlain(values []int64, text []byte, spans []span, mark byte, scale int) int {
	// The first few show whether the column is plain at all. Later ones get past what readShort leaves.
	const few = 12
	for done := 0; ; done += readShort(values[done:], text, spans[done:], mark, scale) {
		end := min(done+few, len(spans))
		done += readEach(values[done:end], text, spans[done:end], mark, scale)
		if done < end || done == len(spans) {
			return done
		}
	}
}

// readEach is readPlain for one field after another.
func readEach(values []int64, text []byte, spans []span, mark byte, scale int) int {
	values = values[:len(spans)]
	for i, s := range spans {
		if s.Start == s.End {
			continue
		}
		minus := isMinus(text[s.Start])
		start := s.Start + minus
		if length := s.End - start; length-1 < 8 && scale <= plainDigits-8 {
			word, places := digitsAt(text, start, length), 0
			if odd := notDigits(word); odd != 0 {
				at := uint(bits.TrailingZeros64(odd)) & 56
				if odd&(odd-1) != 0 || byte(word>>at) != mark^'0' || length == 1 {
					return i
				}
				word, places = word&(1<<at-1)<<8|word&^(0x100<<at-1), int(7-at/8)
			}
			if places > scale {
				return i
			}
			values[i] = negateIf(minus, valueOf(word)*powersOfTen[scale-places])
			continue
		}
		digits, places, ok := parsePlain(text, s, mark)
		shift := uint(scale - places)
		if !ok || shift > plainDigits || max(digits, -digits) >= powersOfTen[plainDigits-shift] {
			return i
		}
		values[i] = digits * powersOfTen[shift]
	}
	return len(spans)
}

// isMinus gives 1 or 0, so that signs cost no branch.
func isMinus(c byte) uint32 { return (uint32(c^'-') - 1) >> 31 }

func negateIf(minus uint32, n int64) int64 { return n ^ -int64(minus) + int64(minus) }

// digitsAt loads one to eight bytes, turns digits into their values, and moves
// the last byte to the top, so that the number gains leading zeros.
func digitsAt(text []byte, start, length uint32) uint64 {
	return (binary.LittleEndian.Uint64(text[start:]) ^ '0'*eachByte) << ((64 - 8*length) & 63)
}

// notDigits sets the top bit of each byte that is over 9, and perhaps of some after it.
func notDigits(word uint64) uint64 { return (word + 0x76*eachByte | word) & (0x80 * eachByte) }

// valueOf joins eight digits: into pairs, then fours, then one number.
func valueOf(word uint64) int64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(word * (10000<<32 + 1) >> 32)
}

// parsePlain reads up to 18 digits after any zeros, with a minus and a mark if it has them.
func parsePlain(text []byte, s span, mark byte) (digits int64, scale int, ok bool) {
	minus := isMinus(text[s.Start])
	at := s.Start + minus
	if s.End-at-1 >= decimal.MaxDigits {
		return 0, 0, false
	}
	first, hasMark := at, false
	for at < s.End {
		word := binary.LittleEndian.Uint64(text[at:]) ^ '0'*eachByte
		count := min(uint32(bits.TrailingZeros64(notDigits(word)))/8, s.End-at, 8)
		if digits >= powersOfTen[plainDigits-count] {
			return 0, 0, false
		}
		digits = digits*powersOfTen[count] + valueOf(word<<(64-8*count))
		if at += count; count < 8 && at < s.End {
			if hasMark || text[at] != mark {
				return 0, 0, false
			}
			at++
			hasMark, scale = true, int(s.End-at)
		}
	}
	return negateIf(minus, digits), scale, !hasMark || s.End-first > 1
}

// readIntegers reports whether all fields are integers in their shortest spelling.
func readIntegers(values []int64, text []byte, spans []span) bool {
	values = values[:len(spans)]
	for i, s := range spans {
		if s.Start == s.End {
			return false
		}
		minus := isMinus(text[s.Start])
		start, ok := s.Start+minus, false
		if length := s.End - start; length-1 < 8 {
			word := digitsAt(text, start, length)
			values[i], ok = negateIf(minus, valueOf(word)), notDigits(word) == 0
		} else {
			values[i], _, ok = parsePlain(text, s, noMark)
		}
		if !ok || text[start] == '0' && s.End-s.Start > 1 {
			return false
		}
	}
	return true
}

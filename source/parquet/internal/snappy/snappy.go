// Package snappy decodes blocks of Snappy, the usual compression of Parquet's pages.
//
// A block is its decoded length, and then elements. Each starts with a tag, whose lowest
// two bits say whether the element is a literal, or a copy of earlier output:
//
//	00  literal  the length is in the tag, or in 1 to 4 bytes after it
//	01  copy     of 4 to 11 bytes, from an offset of 11 bits
//	10  copy     of 1 to 64 bytes, from an offset of 2 bytes
//	11  copy     of 1 to 64 bytes, from an offset of 4 bytes
//
// In a page of 64-bit amounts or ids, nearly every value is a pair: its low bytes as a literal,
// and then a copy of the high bytes of an earlier one. This package decodes such a pair as one word,
// in about half of the library's time (see BenchmarkDecode). Other blocks go to the library.
package snappy

import (
	"encoding/binary"

	"github.com/klauspost/compress/snappy"
)

// Decode reports whether a block is sound, and fills the buffer exactly.
func Decode(into, block []byte) bool {
	size, read := binary.Uvarint(block)
	if read <= 0 || size != uint64(len(into)) {
		return false
	}
	if hasPairs && decodeMostlyPairs(into, block, read) {
		return true
	}
	_, err := snappy.Decode(into, block)
	return err == nil
}

// decodeMostlyPairs gives up on a block that is damaged, or has too many other elements.
func decodeMostlyPairs(into, block []byte, read int) bool {
	// Another element costs about what eight pairs save. A page starts with many, having little to copy.
	const atFirst, bytesForEach = 256, 128
	written := 0
	for others, ok := 0, true; ok && others < atFirst+written/bytesForEach; others++ {
		written, read = decodePairs(into, block, written, read, &shapes)
		if read == len(block) {
			return written == len(into)
		}
		written, read, ok = decodeOne(into, block, written, read)
	}
	return false
}

// A shape is what a tag says. [decodePairs] takes it to have 16 bytes.
type shape struct {
	// literalMask has the bits of a pair's word that come from its literal.
	literalMask uint32
	// A copy's offset is the two bytes after the tag, masked, plus the base.
	mask, base uint32
	// asFirst and asSecond are how many bytes the element gives in that place of a pair, where a copy
	// takes the second place alone. They are past a word if the element cannot stand there.
	asFirst, asSecond uint8
	length            uint16
}

var shapes = func() (all [256]shape) {
	const misfit = 9
	for tag := range uint32(len(all)) {
		s := shape{length: uint16(tag>>2 + 1), asSecond: misfit}
		switch tag & 3 {
		case 0:
			s.literalMask = 1<<(8*s.length) - 1
			s.asFirst = uint8(s.length)
			if s.length > 3 {
				s.asFirst = misfit
			}
		case 1:
			s = shape{mask: 0xff, base: tag >> 5 << 8, length: uint16(tag>>2&7 + 4)}
			s.asSecond = uint8(s.length)
		case 2:
			s.mask = 0xffff
			s.asSecond = uint8(s.length)
		}
		all[tag] = s
	}
	return all
}()

// longestInTag is the longest literal whose tag holds its length.
const longestInTag = 60

// decodeOne decodes an element of any kind.
func decodeOne(into, block []byte, written, read int) (nowWritten, nowRead int, ok bool) {
	tag := block[read]
	length := int(shapes[tag].length)
	extra := [4]int{max(0, length-longestInTag), 1, 2, 4}[tag&3]
	read += 1 + extra
	if read > len(block) {
		return 0, 0, false
	}
	number := 0
	for i := range extra {
		number = number<<8 | int(block[read-1-i])
	}
	if tag&3 != 0 {
		return written + length, read, repeat(into, written, number+int(shapes[tag].base), length)
	}
	if extra > 0 {
		length = number + 1
	}
	if length > len(block)-read || length > len(into)-written {
		return 0, 0, false
	}
	copy(into[written:], block[read:read+length])
	return written + length, read + length, true
}

// repeat makes a copy, which may overlap its own output: 5 bytes from 2 back make "ab" into "abababa".
func repeat(into []byte, at, offset, length int) bool {
	if offset == 0 || offset > at || length > len(into)-at {
		return false
	}
	for from, end := at-offset, at+length; at < end; {
		at += copy(into[at:end], into[from:at])
	}
	return true
}

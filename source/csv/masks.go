package csv

import (
	"encoding/binary"
	"math/bits"
)

const blockSize = 64

// A block has one bit for each of 64 bytes of text, the first byte lowest.
type block struct {
	// ends marks delimiters and line breaks.
	ends uint64
	// breaks marks line breaks: LF, and CR where no LF follows.
	breaks uint64
	quotes uint64
}

// spreadSlack is how many entries past the last one spread may overwrite.
const spreadSlack = 12

// classifyPortable fills the blocks from text, which must go on for one more byte. It
// reports whether the blocks have a CR.
func classifyPortable(blocks []block, text []byte, delimiter byte) (hasReturns bool) {
	for i := range blocks {
		part := (*[blockSize + 1]byte)(text[i*blockSize:])
		var delimiters, feeds, returns, quotes uint64
		for at := blockSize - 8; at >= 0; at -= 8 {
			word := binary.LittleEndian.Uint64(part[at:])
			delimiters = delimiters<<8 | matches(word, delimiter)
			feeds = feeds<<8 | matches(word, '\n')
			returns = returns<<8 | matches(word, '\r')
			quotes = quotes<<8 | matches(word, '"')
		}
		hasReturns = hasReturns || returns != 0
		returns &^= feeds >> 1
		if part[blockSize] == '\n' {
			returns &^= 1 << 63
		}
		blocks[i] = block{delimiters | feeds | returns, feeds | returns, quotes}
	}
	return hasReturns
}

// eachByte times a byte is a word of eight of them.
const eachByte = 0x0101010101010101

// matches returns a bit for each byte of the word that is c.
func matches(word uint64, c byte) uint64 {
	const low7 = 0x7f * eachByte
	word ^= uint64(c) * eachByte
	zeros := ^((word&low7 + low7) | word | low7)
	return zeros * 0x0002040810204081 >> 56
}

// spreadPortable lists the position after each of the blocks' ends.
func spreadPortable(positions []uint32, blocks []block) {
	count := 0
	for i := range blocks {
		for ends := blocks[i].ends; ends != 0; ends &= ends - 1 {
			positions[count] = uint32(i*blockSize + bits.TrailingZeros64(ends) + 1)
			count++
		}
	}
}

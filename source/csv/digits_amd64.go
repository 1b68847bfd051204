//go:build !purego

package csv

import "bytes"

// readShort is [readEach] for four fields at a time, and in BenchmarkDigits four times as
// fast. It stops before four of which one has over 16 bytes, or over 16 digits at the scale.
func readShort(values []int64, text []byte, spans []span, mark byte, scale int) int {
	if !hasAVX2 || scale >= 16 {
		return 0
	}
	return readShortAVX2(values[:len(spans)], text, spans, mark, scale)
}

//go:noescape
func readShortAVX2(values []int64, text []byte, spans []span, mark byte, scale int) int

// digitVectors are the constants of readShortAVX2. A vector holds two fields of 16 bytes, or a number for each of four.
//
//nolint:unused // the assembly reads it
type digitVectors struct {
	positions, markWeights, zeros, nines, minusFirst, pastEnd, secondOfPair [32]byte
	tens                                                                    [32]byte
	hundreds, myriads                                                       [16]uint16
	hundredMillions, minusOnTop, longest, markBase, oneMark, empties        [4]uint64
}

//nolint:unused // the assembly reads it
var digitConstants = func() (v digitVectors) {
	fill := func(pattern string) [32]byte { return [32]byte(bytes.Repeat([]byte(pattern), 32)) }
	four := func(n uint64) [4]uint64 { return [4]uint64{n, n, n, n} }
	const markBase = 32 // so that the weights of two marks add up to more than that of any one
	for i := range byte(32) {
		v.positions[i] = i % 16
		v.markWeights[i] = markBase + i%16
	}
	for i := 0; i < 16; i += 2 {
		v.hundreds[i], v.hundreds[i+1] = 100, 1
		v.myriads[i], v.myriads[i+1] = 10_000, 1
	}
	v.zeros = fill("0")
	v.nines = fill("\x09")
	v.minusFirst = fill("-000000000000000")
	v.pastEnd = fill("\x70") // takes a position from 16 on to 128, which a shuffle reads as 0
	v.secondOfPair = fill("\x08")
	v.tens = fill("\x0a\x01")
	v.hundredMillions = four(1e8)
	v.minusOnTop = four('-' << 56)
	v.longest = four(16)
	v.markBase = four(markBase)
	v.oneMark = four(markBase + 15)
	v.empties = four(1 << 63)
	return v
}()

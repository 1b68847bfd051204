//go:build !purego

package join

import "golang.org/x/sys/cpu"

// unpackLeading unpacks all but the last few codes, eight at a time, and says how many.
func (f *field) unpackLeading(codes []uint32, words []uint64) (count int, highest uint32) {
	count = len(words) &^ 7
	if !cpu.X86.HasAVX2 || count == 0 {
		return 0, 0
	}
	return count, unpackAVX2(codes[:count], words, uint64(f.shift), f.mask)
}

//go:noescape
func unpackAVX2(codes []uint32, words []uint64, shift uint64, mask uint32) (highest uint32)

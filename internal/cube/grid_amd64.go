//go:build !purego

package cube

import "golang.org/x/sys/cpu"

// leadingOffsets fills in all but the last few offsets, eight at a time, and says how many.
func (g Grid) leadingOffsets(offsets []uint32, codes [][]uint32) int {
	count := len(offsets) &^ 7
	if !cpu.X86.HasAVX2 || len(g) == 0 || count == 0 {
		return 0
	}
	for key := range g {
		_ = codes[key][count-1]
	}
	offsetsAVX2(offsets[:count], g, codes)
	return count
}

//go:noescape
func offsetsAVX2(offsets, sizes []uint32, codes [][]uint32)

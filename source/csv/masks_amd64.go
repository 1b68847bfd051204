//go:build !purego

package csv

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func classify(blocks []block, text []byte, delimiter byte) (hasReturns bool) {
	if hasAVX2 {
		return classifyAVX2(blocks, text[:len(blocks)*blockSize+1], delimiter)
	}
	return classifyPortable(blocks, text, delimiter)
}

func spread(positions []uint32, blocks []block) {
	if hasAVX2 {
		spreadBMI(positions, blocks)
	} else {
		spreadPortable(positions, blocks)
	}
}

//go:noescape
func classifyAVX2(blocks []block, text []byte, delimiter byte) (hasReturns bool)

//go:noescape
func spreadBMI(positions []uint32, blocks []block)

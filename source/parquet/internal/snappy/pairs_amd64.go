//go:build !purego

package snappy

import "golang.org/x/sys/cpu"

var hasPairs = cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// decodePairs goes on until it meets something else, or nears the end of either slice.
// It may spoil the word of output that comes next.
//
//go:noescape
func decodePairs(into, block []byte, written, read int, shapes *[256]shape) (nowWritten, nowRead int)

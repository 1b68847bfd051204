//go:build !purego

package huge

//go:noescape
func prefetch(memory []byte, at []uint32, size int)

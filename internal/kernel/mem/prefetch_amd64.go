//go:build !purego

package mem

//go:noescape
func prefetch(memory []byte, at []uint32, size int)

//go:noescape
func prefetchTexts(starts []*byte)

//go:build !amd64 || purego

package mem

func prefetch(memory []byte, at []uint32, size int) { preload(memory, at, size) }

//go:noinline
func prefetchTexts(starts []*byte) (all byte) {
	for _, start := range starts {
		all |= *start
	}
	return all
}

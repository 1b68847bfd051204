//go:build !amd64 || purego

package mem

// prefetch makes loads that nothing waits for. Its result keeps them from being
// compiled away.
//
//go:noinline
func prefetch(memory []byte, at []uint32, size int) (all byte) {
	for _, i := range at {
		if offset := uint64(i) * uint64(size); offset < uint64(len(memory)) {
			all |= memory[offset]
		}
	}
	return all
}

//go:noinline
func prefetchTexts(starts []*byte) (all byte) {
	for _, start := range starts {
		all |= *start
	}
	return all
}

package mem

import "unsafe"

// Stretch is how many places to prefetch at a time: few enough to stay in the first cache.
const Stretch = 256

// CacheBytes is how much of one array can be expected to stay in a core's own caches.
const CacheBytes = 1 << 18

// Uncached reports whether values are more than that.
func Uncached[T any](values []T) bool { return len(Bytes(values)) > CacheBytes }

// Prefetch starts to bring values[at[i]*stride] into the cache, for each i. A loop
// that does much with each value can wait for only a few at a time, so it runs
// several times as fast after this. It does nothing where the values fit the cache anyway.
func Prefetch[T any](values []T, at []uint32, stride int) {
	if Uncached(values) {
		prefetch(Bytes(values), at, stride*int(unsafe.Sizeof(values[0])))
	}
}

// PrefetchTexts is [Prefetch] for the first 44 bytes of texts that lie anywhere.
func PrefetchTexts(starts []*byte) { prefetchTexts(starts) }

// PrefetchStrings is [PrefetchTexts] for up to a [Stretch] of strings.
func PrefetchStrings(texts []string) {
	var starts [Stretch]*byte
	count := 0
	for _, s := range texts {
		starts[count] = unsafe.StringData(s)
		count += Bit(s != "")
	}
	prefetchTexts(starts[:count])
}

// Preload is [Prefetch] for a loop that branches on each value, and so stalls on every
// hint that the processor dropped. It makes real loads, which cost a little more.
func Preload[T any](values []T, at []uint32) {
	if Uncached(values) {
		preload(Bytes(values), at, int(unsafe.Sizeof(values[0])))
	}
}

// preload makes loads that nothing waits for. Its result keeps them from being
// compiled away.
//
//go:noinline
func preload(memory []byte, at []uint32, size int) (all byte) {
	for _, i := range at {
		if offset := uint64(i) * uint64(size); offset < uint64(len(memory)) {
			all |= memory[offset]
		}
	}
	return all
}

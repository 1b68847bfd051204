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

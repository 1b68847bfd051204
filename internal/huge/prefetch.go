package huge

import "unsafe"

// Prefetch starts to bring values[at[i]*stride] into the cache, for each i. A loop
// that does much with each value can wait for only a few at a time, so it runs
// several times as fast after this. It is best for some hundreds of places at once,
// and does nothing where the values fit the cache anyway.
func Prefetch[T any](values []T, at []uint32, stride int) {
	const cacheBytes = 1 << 20
	if memory := Bytes(values); len(memory) > cacheBytes {
		prefetch(memory, at, stride*int(unsafe.Sizeof(values[0])))
	}
}

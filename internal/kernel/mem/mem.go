// Package mem makes and reads slices that are far larger than the caches, whose
// cost is in page faults and cache misses.
package mem

import (
	"os"
	"unsafe"
)

// Make is make([]T, length) for a slice that will all be used.
func Make[T any](length int) []T {
	values := make([]T, length)
	touch(Bytes(values))
	return values
}

// Reserve returns values with room for that many in all.
func Reserve[T any](values []T, capacity int) []T {
	if capacity <= cap(values) {
		return values
	}
	grown := make([]T, max(capacity, 2*cap(values)))
	touch(Bytes(grown[:capacity]))
	return grown[:copy(grown, values)]
}

// touch faults in memory that holds only zeros. A page that is read before it is
// written would fault twice, and the second time halts every core.
func touch(memory []byte) {
	const worthwhile = 64 << 10
	if len(memory) < worthwhile {
		return
	}
	size := os.Getpagesize()
	pages := memory[-uintptr(unsafe.Pointer(&memory[0]))%uintptr(size):]
	if !populate(pages) {
		for i := 0; i < len(pages); i += size {
			pages[i] = 0
		}
	}
}

// Sized returns a slice of that length and any content, in the memory of
// buffer if it is large enough.
func Sized[T any](buffer []T, length int) []T {
	return Reserve(buffer[:0], length)[:length]
}

// Gather returns values[i] for each i of indices, in the memory of buffer if it is
// large enough. Buffer and indices may be the same slice.
func Gather[T any](buffer, values []T, indices []uint32) []T {
	buffer = Sized(buffer, len(indices))
	for i, index := range indices {
		buffer[i] = values[index]
	}
	return buffer
}

// Bytes views the memory of values.
func Bytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// Package huge allocates large slices on huge pages, where the system has them.
// Random access to a large array is otherwise bound by page faults and misses
// of the translation buffer.
package huge

import "unsafe"

const pageSize = 2 << 20

// Make is make([]T, length) for a slice that will all be used. It writes to each
// page: one that is read first faults twice, and the second time halts every core.
func Make[T any](length int) []T {
	const smallPage = 4096
	values := untouched[T](length)
	var zero T
	for i := 0; i < length; i += max(1, smallPage/max(1, int(unsafe.Sizeof(zero)))) {
		values[i] = zero
	}
	return values
}

func untouched[T any](length int) []T {
	values := make([]T, length)
	if memory := Bytes(values); len(memory) >= 2*pageSize {
		skip := -uintptr(unsafe.Pointer(&memory[0])) % pageSize
		advise(memory[skip:][:(len(memory)-int(skip))/pageSize*pageSize])
	}
	return values
}

// Reserve returns values with room for that many in all.
func Reserve[T any](values []T, capacity int) []T {
	if capacity <= cap(values) {
		return values
	}
	grown := untouched[T](max(capacity, 2*cap(values)))
	return grown[:copy(grown, values)]
}

// Sized returns a slice of that length and any content, in the memory of
// buffer if it is large enough.
func Sized[T any](buffer []T, length int) []T {
	return Reserve(buffer[:0], length)[:length]
}

// Bytes views the memory of values.
func Bytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

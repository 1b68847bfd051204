package join

import (
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// sized returns a slice of that length that is never nil, reusing the buffer.
func sized[T any](buffer []T, length int) []T {
	if buffer == nil {
		return make([]T, length)
	}
	return slices.Grow(buffer[:0], length)[:length]
}

// gather is [mem.Gather] with a result that is never nil, which as rows would mean all.
func gather[T any](buffer, values []T, at []uint32) []T {
	return mem.Gather(sized(buffer, len(at)), values, at)
}

// layOut is gather for a result that is large, and kept.
func layOut[T any](values []T, at []uint32) []T { return gather(mem.Make[T](len(at)), values, at) }

// pick narrows values to the rows, where nil picks all of them.
func pick[T any](buffer *[]T, values []T, rows source.Rows) []T {
	if rows == nil {
		return values
	}
	*buffer = gather(*buffer, values, rows)
	return *buffer
}

// compose picks among rows that were themselves picked.
func compose(buffer *[]uint32, picked, rows source.Rows) source.Rows {
	if picked == nil {
		return rows
	}
	return pick(buffer, picked, rows)
}

// rowAt is the i-th of the picked rows.
func rowAt(rows source.Rows, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

// oneIf compiles to no branch, so it costs the same however the data falls.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A lazy value is made by the first caller that succeeds. Unlike sync.OnceValues
// it forgets a failure, which may be that of one caller's context.
type lazy[T any] struct {
	lock  sync.Mutex
	value *T
}

func (l *lazy[T]) get(build func() (*T, error)) (*T, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.value == nil {
		value, err := build()
		if err != nil {
			return nil, err
		}
		l.value = value
	}
	return l.value, nil
}

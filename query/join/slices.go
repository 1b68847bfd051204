package join

import (
	"sync"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// gather is [mem.Gather] with a result that is never nil, which as rows would mean all.
func gather[T any](buffer, values []T, at []uint32) []T {
	if buffer == nil {
		buffer = []T{}
	}
	return mem.Gather(buffer, values, at)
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

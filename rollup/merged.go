package rollup

import (
	"reflect"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
)

// merged is the column of any type.
type merged[T any] struct {
	merge func(a, b T) T
	// weigh and clone may be nil. With clone, each cell has a value of its own.
	weigh func(T, decimal.Decimal) T
	clone func(T) T

	values []T
	filled []bool
}

func (m *merged[T]) Blank() cube.State {
	return &merged[T]{merge: m.merge, weigh: m.weigh, clone: m.clone}
}

func (m *merged[T]) Width() int { return int(reflect.TypeFor[T]().Size()) + 1 }

func (m *merged[T]) Resize(cells int) {
	m.values, m.filled = resized(m.values, cells), resized(m.filled, cells)
}

func resized[T any](values []T, n int) []T {
	if n <= len(values) {
		return values[:n]
	}
	return append(values, make([]T, n-len(values))...)
}

func (m *merged[T]) Merge(into []uint32, other cube.State, from []uint32, weights []decimal.Decimal) {
	source := other.(*merged[T])
	values, filled, weighs := m.values, m.filled[:len(m.values)], weights != nil && m.weigh != nil
	for i, row := range from[:len(into)] {
		if !source.filled[row] {
			continue
		}
		cell, value := into[i], source.values[row]
		if weighs && weights[i] != one {
			value = m.weigh(value, weights[i])
		}
		if filled[cell] {
			value = m.merge(values[cell], value)
		} else if m.clone != nil {
			value = m.clone(value)
		}
		values[cell], filled[cell] = value, true
	}
}

func (m *merged[T]) AddFact(cell uint32, fact cube.State) {
	if m.filled[cell] {
		m.values[cell] = m.merge(m.values[cell], fact.(*merged[T]).values[0])
	} else {
		m.Merge([]uint32{cell}, fact, cube.Sequence(1), nil)
	}
}

func (m *merged[T]) put(value T) error {
	if m.clone != nil {
		value = m.clone(value) // it waits for its batch, while the caller may reuse it
	}
	m.values, m.filled = append(m.values, value), append(m.filled, true)
	return nil
}

func (m *merged[T]) get(cell int) (value T, ok bool, err error) {
	return m.values[cell], m.filled[cell], nil
}

package skeleton

import (
	"errors"
	"iter"
	"slices"
)

// Keyed is a value with its skeleton: a fact, or a cell of a result.
type Keyed[T any] struct {
	Key   Skeleton
	Value T
}

// A Stream yields keyed values, and an error in place of each that went wrong.
// Range over it:
//
//	for cell, err := range stream { … }
type Stream[T any] iter.Seq2[Keyed[T], error]

// Values returns a stream of values that have their keys already.
func Values[T any](keyed []Keyed[T]) Stream[T] {
	return func(yield func(Keyed[T], error) bool) {
		for _, value := range keyed {
			if !yield(value, nil) {
				return
			}
		}
	}
}

// Collect reads the whole stream. It returns the good values, and all errors joined.
func (s Stream[T]) Collect() ([]Keyed[T], error) {
	if s == nil {
		return nil, errors.New("the stream is nil")
	}
	// One slice that grew would be copied many times over. Blocks are copied once.
	const firstBlock, largestBlock = 16, 1 << 14
	var full [][]Keyed[T]
	var block []Keyed[T]
	var bad []error
	for value, err := range s {
		if err != nil {
			bad = append(bad, err)
			continue
		}
		if len(block) == cap(block) {
			full = append(full, block)
			block = make([]Keyed[T], 0, min(max(firstBlock, 2*len(block)), largestBlock))
		}
		block = append(block, value)
	}
	return slices.Concat(append(full, block)...), errors.Join(bad...)
}

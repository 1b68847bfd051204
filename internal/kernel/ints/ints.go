// Package ints finds the bounds of a column of integers. Once those are known, a loop
// over the column needs no test for overflow or for empty values.
package ints

import "math"

// Bounds returns the least and the greatest of some values, or 0 and 0 of none.
func Bounds(values []int64) (least, greatest int64) {
	if len(values) == 0 {
		return 0, 0
	}
	least, greatest, rest := boundsOfMost(values)
	for _, value := range rest {
		least = min(least, value)
		greatest = max(greatest, value)
	}
	return least, greatest
}

// Size returns the greatest distance of a value from 0. Only the least int64, which
// stands for an empty value, makes that more than [math.MaxInt64].
func Size(values []int64) uint64 {
	least, greatest := Bounds(values)
	return max(uint64(-min(least, 0)), uint64(max(greatest, 0)))
}

// IsFull reports whether no value is empty.
func IsFull(values []int64) bool { return Size(values) <= math.MaxInt64 }

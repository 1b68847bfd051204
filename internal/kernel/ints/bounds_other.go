//go:build !amd64 || purego

package ints

func boundsOfMost(values []int64) (least, greatest int64, rest []int64) {
	return values[0], values[0], values
}

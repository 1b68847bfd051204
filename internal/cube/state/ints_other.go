//go:build !amd64 || purego

package state

const intsFetchAhead = false

func mergeInts(op Op, cells []int64, into []uint32, values []int64, from []uint32) int {
	return mergeIntsPortable(op, cells, into, values, from)
}

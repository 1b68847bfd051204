//go:build !purego

package state

// intsFetchAhead says that mergeInts hides its cache misses itself.
const intsFetchAhead = true

// mergeInts is [mergeIntsPortable] that fetches ahead while it merges. In BenchmarkMergeInts
// that is about twice as fast as to fetch a stretch and then merge it.
func mergeInts(op Op, cells []int64, into []uint32, values []int64, from []uint32) int {
	from = from[:len(into)]
	done := mergeIntsAhead(op, cells, into, values, from)
	// What is left starts with a sum that does not fit, or with an index that must panic.
	return done + mergeIntsPortable(op, cells, into[done:], values, from[done:])
}

//go:noescape
func mergeIntsAhead(op Op, cells []int64, into []uint32, values []int64, from []uint32) int

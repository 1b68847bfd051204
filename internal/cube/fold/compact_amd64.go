//go:build !purego

package fold

// addLanes is [addLanesPortable] that fetches ahead while it adds.
func addLanes(cells []lanes, offsets []uint32, values []lanes, most int32, full []uint32) int {
	count := addLanesAhead(cells, offsets, values[:len(offsets)], most, full[:len(offsets)])
	if count < 0 {
		panic("fold: a key lies outside its table")
	}
	return count
}

//go:noescape
func addLanesAhead(cells []lanes, offsets []uint32, values []lanes, most int32, full []uint32) int

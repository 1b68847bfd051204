//go:build !amd64 || purego

package fold

func addLanes(cells []lanes, offsets []uint32, values []lanes, most int32, full []uint32) int {
	return addLanesPortable(cells, offsets, values, most, full)
}

//go:build !amd64 || purego

package cube

func (g Grid) leadingOffsets([]uint32, [][]uint32) int { return 0 }

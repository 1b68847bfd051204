//go:build !amd64 || purego

package csv

func readShort([]int64, []byte, []span, byte, int) int { return 0 }

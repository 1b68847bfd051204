//go:build !amd64 || purego

package join

func (f *field) unpackLeading([]uint32, []uint64) (count int, highest uint32) { return 0, 0 }

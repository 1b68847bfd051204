//go:build !amd64 || purego

package join

func (h hashTable) find(keys []int64, slots []uint32) (all bool) { return h.findPortable(keys, slots) }

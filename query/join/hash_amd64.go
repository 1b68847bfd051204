//go:build !purego

package join

import "golang.org/x/sys/cpu"

// find is [hashTable.findPortable] that compares a whole bucket at once, and fetches ahead meanwhile.
func (h hashTable) find(keys []int64, slots []uint32) (all bool) {
	if !cpu.X86.HasAVX2 {
		return h.findPortable(keys, slots)
	}
	return findAVX2(h, keys, slots[:len(keys)], salt)
}

//go:noescape
func findAVX2(table []uint64, keys []int64, slots []uint32, salt uint64) (all bool)

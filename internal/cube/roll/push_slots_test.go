package roll

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestADirectoryGivesEachCellOneSlot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, sizes := range [][]int{{}, {30, 20, 10}, {1 << 16, 1 << 16, 1 << 16, 1 << 16, 5, 1 << 16}} {
		var axes []*axis
		for _, size := range sizes {
			axes = append(axes, &axis{wanted: make([]bool, size)})
		}
		d, slotOf := newDirectory(axes), map[string]uint32{}
		for range 200 {
			above := make([][]uint32, len(sizes))
			for axis, size := range sizes {
				above[axis] = []uint32{1 + uint32(random.IntN(size-1)), 0}
			}
			for i, slot := range d.slots(d.cross(nil, above)) {
				codes, stored := make([]uint32, len(sizes)), make([]uint32, len(sizes))
				for axis := range codes {
					codes[axis] = above[axis][i>>axis&1]
				}
				cell := fmt.Sprint(codes)
				if _, known := slotOf[cell]; !known {
					slotOf[cell] = uint32(len(slotOf))
				}
				d.unpack(stored, d.keys[int(slot)*d.words:])
				if found, ok := d.find(d.pack(codes)); !ok || found != slot || slot != slotOf[cell] || fmt.Sprint(stored) != cell {
					t.Fatalf("%v: cell %s has slot %d with the key %v, and is found at %d; want %d", sizes, cell, slot, stored, found, slotOf[cell])
				}
			}
		}
	}
}

package disclosure

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A lineFinder finds which cells of a view add up to which, along one axis.
type lineFinder struct {
	view    *view
	numbers map[string]int // by members, the place in cells
	cells   []int32        // their numbers in the problem, or -1
	members []uint32       // those of each cell in turn
}

func newLineFinder(v *view) *lineFinder { return &lineFinder{view: v, numbers: map[string]int{}} }

func (f *lineFinder) note(members []uint32, cell int32) {
	if f.view.cut == whole {
		f.numbers[string(mem.Bytes(members))] = len(f.cells)
		f.cells, f.members = append(f.cells, cell), append(f.members, members...)
	}
}

// whole returns the lines whose cells are all in the problem, each with its total first.
func (f *lineFinder) whole() (lines [][]int32) {
	axes := f.view.axes
	above := make([]uint32, len(axes))
	for i, axis := range axes {
		byTotal := make([][]int32, len(f.cells))
		for place, cell := range f.cells {
			copy(above, f.members[place*len(axes):])
			for _, parent := range parents(axis.Graph, above[i]) {
				above[i] = parent.Member
				if total, known := f.numbers[string(mem.Bytes(above))]; known && parent.Weight.Sign() != 0 {
					byTotal[total] = append(byTotal[total], cell)
				}
			}
		}
		for total, parts := range byTotal {
			if len(parts) > 0 && f.cells[total] >= 0 && !slices.Contains(parts, -1) {
				lines = append(lines, slices.Insert(parts, 0, f.cells[total]))
			}
		}
	}
	return lines
}

package csv

import (
	"math/bits"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit/input"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
)

// cutNotes takes from a worker's grid the rows that are notes if nothing else follows them,
// and reports whether there were any. They start the next chunk, which decides again. So
// only the end of the file settles the matter, wherever the chunks are cut.
func (w *worker) cutNotes(isLast bool) bool {
	g := &w.grid
	if w.notes == nil || g.rows == 0 || w.notes.Kind(w.lastRow()) == sheet.Fact {
		return false
	}
	g.split()
	var notes [][]string
	start := 0
	for r := range g.eachRow() {
		if len(g.text)-int(g.bounds[r.first]) > sheet.LongestNotes {
			continue
		}
		cells := g.values(nil, r)
		switch kind := w.notes.Kind(cells); {
		case kind == sheet.Fact:
			notes = nil
		case notes != nil:
			notes = append(notes, cells)
		case kind == sheet.Break:
			notes = [][]string{cells}
			start = int(g.bounds[r.first])
		}
	}
	if notes == nil {
		return false
	}
	if isLast {
		w.notes.Tell(w.request, w.file.name, notes)
	}
	g.truncate(g.text, start)
	g.count()
	g.broken = slices.DeleteFunc(g.broken, func(at uint32) bool { return int(at) >= start })
	return true
}

// lastRow returns the cells of the grid's last row, without splitting all the others.
func (w *worker) lastRow() []string {
	g := &w.grid
	last := &grid{delimiter: g.delimiter}
	text := g.text[g.startOfLastRow():]
	last.cut(append(make([]byte, 0, len(text)+input.Slack), text...), true)
	last.split()
	return last.values(nil, row{0, last.fields})
}

func (g *grid) startOfLastRow() int {
	passed := false
	for i, b := range slices.Backward(g.blocks) {
		ends := b.ends & b.breaks
		if ends != 0 && !passed {
			ends &^= 1 << (bits.Len64(ends) - 1)
			passed = true
		}
		if ends != 0 {
			return i*blockSize + bits.Len64(ends)
		}
	}
	return 0
}

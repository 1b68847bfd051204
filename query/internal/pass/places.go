package pass

import (
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/source"
)

// Places is a list that keeps lines apart from their files, so that a million hold no pointer.
type Places struct {
	lines []line
	files []source.Place
}

type line struct {
	file   uint32
	number int64
}

// Append adds a place.
func (p *Places) Append(place source.Place) {
	file := source.Place{File: place.File, Sheet: place.Sheet, Part: place.Part}
	if len(p.files) == 0 || p.files[len(p.files)-1] != file {
		p.files = append(p.files, file)
	}
	p.lines = append(mem.Reserve(p.lines, len(p.lines)+1), line{uint32(len(p.files) - 1), place.Line})
}

// At returns a place by its position.
func (p *Places) At(i int) source.Place {
	place := p.files[p.lines[i].file]
	place.Line = p.lines[i].number
	return place
}

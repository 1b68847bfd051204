package memory

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// Shelf is where package query keeps the members that it has found in a column, so that
// later queries need not find them again. It is of no use to other programs.
func (t *Table) Shelf(name string) *ability.Shelf {
	if t == nil {
		return nil
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	index, err := source.Find(t.names, name)
	if err != nil || len(t.segments) == 0 {
		return nil
	}
	isUncoded := false
	for _, s := range t.segments {
		cells := &s.cells[index]
		if s.part != t.segments[0].part || !cells.isCoded() && !cells.areIntegers {
			return nil
		}
		isUncoded = isUncoded || !cells.isCoded()
	}
	if isUncoded {
		t.segments = withCodes(t.segments, index)
	}
	p := t.segments[0].part
	c := p.columns[index]
	if c.shelf == nil {
		c.shelf = &ability.Shelf{Owner: t, HasLeads: p.leads.dict.Len() > 1}
	}
	return c.shelf
}

// withCodes returns the segments of one part, in which a column of many integers has a
// dictionary too. Scans that are under way go on with the old ones.
func withCodes(segments []*segment, index int) []*segment {
	p := *segments[0].part
	old, c := p.columns[index], newColumn(&p.Notation)
	p.columns = slices.Clone(p.columns)
	p.columns[index] = c
	var printer sourcekit.IntegerTexts
	var codes []uint32
	segments = slices.Clone(segments)
	for i, s := range segments {
		copied := *s
		copied.part = &p
		copied.cells = slices.Clone(s.cells)
		given, made := &s.cells[index], &copied.cells[index]
		*made = cells{numbers: given.numbers, areIntegers: given.areIntegers, codedToo: true}
		if given.isCoded() {
			codes = given.codes.Read(codes, 0, s.rows, nil)
			c.addTexts(made, source.Texts{Codes: codes, Dict: &old.dict}, &c.ofTexts)
		} else {
			c.addTexts(made, printer.Texts(given.numbers.Ints), &c.ofIntegers)
		}
		segments[i] = &copied
	}
	c.builder = nil
	return segments
}

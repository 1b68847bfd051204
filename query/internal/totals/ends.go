package totals

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/source"
)

// searchEnds looks at the files that reach past the window: is the last line, or the
// first, the sum of all the others?
func (s *rowSearch) searchEnds(ctx context.Context) *source.Error {
	files := slices.DeleteFunc(slices.Clone(s.sample.fileSums()), func(f fileSum) bool { return s.window.holdsFile(f.first.part) || f.values < 3 })
	var ends []hit
	inWindow := len(s.facts)
	for _, f := range files {
		if f.last.sameLine(f.first.spot) {
			continue
		}
		ends = s.appendEnd(ends, f, f.last, f.first, "above", inWindow)
		ends = s.appendEnd(ends, f, f.first, f.last, "below", inWindow)
	}
	if len(ends) == 0 {
		return nil
	}
	s.sheet.load(ctx, true)
	s.words = make([]wording, len(s.facts))
	for _, h := range ends {
		s.words[h.fact] = wordingOf(s.sheet.fields(s.facts[h.fact].spot))
	}
	named, _ := s.saying(ends, isTheWord)
	said, saidRows := s.saying(ends, hasTheWord)
	// An amount that outweighs a thousand others together is no accident, however round it is.
	outweighs := slices.ContainsFunc(ends, func(h hit) bool { return h.parts >= manyValues-1 && h.odds() >= manyValues/2 })
	if len(named) > 0 || outweighs || chanceOfRows(sumsOf(said), saidRows, 0) < unlikelyIfSaid || chanceOfRows(sumsOf(ends), len(files), loneParts) < unlikely {
		return s.blame(ends)
	}
	return nil
}

// appendEnd adds a hit, and its facts, if one end of a file is the sum of the rest. The
// other end and the facts in the window stand in for the parts.
func (s *rowSearch) appendEnd(hits []hit, f fileSum, end, other fact, side string, inWindow int) []hit {
	if !f.isTwice(end) || !s.counts(end) || s.cells.isInner(other.ids) {
		return hits
	}
	h := hit{fact: len(s.facts), run: []uint32{uint32(len(s.facts) + 1)}, side: side, spansFile: true}
	for i, part := range s.facts[:inWindow] {
		if part.part == end.part && !part.sameLine(end.spot) {
			h.run = append(h.run, uint32(i))
		}
	}
	s.facts = append(s.facts, end, other)
	// The parts are not known, so the odds go by the total's own digits.
	unit := scaleOf(2, func(i int) float64 { return s.facts[h.fact+i].value })
	h.sum = sum{total: unit.units(end.value)}
	h.add(unit.units(other.value))
	h.add(h.total - unit.units(other.value))
	h.largest = abs(unit.units(other.value))
	h.parts = f.values - 1
	h.mixedSigns = false
	if h.total == 0 || !s.isAdded(h) {
		return hits
	}
	return append(hits, h)
}

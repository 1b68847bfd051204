package totals

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/kernel/radix"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/source"
)

// A hit is a fact that equals the sum of two or more next to it.
type hit struct {
	sum
	fact int
	// run lists the parts, by their positions among the facts.
	run []uint32
	// lane lists all the facts of that column or line.
	lane []uint32
	// side is where the parts are: above, below, before or after.
	side string
	// spansFile says that the parts are all the other values of the file, or of its column.
	spansFile bool
}

func (h hit) isAcross() bool { return h.side == "before" || h.side == "after" }

// direction is the step along the lane from the hit to its parts.
func (h hit) direction() int { return cmp.Compare(int(h.run[0]), h.fact) }

// A rowSearch looks at the neighbouring rows of one sample.
type rowSearch struct {
	*Run
	sample *sample
	cells  *writtenCells
	facts  []fact
	scale  scale
	units  []int64 // by fact
	values []int64 // the units of one lane
	// headings are the sheet's columns that unpivot made.
	headings []int
	// words has, by fact, what its row says of being a total. It is nil without the sheet.
	words []wording
	// These tell which amounts repeat. The second is nil without the sheet.
	amongFacts, inSheet tally
	// addsUp marks the facts that equal the sum of their neighbours, be it by chance.
	addsUp map[int]bool
}

func (r *Run) searchRows(ctx context.Context, of *sample) *source.Error {
	if found := r.searchFiles(of); found != nil {
		return found
	}
	if !r.mayHaveTotals(ctx, of) {
		return nil
	}
	encoders := of.encoders()
	s := &rowSearch{Run: r, sample: of, cells: r.cellsWith(of.feed, of.input, encoders)}
	s.facts = slices.DeleteFunc(of.inWindow(r.window), func(f fact) bool { return !s.counts(f) })
	s.scale = scaleOf(len(s.facts), func(i int) float64 { return s.facts[i].value })
	s.facts = slices.DeleteFunc(s.facts, func(f fact) bool { return s.scale.units(f.value) == 0 })
	s.units = make([]int64, len(s.facts))
	for i, f := range s.facts {
		s.units[i] = s.scale.units(f.value)
	}
	if !s.standsInColumns() {
		s.findHeadings(ctx)
	}
	if totals := s.convincing(ctx, s.hits()); len(totals) > 0 {
		s.addsUp = map[int]bool{}
		for _, h := range s.hits() {
			s.addsUp[h.fact] = true
		}
		s.findHeadings(ctx)
		return s.blame(totals)
	}
	return s.searchEnds(ctx)
}

// findHeadings reads the sheet, if a line has several facts.
func (s *rowSearch) findHeadings(ctx context.Context) {
	if s.headings == nil && slices.ContainsFunc(s.facts, func(f fact) bool { return f.column > 0 }) {
		s.sheet.load(ctx, false)
		s.headings = s.sheet.headings(s.sample.input.Value.Columns())
	}
}

// standsInColumns reports whether a fact's position in its line tells its column, so that the
// sheet need not. Some dimension shows that: the third fact of each line, and no other, is of 1983.
func (s *rowSearch) standsInColumns() bool {
	for encoder := range s.sample.encoders() {
		var idAt []uint32 // by position, plus 1
		taken := map[uint32]bool{}
		strays := func(f fact) bool {
			id := f.ids[encoder] + 1
			idAt = append(idAt, make([]uint32, max(0, int(f.column)+1-len(idAt)))...)
			if idAt[f.column] == 0 && !taken[id] {
				idAt[f.column] = id
				taken[id] = true
			}
			return idAt[f.column] != id
		}
		if !slices.ContainsFunc(s.facts, strays) {
			return true
		}
	}
	return false
}

// counts reports whether a fact may be evidence. One that inner deals with is none.
func (s *rowSearch) counts(f fact) bool {
	return !s.cells.isInner(f.ids) && (s.Exempt == nil || !s.Exempt(s.window.place(f.spot)))
}

// hits looks down each column of each file, and along each line that has several facts.
func (s *rowSearch) hits() (hits []hit) {
	inOrder, lineStart := cube.Sequence(len(s.facts)), 0
	for i, f := range s.facts {
		if i+1 == len(s.facts) || !s.facts[i+1].sameLine(f.spot) {
			hits = s.appendHits(hits, inOrder[lineStart:i+1], "before", "after")
			lineStart = i + 1
		}
	}
	columnOf, count := s.numberColumns()
	byColumn, start := make([]uint32, len(s.facts)), uint32(0)
	for _, end := range radix.Order(byColumn, columnOf, count) {
		first, lane := len(hits), byColumn[start:end]
		hits = s.appendHits(hits, lane, "above", "below")
		for i := first; i < len(hits); i++ {
			hits[i].spansFile = len(hits[i].run) == len(lane)-1 && s.window.holdsFile(s.facts[lane[0]].part)
		}
		start = end
	}
	return hits
}

// numberColumns numbers the column of each fact, anew for each file.
func (s *rowSearch) numberColumns() (columnOf []uint32, count int) {
	columnOf = make([]uint32, len(s.facts))
	var first uint32 // of the file at hand
	positions := map[string]uint32{}
	for i, f := range s.facts {
		if i > 0 && f.part != s.facts[i-1].part {
			first = uint32(count)
			clear(positions)
		}
		position := uint32(f.column)
		if s.headings != nil {
			heading := s.headingOf(f)
			if _, known := positions[heading]; !known {
				positions[heading] = uint32(len(positions))
			}
			position = positions[heading]
		}
		columnOf[i] = first + position
		count = max(count, int(columnOf[i])+1)
	}
	return columnOf, count
}

func (s *rowSearch) headingOf(f fact) string {
	if s.headings == nil {
		return strconv.Itoa(int(f.column) + 1)
	}
	var words []string
	for _, column := range s.headings {
		if fields := s.sheet.fields(f.spot); fields != nil {
			words = append(words, fields[column])
		}
	}
	return strings.Join(words, " ")
}

// appendHits adds those among some facts that stand next to each other.
func (s *rowSearch) appendHits(hits []hit, lane []uint32, before, after string) []hit {
	if len(lane) < 3 {
		return hits
	}
	s.values = mem.Gather(s.values, s.units, lane)
	eachRun(s.values, func(total, start, end int) {
		side := before
		if start > total {
			side = after
		}
		hits = append(hits, hit{fact: int(lane[total]), run: lane[start:end], lane: lane, side: side})
	})
	return hits
}

// convincing returns the hits that chance would not explain. It begins with what is at
// hand, and turns to the sheet and the tables' cells only while a suspicion is left.
func (s *rowSearch) convincing(ctx context.Context, hits []hit) []hit {
	if len(hits) == 0 {
		return nil
	}
	s.amongFacts = s.amountsOfFacts()
	suspect := len(s.beyondChance(hits)) > 0
	needsWords := !suspect && len(s.rare(hits)) == 0 && !slices.ContainsFunc(hits, func(h hit) bool { return h.spansFile })
	if needsWords && (!s.mayHaveWords(ctx, s.sample, s.sample.stretches()) || s.sheet.lacksWords(ctx, s.sample.input.Value.Columns())) {
		return nil
	}
	s.sheet.load(ctx, false)
	s.words = make([]wording, len(s.facts))
	for i, f := range s.facts {
		s.words[i] = wordingOf(s.sheet.fields(f.spot))
	}
	if !suspect && len(s.beyondChance(hits)) == 0 && len(s.rare(hits)) == 0 {
		return nil
	}
	s.inSheet = s.amountsInSheet()
	hits = slices.DeleteFunc(hits, func(h hit) bool { return !s.isAdded(h) })
	if totals := s.beyondChance(hits); len(totals) > 0 {
		return totals
	}
	return slices.DeleteFunc(s.rare(hits), func(h hit) bool { return !s.holdsInOtherColumns(h) })
}

// rare returns the hits down a column that are worth a look at the other columns of their rows.
func (s *rowSearch) rare(hits []hit) []hit {
	return slices.DeleteFunc(innermost(s.withoutHabits(hits), len(s.facts)), func(h hit) bool {
		return h.isAcross() || h.odds() < rareOdds*float64(len(s.facts))
	})
}

// holdsInOtherColumns reports whether a row is the sum of the same rows in so many columns
// that chance would not explain it. A column in proportion to the hit's, as a tax is, adds nothing.
func (s *rowSearch) holdsInOtherColumns(h hit) bool {
	sums := []sum{h.sum}
	for column := range s.sheet.columns {
		if other, ok := s.sumIn(column, h); ok && !other.isRoundShare() && math.Abs(other.share()-h.share()) > 0.002 {
			sums = append(sums, other)
		}
	}
	return chanceOfRows(sums, len(s.facts), loneParts) < unlikely
}

// sumIn reports whether a hit's row is the sum of its parts' rows in a column of the sheet.
func (s *rowSearch) sumIn(column int, h hit) (_ sum, ok bool) {
	var amounts []float64
	for _, f := range append([]uint32{uint32(h.fact)}, h.run...) {
		fields := s.sheet.fields(s.facts[f].spot)
		if fields == nil {
			return sum{}, false
		}
		amounts = append(amounts, s.sheet.number(fields[column]))
	}
	unit := scaleOf(len(amounts), func(i int) float64 { return amounts[i] })
	found := sum{total: unit.units(amounts[0])}
	rest := found.total
	for _, part := range amounts[1:] {
		found.add(unit.units(part))
		rest -= unit.units(part)
	}
	return found, rest == 0 && found.total != 0
}

// isAdded reports whether a written cell adds a hit to one of its parts.
func (s *rowSearch) isAdded(h hit) bool {
	const mostTried = 64
	for i := 0; i < len(h.run); i += 1 + len(h.run)/mostTried {
		if s.cells.adds(s.facts[h.fact].ids, s.facts[h.run[i]].ids) {
			return true
		}
	}
	return false
}

func (s *rowSearch) wording(fact int) wording {
	if s.words == nil {
		return saysNothing
	}
	return s.words[fact]
}

// beyondChance returns the hits if they are evidence, or those of them that are.
func (s *rowSearch) beyondChance(hits []hit) []hit {
	hits = s.withoutHabits(hits)
	innermost := innermost(hits, len(s.facts))
	named, namedRows := s.saying(hits, isTheWord)
	said, saidRows := s.saying(innermost, hasTheWord)
	footers := slices.DeleteFunc(slices.Clone(innermost), func(h hit) bool { return !h.spansFile })
	switch {
	case len(named) > 0 && 2*countFacts(named) >= namedRows:
		return named
	case chanceOfRows(sumsOf(said), saidRows, 0) < unlikelyIfSaid:
		return said
	case chanceOfRows(sumsOf(innermost), len(s.facts), loneParts) < unlikely:
		return innermost
	case chanceOfRows(sumsOf(footers), len(s.window.files), footerParts) < unlikelyAtEnd:
		return footers
	}
	return slices.DeleteFunc(footers, func(h hit) bool { return h.odds() < footerOdds || !s.readsAsFooter(h) })
}

// readsAsFooter reports whether a row has a word for total, says Sum, or lacks the label that all its parts have.
func (s *rowSearch) readsAsFooter(h hit) bool {
	if s.words == nil {
		return false
	}
	fields := s.sheet.fields(s.facts[h.fact].spot)
	isSum := func(field string) bool { return strings.EqualFold(strings.TrimSuffix(field, ":"), "sum") }
	isUnlabelled := func(fact uint32) bool {
		own := s.sheet.fields(s.facts[fact].spot)
		return len(own) > 0 && own[0] == ""
	}
	return s.wording(h.fact) != saysNothing || slices.ContainsFunc(fields, isSum) || isUnlabelled(uint32(h.fact)) && !slices.ContainsFunc(h.run, isUnlabelled)
}

func (s *rowSearch) sumOf(h hit) sum {
	total := sum{total: s.units[h.fact]}
	for _, part := range h.run {
		total.add(s.units[part])
	}
	return total
}

// innermost leaves out the hits that have another among their parts, both down a column or both along a line.
// In 1, 1, 2, 3, 5, 8 each number is the sum of two, and none a total.
func innermost(hits []hit, facts int) []hit {
	isHit := make([][2]bool, facts)
	for _, h := range hits {
		isHit[h.fact][mem.Bit(h.isAcross())] = true
	}
	return slices.DeleteFunc(slices.Clone(hits), func(h hit) bool {
		return slices.ContainsFunc(h.run, func(part uint32) bool { return isHit[part][mem.Bit(h.isAcross())] })
	})
}

// saying returns the hits whose rows say at least so much, and how many rows do.
func (s *rowSearch) saying(hits []hit, least wording) (saying []hit, rows int) {
	for _, w := range s.words {
		rows += mem.Bit(w >= least)
	}
	return slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return s.wording(h.fact) < least }), rows
}

func countFacts(hits []hit) int {
	facts := map[int]bool{}
	for _, h := range hits {
		facts[h.fact] = true
	}
	return len(facts)
}

func sumsOf(hits []hit) (sums []sum) {
	for _, h := range hits {
		sums = append(sums, h.sum)
	}
	return sums
}

// A wording is what a row says of being a total.
type wording uint8

const (
	saysNothing wording = iota
	hasTheWord          // as in Total Revenue
	isTheWord           // a field is nothing else
)

func wordingOf(fields []string) (most wording) {
	for _, field := range fields {
		if text.IsWordForTotal(field) {
			return isTheWord
		}
		if text.WordForTotalIn(field) != "" {
			most = hasTheWord
		}
	}
	return most
}

// memberOf returns a fact's member in the dimension of the encoder at some position.
func (s *rowSearch) memberOf(fact, encoder int) members.Member {
	return s.cells.known[encoder].At(s.facts[fact].ids[encoder])
}

package totals

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// blame makes the error for rows that are the sums of their neighbours.
func (s *rowSearch) blame(hits []hit) *source.Error {
	fix, hits, repeated := s.markOf(hits)
	first := slices.MinFunc(hits, func(a, b hit) int { return s.facts[a.fact].compare(s.facts[b.fact].spot) })
	at := s.facts[first.fact]
	subject, parts := "this row", fmt.Sprintf("the %d rows", first.parts)
	if first.isAcross() {
		subject, parts = "column "+text.Quote(s.headingOf(at)), fmt.Sprintf("the %d columns", first.parts)
	} else if first.spansFile {
		parts = "all the rows"
	}
	evidence := fmt.Sprintf("%s looks like a total: its %s equals the sum of %s %s it", subject, nameOf(s.sample.input), parts, first.side)
	if others := countFacts(hits) - 1; others > 0 {
		evidence += fmt.Sprintf(", as in %s", text.Plural(int64(others), "more row"))
	}
	evidence += ", and a cell would add it to them"
	if repeated {
		evidence += ". Those next to them come to the same sum again, so only the longest such list should count"
	}
	return &source.Error{Place: s.window.place(at.spot), Err: &Error{Evidence: evidence, Fix: fix}}
}

// markOf finds what tells the totals from their parts, and returns the hits that have that mark.
// It also says whether one of them has its parts listed in several ways.
func (s *rowSearch) markOf(hits []hit) (_ Fix, marked []hit, repeated bool) {
	hits = slices.Clone(hits)
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.odds(), a.odds()) })
	if fix, ok := s.markingDimension(hits); ok {
		return fix, hits, false
	}
	best := s.bestMark(hits, 0)
	if len(best.hits) == 0 {
		return Fix{}, hits, false
	}
	fix := Fix{Where: best.where, Partial: best.tests > 1 || len(best.hits) == 1 && !best.saysTotal && !best.hits[0].spansFile}
	if !slices.ContainsFunc(best.hits, func(h hit) bool { return !h.spansFile }) {
		return fix, best.hits, false
	}
	// The line must leave out all that is known to count twice: what it lets through may be too little to stop the next run.
	known, leftOut := slices.Clone(best.hits), maps.Clone(best.leftOut)
	leaveOut := func(further []hit) bool {
		next := s.bestMark(further, best.column)
		fix.Partial = fix.Partial || len(next.hits) < len(further)
		if len(next.hits) == 0 {
			return false
		}
		fix.Where += " and " + next.where
		known = append(known, next.hits...)
		maps.Copy(leftOut, next.leftOut)
		return true
	}
	if shorter := s.shorterLists(best.hits, leftOut); len(shorter) > 0 {
		repeated = true
		leaveOut(shorter)
	}
	if fix.Partial { // the mark lists names, and so has missed the totals of a single row
		leaveOut(s.totalsOfOne(best.hits, leftOut))
	}
	const mostLevels = 8
	for range mostLevels {
		if !leaveOut(s.totalsOver(known, leftOut)) {
			break
		}
	}
	return fix, best.hits, repeated
}

// bestMark looks at one column first, which so wins a tie.
func (s *rowSearch) bestMark(hits []hit, first int) (best mark) {
	for i := 0; i < len(s.sheet.columns) && len(hits) > 0; i++ {
		column := (first + i) % len(s.sheet.columns)
		if s.hasAmounts(column, hits[0]) {
			continue
		}
		for _, m := range s.marksIn(column, hits) {
			if m.beats(best) {
				best = m
			}
		}
	}
	return best
}

// hasAmounts reports whether a column is summed, or adds up as that one does. Its numbers would mark the totals in this one file only.
func (s *rowSearch) hasAmounts(column int, h hit) bool {
	found, addsUp := s.sumIn(column, h)
	return hasColumn(s.sample.input.Value.Columns(), s.sheet.columns[column]) || addsUp && found.odds() >= footerOdds
}

// markingDimension finds a flat dimension with one member for all the totals, which
// agree with their parts in all the others.
func (s *rowSearch) markingDimension(hits []hit) (Fix, bool) {
	for e, encoder := range s.cells.encoders {
		member := s.memberOf(hits[0].fact, e)
		marks := func(h hit) bool {
			return s.memberOf(h.fact, e).Code == member.Code && !slices.ContainsFunc(h.run, func(part uint32) bool { return !s.differOnlyIn(e, h.fact, int(part)) })
		}
		if encoder.IsFlat() && !member.IsBlank() && !slices.ContainsFunc(hits, func(h hit) bool { return !marks(h) }) && s.isAlwaysTotal(e, member.Code, hits) {
			return s.fixFor(encoder, member.Code, true), true
		}
	}
	return Fix{}, false
}

// isAlwaysTotal reports whether every fact of another member is a part of some hit, so that the member stands for all its siblings.
func (s *rowSearch) isAlwaysTotal(encoder int, member uint32, hits []hit) bool {
	inRun := map[int]bool{}
	for _, h := range hits {
		for _, part := range h.run {
			inRun[int(part)] = true
		}
	}
	for f := range s.facts {
		if s.memberOf(f, encoder).Code != member && !inRun[f] {
			return false
		}
	}
	return true
}

func (s *rowSearch) differOnlyIn(encoder, total, part int) bool {
	for e := range s.cells.encoders {
		own := s.memberOf(total, e)
		same := own.Code == s.memberOf(part, e).Code
		if e == encoder && same || e != encoder && !same && !own.IsBlank() {
			return false
		}
	}
	return true
}

// A mark is a condition on one column that leaves out some hits, and none of their parts.
type mark struct {
	where   string
	hits    []hit
	column  int
	leftOut map[int]bool // by fact
	// tests counts the condition's comparisons. Of the further rows that it leaves out, some
	// are alike in that they add up too, and others do not.
	tests, alike, others int
	saysTotal            bool
}

// beats prefers the mark that covers the most hits, if that is clearly more: a few may be chance.
func (m mark) beats(other mark) bool {
	switch {
	case 4*len(m.hits) > 5*len(other.hits):
		return true
	case 5*len(m.hits) < 4*len(other.hits) || len(m.hits) == 0:
		return false
	case m.saysTotal != other.saysTotal:
		return m.saysTotal
	}
	return cmp.Or(cmp.Compare(m.tests, other.tests), cmp.Compare(len(other.hits), len(m.hits)), cmp.Compare(m.others-m.alike, other.others-other.alike)) < 0
}

// marksIn tries the likeliest hit's value, the word for total in it, and the values of all the hits.
func (s *rowSearch) marksIn(column int, hits []hit) (marks []mark) {
	const mostValues = 12
	fields := make([]string, len(s.facts))
	for i, f := range s.facts {
		if row := s.sheet.fields(f.spot); row != nil {
			fields[i] = row[column]
		} else if i == hits[0].fact {
			return nil
		}
	}
	name, value := s.sheet.columns[column], fields[hits[0].fact]
	word := text.WordForTotalIn(value)
	try := func(where string, tests int, leavesOut func(string) bool) {
		marks = append(marks, s.newMark(mark{where: where, column: column, tests: tests, saysTotal: word != ""}, fields, hits, leavesOut))
	}
	try(isNone(name, fields, value), 1, func(field string) bool { return field == value })
	if word != "" {
		where := fmt.Sprintf("not contains(%s, %s)", formula.Column(name), literal(word))
		try(where, 1, func(field string) bool { return strings.Contains(field, word) })
	}
	values := map[string]bool{}
	for _, h := range hits {
		values[fields[h.fact]] = true
	}
	if len(values) <= mostValues {
		try(isNone(name, fields, slices.Sorted(maps.Keys(values))...), len(values), func(field string) bool { return values[field] })
	}
	return marks
}

// isNone is the condition that a column has none of some texts, and keeps all its other fields.
func isNone(column string, fields []string, values ...string) string {
	isNot := formula.IsNotText
	if !slices.ContainsFunc(fields, func(field string) bool { return len(field) > len("2024") }) { // then none lies within another
		isNot = formula.IsNot
	}
	tests := make([]string, len(values))
	for i, value := range values {
		tests[i] = isNot(column, value)
	}
	return strings.Join(tests, " and ")
}

// newMark fills in the hits. It has none if the condition would leave out a part of one of them.
func (s *rowSearch) newMark(m mark, fields []string, hits []hit, leavesOut func(string) bool) mark {
	isLeftOut := func(fact int) bool { return leavesOut(fields[fact]) }
	isHit := map[int]bool{}
	for _, h := range hits {
		isHit[h.fact] = true
	}
	for _, h := range hits {
		if !isLeftOut(h.fact) {
			continue
		}
		if slices.ContainsFunc(h.run, func(part uint32) bool { return isLeftOut(int(part)) && !isHit[int(part)] }) {
			return mark{}
		}
		m.hits = append(m.hits, h)
	}
	m.leftOut = map[int]bool{}
	for fact := range fields {
		if isLeftOut(fact) {
			m.leftOut[fact] = true
			m.alike += mem.Bit(!isHit[fact] && s.addsUp[fact])
			m.others += mem.Bit(!isHit[fact] && !s.addsUp[fact])
		}
	}
	return m
}

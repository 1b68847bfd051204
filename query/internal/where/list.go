package where

import (
	"cmp"
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A textSet is some texts, in which (blank) is the empty one.
type textSet struct {
	listed   map[string]bool
	caseless bool
}

func newTextSet(values []string, letterCase implied.Case) textSet {
	s := textSet{map[string]bool{}, letterCase == implied.Fold}
	for _, value := range values {
		s.listed[s.spell(value)] = true
	}
	return s
}

func (s textSet) spell(value string) string {
	if s.caseless {
		value = text.Caseless(value)
	}
	return cmp.Or(value, implied.Blank)
}

func (s textSet) has(value string) bool { return s.listed[s.spell(value)] }

// A textList tests a column against texts, some of which may be years or members.
type textList struct {
	Filter
	column  string
	texts   textSet
	years   []calendar.Period
	members []*memberSet
}

// onTexts prepares a list on a column, over which there may be dimensions.
func onTexts(f Filter, column string, letterCase implied.Case, dimensions []*members.Dimension) (meaning, error) {
	t := &textList{Filter: f, column: column, texts: newTextSet(f.Values, letterCase)}
	others, err := t.addMembers(dimensions)
	m := meaning{test: t, subject: formula.Column(column)}
	if t.members == nil && slices.ContainsFunc(f.Values, isDate) {
		m.test = newDatesAndCodes(f, column, t.texts)
		others = slices.DeleteFunc(others, func(value string) bool { return isDate(value) || isYear(value) })
	}
	for _, value := range others {
		if year, ok := filter.Year(value); ok {
			t.years = append(t.years, year)
		}
	}
	if letterCase == "" {
		m.watched = others
	}
	return m, err
}

// addMembers lets each text stand for what lies under it in any of the dimensions,
// and returns those that are no declared members. To ask for one of these is an
// error if no fact may have it.
func (t *textList) addMembers(dimensions []*members.Dimension) (others []string, err error) {
	others = slices.Clone(t.Values)
	var strict *members.Dimension
	for _, d := range dimensions {
		if d.IsFlat() || d.IsCalendar() || d.IsDateFrame() {
			continue
		}
		known := slices.Clone(t.Values)
		if d.IsDeclared() {
			isMember := func(value string) bool {
				_, err := d.LookUp(d.Declared(), value)
				return err == nil
			}
			known = slices.DeleteFunc(known, func(value string) bool { return !isMember(value) })
			others = slices.DeleteFunc(others, isMember)
		}
		if d.IsDeclared() && d.Unknown == members.Refuse && len(dimensions) == 1 && d.Columns()[0] == t.column {
			strict = d
		}
		if len(known) > 0 {
			set, _ := newMemberSet(d, known)
			t.members = append(t.members, set)
		}
	}
	if strict != nil && !t.Not && len(others) > 0 {
		_, err = strict.LookUp(strict.Declared(), others[0])
	}
	return others, err
}

func (t *textList) holds(value string, fault error) (bool, error) {
	if t.texts.has(value) || slices.ContainsFunc(t.members, func(s *memberSet) bool { return s.hasValue(value) }) {
		return true, fault
	}
	if t.years == nil {
		return false, fault
	}
	year, isDate, err := filter.YearOf(t.column, value)
	return isDate && slices.Contains(t.years, year), cmp.Or(fault, err)
}

func (t *textList) isPlain() bool {
	return t.column == t.Name && t.members == nil && !t.texts.caseless && !t.texts.has("")
}

func (t *textList) asTest() formula.Test {
	return formula.Test{Reads: formula.Text, ByYear: t.years != nil, Holds: t.holds}
}

func (t *textList) start(p *pass.Pass, s *Selector) {
	need := p.Request.Need(t.column, source.Text)
	s.testTexts(p, need, t.Not, t.holds).byYear = t.years != nil
	// A source knows neither members nor (blank), and must keep the rows that a
	// negated list rejects, since they show that its texts occur.
	if t.Not || t.members != nil || len(t.Values) == 0 || slices.ContainsFunc(t.Values, looksBlank) {
		return
	}
	hint := source.Condition{Need: need}
	for _, value := range t.Values {
		hint.Values = append(hint.Values, filter.Text{Value: value, Alone: len(t.Values) == 1}.Kept()...)
	}
	s.Hints = append(s.Hints, hint)
}

func looksBlank(value string) bool { return filter.Look(value) == implied.Blank }

package where

import (
	"cmp"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A periodList tests a column of dates against periods.
type periodList struct {
	Filter
	dates filter.Dates
	// codes are listed texts that may be no dates, (blank) among them.
	codes textSet
	// shape knows the words for a total, which are listed if root is.
	shape implied.Shape
	root  bool
}

// isDate is true for 2024-03-31, 2024-03, 2024-W05 and 2024-Q1. A year may also be a number.
func isDate(value string) bool {
	_, unit, ok := calendar.Parse(value)
	return ok && unit != calendar.Years
}

func isYear(value string) bool {
	_, ok := filter.Year(value)
	return ok
}

func emptyPeriodList(f Filter, column string, shape implied.Shape) *periodList {
	return &periodList{Filter: f, dates: filter.Dates{Calendar: shape.Periods(), Column: column, Filter: f.String()}, shape: shape, codes: newTextSet(f.Values, "")}
}

func onCalendar(f Filter, d *members.Dimension) (m meaning, err error) {
	column := d.Columns()[0]
	m.subject = formula.Column(column)
	if f.isRange() {
		m.test, err = newPeriodRange(f, column, d.Shape)
	} else {
		m.test, err = newPeriodList(f, column, d.Shape)
	}
	return m, err
}

func newPeriodList(f Filter, column string, shape implied.Shape) (test, error) {
	t := emptyPeriodList(f, column, shape)
	for _, value := range f.Values {
		switch value {
		case implied.Blank, "":
		case shape.Root():
			t.dates.Periods = append(t.dates.Periods, calendar.Always)
			t.root = true
		default:
			period, err := periodNamed(value, shape)
			if err != nil {
				return nil, err
			}
			t.dates.Periods = append(t.dates.Periods, period)
		}
	}
	return t, nil
}

// newPeriodRange takes the days from one period to another.
func newPeriodRange(f Filter, column string, shape implied.Shape) (test, error) {
	from, fromErr := periodNamed(f.Min, shape)
	to, toErr := periodNamed(f.Max, shape)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	if from.First > to.Last {
		return nil, errBackwards(f)
	}
	t := emptyPeriodList(f, column, shape)
	t.dates.Periods = []calendar.Period{{First: from.First, Last: to.Last}}
	return t, nil
}

// periodNamed reads a period of the calendar. Even beside fiscal years, 2026 and
// 2026-Q1 start in January. No name at all is an open bound.
func periodNamed(name string, shape implied.Shape) (calendar.Period, error) {
	if name == "" {
		return calendar.Always, nil
	}
	if days, _, ok := shape.Periods().ParseDate(respelled(name)); ok {
		return days, nil
	}
	return members.PeriodNamed(name, shape)
}

// respelled gives 2024Q1 and 202403 the names that they have as the dates of facts.
func respelled(value string) string {
	date, err := new(source.Notation).ParseDate("", value)
	if err != nil || strings.Contains(value, "/") { // 2011/12 may be a fiscal year
		return value
	}
	return date
}

// newDatesAndCodes tests a column against a list with a date in it. The column and
// the list may also hold codes, as 2011-12 has 2012-13 after it.
func newDatesAndCodes(f Filter, column string, codes textSet) test {
	t := emptyPeriodList(f, column, implied.Shape{})
	t.codes = codes
	t.dates.Codes = true
	for _, value := range f.Values {
		value = respelled(value)
		if isDate(value) || isYear(value) {
			days, _, _ := calendar.Parse(value)
			t.dates.Periods = append(t.dates.Periods, days)
		}
	}
	return t
}

func (t *periodList) holds(value string, fault error) (bool, error) {
	switch {
	case value == "":
		return t.root || t.codes.has(value), nil
	case fault != nil && t.codes.has(value):
		return true, nil
	case fault != nil && t.shape.IsTotal(value):
		return t.root, nil
	}
	return t.dates.Hold(value, fault)
}

func (t *periodList) isPlain() bool { return t.dates.Column == t.Name && isDate(t.Values[0]) }

func (t *periodList) asTest() formula.Test { return formula.Test{Reads: formula.Date, Holds: t.holds} }

func (t *periodList) start(p *pass.Pass, s *Selector) {
	need, periods := p.Request.Need(t.dates.Column, source.Date), t.dates.Periods
	if slices.ContainsFunc(periods, calendar.Period.CutsMonth) {
		p.NeedDays(need)
	}
	s.testTexts(p, need, t.Not, t.holds)
	if t.Not || t.root || t.codes.has("") || len(periods) == 0 {
		return
	}
	span := periods[0]
	for _, period := range periods {
		span = span.Span(period)
	}
	s.Hints = append(s.Hints, source.Condition{Need: need, Min: span.First.String(), Max: span.Last.String()})
}

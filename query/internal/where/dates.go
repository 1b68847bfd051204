package where

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A periodList tests a column of dates against periods.
type periodList struct {
	Filter
	column  string
	periods []calendar.Period
	// blank and root say that the list has (blank), and the calendar's root.
	blank, root bool
	shape       implied.Shape
}

// isDate is true for a day such as 2024-03-31 and a month such as 2024-03.
func isDate(value string) bool {
	_, unit, ok := calendar.Parse(value)
	return ok && (unit == calendar.Months || unit == calendar.Days)
}

func newPeriodList(f Filter, column string, shape implied.Shape) (test, error) {
	t := &periodList{Filter: f, column: column, shape: shape}
	for _, value := range f.Values {
		switch value {
		case shape.Root():
			t.periods = append(t.periods, calendar.Always)
			t.blank, t.root = true, true
		case implied.Blank, "":
			t.blank = true
		default:
			period, err := members.PeriodNamed(value, shape)
			if err != nil {
				return nil, err
			}
			t.periods = append(t.periods, period)
		}
	}
	return t, nil
}

// newPeriodRange takes the days from one period to another.
func newPeriodRange(f Filter, column string, shape implied.Shape) (test, error) {
	from, fromErr := periodOrAlways(f.Min, shape)
	to, toErr := periodOrAlways(f.Max, shape)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	if from.First > to.Last {
		return nil, errBackwards(f)
	}
	return &periodList{Filter: f, column: column, periods: []calendar.Period{{First: from.First, Last: to.Last}}, shape: shape}, nil
}

func periodOrAlways(bound string, shape implied.Shape) (calendar.Period, error) {
	if bound == "" {
		return calendar.Always, nil
	}
	return members.PeriodNamed(bound, shape)
}

func (t *periodList) start(p *pass.Pass, s *Selector) {
	t.startWith(p, s, func(value string, fault error) (bool, error) {
		if t.shape.IsTotal(value) {
			return t.root != t.Not, nil
		}
		return false, fault
	})
}

// startWith leaves the values that are no dates to another judge.
func (t *periodList) startWith(p *pass.Pass, s *Selector, others judge) {
	need := p.Request.Need(t.column, source.Date)
	if slices.ContainsFunc(t.periods, calendar.Period.CutsMonth) {
		p.NeedDays(need)
	}
	s.testTexts(p, need, func(value string, fault error) (bool, error) {
		if fault != nil {
			return others(value, fault)
		}
		return t.judgeDate(value)
	})
	if t.Not || t.blank || len(t.periods) == 0 {
		return
	}
	span := t.periods[0]
	for _, period := range t.periods {
		span = span.Span(period)
	}
	s.Hints = append(s.Hints, source.Condition{Need: need, Min: span.First.String(), Max: span.Last.String()})
}

// judgeDate refuses a fact that may or may not be meant: one dated 2024-03, where
// the filter asks for the days from 2024-03-15 on.
func (t *periodList) judgeDate(value string) (bool, error) {
	if value == "" {
		return t.blank != t.Not, nil
	}
	days, _, _ := calendar.Parse(value)
	switch {
	case slices.ContainsFunc(t.periods, func(p calendar.Period) bool { return p.Contains(days) }):
		return !t.Not, nil
	case slices.ContainsFunc(t.periods, days.Overlaps):
		return false, &source.ValueError{Column: t.column, Value: value, Problem: "lies only partly where " + t.String()}
	}
	return t.Not, nil
}

// datesAndCodes tests a column against a list with a day or a month in it. The
// column and the list may also hold codes, as 2011-12 has 2012-13 after it.
type datesAndCodes struct {
	dates      periodList
	codes      Filter
	letterCase implied.Case
}

func newDatesAndCodes(f Filter, column string, letterCase implied.Case) test {
	t := &datesAndCodes{periodList{Filter: f, column: column}, Filter{Name: f.Name, At: f.At}, letterCase}
	for _, value := range f.Values {
		if period, unit, ok := calendar.Parse(value); ok && unit != calendar.Quarters {
			t.dates.periods = append(t.dates.periods, period)
		}
		t.dates.blank = t.dates.blank || value == "" || value == implied.Blank
		if !isDate(value) {
			t.codes.Values = append(t.codes.Values, value)
		}
	}
	return t
}

func (t *datesAndCodes) start(p *pass.Pass, s *Selector) {
	// A list such as 4711-05 is of part numbers, whose column need not hold dates.
	modern := calendar.Period{First: calendar.Date(1800, time.January, 1), Last: calendar.Date(2199, time.December, 31)}
	meansDates := slices.ContainsFunc(t.dates.periods, modern.Overlaps)
	list := s.newList(t.codes, t.letterCase)
	t.dates.startWith(p, s, func(value string, fault error) (bool, error) {
		listed := list.has(value)
		if listed || !meansDates || len(value) <= len("2012-13") || !strings.ContainsAny(value, "0123456789") {
			return listed != t.dates.Not, nil
		}
		return false, fault
	})
}

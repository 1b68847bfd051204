package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A period is the days from first to last. As ISO dates, they compare as text.
type period struct{ first, last string }

const lastDay = "9999-12-31"

func (p period) cutsMonth() bool {
	lastMonth, _ := datePeriod(p.last[:min(len(p.last), len("2024-03"))])
	return p.first != "" && !strings.HasSuffix(p.first, "-01") || p.last != lastMonth.last
}

// isDate is true for a day such as 2024-03-31 and a month such as 2024-03.
func isDate(value string) bool {
	_, ok := datePeriod(value)
	return ok && len(value) > len("2024")
}

// datePeriod reads a day, a month or a year.
func datePeriod(value string) (period, bool) {
	length, known := map[int][3]int{4: {1, 0, 0}, 7: {0, 1, 0}, 10: {0, 0, 1}}[len(value)]
	if !known {
		return period{}, false
	}
	start, err := time.Parse(time.DateOnly[:len(value)], value)
	return period{start.Format(time.DateOnly), start.AddDate(length[0], length[1], length[2]-1).Format(time.DateOnly)}, err == nil
}

// calendarPeriod reads the id of a year, quarter, month or day of a calendar.
func calendarPeriod(id string, calendar implied.Shape) (period, error) {
	if isDate(id) {
		p, _ := datePeriod(id)
		return p, nil
	}
	calendar.Calendar = []string{"year", "quarter"}
	var p period
	january, err := time.Parse("2006", id[:min(len(id), 4)])
	for months := 0; months < 24 && err == nil; months++ {
		month := january.AddDate(0, months, 0).Format("2006-01")
		if path, _, _ := calendar.Path([]string{month}); slices.Contains(path, id) {
			days, _ := datePeriod(month)
			p = period{cmp.Or(p.first, days.first), days.last}
		}
	}
	if p.first == "" {
		examples, _, _ := calendar.Path([]string{"2024-12"})
		return p, fmt.Errorf("%s is no period such as %s, 2024-12 or 2024-12-31", text.Quote(id), strings.Join(examples, ", "))
	}
	return p, nil
}

// addPeriods tests a column of dates against a list of periods.
func (v *sieve) addPeriods(s *scan, f Filter, column string, calendar implied.Shape) error {
	var periods []period
	for _, value := range f.Values {
		switch value {
		case calendar.Root():
			periods = append(periods, period{"", lastDay})
		case implied.Blank, "":
			periods = append(periods, period{})
		default:
			p, err := calendarPeriod(value, calendar)
			if err != nil {
				return err
			}
			periods = append(periods, p)
		}
	}
	v.addDates(s, f, column, periods, onlyTotals(f, calendar, slices.Contains(f.Values, calendar.Root())))
	return nil
}

// addDatesAndCodes tests a column against a list with a day or a month in it. The
// column and the list may also hold codes, as 2011-12 has 2012-13 after it.
func (v *sieve) addDatesAndCodes(s *scan, f Filter, column string, shape implied.Shape) {
	var periods []period
	codes := Filter{Name: f.Name, At: f.At}
	for _, value := range f.Values {
		if p, ok := datePeriod(value); ok {
			periods = append(periods, p)
		} else if value == "" || value == implied.Blank {
			periods = append(periods, period{})
		}
		if !isDate(value) {
			codes.Values = append(codes.Values, value)
		}
	}
	// A list such as 4711-05 is of part numbers, whose column need not hold dates.
	recent := slices.ContainsFunc(periods, func(p period) bool { return "1800" < p.first && p.first < "2200" })
	w := v.watch(codes, shape.Case)
	v.addDates(s, f, column, periods, func(value string, fault error) (bool, error) {
		listed := w.has(value)
		if listed || !recent || len(value) <= len("2012-13") || !strings.ContainsAny(value, "0123456789") {
			return listed != f.Not, nil
		}
		return false, fault
	})
}

// addPeriodRange tests a column of dates against the days from one period to another.
func (v *sieve) addPeriodRange(s *scan, f Filter, column string, calendar implied.Shape) error {
	from, fromErr := calendarPeriod(cmp.Or(f.Min, "0000-01-01"), calendar)
	to, toErr := calendarPeriod(cmp.Or(f.Max, lastDay), calendar)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if from.first > to.last {
		return errBackwards(f)
	}
	v.addDates(s, f, column, []period{{from.first, to.last}}, onlyTotals(f, calendar, false))
	return nil
}

// onlyTotals judges what is no date: a word for a total is listed or not, and all else is in doubt.
func onlyTotals(f Filter, calendar implied.Shape, listed bool) judge {
	return func(value string, fault error) (bool, error) {
		if calendar.IsTotal(value) {
			return listed != f.Not, nil
		}
		return false, fault
	}
}

// addDates tests a column against periods, and leaves the values that are no dates to others.
func (v *sieve) addDates(s *scan, f Filter, column string, periods []period, others judge) {
	need := s.request.Need(column, source.Date)
	if slices.ContainsFunc(periods, period.cutsMonth) {
		s.byDay[need] = true
	}
	v.tests = append(v.tests, newTextTest(s, need, func(value string, fault error) (bool, error) {
		if fault != nil {
			return others(value, fault)
		}
		var days period
		if value != "" {
			days, _ = datePeriod(value)
		}
		if slices.ContainsFunc(periods, func(p period) bool { return p.first <= days.first && days.last <= p.last }) {
			return !f.Not, nil
		}
		if value != "" && slices.ContainsFunc(periods, func(p period) bool { return p.first <= days.last && days.first <= p.last }) {
			return false, &source.ValueError{Column: column, Value: value, Problem: "lies only partly where " + f.String()}
		}
		return f.Not, nil
	}))
	if !f.Not && len(periods) > 0 {
		hint := source.Condition{Need: need, Min: lastDay}
		for _, p := range periods {
			hint.Min, hint.Max = min(hint.Min, p.first), max(hint.Max, p.last)
		}
		if hint.Min != "" {
			v.conditions = append(v.conditions, hint)
		}
	}
}

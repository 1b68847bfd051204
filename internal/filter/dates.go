package filter

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/source"
)

// Dates are the days that a filter selects in a column that is read as dates.
type Dates struct {
	Periods []calendar.Period
	// Calendar says which days a value such as 2026 has.
	Calendar calendar.Calendar
	// Codes lets the column hold texts that are no dates, as the school year
	// 2012-13 stands beside 2011-12. They lie in no period.
	Codes bool
	// Column and Filter are for errors.
	Column, Filter string
}

// Hold reports whether all of a value's days are selected. An empty value has none.
// If only some are, as those of 2026-03 by "up to 2026-03-15", that is an error.
//
// The fault is the source's, for a value that it could not read. It stands, unless
// the value is a code.
func (d Dates) Hold(value string, fault error) (bool, error) {
	days, unit, isPeriod := d.Calendar.ParseDate(strings.ToUpper(value))
	switch {
	case isPeriod && slices.Contains(d.Periods, days):
		return true, nil
	case fault != nil:
		if d.isCode(value) {
			return false, nil
		}
		return false, fault
	case value == "":
		return false, nil
	case slices.ContainsFunc(d.Periods, func(p calendar.Period) bool { return p.Contains(days) }):
		return true, nil
	case !slices.ContainsFunc(d.Periods, days.Overlaps):
		return false, nil
	case d.Codes && unit <= calendar.Quarters: // the row for 2026 is not one of those for 2026-03
		return false, nil
	}
	return false, &source.ValueError{Column: d.Column, Value: value, Problem: "lies only partly where " + d.Filter}
}

// isCode takes a longer text with digits for a mistyped date, unless the filter's
// own dates are no such thing. 2021-W53 is a week by other rules than ISO's.
func (d Dates) isCode(value string) bool {
	isWeek := len(value) == len("2021-W53") && strings.Contains(value, "-W")
	return d.Codes && (len(value) <= len("2012-13") || isWeek || !hasDigit(value) || !slices.ContainsFunc(d.Periods, calendar.Recent.Overlaps))
}

// Year returns the days of a filter's text that may be a year. Since 2026 may also
// be a code or a number, its column is read as text, and tested with [YearOf].
func Year(value string) (calendar.Period, bool) {
	days, unit, ok := calendar.Parse(value)
	return days, ok && unit == calendar.Years && calendar.Recent.Contains(days)
}

var dayShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4})$`)
})

// YearOf returns the year in which a column's text lies, if that is a date, a week,
// a month or a quarter. The year of 01/02/2026 does not depend on which part is the day.
// A day that does not exist, such as 2026-02-30, is an error.
func YearOf(column, value string) (year calendar.Period, isDate bool, err error) {
	if len(value) < len("1/2026") || !hasDigit(value) || isNumeral(value) {
		return year, false, nil
	}
	days, _, isDate := calendar.Parse(value)
	if !isDate {
		order, exists := source.OrderOf(value)
		if !exists && !dayShape().MatchString(calendar.CutTime(value)) {
			return year, false, nil
		}
		if order == source.UnknownOrder {
			order = source.DayFirst
		}
		date, err := (&source.Notation{Order: order}).ParseDate(column, value)
		if err != nil {
			return year, false, err
		}
		days, _, isDate = calendar.Parse(date)
	}
	middle := days.First + (days.Last-days.First)/2 // a week is in the year of its Thursday
	return calendar.ISO.Period(calendar.Years, middle), isDate, nil
}

// InZone returns what to give [YearOf] for a text of a source: the text, unless the
// source's time zone moves it into another year. In Berlin, 2024-12-31T23:30:00Z gives 2025-01-01.
func InZone(value string, notation *source.Notation) string {
	if notation.Location() == nil || calendar.CutTime(value) == value {
		return value
	}
	written, isDate, _ := YearOf("", value)
	moved, err := notation.ParseDate("", value)
	days, _, _ := calendar.Parse(moved)
	if !isDate || err != nil || written.Contains(days) {
		return value
	}
	return moved
}

// isNumeral is true for 123456, and for 2000.10, which is likelier an account than a month.
func isNumeral(s string) bool {
	if s[4] == '.' {
		return isDigits(s[:4]) && isDigits(s[5:])
	}
	return isDigits(s) && len(s) != len("20260331")
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func isDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

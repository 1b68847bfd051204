package calendar

import (
	"fmt"
	"strings"
	"time"
)

// A Unit is a kind of period. A coarser unit is less than a finer one.
type Unit uint8

// The units.
const (
	Years Unit = iota
	Quarters
	Months
	Weeks
	Days
)

// UnitNames has the word that a job uses for each unit.
var UnitNames = []string{Years: "year", Quarters: "quarter", Months: "month", Weeks: "week", Days: "day"}

func (u Unit) String() string { return UnitNames[u] }

// A Calendar divides the days into periods, and names them.
type Calendar struct {
	// YearStarts is the first month of a year, where 0 is January too. From
	// April, 2026-03-31 lies in the year 2025/26, and in its quarter 2025/26-Q4.
	YearStarts time.Month
	// Weekly makes the years ISO years, which consist of whole weeks. Such a calendar
	// has no quarters or months, and no YearStarts.
	Weekly bool
}

// ISO is the calendar whose years start in January.
var ISO Calendar

// IsFiscal reports whether the years start in another month than January.
func (c Calendar) IsFiscal() bool { return c.YearStarts > time.January }

func (c Calendar) firstMonth() time.Month { return max(c.YearStarts, time.January) }

// locate returns the year in which a day's own year starts, and the whole months since then.
func (c Calendar) locate(d Day) (year int, months time.Month) {
	year, month, _ := d.Date()
	if month < c.firstMonth() {
		return year - 1, month + 12 - c.firstMonth()
	}
	return year, month - c.firstMonth()
}

// Period returns the year, quarter, month, week or day that holds d.
func (c Calendar) Period(unit Unit, d Day) Period {
	switch {
	case unit == Days:
		return Period{d, d}
	case unit == Weeks:
		return weekOf(d)
	case unit == Years && c.Weekly:
		year, _ := d.Week()
		return yearOfWeeks(year)
	}
	length := [...]time.Month{Years: 12, Quarters: 3, Months: 1}[unit]
	year, months := c.locate(d)
	start := c.firstMonth() + months/length*length
	return Period{Date(year, start, 1), Date(year, start+length, 1) - 1}
}

// Name returns the name of the year, quarter, month, week or day that holds d.
func (c Calendar) Name(unit Unit, d Day) string {
	switch unit {
	case Days:
		return d.String()
	case Weeks:
		return weekName(d)
	case Months:
		return d.midnight().Format("2006-01")
	}
	year, months := c.locate(d)
	if unit == Years && c.Weekly {
		year, _ = d.Week()
	}
	name := fmt.Sprintf("%04d", year)
	if c.IsFiscal() {
		name += fmt.Sprintf("/%02d", (year+1)%100)
	}
	if unit == Quarters {
		name += fmt.Sprintf("-Q%d", months/3+1)
	}
	return name
}

// Parse reads just the names that [Calendar.Name] gives. So a fiscal calendar
// knows 2025/26-Q4 and 2026-03, but not 2026-Q1.
func (c Calendar) Parse(name string) (p Period, unit Unit, ok bool) {
	year, rest, ok := cutNumber(name, "", 4)
	if !ok {
		return Period{}, 0, false
	}
	if month, rest, ok := cutNumber(rest, "-", 2); ok {
		return parseInMonth(year, time.Month(month), rest)
	}
	if number, rest, ok := cutNumber(rest, "-W", 2); ok {
		week, exists := Week(year, number)
		if !exists || rest != "" {
			return Period{}, 0, false
		}
		return week, Weeks, true
	}
	if c.Weekly && rest == "" {
		return yearOfWeeks(year), Years, true
	}
	if c.IsFiscal() {
		var next int
		next, rest, ok = cutNumber(rest, "/", 2)
		if !ok || next != (year+1)%100 {
			return Period{}, 0, false
		}
	}
	if rest == "" {
		return c.Period(Years, Date(year, c.firstMonth(), 1)), Years, true
	}
	quarter, rest, ok := cutNumber(rest, "-Q", 1)
	if !ok || rest != "" || quarter < 1 || quarter > 4 {
		return Period{}, 0, false
	}
	return c.Period(Quarters, Date(year, c.firstMonth()+3*time.Month(quarter-1), 1)), Quarters, true
}

// ParseDate reads a period as facts and filters name it. 2026 and 2026-Q1 are never
// fiscal, but among weeks 2026 is the ISO year.
func (c Calendar) ParseDate(name string) (p Period, unit Unit, ok bool) {
	return Calendar{Weekly: c.Weekly}.Parse(name)
}

// Parse reads 2026, 2026-Q1, 2026-03, 2026-W14 or 2026-03-31, in the [ISO] calendar.
func Parse(name string) (p Period, unit Unit, ok bool) { return ISO.Parse(name) }

// parseInMonth reads what follows the name of a month: nothing, or a day.
func parseInMonth(year int, month time.Month, rest string) (p Period, unit Unit, ok bool) {
	if month < time.January || month > time.December {
		return Period{}, 0, false
	}
	whole := Period{Date(year, month, 1), Date(year, month+1, 1) - 1}
	if rest == "" {
		return whole, Months, true
	}
	number, rest, ok := cutNumber(rest, "-", 2)
	day := whole.First + Day(number-1)
	if !ok || rest != "" || day < whole.First || day > whole.Last {
		return Period{}, 0, false
	}
	return Period{day, day}, Days, true
}

// cutNumber takes a mark, and then so many digits, off the start of a text.
func cutNumber(text, mark string, digits int) (number int, rest string, ok bool) {
	text, ok = strings.CutPrefix(text, mark)
	if !ok || len(text) < digits {
		return 0, "", false
	}
	for _, digit := range []byte(text[:digits]) {
		if digit < '0' || digit > '9' {
			return 0, "", false
		}
		number = 10*number + int(digit-'0')
	}
	return number, text[digits:], true
}

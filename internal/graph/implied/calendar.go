package implied

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/marrow-olap/marrow/internal/advice"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/text"
)

func (s Shape) validateCalendar() error {
	for i, period := range s.Calendar {
		if !slices.Contains(calendar.UnitNames, period) {
			return fmt.Errorf("a calendar has year, quarter, month, week and day, but no %s%s",
				text.Quote(period), text.Suggest(period, slices.Values(calendar.UnitNames)))
		}
		if slices.Contains(s.Calendar[:i], period) {
			return fmt.Errorf("the calendar has %s twice", period)
		}
	}
	if s.Has(calendar.Weeks) && (s.Has(calendar.Quarters) || s.Has(calendar.Months)) {
		return errors.New("a week may lie in two months, so a calendar with weeks has no quarters or months; declare a second dimension for those")
	}
	if s.Has(calendar.Weeks) && s.Periods().IsFiscal() {
		return advice.Errorf("weeks lie in ISO years, so they do not go with %v", advice.Key("year_starts"))
	}
	if s.YearStarts != 0 && len(s.Calendar) == 0 {
		return advice.Errorf("%v needs a calendar", advice.Key("year_starts"))
	}
	if s.YearStarts < 0 || s.YearStarts > 12 {
		return advice.Errorf("%v must be a month from 1 to 12, not %d", advice.Key("year_starts"), s.YearStarts)
	}
	return nil
}

// Periods returns the calendar that names the dimension's years and quarters.
func (s Shape) Periods() calendar.Calendar {
	return calendar.Calendar{YearStarts: time.Month(s.YearStarts), Weekly: s.Has(calendar.Weeks)}
}

// Has reports whether the calendar has periods of a unit.
func (s Shape) Has(unit calendar.Unit) bool { return slices.Contains(s.Calendar, unit.String()) }

// calendarPath returns the periods of the calendar that hold all the days of a date.
// The path of a month among days ends early, at that month.
func (s Shape) calendarPath(value string) ([]string, error) {
	c := s.Periods()
	days, given, ok := c.ParseDate(value)
	if !ok {
		return nil, fmt.Errorf("%s is not a date such as 2024-03-31 or 2024-03", text.Quote(value))
	}
	if given == calendar.Years && c.IsFiscal() {
		return nil, advice.Errorf("the year %s lies in two fiscal years; give a month or a day, or leave out %v", value, advice.Key("year_starts"))
	}
	var path []string
	for unit := range calendar.Days + 1 {
		switch {
		case !s.Has(unit):
		case c.Period(unit, days.First).Contains(days):
			path = append(path, c.Name(unit, days.First))
		case unit <= given:
			return nil, fmt.Errorf("%s lies in both %s and %s; %s", text.Quote(value), c.Name(unit, days.First), c.Name(unit, days.Last), s.adviceOn(given))
		case !s.Has(given):
			return nil, fmt.Errorf("%s names no %s; %s", text.Quote(value), unit, s.adviceOn(given))
		}
	}
	return path, nil
}

// adviceOn says how a calendar can take the dates of a unit that do not fit it.
func (s Shape) adviceOn(given calendar.Unit) string {
	switch {
	case given == calendar.Weeks:
		return "weeks need a calendar such as [year, week]"
	case s.Has(calendar.Weeks) && given != calendar.Years:
		return fmt.Sprintf("%ss need a calendar such as [year, %[1]s]", given)
	case s.Has(given):
		return "the quarters of facts start in January, April, July and October"
	}
	return fmt.Sprintf("add %s to the calendar", given)
}

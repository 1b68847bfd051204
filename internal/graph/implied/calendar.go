package implied

import (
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
			return fmt.Errorf("a calendar has year, quarter, month and day, but no %s%s",
				text.Quote(period), text.Suggest(period, slices.Values(calendar.UnitNames)))
		}
		if slices.Contains(s.Calendar[:i], period) {
			return fmt.Errorf("the calendar has %s twice", period)
		}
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
	return calendar.Calendar{YearStarts: time.Month(s.YearStarts)}
}

// calendarPath returns the periods of the calendar that hold a day, a month or a year.
func (s Shape) calendarPath(value string) ([]string, error) {
	days, given, ok := calendar.Parse(value)
	if !ok || given == calendar.Quarters {
		return nil, fmt.Errorf("%s is not a date such as 2024-03-31 or 2024-03", text.Quote(value))
	}
	if given == calendar.Years && s.Periods().IsFiscal() {
		return nil, advice.Errorf("the year %s lies in two fiscal years; give a month or a day, or leave out %v", value, advice.Key("year_starts"))
	}
	var path []string
	for unit := range calendar.Days + 1 {
		switch {
		case !slices.Contains(s.Calendar, unit.String()):
		case unit <= given:
			path = append(path, s.Periods().Name(unit, days.First))
		case !slices.Contains(s.Calendar, given.String()):
			return nil, fmt.Errorf("%s names no %s; add %s to the calendar", text.Quote(value), unit, given)
		}
	}
	return path, nil
}

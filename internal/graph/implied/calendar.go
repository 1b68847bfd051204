package implied

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/marrow-olap/marrow/internal/text"
)

var periods = []string{"year", "quarter", "month", "day"}

func (s Shape) validateCalendar() error {
	for i, period := range s.Calendar {
		if !slices.Contains(periods, period) {
			return fmt.Errorf("a calendar has year, quarter, month and day, but no %s%s",
				text.Quote(period), text.Suggest(period, slices.Values(periods)))
		}
		if slices.Contains(s.Calendar[:i], period) {
			return fmt.Errorf("the calendar has %s twice", period)
		}
	}
	if s.YearStarts != 0 && len(s.Calendar) == 0 {
		return errors.New("year_starts needs a calendar")
	}
	if s.YearStarts < 0 || s.YearStarts > 12 {
		return fmt.Errorf("year_starts must be a month from 1 to 12, not %d", s.YearStarts)
	}
	return nil
}

// calendarPath returns the periods of the calendar that hold a day, a month or a year.
func (s Shape) calendarPath(value string) ([]string, error) {
	layout := time.DateOnly[:min(len(value), len(time.DateOnly))]
	given := map[string]string{"2006": "year", "2006-01": "month", time.DateOnly: "day"}[layout]
	date, err := time.Parse(layout, value)
	if err != nil || given == "" {
		return nil, fmt.Errorf("%s is not a date such as 2024-03-31 or 2024-03", text.Quote(value))
	}
	if given == "year" && s.YearStarts > 1 {
		return nil, fmt.Errorf("the year %s lies in two fiscal years; give a month or a day, or leave out year_starts", value)
	}
	shifted := time.Date(date.Year(), date.Month()-time.Month(max(s.YearStarts-1, 0)), 1, 0, 0, 0, 0, time.UTC)
	year := shifted.Format("2006")
	if s.YearStarts > 1 {
		year += fmt.Sprintf("/%02d", (shifted.Year()+1)%100)
	}
	ids := []string{year, fmt.Sprintf("%s-Q%d", year, (shifted.Month()+2)/3), date.Format("2006-01"), value}
	var path []string
	known := slices.Index(periods, given)
	for i, period := range periods {
		switch {
		case !slices.Contains(s.Calendar, period):
		case i <= known:
			path = append(path, ids[i])
		case !slices.Contains(s.Calendar, given):
			return nil, fmt.Errorf("%s names no %s; add %s to the calendar", text.Quote(value), period, given)
		}
	}
	return path, nil
}

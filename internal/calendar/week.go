package calendar

import (
	"fmt"
	"time"
)

// Week returns an ISO week, from Monday to Sunday. Week 1 is the one that holds
// the 4th of January, so 2025-W01 starts on 2024-12-30. It reports false for a
// number that the year lacks, as most lack 53.
func Week(year, number int) (Period, bool) {
	week := weekOf(Date(year, time.January, 4) + Day(7*(number-1)))
	inYear, _ := week.First.Week()
	return week, inYear == year
}

// Week returns the ISO year and the number of the day's week.
func (d Day) Week() (year, number int) { return d.midnight().ISOWeek() }

func weekOf(d Day) Period {
	monday := d - Day(d.midnight().Weekday()+6)%7
	return Period{monday, monday + 6}
}

// yearOfWeeks returns the 52 or 53 weeks of an ISO year.
func yearOfWeeks(year int) Period {
	first, _ := Week(year, 1)
	next, _ := Week(year+1, 1)
	return Period{first.First, next.First - 1}
}

func weekName(d Day) string {
	year, number := d.Week()
	return fmt.Sprintf("%04d-W%02d", year, number)
}

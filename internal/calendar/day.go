// Package calendar counts days, and names the periods that they make up.
//
// A [Day] is a number, so days compare, subtract and index as integers do. A
// [Period] is a run of days. [Parse] reads the ISO names 2026, 2026-Q1, 2026-03,
// 2026-W14 and 2026-03-31, and a [Calendar] does the same for years that start in another month.
//
// How people spell dates in files is the business of package source.
package calendar

import "time"

// A Day counts from 1970-01-01, as the dates of Parquet and Arrow do.
type Day int32

// The first and the last day whose year has four digits.
const (
	FirstDay Day = -719528 // 0000-01-01
	LastDay  Day = 2932896 // 9999-12-31
)

const secondsPerDay = 24 * 60 * 60

// Date returns a day. As with [time.Date], month 13 is January of the next year.
func Date(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// DayOf returns the day that the clock of t's own zone shows.
func DayOf(t time.Time) Day { return Date(t.Date()) }

// Date returns the day's year, its month, and its number in the month.
func (d Day) Date() (year int, month time.Month, day int) { return d.midnight().Date() }

// String gives the form 2026-03-31.
func (d Day) String() string { return d.midnight().Format(time.DateOnly) }

func (d Day) midnight() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

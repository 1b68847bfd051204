package calendar

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Set is days, as periods in order that neither overlap nor touch.
type Set []Period

// SetOf returns the days of some periods. One that ends before it starts has none.
func SetOf(periods ...Period) (s Set) {
	for _, p := range slices.SortedFunc(slices.Values(periods), func(a, b Period) int { return cmp.Compare(a.First, b.First) }) {
		switch last := len(s) - 1; {
		case p.First > p.Last:
		case last >= 0 && p.First <= s[last].Last+1:
			s[last].Last = max(s[last].Last, p.Last)
		default:
			s = append(s, p)
		}
	}
	return s
}

// Span is the period from the first day to the last, of a set that has any.
func (s Set) Span() Period { return Period{s[0].First, s[len(s)-1].Last} }

// Contains reports whether all the days of p are in the set.
func (s Set) Contains(p Period) bool {
	at, found := slices.BinarySearchFunc(s, p, Period.Compare)
	return found && s[at].Contains(p)
}

// And returns the days that are in both sets.
func (s Set) And(other Set) (both Set) {
	for len(s) > 0 && len(other) > 0 {
		if s[0].Overlaps(other[0]) {
			both = append(both, Period{max(s[0].First, other[0].First), min(s[0].Last, other[0].Last)})
		}
		if s[0].Last < other[0].Last {
			s = s[1:]
		} else {
			other = other[1:]
		}
	}
	return both
}

// Not returns all the other days.
func (s Set) Not() Set {
	gaps := []Period{Always}
	for _, p := range s {
		gaps[len(gaps)-1].Last = p.First - 1
		gaps = append(gaps, Period{p.Last + 1, LastDay})
	}
	return SetOf(gaps...)
}

func (s Set) String() string {
	var parts []string
	for _, p := range s {
		parts = append(parts, p.First.String()+" to "+p.Last.String())
	}
	return cmp.Or(strings.Join(parts, " and "), "no days")
}

// Back moves days back by so many periods. Whole months stay whole, and otherwise a
// day that the earlier month lacks becomes its last. ISO years move by week number,
// and W53 becomes W52 where there is none.
func (c Calendar) Back(s Set, count int, unit Unit) Set {
	var moved []Period
	for _, p := range s {
		for p.First <= p.Last {
			part := Period{p.First, min(p.Last, c.movesWith(p.First, unit))}
			moved = append(moved, c.back(part, count, unit))
			p.First = part.Last + 1
		}
	}
	return SetOf(moved...)
}

// movesWith returns the last of the days that keep their distance to d when they move back.
func (c Calendar) movesWith(d Day, unit Unit) Day {
	switch {
	case unit >= Weeks:
		return LastDay
	case unit == Years && c.Weekly:
		return weekOf(d).Last
	}
	return c.Period(Months, d).Last
}

func (c Calendar) back(p Period, count int, unit Unit) Period {
	moved := Period{c.dayBack(p.First, count, unit), c.dayBack(p.Last, count, unit)}
	if c.movesByMonths(unit) && p == c.Period(Months, p.First) {
		return c.Period(Months, moved.First)
	}
	return moved
}

func (c Calendar) movesByMonths(unit Unit) bool { return unit < Weeks && (unit != Years || !c.Weekly) }

func (c Calendar) dayBack(d Day, count int, unit Unit) Day {
	switch {
	case unit == Days:
		return d - Day(count)
	case unit == Weeks:
		return d - Day(7*count)
	case !c.movesByMonths(unit):
		year, number := d.Week()
		week, exists := Week(year-count, number)
		if !exists {
			week, _ = Week(year-count, number-1)
		}
		return week.First + d - weekOf(d).First
	}
	year, month, day := d.Date()
	month -= time.Month(count) * [...]time.Month{Years: 12, Quarters: 3, Months: 1}[unit]
	return min(Date(year, month, day), Date(year, month+1, 1)-1)
}

// Ending returns so many periods that end with a day. Those that end with a month,
// or with an ISO year, also start with one.
func (c Calendar) Ending(last Day, count int, unit Unit) Period {
	whole := Years
	if c.movesByMonths(unit) {
		whole = Months
	}
	if c.Period(whole, last).Last == last {
		return Period{c.dayBack(last+1, count, unit), last}
	}
	return Period{c.dayBack(last, count, unit) + 1, last}
}

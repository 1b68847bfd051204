package filter

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
)

// A List is some texts, in each of the forms in which a source may store them.
type List struct {
	// Looks has the [Look] of each text.
	Looks []string
	// Numbers has the texts that are numbers, each as a range. A year adds its days
	// as integers: from 20260101 to 20261231.
	Numbers []Range
	// Periods has the texts that name days.
	Periods []calendar.Period
	// Years has the texts that stand for the dates in them too: see [Year].
	Years []string
	// Empty says that the empty text is listed.
	Empty bool

	looks map[string]bool
}

// NewList reads the texts of a list.
func NewList(values []string) *List {
	l := &List{Empty: slices.Contains(values, ""), looks: map[string]bool{}}
	for _, value := range values {
		look := Look(value)
		l.Looks = append(l.Looks, look)
		l.looks[look] = true
		if number, err := decimal.Parse(value); err == nil {
			number = number.Trim(0)
			l.Numbers = append(l.Numbers, Range{&number, &number})
		}
		if days, _, ok := calendar.Parse(value); ok {
			l.Periods = append(l.Periods, days)
		}
		if _, ok := Year(value); ok {
			days, _ := ParseRange(value+"0101", value+"1231")
			l.Years = append(l.Years, value)
			l.Numbers = append(l.Numbers, days)
		}
	}
	return l
}

// Keeps reports whether a value is listed, has the look of a listed one, or may be
// a date in a listed year.
func (l *List) Keeps(value string) bool {
	if l.looks[Look(value)] {
		return true
	}
	if l.Years == nil {
		return false
	}
	year, isDate, err := YearOf("", value)
	if calendar.CutTime(value) != value { // a time zone may move it into the year before or after
		year = calendar.Period{First: year.First - 1, Last: year.Last + 1}
	}
	return err != nil || isDate && slices.ContainsFunc(l.Periods, year.Overlaps)
}

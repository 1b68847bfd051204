// Package filter says which values a filter selects, and which only look as if it should.
//
// A query hands its filters to a source as strings, in a [source.Condition]. [Read]
// gives them their types, so that joins, Parquet statistics and SQL all skip by one
// reading of them. [Range] and [Dates] are the tests themselves, for a table's where
// and a formula's condition alike. A [Watch] finds the texts that a filter would
// miss by a slip, such as budget beside Budget.
package filter

import (
	"cmp"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/source"
)

// A Filter tells a source which rows it must keep. At most one of Texts, Numbers
// and Days is set; with none, it must keep them all.
type Filter struct {
	Need    int
	Texts   *List
	Numbers *Range
	Days    *calendar.Period
	// Not turns a range inside out.
	Not bool
}

// Read gives a condition the type of its need. Whatever it cannot read rules out no
// row. Nor does a negated list, since the rows that it refuses show that its texts occur.
func Read(c source.Condition, kind source.Kind) Filter {
	f := Filter{Need: c.Need, Not: c.Not}
	isRange := c.Min != "" || c.Max != ""
	switch {
	case !isRange && kind == source.Text && !c.Not:
		f.Texts = NewList(c.Values)
	case isRange && kind == source.Number:
		if numbers, err := ParseRange(c.Min, c.Max); err == nil {
			f.Numbers = &numbers
		}
	case isRange && kind == source.Date:
		from, _, fromOK := calendar.Parse(cmp.Or(c.Min, calendar.FirstDay.String()))
		to, _, toOK := calendar.Parse(cmp.Or(c.Max, calendar.LastDay.String()))
		if fromOK && toOK {
			f.Days = &calendar.Period{First: from.First, Last: to.Last}
		}
	}
	return f
}

// Wanted reads all the conditions of a request.
func Wanted(request source.Request) [][]Filter {
	lists := make([][]Filter, len(request.Wanted))
	for i, conditions := range request.Wanted {
		for _, c := range conditions {
			lists[i] = append(lists[i], Read(c, request.Needs[c.Need].Kind))
		}
	}
	return lists
}

// Keeps reports whether a row with this text or date must be kept. A month is kept
// if any of its days would be.
func (f Filter) Keeps(value string) bool {
	switch {
	case f.Texts != nil:
		return f.Texts.Keeps(value)
	case f.Days == nil:
		return true
	case value == "":
		return f.Not
	}
	days, _, ok := calendar.Parse(value)
	if f.Not {
		return !ok || !f.Days.Contains(days)
	}
	return !ok || f.Days.Overlaps(days)
}

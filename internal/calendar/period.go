package calendar

// A Period is the days from First to Last, both included.
type Period struct{ First, Last Day }

// Always is the period of all days.
var Always = Period{FirstDay, LastDay}

// Contains reports whether all the days of q lie in p.
func (p Period) Contains(q Period) bool { return p.First <= q.First && q.Last <= p.Last }

// Overlaps reports whether some day lies in both periods.
func (p Period) Overlaps(q Period) bool { return p.First <= q.Last && q.First <= p.Last }

// Span returns the shortest period that contains both.
func (p Period) Span(q Period) Period { return Period{min(p.First, q.First), max(p.Last, q.Last)} }

// Compare is -1 if p ends before q starts, +1 if it starts after q ends, and 0 if
// they overlap. So 2026-03-31 is neither before nor after 2026-Q1.
func (p Period) Compare(q Period) int {
	switch {
	case p.Last < q.First:
		return -1
	case p.First > q.Last:
		return +1
	}
	return 0
}

// WholeMonths returns the months that the period touches, with all their days.
func (p Period) WholeMonths() Period {
	return ISO.Period(Months, p.First).Span(ISO.Period(Months, p.Last))
}

// CutsMonth reports whether some month lies only partly in the period.
func (p Period) CutsMonth() bool { return p != p.WholeMonths() }

// Recent are the days of the dates that facts have. Outside them, 4711 and 4711-05
// are likelier to be an account and a part than a year and a month.
var Recent = Period{Date(1800, 1, 1), Date(2200, 1, 1) - 1}

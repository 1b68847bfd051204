package formula

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/source"
)

// Extremes lists the columns of which some aggregate is the plain minimum or maximum.
func (m *Measures) Extremes() (columns []string) {
	for _, t := range m.terms {
		if t.aggregate != nil && t.aggregate.isExtreme() {
			columns = append(columns, t.aggregate.Value.Text)
		}
	}
	return columns
}

func (a *Aggregate) isExtreme() bool {
	return (a.Func == Min || a.Func == Max) && a.Value.Op == OpColumn
}

// TakeDates has the minimum and the maximum of some of the [Measures.Extremes] read
// dates. They are rolled up as counts of days. Of a month, min takes the first day and
// max the last.
func (m *Measures) TakeDates(columns []string) {
	for _, t := range m.terms {
		if a := t.aggregate; a != nil && a.isExtreme() && slices.Contains(columns, a.Value.Text) {
			a.Value = apply(map[Func]Op{Min: opFirstDay, Max: opLastDay}[a.Func], Column(a.Value.Text))
		}
	}
}

// CheckDates refuses arithmetic on dates that means nothing. It must wait until all of them are known.
func (m *Measures) CheckDates() error {
	for _, t := range m.terms {
		if _, err := m.givesDate(t); err != nil {
			return t.fail("measure", err)
		}
	}
	return nil
}

// IsDate reports whether the aggregate's values are [calendar.Day]s.
func (a Aggregate) IsDate() bool {
	return a.Value != nil && (a.Value.Op == opFirstDay || a.Value.Op == opLastDay)
}

// IsDate reports whether a measure's values are [calendar.Day]s.
func (f *Formulas) IsDate(measure int) bool {
	isDate, _ := f.measures.givesDate(f.measures.terms[f.selected[measure]])
	return isDate
}

var errDateArithmetic = errors.New("a date can only be compared with another, or subtracted from another to give the days between them")

func (m *Measures) givesDate(t *term) (bool, error) {
	if t.aggregate != nil {
		return t.aggregate.IsDate(), nil
	}
	return m.isDate(t.formula)
}

func (m *Measures) isDate(n *Node) (bool, error) {
	if n.Op == opRolledUp {
		return m.givesDate(m.terms[n.slot])
	}
	var dates []bool
	for _, arg := range n.Args {
		isDate, err := m.isDate(arg)
		if err != nil {
			return false, err
		}
		dates = append(dates, isDate)
	}
	if !slices.Contains(dates, true) {
		return false, nil
	}
	bothAre := len(dates) >= 2 && dates[len(dates)-1] && dates[len(dates)-2]
	switch {
	case n.chooses() && bothAre, n.Op == OpMultiply && m.isExistence(n.Args[1]):
		return true, nil
	case bothAre && (n.Op == OpSubtract || n.Op.Compares()):
		return false, nil
	}
	return false, errDateArithmetic
}

// isExistence reports whether a factor only makes a function empty where it leads to no cell.
func (m *Measures) isExistence(n *Node) bool {
	return n.Op == opRolledUp && m.terms[n.slot].aggregate != nil && m.terms[n.slot].aggregate.Exists
}

// A dayCount gives the first or the last day of each date as a number.
type dayCount struct {
	dates textStep
	last  bool
	days  source.Memo[int64]
	out   decimal.Vector
}

func (d *dayCount) origin(int) string { return "" }

func (d *dayCount) numbers(s *scope) source.Numbers {
	in, faults := d.dates.texts(s)
	d.out.Ints = lookUp(d.out.Ints, in.Codes, d.days.Table(in.Dict, func(code uint32) int64 {
		days, _, ok := calendar.Parse(in.Dict.Text(code))
		switch {
		case !ok || in.Dict.Fault(code) != nil:
			return decimal.EmptyInt
		case d.last:
			return int64(days.Last)
		}
		return int64(days.First)
	}))
	return source.Numbers{Vector: &d.out, Faults: faults}
}

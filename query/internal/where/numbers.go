package where

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A numberRange lets through the numbers between two bounds, or all other rows.
type numberRange struct {
	column string
	filter.Range
	not bool
	// years is set for bounds such as {min: 2024, max: 2026}, which take dates too.
	years *calendar.Period
}

// newRange tests a column against a range of numbers or of dates.
func newRange(f Filter, column string) (test, error) {
	if isDate(f.Min) || isDate(f.Max) {
		return newPeriodRange(f, column, implied.Shape{})
	}
	bounds, err := filter.ParseRange(f.Min, f.Max)
	if bounds.Min != nil && bounds.Max != nil && bounds.Min.Cmp(*bounds.Max) > 0 {
		return nil, errBackwards(f)
	}
	t := &numberRange{column: column, Range: bounds, not: f.Not}
	if (f.Min == "" || isYear(f.Min)) && (f.Max == "" || isYear(f.Max)) {
		from, _ := periodNamed(f.Min, implied.Shape{})
		to, _ := periodNamed(f.Max, implied.Shape{})
		t.years = &calendar.Period{First: from.First, Last: to.Last}
	}
	return t, err
}

func errBackwards(f Filter) error {
	return fmt.Errorf("min %s lies above max %s, so nothing is between them", f.Min, f.Max)
}

func printBound(bound *decimal.Decimal) string {
	if bound == nil {
		return ""
	}
	return bound.String()
}

func (t *numberRange) start(p *pass.Pass, s *Selector) {
	need := p.Request.Need(t.column, source.Number)
	s.testers = append(s.testers, &rangeTester{t, need})
	s.Hints = append(s.Hints, source.Condition{Need: need, Min: printBound(t.Min), Max: printBound(t.Max), Not: t.not})
}

type rangeTester struct {
	*numberRange
	need int
}

func (t *rangeTester) narrow(c *pass.Cursor, rows source.Rows, passed []uint32, doubts *[]source.Fault) []uint32 {
	numbers := c.Batch.Numbers(t.need, rows)
	if rows == nil {
		rows = cube.Sequence(c.Batch.Len())
	}
	var refused []uint32
	for _, fault := range numbers.Faults {
		row := rows[fault.Row]
		switch passes, isDate := t.judgeDate(fault.Err, c.Batch); {
		case !isDate:
			*doubts = append(*doubts, source.Fault{Row: int(row), Err: fault.Err})
		case !passes:
			refused = append(refused, row)
		}
	}
	passed = t.Narrow(numbers, rows, t.not, passed)
	if refused == nil {
		return passed
	}
	return slices.DeleteFunc(passed, func(row uint32) bool {
		_, found := slices.BinarySearch(refused, row)
		return found
	})
}

// judgeDate takes the fault of a value that is no number.
func (t *numberRange) judgeDate(fault error, batch source.Batch) (passes, isDate bool) {
	bad, ok := errors.AsType[*source.ValueError](fault)
	if !ok || t.years == nil {
		return false, false
	}
	year, isDate, _ := filter.YearOf(t.column, filter.InZone(bad.Value, batch.Notation()))
	return t.years.Contains(year) != t.not, isDate
}

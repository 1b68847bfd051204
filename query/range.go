package query

import (
	"cmp"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A rangeTest lets through the numbers between two bounds, or all other rows.
type rangeTest struct {
	need int
	criteria.Range
	not bool
}

// addRange tests a column against a range of numbers or of dates.
func (v *sieve) addRange(s *scan, f Filter, column string) error {
	if isDate(f.Min) || isDate(f.Max) {
		return v.addPeriodRange(s, f, column, implied.Shape{})
	}
	t := &rangeTest{need: s.request.Need(column, source.Number), not: f.Not}
	hint := source.Condition{Need: t.need, Not: f.Not}
	var minErr, maxErr error
	t.Min, hint.Min, minErr = parseBound(f.Min)
	t.Max, hint.Max, maxErr = parseBound(f.Max)
	if t.Min != nil && t.Max != nil && t.Min.Cmp(*t.Max) > 0 {
		return errBackwards(f)
	}
	v.tests, v.conditions = append(v.tests, t), append(v.conditions, hint)
	return cmp.Or(minErr, maxErr)
}

func errBackwards(f Filter) error {
	return fmt.Errorf("min %s lies above max %s, so nothing is between them", f.Min, f.Max)
}

func parseBound(bound string) (value *decimal.Decimal, plain string, err error) {
	if bound == "" {
		return nil, "", nil
	}
	number, err := decimal.Parse(bound)
	if err != nil {
		return nil, "", fmt.Errorf("%s is neither a number such as 1500.5 nor a date such as 2024-03-31", text.Quote(bound))
	}
	return &number, number.String(), nil
}

func (t *rangeTest) narrow(r *reader, rows source.Rows, passed []uint32, doubts *[]source.Fault) []uint32 {
	numbers := r.batch.Numbers(t.need, rows)
	if rows == nil {
		rows = cube.Sequence(r.batch.Len())
	}
	passed, n := passed[:len(rows)], 0
	if least, greatest, ok := t.Scaled(numbers.Scale); ok && numbers.Form == decimal.Narrow && len(numbers.Faults) == 0 {
		not := asInt(t.not)
		for i, value := range numbers.Ints {
			passed[n] = rows[i]
			n += asInt(value >= least)&asInt(value <= greatest) ^ not
		}
		return passed[:n]
	}
	faults := numbers.Faults
	for i, row := range rows {
		passes := t.Holds(numbers.Vector, i) != t.not
		for ; len(faults) > 0 && faults[0].Row == i; faults = faults[1:] {
			*doubts, passes = append(*doubts, source.Fault{Row: int(row), Err: faults[0].Err}), true
		}
		passed[n] = row
		n += asInt(passes)
	}
	return passed[:n]
}

package where

import (
	"cmp"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/source"
)

// A numberRange lets through the numbers between two bounds, or all other rows.
type numberRange struct {
	column string
	criteria.Range
	not bool
}

// newRange tests a column against a range of numbers or of dates.
func newRange(f Filter, column string) (test, error) {
	if isDate(f.Min) || isDate(f.Max) {
		return newPeriodRange(f, column, implied.Shape{})
	}
	least, minErr := parseBound(f.Min)
	greatest, maxErr := parseBound(f.Max)
	if least != nil && greatest != nil && least.Cmp(*greatest) > 0 {
		return nil, errBackwards(f)
	}
	return &numberRange{column, criteria.Range{Min: least, Max: greatest}, f.Not}, cmp.Or(minErr, maxErr)
}

func errBackwards(f Filter) error {
	return fmt.Errorf("min %s lies above max %s, so nothing is between them", f.Min, f.Max)
}

// parseBound returns nil for an open bound.
func parseBound(bound string) (*decimal.Decimal, error) {
	if bound == "" {
		return nil, nil
	}
	number, err := decimal.Parse(bound)
	if err != nil {
		return nil, fmt.Errorf("%s is neither a number such as 1500.5 nor a date such as 2024-03-31", text.Quote(bound))
	}
	return &number, nil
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
	passed = passed[:len(rows)]
	n := 0
	if least, greatest, ok := t.Scaled(numbers.Scale); ok && numbers.Form == decimal.Narrow && len(numbers.Faults) == 0 {
		not := mem.Bit(t.not)
		for i, value := range numbers.Ints {
			passed[n] = rows[i]
			n += mem.Bit(value >= least)&mem.Bit(value <= greatest) ^ not
		}
		return passed[:n]
	}
	faults := numbers.Faults
	for i, row := range rows {
		passes := t.Holds(numbers.Vector, i) != t.not
		for ; len(faults) > 0 && faults[0].Row == i; faults = faults[1:] {
			*doubts = append(*doubts, source.Fault{Row: int(row), Err: faults[0].Err})
			passes = true
		}
		passed[n] = row
		n += mem.Bit(passes)
	}
	return passed[:n]
}

package filter

import (
	"cmp"
	"fmt"
	"math"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Range is the numbers between two inclusive bounds, which are nil where open.
// An empty value lies in no range.
type Range struct{ Min, Max *decimal.Decimal }

// ParseRange reads two plain numbers, each of which may be empty.
func ParseRange(least, greatest string) (Range, error) {
	from, fromErr := parseBound(least)
	to, toErr := parseBound(greatest)
	return Range{from, to}, cmp.Or(fromErr, toErr)
}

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

// Floats returns the nearest floats to the bounds, which are infinite where open.
func (r Range) Floats() (least, greatest float64) {
	least, greatest = math.Inf(-1), math.Inf(1)
	if r.Min != nil {
		least = r.Min.Float64()
	}
	if r.Max != nil {
		greatest = r.Max.Float64()
	}
	return least, greatest
}

// Narrow takes some rows and their numbers, and returns the rows that lie in the
// range, or if outside is set the others. A row with a fault passes either way.
// The result is in the memory of passed, which may be that of rows.
func (r Range) Narrow(numbers source.Numbers, rows []uint32, outside bool, passed []uint32) []uint32 {
	passed = passed[:len(rows)]
	count := 0
	least, greatest, fits := r.scaled(numbers.Scale)
	if fits && numbers.Form == decimal.Narrow && len(numbers.Faults) == 0 {
		flip := oneIf(outside)
		for i, value := range numbers.Ints { // with no branch to mispredict
			passed[count] = rows[i]
			count += oneIf(value >= least)&oneIf(value <= greatest) ^ flip
		}
		return passed[:count]
	}
	faults := numbers.Faults
	for i, row := range rows {
		passes := r.holds(numbers.Vector, i) != outside
		for ; len(faults) > 0 && faults[0].Row == i; faults = faults[1:] {
			passes = true
		}
		passed[count] = row
		count += oneIf(passes)
	}
	return passed[:count]
}

// scaled returns the bounds as a narrow vector of that scale would hold them, if it can.
func (r Range) scaled(scale int) (least, greatest int64, ok bool) {
	least, greatest = decimal.EmptyInt+1, math.MaxInt64
	ok = true
	if r.Min != nil {
		least, ok = r.Min.Scaled(scale)
	}
	if r.Max != nil && ok {
		greatest, ok = r.Max.Scaled(scale)
	}
	return least, greatest, ok
}

func (r Range) holds(values *decimal.Vector, row int) bool {
	compare := func(bound *decimal.Decimal) int {
		if values.Form == decimal.Float {
			return cmp.Compare(values.Floats[row], bound.Float64())
		}
		return values.Decimal(row).Cmp(*bound)
	}
	return !values.IsEmpty(row) && (r.Min == nil || compare(r.Min) >= 0) && (r.Max == nil || compare(r.Max) <= 0)
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

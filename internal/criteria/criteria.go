// Package criteria holds what the engine's filters and the sources that skip
// rows for them must agree on.
package criteria

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
)

// Look is the same for texts that differ only in letter case, or in how they write a number.
func Look(value string) string {
	const plainDigits = 18
	if len(value) <= plainDigits && !strings.HasPrefix(value, "0") && !strings.ContainsFunc(value, func(r rune) bool { return r < '0' || r > '9' }) {
		return value
	}
	if value != "" && strings.ContainsAny(value[:1], "+-.0123456789") {
		if number, err := decimal.Parse(value); err == nil {
			return number.Trim(0).String()
		}
	}
	return text.Fold(value)
}

// Year returns the year of a text that starts as an ISO date does. A filter may have
// listed it for that date, so it is a second look of the text.
func Year(value string) (year string, ok bool) {
	const month = "2006-01"
	if len(value) < len(month) || value[4] != '-' {
		return "", false
	}
	_, err := time.Parse(month, value[:len(month)])
	return value[:4], err == nil
}

// A Range is the numbers between two inclusive bounds, which are nil where open.
// An empty value lies in no range.
type Range struct{ Min, Max *decimal.Decimal }

// Scaled returns the bounds as a narrow vector of that scale would hold them, if it can.
func (r Range) Scaled(scale int) (least, greatest int64, ok bool) {
	least, greatest, ok = decimal.EmptyInt+1, math.MaxInt64, true
	if r.Min != nil {
		least, ok = r.Min.Scaled(scale)
	}
	if r.Max != nil && ok {
		greatest, ok = r.Max.Scaled(scale)
	}
	return least, greatest, ok
}

// Holds reports whether a row's value lies in the range.
func (r Range) Holds(values *decimal.Vector, row int) bool {
	compare := func(bound *decimal.Decimal) int {
		if values.Form == decimal.Float {
			return cmp.Compare(values.Floats[row], bound.Float64())
		}
		return values.Decimal(row).Cmp(*bound)
	}
	return !values.IsEmpty(row) && (r.Min == nil || compare(r.Min) >= 0) && (r.Max == nil || compare(r.Max) <= 0)
}

// Package typed says how values that have a type read as text, so that every
// source which holds them agrees.
package typed

import (
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// SecondsPerDay is as in Unix time, which has no leap seconds.
const SecondsPerDay = 24 * 60 * 60

// Day counts the days from 1970 to a Unix time.
func Day(seconds int64) int64 {
	if seconds < 0 {
		seconds -= SecondsPerDay - 1
	}
	return seconds / SecondsPerDay
}

// PrintDay spells a day from [Day]. [decimal.EmptyInt] is empty.
func PrintDay(day int64) string {
	if day == decimal.EmptyInt {
		return ""
	}
	return time.Unix(day*SecondsPerDay, 0).UTC().Format(time.DateOnly)
}

// PrintFloat gives the fewest digits that read back as the same float. NaN is
// empty.
func PrintFloat(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value+0, 'f', -1, 64) // adding 0 clears the sign of -0
}

// AddText cleans a column's text and adds it, with a fault if it is not UTF-8.
func AddText(dict *source.Dict, column, value string) {
	if utf8.ValidString(value) {
		dict.Add(text.Clean(value))
	} else {
		dict.AddFault(value, &source.ValueError{Column: column, Value: value, Problem: "is not text in UTF-8"})
	}
}

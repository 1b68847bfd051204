package parquet

import (
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go/format"
)

// A writer is the program that made a file. Wrong bounds would drop rows without
// a sign, and many writers have had some, so they count only where known to be right.
type writer struct {
	name         string
	major, minor int
}

// parseWriter reads a text such as "parquet-mr version 1.16.0 (build 402c381)".
func parseWriter(createdBy string) writer {
	name, version, _ := strings.Cut(createdBy, " version ")
	w := writer{name: name}
	_, _ = fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.%d", &w.major, &w.minor) // without a version, it is the oldest
	return w
}

func (w writer) since(major, minor int) bool {
	return w.major > major || w.major == major && w.minor >= minor
}

// hasRightBounds reports whether the writer's statistics hold for a type.
func (w writer) hasRightBounds(t *valueType) bool {
	switch {
	case t.stored == format.Int96:
		return false // the format gives it no order
	case t.meaning == isBigEndian && t.width == 0:
		return false // to compare decimals of different lengths, a writer must extend their signs
	case strings.HasPrefix(w.name, "Arrow2"):
		return false // early Polars, which understated even the greatest integer
	case t.isCalendar(), t.meaning == isSigned && t.scale == 0:
		return true // every language orders these as the format does
	}
	switch w.name {
	case "marrow", "DuckDB":
		return true
	case "parquet-mr":
		return w.since(1, 10) // before, all bytes were signed, and NaN could displace a bound
	case "parquet-cpp-arrow":
		// Before version 4, Arrow called itself parquet-cpp, and misordered decimals.
		// Before 6, it miscounted the nulls of text that it held in a dictionary.
		return t.meaning != isText || w.since(6, 0)
	case "Polars":
		// It merges the bounds of pages without regard to the sign of a wide decimal or
		// an unsigned integer, and leaves out a page of floats that holds a NaN.
		return t.meaning == isSigned || t.meaning == isText || t.meaning == isBoolean
	case "parquet-rs", "github.com/parquet-go/parquet-go":
		return t.meaning != isBigEndian
	}
	return false
}

package parquet

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// mayBeWanted reports whether the request's conditions leave a row group a chance.
func (s *scan) mayBeWanted(group *rowGroup, st *stretch) bool {
	if len(s.request.Wanted) == 0 || len(st.numericMarks) > 0 {
		return true
	}
	for i, need := range s.request.Needs {
		// Any row of such a column may raise its scale, which shows in the result.
		if index := s.used[s.slots[i]]; need.Kind == source.Number && index >= 0 && !s.columns[index].isNumber() {
			return true
		}
	}
	rulesOut := func(condition source.Condition) bool {
		b, ok := s.boundsOf(group, s.used[s.slots[condition.Need]])
		return ok && b.ruleOut(condition, s.request.Needs[condition.Need].Kind)
	}
	for _, conditions := range s.request.Wanted {
		if !slices.ContainsFunc(conditions, rulesOut) {
			return true
		}
	}
	return false
}

// bounds are the least and the greatest value of a chunk.
type bounds struct {
	*valueType
	least, greatest []byte
	mayBeEmpty      bool
}

func (s *scan) boundsOf(group *rowGroup, index int) (b bounds, ok bool) {
	if index < 0 {
		return b, false
	}
	c := &s.columns[index]
	if c.constant != nil {
		return bounds{&c.valueType, c.constant.values.data, c.constant.values.data, false}, true
	}
	stats := &group.Columns[index].Meta.Statistics
	// NaN reads as empty, and no statistic counts it.
	b = bounds{&c.valueType, stats.Min, stats.Max, !stats.Nulls.Valid || stats.Nulls.V != 0 || c.meaning == isFloat}
	if b.least == nil && (c.meaning == isSigned || c.isCalendar()) {
		b.least, b.greatest = stats.SignedMin, stats.SignedMax
	}
	fits := func(raw []byte) bool { return len(raw) > 0 && (c.width == 0 || len(raw) == c.width) }
	return b, fits(b.least) && fits(b.greatest) && s.writer.hasRightBounds(&c.valueType)
}

// ruleOut reports whether the chunk has no row that a scan must deliver.
func (b bounds) ruleOut(c source.Condition, kind source.Kind) bool {
	if c.Min == "" && c.Max == "" {
		// The rows that a negated list refuses are the proof that its values occur.
		return !c.Not && kind == source.Text && !slices.ContainsFunc(c.Values, b.mayResemble)
	}
	var outside, inside bool
	switch {
	case kind == source.Number && b.isNumber():
		outside, inside = b.compareNumbers(c)
	case kind == source.Date && b.isCalendar():
		outside, inside = b.compareDates(c)
	}
	if c.Not {
		return inside && !b.mayBeEmpty
	}
	return outside
}

// compareNumbers compares floats. Rounding may hide a difference, but never makes one.
func (b bounds) compareNumbers(c source.Condition) (outside, inside bool) {
	least, greatest := b.float(b.least), b.float(b.greatest)
	from, errFrom := parseBound(c.Min, -1)
	to, errTo := parseBound(c.Max, 1)
	if errFrom != nil || errTo != nil || !(-math.MaxFloat64 <= least && least <= greatest && greatest <= math.MaxFloat64) {
		return false, false
	}
	return greatest < from || least > to, least > from && greatest < to
}

func parseBound(bound string, side int) (float64, error) {
	if bound == "" {
		return math.Inf(side), nil
	}
	return strconv.ParseFloat(bound, 64)
}

// compareDates cuts the days to the length of a bound, which may be a month.
func (b bounds) compareDates(c source.Condition) (outside, inside bool) {
	first, last := b.instant(b.least), b.instant(b.greatest)
	if first.Year() < 1 || last.Year() > 9999 || last.Before(first) {
		return false, false
	}
	compare := func(day time.Time, bound string) int {
		printed := day.Format(time.DateOnly)
		return strings.Compare(printed[:min(len(printed), len(bound))], bound)
	}
	return compare(last, c.Min) < 0 || compare(first, c.Max) > 0, compare(first, c.Min) >= 0 && compare(last, c.Max) <= 0
}

// mayResemble reports whether the chunk may hold a text, or one that looks like it.
func (b bounds) mayResemble(value string) bool {
	switch {
	case value == "" && b.mayBeEmpty:
		return true
	case b.meaning == isDate && isDay(value):
		outside, _ := b.compareDates(source.Condition{Min: value, Max: value})
		return !outside
	case b.isInteger() || b.meaning == isBigEndian:
		outside, _ := b.compareNumbers(source.Condition{Min: value, Max: value})
		return value != "" && !outside
	case !bytes.Equal(b.least, b.greatest):
		// Text is ordered by its bytes, so a look-alike could lie anywhere between.
		return true
	}
	only, look := text.Clean(b.print(b.least)), criteria.Look(value)
	year, isDate := criteria.Year(only)
	return criteria.Look(only) == look || isDate && year == look
}

func isDay(value string) bool {
	day, err := time.Parse(time.DateOnly, value)
	return err == nil && day.Year() > 0
}

package parquet

import (
	"bytes"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// mayBeWanted reports whether the request's conditions leave a row group a chance.
func (s *scan) mayBeWanted(group *rowGroup, st *stretch) bool {
	if len(s.request.Wanted) == 0 || st.hasNumericMarks() {
		return true
	}
	for i, need := range s.request.Needs {
		// Any row of such a column may raise its scale, which shows in the result.
		if index := s.used[s.slots[i]]; need.Kind == source.Number && index >= 0 && !s.columns[index].isNumber() {
			return true
		}
	}
	rulesOut := func(f filter.Filter) bool {
		b, ok := s.boundsOf(group, s.used[s.slots[f.Need]])
		return ok && b.ruleOut(f)
	}
	for _, filters := range s.wanted {
		if !slices.ContainsFunc(filters, rulesOut) {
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
func (b bounds) ruleOut(f filter.Filter) bool {
	var outside, inside bool
	switch {
	case f.Texts != nil:
		return !b.mayResemble(f.Texts)
	case f.Numbers != nil && b.isNumber():
		outside, inside = b.compareNumbers(f.Numbers.Floats())
	case f.Days != nil && b.isCalendar():
		outside, inside = b.compareDays(*f.Days)
	}
	if f.Not {
		return inside && !b.mayBeEmpty
	}
	return outside
}

// compareNumbers compares floats. Rounding may hide a difference, but never makes one.
func (b bounds) compareNumbers(from, to float64) (outside, inside bool) {
	least, greatest := b.float(b.least), b.float(b.greatest)
	if !(-math.MaxFloat64 <= least && least <= greatest && greatest <= math.MaxFloat64) {
		return false, false
	}
	return greatest < from || least > to, least > from && greatest < to
}

func (b bounds) compareDays(days calendar.Period) (outside, inside bool) {
	first, last := b.instant(b.least), b.instant(b.greatest)
	if first.Year() < 1 || last.Year() > 9999 || last.Before(first) {
		return false, false
	}
	own := calendar.Period{First: calendar.DayOf(first), Last: calendar.DayOf(last)}
	return !days.Overlaps(own), days.Contains(own)
}

// mayResemble reports whether the chunk may hold a text that a list keeps.
func (b bounds) mayResemble(list *filter.List) bool {
	switch {
	case list.Empty && b.mayBeEmpty:
		return true
	case bytes.Equal(b.least, b.greatest):
		return list.Keeps(text.Clean(b.print(b.least)))
	case b.meaning == isDate:
		return slices.ContainsFunc(list.Periods, func(days calendar.Period) bool {
			outside, _ := b.compareDays(days)
			return !outside
		})
	case b.isInteger(), b.meaning == isBigEndian && list.Years == nil:
		return slices.ContainsFunc(list.Numbers, func(r filter.Range) bool {
			outside, _ := b.compareNumbers(r.Floats())
			return !outside
		})
	}
	// Text is ordered by its bytes, so a look-alike could lie anywhere between.
	return true
}

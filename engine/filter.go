package engine

import (
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/formula"
)

// wanted is a condition that keeps at least the rows that the request wants. The
// filters are applied again locally, with their errors.
func (s *statement) wanted() string {
	var lists []string
	for _, filters := range filter.Wanted(s.request) {
		var all []string
		for _, f := range filters {
			if keep := s.keeps(f); keep != "" {
				all = append(all, keep)
			}
		}
		if all == nil {
			return ""
		}
		lists = union(lists, []string{strings.Join(all, " AND ")})
	}
	return strings.Join(lists, "\n    OR ")
}

// keeps is empty for a filter that the server cannot test.
func (s *statement) keeps(f filter.Filter) string {
	if f.Texts != nil {
		return s.listed(s.column(s.needs[f.Need]), f.Texts)
	}
	inside, t := s.inRange(f)
	switch {
	case t.failed:
		return ""
	case f.Not:
		inside = "(" + inside + " IS NOT TRUE)"
	}
	return either(append([]string{inside}, t.odd...)...)
}

func (s *statement) inRange(f filter.Filter) (string, *translation) {
	need, t := s.needs[f.Need], &translation{statement: s}
	var tests []string
	for i, limit := range limits(f) {
		if limit == nil {
			continue
		}
		if need.Optional || limit.Number.Scale() >= decimal.MaxDigits {
			return t.giveUp(), t
		}
		column := &formula.Node{Op: formula.OpColumn, Text: need.Column, Type: limit.Type}
		tests = append(tests, t.comparison([]formula.Op{formula.OpGreaterOrEqual, formula.OpLessOrEqual}[i], column, limit))
	}
	if tests == nil {
		return t.giveUp(), t
	}
	return "(" + strings.Join(tests, " AND ") + ")", t
}

// limits returns the least and the greatest value of a range as typed formulas, or nil where it is open.
func limits(f filter.Filter) (limits [2]*formula.Node) {
	switch {
	case f.Numbers != nil:
		for i, bound := range []*decimal.Decimal{f.Numbers.Min, f.Numbers.Max} {
			if bound != nil {
				limits[i] = &formula.Node{Op: formula.OpNumber, Number: *bound, Type: formula.Number}
			}
		}
	case f.Days != nil:
		for i, day := range []calendar.Day{f.Days.First, f.Days.Last} {
			if day != calendar.FirstDay {
				limits[i] = &formula.Node{Op: formula.OpText, Text: day.String(), Type: formula.Date}
			}
		}
	}
	return limits
}

// listed is true of at least the texts that the list keeps: Web for web, 050 for 50,
// and 2024-03-05 for 2024.
func (s *statement) listed(f *field, list *filter.List) string {
	var tests []string
	switch text := s.text(f.sql); f.Type {
	case Integer:
		tests = listedIntegers(f.sql, list)
	case Boolean:
		tests = []string{s.in(text, list.Looks)}
	case Date, Timestamp:
		tests = s.listedDays(f, list)
		if tests == nil {
			return ""
		}
	case Text:
		tests = []string{s.in("lower("+text+")", list.Looks), s.matches(text, doubtfulTexts(list))}
		if list.Years != nil { // any other date than a plain day is left to be read here
			tests = append(tests, "(length("+text+") >= 8 AND NOT "+s.matches(text, plainDay+"|^[^0-9]*$")+")")
		}
	default:
		return ""
	}
	if list.Empty {
		tests = append(tests, f.sql+" IS NULL")
	}
	return either(tests...)
}

func listedIntegers(sql string, list *filter.List) []string {
	var integers, ranges []string
	for _, r := range list.Numbers {
		_, whole := r.Min.Scaled(0)
		switch {
		case *r.Min != *r.Max:
			ranges = append(ranges, infix(sql, "BETWEEN", literal(*r.Min).sql+" AND "+literal(*r.Max).sql))
		case whole:
			integers = append(integers, literal(*r.Min).sql)
		}
	}
	return append([]string{in(sql, integers)}, ranges...)
}

// listedDays is nil unless all the texts name days.
func (s *statement) listedDays(f *field, list *filter.List) (tests []string) {
	if len(list.Periods) < len(list.Looks) {
		return nil
	}
	t := &translation{statement: s}
	for _, days := range list.Periods {
		tests = append(tests, t.dayComparison(formula.OpEqual, t.dateField(f), days))
	}
	if t.failed {
		return nil
	}
	return tests
}

// doubtfulTexts matches the texts whose look the server cannot tell, and those
// that have the last two digits of a listed year.
func doubtfulTexts(list *filter.List) string {
	patterns := []string{"[^ -~]|^ | $"}
	if list.Numbers != nil {
		patterns = append(patterns, "^[-+.0]|^[0-9]+[.eE]")
	}
	for _, year := range list.Years {
		patterns = append(patterns, year[2:])
	}
	return strings.Join(patterns, "|")
}

// rangeOutcomes returns what to group by in place of a need that is only tested
// against ranges, for then any one value can stand for all that fare alike.
func (s *statement) rangeOutcomes(need int, raw string) (outcomes []string) {
	if s.partials == nil || !slices.Contains(s.request.Tested, need) {
		return nil
	}
	for _, f := range slices.Concat(filter.Wanted(s.request)...) {
		if f.Need != need {
			continue
		}
		inside, t := s.inRange(f)
		if t.failed {
			return nil
		}
		outcomes = append(outcomes, inside)
		if t.odd != nil {
			outcomes = append(outcomes, when(either(t.odd...), raw))
		}
	}
	return outcomes
}

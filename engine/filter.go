package engine

import (
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// wanted is a condition that keeps at least the rows that the request wants. The
// filters are applied again locally, with their errors.
func (s *statement) wanted() string {
	var lists []string
	for _, conditions := range s.request.Wanted {
		var all []string
		for _, c := range conditions {
			if keep := s.keeps(c); keep != "" {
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

// keeps is empty for a condition that the server cannot test.
func (s *statement) keeps(c source.Condition) string {
	if c.Values != nil {
		if need := s.needs[c.Need]; !c.Not && need.Kind == source.Text {
			return s.listed(s.column(need), c.Values)
		}
		return ""
	}
	inside, t := s.inRange(c)
	switch {
	case t.failed:
		return ""
	case c.Not:
		inside = "(" + inside + " IS NOT TRUE)"
	}
	return either(append([]string{inside}, t.odd...)...)
}

func (s *statement) inRange(c source.Condition) (string, *translation) {
	need, t := s.needs[c.Need], &translation{statement: s}
	var tests []string
	for i, bound := range []string{c.Min, c.Max} {
		if bound == "" || bound == "0000-01-01" {
			continue
		}
		limit := &formula.Node{Op: formula.OpText, Text: bound}
		if value, err := decimal.Parse(bound); err == nil && need.Kind == source.Number && value.Scale() < decimal.MaxDigits {
			limit = &formula.Node{Op: formula.OpNumber, Number: value}
		}
		op := []formula.Op{formula.OpGreaterOrEqual, formula.OpLessOrEqual}[i]
		test, err := (&formula.Node{Op: op, Args: []*formula.Node{formula.Column(need.Column), limit}}).As(formula.Condition)
		if err != nil || test.Args[0].Type == formula.Text || need.Optional {
			return t.giveUp(), t
		}
		tests = append(tests, t.condition(test))
	}
	if tests == nil {
		return t.giveUp(), t
	}
	return "(" + strings.Join(tests, " AND ") + ")", t
}

// listed also keeps whatever might look like one of the values: Web for web, 050 for 50,
// and 2024-03-05 for 2024.
func (s *statement) listed(f *field, values []string) string {
	var looks, integers, years []string
	hasNumber := false
	for _, value := range values {
		look := criteria.Look(value)
		looks = append(looks, look)
		if year, ok := criteria.Year(look + "-01"); ok && year == look {
			years = append(years, year+"-")
		}
		if parsed, err := decimal.Parse(value); err == nil {
			if _, whole := parsed.Scaled(0); whole {
				integers = append(integers, literal(parsed.Trim(0)).sql)
			}
			hasNumber = true
		}
	}
	var tests []string
	switch text := s.text(f.sql); f.Type {
	case Integer:
		tests = []string{in(f.sql, integers)}
	case Boolean, Date:
		tests = []string{s.in(text, looks)}
	case Text:
		doubtful := "[^ -~]|^ | $"
		if hasNumber {
			doubtful += "|^[-+.0]|^[0-9]+[.eE]"
		}
		tests = []string{s.in("lower("+text+")", looks), s.matches(text, doubtful)}
	default:
		return ""
	}
	if years != nil && (f.Type == Date || f.Type == Text) {
		tests = append(tests, s.in("left("+s.text(f.sql)+", 5)", years))
	}
	if slices.Contains(values, "") {
		tests = append(tests, f.sql+" IS NULL")
	}
	return either(tests...)
}

// rangeOutcomes returns what to group by in place of a need that is only tested
// against ranges, for then any one value can stand for all that fare alike.
func (s *statement) rangeOutcomes(need int, raw string) (outcomes []string) {
	if s.partials == nil || !slices.Contains(s.request.Tested, need) {
		return nil
	}
	for _, c := range slices.Concat(s.request.Wanted...) {
		if c.Need != need {
			continue
		}
		inside, t := s.inRange(c)
		if t.failed {
			return nil
		}
		if outcomes = append(outcomes, inside); t.odd != nil {
			outcomes = append(outcomes, when(either(t.odd...), raw))
		}
	}
	return outcomes
}

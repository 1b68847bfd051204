package engine

import (
	"bytes"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A partial is an aggregate of a fold, and who works it out.
type partial struct {
	formula.Aggregate
	// input works it out here for the groups that are odd, or for all if isLocal.
	// It is nil for a plain count.
	input   *formula.Input
	isLocal bool
	// total is the server's result, for the groups that are not odd.
	total output
	// mask, if set, is a condition that the server has not applied.
	mask *formula.Input
}

// compile lists the partials' inputs after the request's needs.
func (s *statement) compile(aggregates []formula.Aggregate) error {
	// Blank needs keep the request's from being shared, as some are not sent whole.
	inputs := source.Request{Needs: make([]source.Need, len(s.request.Needs))}
	for _, a := range aggregates {
		s.partials = append(s.partials, partial{Aggregate: a})
	}
	for _, counts := range []bool{false, true} { // a count can share a column of numbers
		for i := range s.partials {
			if p := &s.partials[i]; (p.Func == formula.Count) == counts && (p.Value != nil || p.Where != nil) {
				var err error
				if p.input, err = p.Compile(&inputs); err != nil {
					return err
				}
			}
		}
	}
	s.needs = slices.Concat(s.request.Needs, inputs.Needs[len(s.request.Needs):])
	return nil
}

// addPartials has the server work out what it can. The inputs of the rest become
// keys, and so do all inputs in rows that are odd.
func (s *statement) addPartials() {
	var odd, keyed []string
	for i := range s.partials {
		if p := &s.partials[i]; p.input != nil {
			oddIf, columns := s.addPartial(p)
			odd, keyed = union(odd, oddIf), union(keyed, columns)
		}
	}
	var oddOnly []int
	var raws []string
	for _, need := range s.needs[len(s.request.Needs):] {
		out := s.newOutput(need)
		if raw := s.raw(out.field, need.Kind, false); slices.Contains(keyed, need.Column) {
			out.at = s.result(s.key(raw))
		} else if odd != nil {
			oddOnly, raws = append(oddOnly, len(s.outputs)), append(raws, s.escaped(out.field, raw))
		}
		s.outputs = append(s.outputs, out)
	}
	count := "1"
	if s.grouped {
		count = "count(*)"
	}
	s.count, s.odd = len(s.outputs), len(s.outputs)+1
	s.outputs = append(s.outputs, output{at: s.result(count), field: s.total(Integer)}, output{at: -1, field: s.total(Text)})
	if odd != nil { // one key for all inputs, so that each row is tested once
		packed := nested("concat_ws('|', ", append([]string{"'odd'"}, raws...))
		s.outputs[s.odd].at = s.result(s.key(when(strings.Join(odd, "\n      OR "), packed)))
	}
	for i, at := range oddOnly {
		s.outputs[at].at = len(s.results) + i
	}
	s.packed = len(oddOnly)
}

// escaped is an input as it stands between the bars of the odd flag.
func (s *statement) escaped(f *field, raw string) string {
	if f.Type == Text {
		return "coalesce(replace(replace(" + raw + ", '%', '%25'), '|', '%7C'), '')"
	}
	return "coalesce(" + cast(raw, s.Text) + ", '')"
}

// unpack adds to a row's fields the inputs that its odd flag carries.
func (s *statement) unpack(fields [][]byte) [][]byte {
	_, rest, _ := bytes.Cut(fields[s.outputs[s.odd].at], []byte("|"))
	for range s.packed {
		var value []byte
		if value, rest, _ = bytes.Cut(rest, []byte("|")); bytes.Contains(value, []byte("%")) {
			value = bytes.ReplaceAll(bytes.ReplaceAll(value, []byte("%7C"), []byte("|")), []byte("%25"), []byte("%"))
		}
		fields = append(fields, value)
	}
	return fields
}

// total makes up a field for something that the server works out.
func (s *statement) total(t Type) *field { return &field{Column: Column{Type: t}, table: s.facts} }

// addPartial returns the conditions under which a row is odd, and the columns that must be keys.
func (s *statement) addPartial(p *partial) (odd, keyed []string) {
	typed, err := p.Typed()
	s.fail(err)
	value, t := number{sql: "1"}, translation{statement: s}
	switch {
	case typed.Value == nil:
	case typed.Value.Type == formula.Text:
		value.sql = t.counted(typed.Value)
	default:
		value = t.number(typed.Value)
	}
	if value.isFloat && p.Func == formula.Sum {
		value = t.bounded(value)
	}
	p.isLocal = t.failed || !s.grouped
	if p.isLocal {
		return nil, slices.Concat(p.Value.Columns(), p.Where.Columns())
	}
	if where := (translation{statement: s}); typed.Where != nil {
		if condition := where.condition(typed.Where); where.failed {
			inputs := source.Request{Needs: slices.Concat(make([]source.Need, len(s.request.Needs)), s.needs[len(s.request.Needs):])}
			p.mask, err = formula.Aggregate{Func: formula.Count, Where: p.Where}.Compile(&inputs)
			s.fail(err)
			keyed = p.Where.Columns()
		} else {
			value.sql, t.odd = when(condition, value.sql), union(t.odd, where.odd)
		}
	}
	p.total = output{at: s.result(s.aggregate(p.Func, value)), field: s.total(Decimal)}
	if value.isFloat && p.Func != formula.Count {
		p.total.field.Type = Float64
	}
	p.total.field.Name = p.String()
	return t.odd, keyed
}

func (s *statement) aggregate(f formula.Func, value number) string {
	name := s.term(value.sql)
	switch {
	case f == formula.Sum && value.isFloat:
		return s.floatSum(name)
	case f == formula.Sum && value.isInteger:
		return s.integerSum(name, value.whole)
	}
	return f.String() + "(" + name + ")"
}

func union(set, more []string) []string {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

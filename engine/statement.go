package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A statement is the SELECT for one scan or fold, and how to read its result.
// An inner SELECT names what each row gives, and an outer one groups the rows.
type statement struct {
	// ctx is for what must be asked of the server while the statement is written,
	// and err the first error in doing so. Whatever is written after it is ignored.
	ctx context.Context
	err error

	*Dialect
	relation
	request source.Request
	// needs are the request's, and then the inputs of partials.
	needs     []source.Need
	notations map[*table]*source.Notation

	terms, groups, results []string
	filter                 string
	// grouped is set if a row of the result stands for many facts.
	grouped bool

	// outputs says how to read each need, and after them the count and the odd flag.
	outputs    []output
	count, odd int
	// lead is the position of what [source.Batch.Lead] gives, or -1.
	lead int
	// packed counts the inputs that the odd flag carries. They have the positions after the results.
	packed   int
	partials []partial
}

// An output is a column of the result.
type output struct {
	// at is its position, or -1 if it is left out because it would always be empty.
	at int
	// field is what its values come from, or is made up for a total.
	field *field
	// scale is that of the field's whole column.
	scale int
}

// newStatement has the server group the facts of a fold, unless that takes more
// columns than it allows. Then it sends them one by one, which takes only their inputs.
func newStatement(ctx context.Context, r relation, request source.Request, partials []formula.Aggregate) (*statement, error) {
	s, err := writeStatement(ctx, r, request, partials, partials != nil)
	if err == nil && s.grouped && s.isTooWide() {
		return writeStatement(ctx, r, request, partials, false)
	}
	return s, err
}

func (s *statement) isTooWide() bool {
	return s.MaxColumns > 0 && max(len(s.terms), len(s.results)+len(s.groups)) > s.MaxColumns
}

func writeStatement(ctx context.Context, r relation, request source.Request, partials []formula.Aggregate, grouped bool) (*statement, error) {
	s := &statement{ctx: ctx, Dialect: r.facts.server.dialect, relation: r, request: request, grouped: grouped, notations: map[*table]*source.Notation{}}
	if err := s.compile(partials); err != nil {
		return nil, err
	}
	s.filter = s.wanted()
	for need := range request.Needs {
		s.addNeed(need)
	}
	s.addLead()
	if partials != nil {
		s.addPartials()
	}
	return s, s.err
}

func (s *statement) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// column finds a field. If there is none it makes one up, whose values are all empty.
func (s *statement) column(need source.Need) *field {
	f, err := s.find(need.Column)
	if err == nil {
		return f
	}
	if !need.Optional || !errors.Is(err, source.ErrNoColumn) {
		s.fail(err)
	}
	return &field{Column{Name: need.Column, Type: Integer, Digits: 1}, s.facts, cast("NULL", "integer")}
}

// notation is how a field's table writes numbers and dates as text.
func (s *statement) notation(f *field) *source.Notation {
	if known := s.notations[f.table]; known != nil {
		return known
	}
	var needs []source.Need
	for _, need := range s.needs {
		if other, err := s.find(need.Column); err == nil && other.table == f.table {
			needs = append(needs, source.Need{Column: other.Name, Kind: need.Kind})
		}
	}
	notation, err := f.table.settle(s.ctx, needs)
	if err != nil {
		s.fail(err)
		notation = &source.Notation{}
	}
	s.notations[f.table] = notation
	return notation
}

func (s *statement) extent(f *field) extent {
	var notation *source.Notation
	switch {
	case f.Type == Text:
		notation = s.notation(f)
	case f.Type != Decimal || f.Digits > 0:
		return extent{f.Digits - f.Scale, f.Scale}
	}
	found, err := f.table.measure(s.ctx, f.Column, notation)
	s.fail(err)
	return found
}

// term has the inner SELECT work something out for each row, and returns its name.
func (s *statement) term(sql string) string {
	i := slices.Index(s.terms, sql)
	if i < 0 {
		i, s.terms = len(s.terms), append(s.terms, sql)
	}
	return fmt.Sprint("c", i+1)
}

// key is term for something that rows are grouped by.
func (s *statement) key(sql string) string {
	name := s.term(sql)
	if !slices.Contains(s.groups, name) {
		s.groups = append(s.groups, name)
	}
	return name
}

// result adds a column to the outer SELECT, and returns its position.
func (s *statement) result(sql string) int {
	sql = cast(sql, s.Text)
	if !slices.Contains(s.results, sql) {
		s.results = append(s.results, sql)
	}
	return slices.Index(s.results, sql)
}

func (s *statement) addNeed(i int) {
	need := s.needs[i]
	out := s.newOutput(need)
	raw := s.raw(out.field, need.Kind, slices.Contains(s.request.Monthly, i))
	var outcomes []string
	if s.grouped {
		outcomes = s.rangeOutcomes(i, raw)
	}
	if outcomes != nil {
		for _, outcome := range outcomes {
			s.key(outcome)
		}
		out.at = s.result("min(" + s.term(raw) + ")")
	} else {
		out.at = s.result(s.key(raw))
	}
	s.outputs = append(s.outputs, out)
}

// addLead sends the word that a row starts with, if it leaves a key empty as a
// footer does. Texts with digits are no such word, and would make many groups.
func (s *statement) addLead() {
	var leading, empty []string
	for _, column := range s.facts.columns {
		if column.Type != Text || s.facts.spec.Format == "parquet" {
			break
		}
		if !column.Denied {
			leading = append(leading, "nullif(trim("+s.text(s.facts.sql(0, column))+"), '')")
		}
	}
	for i, need := range s.request.Needs {
		if f := s.outputs[i].field; need.Kind != source.Number && f.Type == Text {
			empty = append(empty, "coalesce(trim("+s.text(f.sql)+"), '') = ''")
		} else if need.Kind != source.Number {
			empty = append(empty, f.sql+" IS NULL")
		}
	}
	if s.lead = -1; leading != nil && empty != nil {
		lead := "coalesce(" + strings.Join(leading, ", ") + ")"
		s.lead = s.result(s.key(when(either(empty...)+" AND "+s.matches(lead, "^[^0-9]{1,40}$"), lead)))
	}
}

func (s *statement) newOutput(need source.Need) output {
	out := output{at: -1, field: s.column(need)}
	// A scan of all rows sees every scale for itself.
	if need.Kind == source.Number && (s.partials != nil || s.filter != "" || out.field.Digits > 0) {
		out.scale = s.extent(out.field).scale
	}
	return out
}

// raw is a field as it is sent to be read locally. Of a date that is plain, only
// the day is sent, or the first of the month.
func (s *statement) raw(f *field, kind source.Kind, monthly bool) string {
	if kind == source.Date && (f.Type == Date || f.Type == Timestamp || f.Type == Text) {
		day := (&translation{statement: s}).dateField(f)
		if monthly {
			day = s.month(day)
		}
		if f.Type != Text {
			return day
		}
		return "coalesce(" + s.text(day) + ", " + s.text(f.sql) + ")"
	}
	switch {
	case kind == source.Number && (f.Type.isExact() || f.Type.isFloat()):
		return present(f)
	case f.Type == Text, f.Type == Decimal && f.Digits == 0: // 1.0 and 1.00 are two texts
		return s.text(f.sql)
	}
	return f.sql
}

func (s *statement) String() string {
	terms, results := []string{"1"}, []string{"''"}
	if len(s.results) > 0 {
		results = s.results
	}
	for i, term := range s.terms {
		terms = append(terms[:i], fmt.Sprintf("%s AS c%d", term, i+1))
	}
	sql := "SELECT\n  " + strings.Join(results, ",\n  ") + "\nFROM (\n  SELECT\n    " + strings.Join(terms, ",\n    ") + "\n  FROM " + s.from
	if s.filter != "" {
		sql += "\n  WHERE " + s.filter
	}
	switch sql += "\n) AS facts"; {
	case !s.grouped:
		return sql
	case len(s.groups) == 0:
		return sql + "\nHAVING count(*) > 0"
	}
	return sql + "\nGROUP BY " + strings.Join(s.groups, ", ")
}

func (s *statement) explain() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s runs:\n%s\n", s.Name, s)
	if s.partials != nil && !s.grouped {
		return out.String() + "The facts are added up here, since that takes more columns than the server allows\n"
	}
	for _, p := range s.partials {
		if p.isLocal {
			fmt.Fprintf(&out, "%s is worked out here, from groups of its inputs\n", p.Aggregate)
		} else if p.mask != nil {
			fmt.Fprintf(&out, "%s is tested here, on groups of its inputs\n", p.Where)
		}
	}
	return out.String()
}

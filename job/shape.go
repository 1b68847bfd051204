package job

import (
	"slices"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// shape does to a source's rows what its keys ask, in the order that the docs give.
func (s *Source) shape(rows source.Source) (_ source.Source, err error) {
	if s.URL != "" && slices.ContainsFunc(s.formulas(), (*formula.Node).ReadsPlace) {
		return nil, s.lines.Of("url").Errorf("file() and sheet() are for files that marrow reads itself, and this source is on a server")
	}
	if s.Outline != "" {
		rows = combine.Outline(rows, s.Outline)
	}
	if len(s.Fill) > 0 {
		rows = combine.Fill(rows, s.Fill...)
	}
	if s.Unpivot != nil {
		rows = combine.Unpivot(rows, *s.Unpivot)
	}
	if rows, err = expr.Derive(rows, s.Columns); err != nil {
		return nil, placed(s.lines.Of("columns"), err)
	}
	if s.Where != "" {
		if rows, err = formula.Where(rows, s.Where, s.lines.Of("where")); err != nil {
			return nil, err
		}
	}
	if len(s.Unique) > 0 {
		rows = combine.Unique(rows, s.Unique...)
	}
	return rows, nil
}

// sheets returns the names under the key sheet.
func (s *Source) sheets() []string {
	if s.Sheet != "" {
		return append([]string{s.Sheet}, s.Sheets...)
	}
	return s.Sheets
}

// formulas returns those of the columns and of where. One that cannot be parsed is nil.
func (s *Source) formulas() []*formula.Node {
	written := []string{s.Where}
	for _, column := range s.Columns {
		written = append(written, column.Formula)
	}
	parsed := make([]*formula.Node, len(written))
	for i := range written {
		parsed[i], _ = formula.Parse(written[i]) // shaping the source reports it
	}
	return parsed
}

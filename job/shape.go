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
	if s.Unpivot != nil {
		rows = combine.Unpivot(rows, *s.Unpivot)
	}
	if rows, err = expr.Derive(rows, s.Columns); err != nil {
		return nil, placed(s.lines.Of("columns"), err)
	}
	if s.Where != "" {
		return formula.Where(rows, s.Where, s.lines.Of("where"))
	}
	return rows, nil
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

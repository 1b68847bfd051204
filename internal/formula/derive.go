package formula

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// derived is a source with computed columns.
type derived struct {
	source      source.Source
	definitions []Definition
	names       []string
	formulas    []*Node
}

// Derive returns a source with more columns. A formula may use the columns that
// are defined before it, and hides any column of src that has its name.
//
// If src can fold its rows, as a database can, then so can the result.
func Derive(src source.Source, columns []Definition) (source.Source, error) {
	if src == nil {
		return nil, sourcekit.ErrNilSource
	}
	if len(columns) == 0 {
		return src, nil
	}
	d := &derived{source: src, definitions: columns}
	for _, column := range columns {
		if slices.Contains(d.names, column.Name) {
			return nil, column.At.Errorf("two columns are named %s", text.Quote(column.Name))
		}
		formula, err := Parse(column.Formula)
		if err == nil {
			_, err = formula.As(Text)
		}
		if err != nil {
			return nil, column.fail("column", err)
		}
		d.names, d.formulas = append(d.names, column.Name), append(d.formulas, formula)
	}
	if _, err := d.expand(func(string) bool { return false }); err != nil {
		return nil, err
	}
	if inner, ok := src.(Folder); ok {
		return &derivedFolder{d, inner}, nil
	}
	return d, nil
}

// An expansion has the derived columns written out in terms of the source's own.
type expansion struct {
	*derived
	expanded []*Node
	// sourceHas reports whether the source has a column of exactly that name.
	sourceHas func(name string) bool
}

func (d *derived) expand(sourceHas func(name string) bool) (*expansion, error) {
	e := &expansion{derived: d, sourceHas: sourceHas}
	for i, formula := range d.formulas {
		formula = formula.Replace(e.formula)
		if size(formula) > maxParts {
			return nil, d.definitions[i].fail("column", errTooLarge)
		}
		e.expanded = append(e.expanded, formula)
	}
	return e, nil
}

// expandFor asks the source for its columns only if a name could mean one of
// them or a derived one, the two differing in letter case.
func (d *derived) expandFor(ctx context.Context, names []string) (*expansion, error) {
	var columns []string
	return d.expand(func(name string) bool {
		if columns == nil {
			columns, _ = d.source.Columns(ctx, d.inputs(names)) // the scan will meet any error again
		}
		return slices.Contains(columns, name)
	})
}

// find returns the index of the derived column that a name means, or -1.
func (e *expansion) find(name string) int {
	known := e.names[:len(e.expanded)]
	if i := slices.Index(known, name); i >= 0 {
		return i
	}
	if i, err := source.Find(known, name); err == nil && !e.sourceHas(name) {
		return i
	}
	return -1
}

func (e *expansion) formula(name string) *Node {
	if i := e.find(name); i >= 0 {
		return e.expanded[i]
	}
	return Column(name)
}

// inputs returns the names that the source is likely to have, if the result has these.
func (d *derived) inputs(names []string) []string {
	var inputs []string
	for _, formula := range d.formulas {
		inputs = append(inputs, formula.Columns()...)
	}
	return append(inputs, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(d.names, name) })...)
}

func (d *derived) Columns(ctx context.Context, likely []string) ([]string, error) {
	columns, err := d.source.Columns(ctx, d.inputs(likely))
	if err != nil {
		return nil, err
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return slices.Contains(d.names, name) })
	return append(columns, d.names...), nil
}

func (d *derived) Size() int64  { return ability.Size(d.source) }
func (d *derived) Serial() bool { return ability.IsSerial(d.source) }

func (d *derived) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return d.ScanReusing(ctx, request, ability.NewCaches(request), visit)
}

// ScanReusing implements [ability.Reuser].
func (d *derived) ScanReusing(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	plan, err := d.plan(ctx, request)
	if err != nil {
		return err
	}
	return plan.program.currencies.Check(ability.ScanReusing(ctx, d.source, plan.request, caches, plan.visitor(visit)))
}

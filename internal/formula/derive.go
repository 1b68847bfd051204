package formula

import (
	"context"
	"slices"
	"sync"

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
	if _, err := d.expand(nil, func() []string { return nil }); err != nil {
		return nil, err
	}
	// A group of facts has no one file.
	if inner, ok := src.(Folder); ok && !slices.ContainsFunc(d.formulas, (*Node).ReadsPlace) {
		return &derivedFolder{d, inner}, nil
	}
	return d, nil
}

// An expansion has the derived columns written out in terms of the source's own.
type expansion struct {
	*derived
	expanded []*Node
	// sourceColumns is called only if a name is in doubt, as Price is beside a derived price.
	sourceColumns func() []string
}

func (d *derived) expand(glossary Glossary, sourceColumns func() []string) (*expansion, error) {
	e := &expansion{derived: d, sourceColumns: sourceColumns}
	for _, definition := range d.definitions {
		formula, err := e.define(glossary)
		if err != nil {
			return nil, definition.fail("column", err)
		}
		formula = formula.Replace(e.formula)
		if size(formula) > maxParts {
			return nil, definition.fail("column", errTooLarge)
		}
		e.expanded = append(e.expanded, formula)
	}
	return e, nil
}

// expandFor expands the columns for a request.
func (d *derived) expandFor(ctx context.Context, request source.Request) (*expansion, error) {
	var names []string
	for _, need := range request.Needs {
		names = append(names, need.Column)
	}
	glossary, _ := request.Glossary.(Glossary)
	return d.expand(glossary, sync.OnceValue(func() []string {
		columns, _ := d.source.Columns(ctx, d.inputs(names)) // the scan will meet any error again
		return columns
	}))
}

// find returns the index of the derived column that a name means, or -1.
func (e *expansion) find(name string) int {
	known := e.names[:len(e.expanded)]
	if i := slices.Index(known, name); i >= 0 {
		return i
	}
	if i, err := source.Find(known, name); err == nil && !slices.Contains(e.sourceColumns(), name) {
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

// Origins implements [ability.Tracer]. A column that only renames another has its origin.
func (d *derived) Origins(ctx context.Context, likely []string) ability.Origins {
	origins := ability.OriginsOf(ctx, d.source, d.inputs(likely))
	for i, formula := range d.formulas {
		var origin ability.Origin
		if formula.Op == OpColumn {
			origin = origins.Of(formula.Text)
		}
		origin.From = formula.Columns()
		if slices.Contains(origin.From, d.names[i]) { // the column that it hides can no longer be asked about
			origin.From = append(origin.From, origins.Of(d.names[i]).From...)
		}
		origins.Set(d.names[i], origin)
	}
	return origins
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
	return plan.run(ctx, func(request source.Request) error {
		return ability.ScanReusing(ctx, d.source, request, caches, plan.visitor(visit))
	})
}

package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	if inner, ok := src.(folder); ok {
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

func (d *derived) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	plan, err := d.plan(ctx, request)
	if err != nil {
		return err
	}
	return plan.program.currencies.Check(d.source.Scan(ctx, plan.request, plan.visitor(visit)))
}

// A derivation says how a request is met.
type derivation struct {
	*expansion
	// request is for the source.
	request source.Request
	program *program
	columns []derivedColumn // for each need
}

// A derivedColumn is a typed formula, or if that is nil a need of the source.
type derivedColumn struct {
	formula *Node
	name    string
	need    int
}

func (d *derived) plan(ctx context.Context, request source.Request) (*derivation, error) {
	var names []string
	for _, need := range request.Needs {
		names = append(names, need.Column)
	}
	e, err := d.expandFor(ctx, names)
	if err != nil {
		return nil, err
	}
	p := &derivation{expansion: e, request: request, program: newProgram(source.WatchCurrencies(ctx))}
	p.request.Needs, p.request.Wanted = nil, nil
	for _, need := range request.Needs {
		column, err := p.add(need)
		if err != nil {
			return nil, err
		}
		p.columns = append(p.columns, column)
	}
	for _, conditions := range request.Wanted {
		p.request.Wanted = append(p.request.Wanted, p.passOn(conditions))
	}
	return p, nil
}

// add gives each need its own needs in the source, even for a column that another
// reads too, because asking for one must leave the result of the other valid.
func (p *derivation) add(need source.Need) (derivedColumn, error) {
	first := len(p.request.Needs)
	i := p.find(need.Column)
	if i >= 0 && p.expanded[i].Op == OpColumn {
		need, i = source.Need{Column: p.expanded[i].Text, Kind: need.Kind}, -1
	}
	if i < 0 {
		p.request.Needs = append(p.request.Needs, need)
		return derivedColumn{need: first}, nil
	}
	want := [...]Type{source.Text: Text, source.Number: Number, source.Date: Date}[need.Kind]
	typed, err := p.expanded[i].As(want)
	if err != nil {
		// Its text may yet do, as '1,5' does for a number and '31/03/2024' for a date.
		if typed, err = p.expanded[i].As(Text); err != nil {
			return derivedColumn{}, p.definitions[i].fail("column", err)
		}
		typed = &Node{Op: OpConvert, Type: want, Args: []*Node{typed}}
	}
	var own source.Request
	p.program.bind(typed, func(column string, kind source.Kind) int { return first + own.Need(column, kind) })
	p.request.Needs = append(p.request.Needs, own.Needs...)
	return derivedColumn{formula: typed, name: p.names[i]}, nil
}

// passOn keeps the conditions that are on the source's own columns.
func (p *derivation) passOn(conditions []source.Condition) []source.Condition {
	var kept []source.Condition
	for _, condition := range conditions {
		if column := p.columns[condition.Need]; column.formula == nil {
			condition.Need = column.need
			kept = append(kept, condition)
		}
	}
	return kept
}

// folder is query.Folder, which this package cannot import.
type folder interface {
	Fold(ctx context.Context, request source.Request, partials []Aggregate, visit source.Visit) error
	Explain(ctx context.Context, request source.Request, partials []Aggregate) (string, error)
}

// A derivedFolder has its source group by the inputs of the derived keys, and
// works the keys out from the groups.
type derivedFolder struct {
	*derived
	inner folder
}

func (d *derivedFolder) Fold(ctx context.Context, request source.Request, partials []Aggregate, visit source.Visit) error {
	plan, partials, err := d.planFold(ctx, request, partials)
	if err != nil {
		return err
	}
	return plan.program.currencies.Check(d.inner.Fold(ctx, plan.request, partials, plan.visitor(visit)))
}

func (d *derivedFolder) Explain(ctx context.Context, request source.Request, partials []Aggregate) (string, error) {
	plan, partials, err := d.planFold(ctx, request, partials)
	if err != nil {
		return "", err
	}
	return d.inner.Explain(ctx, plan.request, partials)
}

func (d *derived) planFold(ctx context.Context, request source.Request, partials []Aggregate) (*derivation, []Aggregate, error) {
	plan, err := d.plan(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	partials = slices.Clone(partials)
	for i := range partials {
		a := &partials[i]
		a.Value, a.Where = a.Value.Replace(plan.formula), a.Where.Replace(plan.formula)
		if size(a.Value)+size(a.Where) > maxParts {
			return nil, nil, fmt.Errorf("%w: %w", errors.ErrUnsupported, errTooLarge)
		}
		if _, err := a.Typed(); err != nil {
			return nil, nil, fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
		}
		plan.columns = append(plan.columns, derivedColumn{need: len(plan.request.Needs) + i})
	}
	return plan, partials, nil
}

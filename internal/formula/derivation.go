package formula

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/source"
)

// A derivation says how a request is met.
type derivation struct {
	*expansion
	// request is for the source.
	request source.Request
	program *program
	columns []derivedColumn // for each need
	// watches are those of the formulas in use, each with its observer.
	watches   []*filter.Watch
	observers []*Observer
}

// A derivedColumn is a typed formula, or if that is nil a need of the source.
type derivedColumn struct {
	formula *Node
	name    string
	need    int
}

func (d *derived) plan(ctx context.Context, request source.Request) (*derivation, error) {
	e, err := d.expandFor(ctx, request)
	if err != nil {
		return nil, err
	}
	p := &derivation{expansion: e, request: sourcekit.WithNeeds(request, nil), program: newProgram(sourcekit.WatchCurrencies(request))}
	p.request.Summed = e.summedInSource(request.Summed)
	for _, need := range request.Needs {
		column, err := p.add(need)
		if err != nil {
			return nil, err
		}
		p.columns = append(p.columns, column)
	}
	p.passOnSigns(request)
	for _, conditions := range request.Wanted {
		p.request.Wanted = append(p.request.Wanted, p.passOn(conditions))
	}
	p.request.Tested, p.request.Monthly = p.passOnNeeds(request.Tested), p.passOnNeeds(request.Monthly)
	for _, need := range request.Needs {
		if err := p.observe(p.formula(need.Column)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// add gives each need its own needs in the source, even for a column that another
// reads too, because asking for one must leave the result of the other valid.
func (p *derivation) add(need source.Need) (derivedColumn, error) {
	first := len(p.request.Needs)
	i := p.find(need.Column)
	if i >= 0 && p.expanded[i].Op == OpColumn {
		need, i = source.Need{Column: p.expanded[i].Text, Kind: need.Kind, Counted: need.Counted}, -1
	}
	if i < 0 {
		p.request.Needs = append(p.request.Needs, need)
		return derivedColumn{need: first}, nil
	}
	written := p.expanded[i]
	if need.Counted {
		written = written.mark()
	}
	want := [...]Type{source.Text: Text, source.Number: Number, source.Date: Date}[need.Kind]
	typed, err := written.As(want)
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

func (p *derivation) passOnNeeds(needs []int) (kept []int) {
	for _, need := range needs {
		if column := p.columns[need]; column.formula == nil {
			kept = append(kept, column.need)
		}
	}
	return kept
}

// A Folder is a source that works out aggregates by itself: see [ability.Folder].
type Folder = ability.Folder[Aggregate]

// A derivedFolder has its source group by the inputs of the derived keys, and
// works the keys out from the groups.
type derivedFolder struct {
	*derived
	inner Folder
}

func (d *derivedFolder) Fold(ctx context.Context, request source.Request, partials []Aggregate, visit source.Visit) error {
	plan, partials, err := d.planFold(ctx, request, partials)
	if err != nil {
		return err
	}
	return plan.run(ctx, func(request source.Request) error { return d.inner.Fold(ctx, request, partials, plan.visitor(visit)) })
}

func (d *derivedFolder) Explain(ctx context.Context, request source.Request, partials []Aggregate) (string, error) {
	plan, partials, err := d.planFold(ctx, request, partials)
	if err != nil {
		return "", err
	}
	return d.inner.Explain(ctx, plan.request, partials)
}

// Expect implements [ability.Expecter].
func (d *derivedFolder) Expect(ctx context.Context, request source.Request, partials []Aggregate) {
	if _, listens := d.inner.(ability.Expecter[Aggregate]); !listens {
		return
	}
	if plan, partials, err := d.planFold(ctx, request, partials); err == nil {
		ability.Expect(ctx, d.inner, plan.request, partials)
	}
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
		if err := plan.observe(a.Value, a.Where); err != nil {
			return nil, nil, err
		}
	}
	for i := range partials {
		plan.columns = append(plan.columns, derivedColumn{need: len(plan.request.Needs) + i})
	}
	return plan, partials, nil
}

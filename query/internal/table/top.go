package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/derive"
)

// Top has a table show a dimension's root, its greatest leaves, and (other).
type Top struct {
	Count int
	// Ranking is the table of those leaves, with the measure that ranks them.
	Ranking Spec
	// Only, unless empty, is the one of those rows that is wanted.
	Only string
}

func (p *Plan) prepareRankings() error {
	p.rankings = make([]*Plan, len(p.By))
	for i, by := range p.By {
		if by.Top == nil {
			continue
		}
		switch d := p.axes[i].dimension; {
		case by.Top.Count < 1:
			return fmt.Errorf("top takes a number from 1 on, not %d", by.Top.Count)
		case p.Targets != nil:
			return errors.New("top does not go with targets, since it chooses the members itself")
		case d.NeverAdded():
			return fmt.Errorf("top needs a root and (other), which %s lacks, since it says additive: false", d.Name)
		case d.IsDeclared() && len(d.Declared().Roots()) > 1:
			return fmt.Errorf("top needs one root, and %s has several", d.Name)
		}
	}
	return nil
}

// addRankings comes last, since their errors name the table already.
func (p *Plan) addRankings() (err error) {
	for i, by := range p.By {
		if by.Top == nil {
			continue
		}
		if p.rankings[i], err = Prepare(by.Top.Ranking, p.Scan); err != nil {
			return err
		}
	}
	return nil
}

// WithRankings lists some tables, and those that rank their members.
func WithRankings(tables []*Plan) []*Plan {
	all := slices.Clone(tables)
	for _, p := range tables {
		all = append(all, p.rankings...)
	}
	return slices.DeleteFunc(all, func(p *Plan) bool { return p == nil })
}

func (t *Table) bindRankings() error {
	for _, planned := range t.rankings {
		if planned == nil {
			continue
		}
		ranking := planned.Start(t.scan, Options{Strategy: t.options.Strategy})
		if err := ranking.Bind(); err != nil {
			return err
		}
		t.ranked = append(t.ranked, ranking)
	}
	return nil
}

// Of returns the one that a plan is for, among a bound table and those that rank its members, or nil.
func (t *Table) Of(p *Plan) *Table {
	for _, other := range append([]*Table{t}, t.ranked...) {
		if other.Plan == p {
			return other
		}
	}
	return nil
}

// rank returns the top members of an axis, or nil if it has no top.
func (t *Table) rank(ctx context.Context, axis int) (*derive.Top, error) {
	if t.rankings[axis] == nil {
		return nil, nil
	}
	ranking := t.Of(t.rankings[axis])
	if err := ranking.Verify(ctx); err != nil {
		return nil, err
	}
	if err := ranking.VerifyDerived(ctx); err != nil {
		return nil, err
	}
	rows, err := ranking.Rollup().Result(ctx)
	if err != nil {
		return nil, err
	}
	leaves, err := result.Collect(ctx, rows)
	if err != nil {
		return nil, err
	}
	order := mem.AppendRange(nil, 0, leaves.Len)
	slices.SortFunc(order, func(a, b uint32) int {
		return cmp.Or(compareValues(leaves.Values[0].Numbers, int(b), int(a)), cmp.Compare(a, b))
	})
	top := &derive.Top{Only: t.By[axis].Top.Only}
	for _, row := range order[:min(len(order), t.By[axis].Top.Count)] {
		code, _ := t.Axes[axis].Graph.Find(ranking.Axes[0].Graph.ID(leaves.Members[0][row]), false)
		top.Leaves = append(top.Leaves, code)
	}
	return top, nil
}

// compareValues takes an empty value for the least.
func compareValues(values *decimal.Vector, a, b int) int {
	x, isExact := values.Exact(a)
	y, bothExact := values.Exact(b)
	if isExact && bothExact {
		return x.Cmp(y)
	}
	return cmp.Compare(values.Float64(a), values.Float64(b))
}

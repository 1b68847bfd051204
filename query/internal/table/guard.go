package table

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// A Guard stops a table if one of its cells would hold what must not be added. It
// sees each cell's facts kept apart by a key, in a rollup of its own before any row is written.
type Guard struct {
	// Key is a dimension, which is added to the table's plain fold, or else gets a fold of its own.
	Key      pass.Key
	Partials []measure.Partial
	// Aggregates are the positions of those that it guards, which all read the same cells.
	Aggregates []int
	// Judge returns the test of a run, whose Reduce makes no states. It returns nil
	// if the facts show that no cell can fail.
	Judge func(t *Table, p *pass.Pass) *roll.Trailing

	layer *Layer
}

// AddGuard comes before [ChooseFolds].
func (p *Plan) AddGuard(g Guard) {
	g.layer = &Layer{Trailing: g.Key, partials: g.Partials}
	p.guards = append(p.guards, g)
}

// Presence returns a partial that is empty or, if it is a count, 0 where an aggregate takes no value.
func (p *Plan) Presence(aggregate int) measure.Partial {
	a, plain := &p.aggregates[aggregate], p.layers[0]
	if a.layer == plain {
		return plain.partials[a.state]
	}
	count := measure.Partial{Input: p.Scan.Inputs.Of(formula.Aggregate{Func: formula.Count, Value: a.Value, Where: a.Where}), Op: state.Count}
	plain.Add(count)
	return count
}

// ShowsOnlyLeaves reports whether the table has an axis of that dimension, and writes or reads no cell of it above a leaf.
func (p *Plan) ShowsOnlyLeaves(d *members.Dimension) bool {
	return !p.derivation.MovesOn(d) && slices.ContainsFunc(p.axes[:len(p.By)], func(a plannedAxis) bool {
		return a.dimension == d && (a.selection.Leaves && p.Targets == nil || d.NeverAdded())
	})
}

// withGuardedKeys adds the dimensions of the guards to the keys of the plain layer.
func (p *Plan) withGuardedKeys(l *Layer, keys []pass.Key) []pass.Key {
	keys = slices.Clone(keys)
	for _, g := range p.guards {
		if _, ok := g.Key.(*members.Dimension); ok && l.Trailing == nil {
			keys = scan.Union(keys, g.Key)
		}
	}
	return keys
}

func (p *Plan) isGuarded(k pass.Key) bool {
	return slices.ContainsFunc(p.guards, func(g Guard) bool { return g.Key == k })
}

// Members returns the graph that has the codes of a guarded dimension.
func (t *Table) Members(d *members.Dimension) *graph.Graph {
	for _, a := range t.Axes {
		if a.Dimension == d {
			return a.Graph
		}
	}
	return d.Encoder(t.scan.Pass).Axis().Graph
}

func (p *Plan) chooseGuardFolds(keys []pass.Key) {
	for _, g := range p.guards {
		g.layer.fold = p.layers[0].fold
		if _, ok := g.Key.(*members.Dimension); !ok {
			g.layer.fold = p.Feed.FoldFor(keys, g.Key, g.Partials)
		}
	}
}

// Verify returns the first error of the table's guards.
func (t *Table) Verify(ctx context.Context) error {
	if err := t.conflict(); err != nil {
		return err
	}
	for _, g := range t.guards {
		test := g.Judge(t, t.scan.Pass)
		if test == nil || namesMember(t.Formulas.Aggregates[g.Aggregates[0]]) {
			continue
		}
		r, tested := t.Rollup(), *g.layer
		tested.Reduce = func(*pass.Pass) *roll.Trailing { return test }
		r.layers = []*Layer{{fold: tested.fold}, &tested}
		r.adjust = func(spec *roll.Spec) {
			spec.Empty, spec.Workers = false, 1 // one worker meets the first such cell first
			t.showReportedTotals(r.layers, spec)
		}
		if err := t.scan.Problems.Tolerate(r.run(ctx, func() roll.Part { return discarder{} })); err != nil {
			return err
		}
	}
	return nil
}

// namesMember reports whether at leads an aggregate away from the table's own cells.
func namesMember(a formula.Aggregate) bool {
	return slices.ContainsFunc(a.Moves, func(m formula.Move) bool { return m.Kind == formula.At })
}

type discarder struct{}

func (discarder) Add(*roll.Block) error { return nil }
func (discarder) Flush() error          { return nil }

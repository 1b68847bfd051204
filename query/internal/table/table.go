package table

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/scan"
)

// Options are what a table takes from its run.
type Options struct {
	Strategy roll.Strategy
	MaxCells int64
}

// A Table is a [Plan] in one run.
type Table struct {
	*Plan
	// Axes are set by [Table.Bind]: those of By, and then the weighted dimensions
	// that it leaves out, which each want one member.
	Axes []*members.Axis
	// Remainders is nil unless totals were reported under inner: rest.
	Remainders *Remainders

	scan    *scan.Scan
	options Options
	targets *targets
	derived *derive.Table
	// ranked has the tables of the plan's rankings.
	ranked []*Table
}

// Start returns the table of a scan that has yet to read its facts.
func (p *Plan) Start(s *scan.Scan, options Options) *Table {
	return &Table{Plan: p, scan: s, options: options}
}

// HasManyLinks reports whether [Table.LinkUpward] may take a millisecond or more.
func (t *Table) HasManyLinks() bool {
	return slices.ContainsFunc(t.axes, func(a plannedAxis) bool { return a.declared != nil && a.declared.Graph.ExtraLinks() > 1<<15 })
}

// LinkUpward works out what a rollup needs of hierarchies that are no plain trees. That is a
// job for one thread, and so best done while others read the facts. It never fails.
func (t *Table) LinkUpward() error {
	for _, a := range t.axes {
		if a.declared == nil {
			continue
		}
		if g := a.declared.Graph; g.Weighted() {
			g.MostGain()
		} else if !g.IsTree() || g.HasWeights() {
			g.Upward()
		}
	}
	return nil
}

// Bind settles the table's members, once the facts and the targets are read.
func (t *Table) Bind() error {
	for i, planned := range t.axes {
		encoder := planned.dimension.Encoder(t.scan.Pass)
		if planned.declared != nil {
			t.Axes = append(t.Axes, planned.declared.Of(encoder))
			continue
		}
		var mentions []members.Mention
		if t.targets != nil {
			mentions = t.targets.mentions[i]
		}
		a, err := encoder.SelectImplied(planned.selection, mentions, t.Empty)
		if err != nil {
			return t.Fail(err)
		}
		t.Axes = append(t.Axes, a)
	}
	if err := t.bindDerived(); err != nil {
		return err
	}
	if err := t.bindRankings(); err != nil {
		return err
	}
	if t.targets != nil {
		return t.bindTargets()
	}
	return nil
}

// Cells returns the table's targets, or nil if it has none.
func (t *Table) Cells() *roll.Targets {
	if t.targets == nil {
		return nil
	}
	return &t.targets.Targets
}

// StandsAt returns the one member of each axis that the table does not show.
func (t *Table) StandsAt() (codes []uint32) {
	for _, a := range t.Axes[len(t.By):] {
		code, _ := a.Only()
		codes = append(codes, code)
	}
	return codes
}

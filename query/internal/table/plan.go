// Package table makes one table of a scan's folds.
//
// A [Plan] is the table prepared: its axes, and for each aggregate the [Layer] and
// the state that will hold it. Once the facts are read, a [Table] binds those to the
// members that were found. Its results roll the base cells up each time that they
// are read, and turn the states into measures.
package table

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// A Spec is a table as a plan describes it.
type Spec struct {
	Name    string
	By      []By
	Targets source.Source
	Where   []where.Filter
	// Measures are the table's, and Formulas those parsed.
	Measures []formula.Definition
	Formulas *formula.Formulas
	// SumsKeys says that the sums are of record keys, which go with the counts: no link
	// weighs them, and they have no unit.
	SumsKeys bool
	// Having, unless empty, is the condition for which the last measure stands.
	Having string

	Empty                bool
	ShowLabel, ShowLevel bool
	Pivot                string
	// Check, unless nil, is the tolerance for reported totals.
	Check *string

	At source.Place
}

// By is a dimension of a table, and its members to write.
type By struct {
	Dimension string
	members.Selection
	Top *Top // or nil
}

// A Plan is a prepared [Spec].
type Plan struct {
	Spec
	Scan *scan.Plan
	Feed *scan.Feed

	// axes are those of By, and then the weighted dimensions that By leaves out.
	axes       []plannedAxis
	aggregates []aggregate // as in the formulas
	layers     []*Layer    // the first has no trailing key
	guards     []Guard
	derivation *derive.Plan
	rankings   []*Plan // by axis of By, for those with a top
	tolerance  result.Tolerance
}

type plannedAxis struct {
	dimension *members.Dimension
	selection members.Selection
	declared  *members.Axis // nil for implied members
}

// Prepare checks a table, and adds what it needs to the plan of its scan.
func Prepare(spec Spec, facts *scan.Plan) (*Plan, error) {
	derivation, err := derive.Prepare(facts, spec.Formulas.Aggregates, spec.Where, spec.At)
	if err != nil {
		return nil, spec.Fail(err)
	}
	feed, err := facts.FeedFor(derivation.Kept, spec.Check != nil)
	if err != nil {
		return nil, err
	}
	if err := derivation.Lift(feed); err != nil {
		return nil, err
	}
	if err := facts.Glossary.Bind(spec.Formulas); err != nil {
		return nil, err
	}
	p := &Plan{Spec: spec, Scan: facts, Feed: feed, derivation: derivation, layers: []*Layer{{}}}
	for _, step := range []func() error{p.addAxes, p.addWeightedAxes, p.addAggregates, p.refuseRepeatedSums, p.ValidateNames, p.prepareCheck, p.prepareRuns, p.watchOperands, p.prepareRankings, p.refuseUnseenRemainders} {
		if err := step(); err != nil {
			return nil, p.Fail(err)
		}
	}
	return p, p.addRankings()
}

// Fail says which table an error is about, unless it has a place of its own.
func (s *Spec) Fail(err error) error {
	return sourcekit.Placed(s.At, fmt.Errorf("table %s: %w", s.Name, err))
}

// DimensionNames lists those of By.
func (s *Spec) DimensionNames() (names []string) {
	for _, by := range s.By {
		names = append(names, by.Dimension)
	}
	return names
}

// MeasureNames lists the table's measures.
func (s *Spec) MeasureNames() (names []string) {
	for _, m := range s.Measures {
		names = append(names, m.Name)
	}
	return names
}

// AxisNamed returns a dimension's position in By, or -1.
func (s *Spec) AxisNamed(name string) int { return slices.Index(s.DimensionNames(), name) }

// Keys lists the dimensions of the table's axes.
func (p *Plan) Keys() (keys []pass.Key) {
	for _, a := range p.axes {
		keys = append(keys, a.dimension)
	}
	return keys
}

func (p *Plan) hasAxis(d *members.Dimension) bool { return slices.Contains(p.Keys(), pass.Key(d)) }

func (p *Plan) addAxes() error {
	if len(p.By) > roll.MaxAxes {
		return fmt.Errorf("%d dimensions are more than the limit of %d", len(p.By), roll.MaxAxes)
	}
	for _, by := range p.By {
		d, err := p.Scan.Dimension(by.Dimension, by.At)
		if err != nil {
			return err
		}
		if p.hasAxis(d) {
			return fmt.Errorf("by has %s twice", d.Name)
		}
		if err := p.addAxis(d, by.Selection); err != nil {
			return err
		}
	}
	if p.Pivot != "" && p.AxisNamed(p.Pivot) < 0 {
		return fmt.Errorf("pivot %s is not among the dimensions of by%s", text.Quote(p.Pivot), text.Suggest(p.Pivot, slices.Values(p.DimensionNames())))
	}
	return nil
}

func (p *Plan) addAxis(d *members.Dimension, selection members.Selection) (err error) {
	a := plannedAxis{dimension: d, selection: selection}
	if d.IsDeclared() {
		a.declared, err = d.Select(selection)
	}
	p.axes = append(p.axes, a)
	return err
}

// addWeightedAxes stands the table at one member of each weighted dimension that it
// does not show. With Revenue 400, and Cost 240 at weight −1, a table by region alone
// then has 160, as one by region and account has at the root.
func (p *Plan) addWeightedAxes() error {
	for _, d := range p.Scan.Declared {
		if !d.HasWeights() || p.hasAxis(d) {
			continue
		}
		selection := members.Selection{Hidden: true, At: p.At}
		for _, f := range p.Where {
			if f.Name == d.Name && !f.Not {
				selection.Members = append(selection.Members, f.Values...)
			}
		}
		if selection.Members == nil {
			selection.Levels = []int{0}
		}
		if err := p.addAxis(d, selection); err != nil {
			return err
		}
		if _, ok := p.axes[len(p.axes)-1].declared.Only(); !ok {
			return fmt.Errorf("dimension %s has weights, so sums depend on which of its members is meant; put it in by, or name one member in where", d.Name)
		}
	}
	return nil
}

// weighted reports whether some link of the table's axes changes a sum.
func (p *Plan) weighted() bool {
	return slices.ContainsFunc(p.axes, func(a plannedAxis) bool { return a.declared != nil && a.declared.Graph.Weighted() })
}

// ValidateNames refuses a result in which two columns would have one name.
func (s *Spec) ValidateNames() error {
	names := s.MeasureNames()
	for _, name := range s.DimensionNames() {
		names = append(names, name)
		if s.ShowLabel {
			names = append(names, name+"_label")
		}
		if s.ShowLevel {
			names = append(names, name+"_level")
		}
	}
	if len(names) == 0 {
		return errors.New("there is nothing to write; give it dimensions in by, or the job measures")
	}
	taken := map[string]bool{}
	for _, name := range names {
		if taken[name] {
			return fmt.Errorf("two columns would be named %s; rename a measure", text.Quote(name))
		}
		taken[name] = true
	}
	return nil
}

// ChooseFolds is the last step in preparing tables. The widest go first, so that
// narrower ones can use their folds.
func ChooseFolds(tables []*Plan) {
	for _, p := range slices.SortedStableFunc(slices.Values(tables), func(a, b *Plan) int { return len(b.axes) - len(a.axes) }) {
		keys := scan.Union(p.Keys(), slices.Concat(p.Scan.DeferredKeys(), p.derivation.Keys())...)
		for _, l := range p.layers {
			l.fold = p.Feed.FoldFor(p.withGuardedKeys(l, keys), l.Trailing, l.partials)
		}
		p.chooseGuardFolds(keys)
	}
}

package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
)

// A table is one table of the plan, from its compilation to its result.
type table struct {
	*Table
	scan *scan
	feed *feed
	// axes are those of By, and then the weighted dimensions that By leaves out.
	axes []*axis

	measures   []Measure
	formulas   *formula.Formulas
	aggregates []aggregate // as in the formulas
	layers     []*layer    // the first has no trailing key

	targets *targets
	review  *layer // the last layer, in a confidential table that has a review
}

func (r *run) newTable(ctx context.Context, given *Table) (*table, error) {
	s, err := r.scanOf(ctx, given)
	if err != nil {
		return nil, err
	}
	t := &table{Table: given, scan: s, layers: []*layer{{}}}
	if t.feed, err = s.feedFor(given.Where, given.Check != nil); err != nil {
		return nil, err
	}
	for _, step := range []func() error{t.addAxes, t.addWeightedAxes, t.addMeasures, t.validateNames, t.validateCheck} {
		if err := step(); err != nil {
			return nil, t.fail(err)
		}
	}
	return t, nil
}

// fail says which table an error is about, unless it has a place of its own.
func (t *table) fail(err error) error {
	return placed(t.At, fmt.Errorf("table %s: %w", t.Name, err))
}

func (t *table) addAxes() error {
	if len(t.By) > roll.MaxAxes {
		return fmt.Errorf("%d dimensions are more than the limit of %d", len(t.By), roll.MaxAxes)
	}
	for _, by := range t.By {
		d, err := t.scan.dimension(by.Dimension, by.At)
		if err != nil {
			return err
		}
		if t.axisOf(d) >= 0 {
			return fmt.Errorf("by has %s twice", d.Name)
		}
		a := &axis{dimension: d, by: by}
		if t.axes = append(t.axes, a); d.isDeclared() { // a slip need not wait for the facts
			if err := a.bind(nil, false); err != nil {
				return err
			}
		}
	}
	if t.Pivot != "" && t.axisNamed(t.Pivot) < 0 {
		return fmt.Errorf("pivot %s is not among the dimensions of by%s", text.Quote(t.Pivot), text.Suggest(t.Pivot, slices.Values(t.byNames())))
	}
	return nil
}

func (t *table) byNames() (names []string) {
	for _, by := range t.By {
		names = append(names, by.Dimension)
	}
	return names
}

func (t *table) axisNamed(name string) int { return slices.Index(t.byNames(), name) }

func (t *table) axisOf(d *dimension) int {
	return slices.IndexFunc(t.axes, func(a *axis) bool { return a.dimension == d })
}

// addWeightedAxes stands the table at one member of each weighted dimension that
// it does not show, so that its sums are those of a table that does.
func (t *table) addWeightedAxes() error {
	for _, d := range t.scan.dimensions[:t.scan.declared] {
		if !d.hasWeights() || t.axisOf(d) >= 0 {
			continue
		}
		var members []string
		for _, filter := range t.Where {
			if filter.Name == d.Name && !filter.Not {
				members = append(members, filter.Values...)
			}
		}
		a := &axis{dimension: d, by: By{Dimension: d.Name, Members: members, At: t.At}}
		if members == nil {
			a.by.Levels = []int{0}
		}
		if err := a.bind(nil, false); err != nil {
			return err
		}
		first := slices.Index(a.wanted, true)
		if slices.Contains(a.wanted[first+1:], true) {
			return fmt.Errorf("dimension %s has weights, so sums depend on which of its members is meant; put it in by, or name one member in where", d.Name)
		}
		t.axes = append(t.axes, a)
	}
	return nil
}

func (r *run) selectMeasures(t *Table) (*formula.Formulas, error) {
	return r.measures.Select(measureNames(r.measuresOf(t)))
}

// measuresOf returns a table's measures. One that the plan lacks has only its name.
func (r *run) measuresOf(t *Table) []Measure {
	if t.Measures == nil {
		return r.plan.Measures
	}
	measures := make([]Measure, len(t.Measures))
	for i, name := range t.Measures {
		measures[i].Name = name
		if at := slices.Index(measureNames(r.plan.Measures), name); at >= 0 {
			measures[i] = r.plan.Measures[at]
		}
	}
	return measures
}

func measureNames(measures []Measure) []string {
	names := make([]string, len(measures))
	for i, measure := range measures {
		names[i] = measure.Name
	}
	return names
}

func (t *table) addMeasures() (err error) {
	t.measures = t.scan.measuresOf(t.Table)
	if t.formulas, err = t.scan.selectMeasures(t.Table); err != nil {
		return err
	}
	for _, given := range t.formulas.Aggregates {
		a, err := t.addAggregate(given)
		if err != nil {
			return err
		}
		t.aggregates = append(t.aggregates, a)
	}
	return nil
}

// validateNames refuses a result in which two columns would have one name.
func (t *table) validateNames() error {
	names := measureNames(t.measures)
	for _, name := range t.byNames() {
		if names = append(names, name); t.ShowLabel {
			names = append(names, name+"_label")
		}
		if t.ShowLevel {
			names = append(names, name+"_level")
		}
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("two columns would be named %s; rename a measure", text.Quote(name))
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("there is nothing to write; give it dimensions in by, or the job measures")
	}
	return nil
}

// keys returns the keys of the table's axes.
func (t *table) keys() (keys []key) {
	for _, a := range t.axes {
		keys = append(keys, a.dimension)
	}
	return keys
}

func (t *table) chooseFolds() {
	keys := t.keys()
	for _, d := range t.scan.late {
		keys = unite(keys, []key{d})
	}
	for _, l := range t.layers {
		l.fold = t.feed.foldFor(keys, l.trailing, l.partials)
	}
}

// bind settles the table's members, once the facts are read.
func (t *table) bind() error {
	for i, a := range t.axes {
		var extra []target
		if t.targets != nil && i < len(t.By) {
			extra = t.targets.names[i]
		}
		if !a.isDeclared() {
			if err := a.bind(extra, t.Empty); err != nil {
				return t.fail(err)
			}
		}
	}
	if t.targets != nil {
		return t.targets.bind(t)
	}
	return nil
}

func (t *table) outcome(ctx context.Context, status statusOf) (outcome TableOutcome, err error) {
	if c := t.scan.secrecy; c != nil {
		outcome, err = c.outcome(ctx, t, status)
	} else if outcome.Result, err = t.pivotLast().result(); err == nil && t.Pivot != "" {
		outcome.Result, err = t.pivot(ctx, outcome.Result)
	}
	if err == nil && t.Check != nil {
		outcome.Differences, outcome.Differing, err = t.differences(ctx)
	}
	return outcome, err
}

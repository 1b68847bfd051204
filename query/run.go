package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/source"
)

// An Outcome holds the folded facts, from which results are read until it is closed.
type Outcome struct {
	// Tables are in the order of the plan's.
	Tables []TableOutcome
	// Facts is how many were read. A source may skip those that no filter lets through.
	Facts   int64
	Dropped []Dropped

	budget *cube.Budget
}

// A TableOutcome has what one table gives. Results that it does not give are nil.
type TableOutcome struct {
	Result *Result
	// Review is a confidential table with all its values, for the office alone.
	Review *Result
	// Differences lists the reported totals that fail the table's check, and
	// Differing counts them.
	Differences *Result
	Differing   int
}

// Dropped counts the facts that a dimension or a join left out for one reason.
type Dropped struct {
	// Reason follows the word "facts" in a sentence.
	Reason string
	Facts  int64
}

// Close removes the outcome's temporary files.
func (o *Outcome) Close() error { return o.budget.Close() }

// Run reads and checks all the facts of a plan. An error in the input is a
// [*source.Error]: the earliest one, whatever the options.
func Run(ctx context.Context, plan *Plan, options Options) (*Outcome, error) {
	r, err := compile(ctx, plan, options)
	if err != nil {
		return nil, err
	}
	outcome, err := r.outcome(ctx)
	if err != nil {
		return nil, errors.Join(err, r.budget.Close())
	}
	return outcome, nil
}

// A run is a plan at work.
type run struct {
	plan     *Plan
	options  Options // with the defaults filled in
	strategy roll.Strategy
	budget   *cube.Budget
	measures *formula.Measures
	scans    []*scan
	tables   []*table
	secrecy  *secrecy // nil unless the plan is confidential

	reporting sync.Mutex
}

func compile(ctx context.Context, plan *Plan, options Options) (*run, error) {
	if plan == nil {
		return nil, errors.New("there is no plan")
	}
	r := &run{plan: plan, options: options.withDefaults()}
	r.budget = cube.NewBudget(r.options.Memory)
	var err error
	if r.strategy, err = roll.ParseStrategy(options.Strategy); err != nil {
		return nil, err
	}
	definitions := make([]formula.Definition, len(plan.Measures))
	for i, measure := range plan.Measures {
		definitions[i] = formula.Definition(measure)
	}
	if r.measures, err = formula.NewMeasures(definitions); err != nil {
		return nil, err
	}
	if r.secrecy, err = newSecrecy(plan.Confidentiality); err != nil {
		return nil, err
	}
	for i := range plan.Tables {
		t, err := r.newTable(ctx, &plan.Tables[i])
		if err != nil {
			return nil, err
		}
		r.tables = append(r.tables, t)
	}
	if err := r.secrecy.prepare(r.tables); err != nil {
		return nil, err
	}
	// The widest tables go first, so that narrower ones can use their folds.
	widest := slices.SortedStableFunc(slices.Values(r.tables), func(a, b *table) int { return len(b.axes) - len(a.axes) })
	for _, t := range widest {
		t.chooseFolds()
	}
	return r, nil
}

// scanOf returns the one scan of a table's facts.
func (r *run) scanOf(ctx context.Context, t *Table) (*scan, error) {
	facts := t.Facts
	if facts == nil {
		facts = r.plan.Facts
	}
	if facts == nil {
		return nil, t.At.Errorf("table %s has no facts; give the job or the table a facts key", t.Name)
	}
	for _, s := range r.scans {
		if s.facts == facts {
			return s, nil
		}
	}
	s, err := newScan(ctx, r, facts)
	if err == nil {
		r.scans = append(r.scans, s)
	}
	return s, err
}

// read folds the facts, and leaves each table ready to roll up.
func (r *run) read(ctx context.Context) error {
	r.announce(ctx)
	// Targets are read beside the facts, and first, so that their errors come quickly.
	var steps []func() error
	for _, t := range r.tables {
		if t.Targets != nil {
			steps = append(steps, func() error { return t.readTargets(ctx) })
		}
	}
	reading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	targetSteps := len(steps)
	for _, s := range r.scans {
		steps = append(steps, func() error { return s.read(reading) })
	}
	if err := parallel.Each(ctx, r.options.Threads, len(steps), func(_, step int) error {
		err := steps[step]()
		if err != nil && step < targetSteps {
			stop(err)
		}
		return err
	}); err != nil {
		return err
	}
	for _, t := range r.tables {
		if err := t.bind(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) outcome(ctx context.Context) (*Outcome, error) {
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	outcome := &Outcome{budget: r.budget, Tables: make([]TableOutcome, len(r.tables))}
	for _, s := range r.scans {
		outcome.Facts += s.count()
		outcome.Dropped = append(outcome.Dropped, s.droppedFacts()...)
	}
	pattern, err := r.secrecy.protect(ctx)
	if err != nil {
		return nil, err
	}
	for i, t := range r.tables {
		if outcome.Tables[i], err = t.outcome(ctx, statusIn(pattern, i)); err != nil {
			return nil, err
		}
	}
	return outcome, nil
}

// tolerate hands a problem in the input to whoever collects them, and else returns it.
func (r *run) tolerate(err error) error {
	var problem *source.Error
	if r.options.Problem == nil || !errors.As(err, &problem) {
		return err
	}
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.options.Problem(problem)
	return nil
}

// tolerateAll is tolerate for several problems, the earliest first.
func (r *run) tolerateAll(problems []*source.Error) error {
	slices.SortStableFunc(problems, func(a, b *source.Error) int { return a.Place.Compare(b.Place) })
	for _, problem := range problems {
		if err := r.tolerate(problem); err != nil {
			return err
		}
	}
	return nil
}

// placed gives an error a place, unless it has one.
func placed(at source.Place, err error) *source.Error {
	if has, ok := errors.AsType[*source.Error](err); ok {
		return has
	}
	return &source.Error{Place: at, Err: err}
}

// plural is "1 fact" or "2 facts".
func plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

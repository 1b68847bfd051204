package query

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/kernel/parallel"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/protect"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/query/internal/totals"
)

// Run reads and checks all the facts of a plan. An error in the input is a
// [*source.Error]: the earliest one, whatever the options.
func Run(ctx context.Context, plan *Plan, options Options) (outcome *Outcome, err error) {
	err = tryDates(ctx, preparer{plan: plan}, options, func(p *prepared, options Options) (err error) {
		if outcome != nil {
			_ = outcome.Close() // of a try that went on past its problems
		}
		outcome, err = p.run(ctx, options)
		return err
	})
	if err != nil && outcome != nil {
		return nil, errors.Join(err, outcome.Close())
	}
	return outcome, err
}

func (p *prepared) run(ctx context.Context, options Options) (*Outcome, error) {
	r, err := p.start(options)
	if err != nil {
		return nil, err
	}
	outcome, err := r.outcome(ctx)
	if err != nil {
		closing := r.budget.Close()
		return nil, errors.Join(p.advise(ctx, r, err, options), closing)
	}
	return outcome, nil
}

// A run is a prepared plan at work. Its budget must be closed.
type run struct {
	options    Options
	budget     *cube.Budget
	scans      []*scan.Scan
	tables     []*table.Table
	totals     []*totals.Run // by scan
	protection *protect.Run  // nil unless the plan hides cells
	noise      perturbed
	counts     *Plan
}

func (p *prepared) start(options Options) (*run, error) {
	options = options.withDefaults()
	strategy, err := roll.ParseStrategy(string(options.Strategy))
	if err != nil {
		return nil, err
	}
	r := &run{options: options, budget: cube.NewBudget(options.Memory), noise: p.noise, counts: p.counts}
	reading := scan.Options{Workers: options.Threads, Memory: options.Memory, Budget: r.budget, Problems: &pass.Problems{Collect: options.Problem}}
	if options.Progress != nil {
		reading.Progress = func(share float64) { options.Progress(share / float64(len(p.scans))) }
	}
	for _, planned := range p.scans {
		s, err := planned.Start(reading)
		if err != nil {
			return nil, err
		}
		r.scans = append(r.scans, s)
	}
	for _, planned := range p.tables {
		s := r.scans[slices.Index(p.scans, planned.Scan)]
		r.tables = append(r.tables, planned.Start(s, table.Options{Strategy: strategy, MaxCells: options.MaxCells}))
	}
	if len(r.tables) == 1 && p.protection == nil && p.noise.Plan == nil {
		r.tables[0].FoldOnlyWanted()
	}
	for i, planned := range p.totals {
		r.totals = append(r.totals, planned.Start(r.scans[i], r.tables))
	}
	if p.protection != nil && len(r.scans) > 0 {
		r.protection = &protect.Run{Plan: p.protection, Scan: r.scans[0], Tables: r.tables}
	}
	return r, nil
}

// with starts a run for as long as a function uses it.
func (p *prepared) with(options Options, use func(*run) error) (err error) {
	r, err := p.start(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.budget.Close()) }()
	return use(r)
}

// read folds the facts, and leaves each table ready to roll up.
func (r *run) read(ctx context.Context) error {
	reading, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// Targets are read beside the facts, and first, so that their errors come quickly.
	var steps []func() error
	for _, t := range r.tables {
		if t.Targets == nil {
			continue
		}
		steps = append(steps, func() error {
			err := t.ReadTargets(ctx)
			if err != nil {
				stop(err)
			}
			return err
		})
	}
	for _, s := range r.scans {
		s.Announce(ctx)
		steps = append(steps, func() error { return s.Read(reading) })
	}
	for _, t := range r.tables {
		if t.HasManyLinks() {
			steps = append(steps, t.LinkUpward)
		}
	}
	if err := parallel.Each(ctx, r.options.Threads, len(steps), func(_, step int) error { return steps[step]() }); err != nil {
		return err
	}
	if r.protection != nil {
		if err := r.protection.CheckSpellings(); err != nil {
			return err
		}
	}
	for _, t := range r.tables {
		if err := t.Bind(); err != nil {
			return err
		}
	}
	for _, t := range r.tables {
		if err := t.Verify(ctx); err != nil {
			return err
		}
	}
	if err := r.settleTotals(ctx); err != nil {
		return err
	}
	for _, t := range r.tables {
		if err := t.VerifyDerived(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) outcome(ctx context.Context) (_ *Outcome, err error) {
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	if err := r.searchTotals(ctx); err != nil {
		return nil, err
	}
	outcome := &Outcome{budget: r.budget, Tables: make([]TableOutcome, len(r.tables))}
	for i, s := range r.scans {
		outcome.DifferingTotals += r.totals[i].Differing()
		outcome.Facts += s.Count()
		outcome.LeftOut = append(outcome.LeftOut, s.LeftOut.List()...)
		for _, dropped := range s.Dropped() {
			outcome.Dropped = append(outcome.Dropped, Dropped(dropped))
		}
	}
	if r.protection != nil {
		if err := r.protection.Protect(ctx); err != nil {
			return nil, err
		}
		outcome.Untried = r.protection.Untried()
	}
	for i := range r.tables {
		if outcome.Tables[i], err = r.tableOutcome(ctx, i); err != nil {
			return nil, err
		}
	}
	return outcome, nil
}

func (r *run) tableOutcome(ctx context.Context, i int) (outcome TableOutcome, err error) {
	if r.noise.Plan != nil {
		return r.perturbedOutcome(ctx, i)
	}
	t := r.tables[i]
	outcome.Name = t.Name
	if r.protection != nil {
		outcome.Review, err = r.protection.Review(ctx, i)
	}
	if stages, ok := r.stagesOf(i); ok && err == nil {
		outcome.Result, err = t.Rollup().ForPivot().Through(ctx, stages...)
	}
	if t.Check != nil && err == nil {
		outcome.Differences, outcome.Differing, err = t.Differences(ctx)
	}
	return outcome, err
}

// stagesOf lists what lies between a table's rollup and its result. A confidential
// table that is not published has no result.
func (r *run) stagesOf(i int) (stages []result.Stage, hasResult bool) {
	if r.noise.Plan != nil {
		stages = append(stages, r.noise.Stage(i, r.tables[i]))
	}
	if r.protection != nil {
		publication := r.protection.Publication(i)
		if publication == nil {
			return nil, false
		}
		stages = append(stages, publication)
	}
	return append(stages, r.tables[i].Arrangement()...), true
}

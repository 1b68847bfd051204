package scan

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// Options are what a scan takes from its run.
type Options struct {
	Workers  int
	Memory   int64
	Budget   *cube.Budget
	Problems *pass.Problems
	Progress func(share float64) // or nil
}

// A Scan is a [Plan] at work.
type Scan struct {
	*Plan
	Options
	Pass *pass.Pass
	// Observer may be set before the facts are read.
	Observer Observer

	encoders []*members.Encoder
	watcher  *where.Watcher
	deferred *members.DeferredTotals
	inputs   []*measure.Reader // the first counts the facts
	keys     map[pass.Key]pass.KeyReader
	feeders  []*feeder
	cells    map[*Fold]cube.Cells

	folded    bool
	workers   []worker
	unmatched atomic.Int64 // the facts that joins left out
	// LeftOut counts the rows that the source kept to itself.
	LeftOut sourcekit.Omissions
}

type worker struct {
	pass.Cursor
	facts int64
	_     [64]byte // keeps workers off each other's cache lines
}

// Start makes the state of one scan, and reads nothing yet.
func (p *Plan) Start(options Options) (*Scan, error) {
	s := &Scan{
		Plan: p, Options: options, Pass: pass.New(options.Workers, options.Problems),
		keys: map[pass.Key]pass.KeyReader{}, cells: map[*Fold]cube.Cells{}, workers: make([]worker, options.Workers),
	}
	s.Pass.Request.Converted = p.Converted
	s.Pass.Budget = options.Budget
	for _, d := range slices.Concat(p.Dimensions, p.unnamed) {
		s.encoders = append(s.encoders, d.Encoder(s.Pass))
	}
	s.deferred = members.NewDeferredTotals(s.Pass, p.Dimensions)
	for _, in := range p.Inputs.List {
		s.inputs = append(s.inputs, in.Reader(s.Pass))
	}
	for _, f := range p.feeds {
		started, err := s.startFeed(f)
		if err != nil {
			return nil, err
		}
		s.feeders = append(s.feeders, started)
	}
	var err error
	s.watcher, err = p.Glossary.Start(s.Pass)
	return s, err
}

func (s *Scan) startKey(k pass.Key) (_ pass.KeyReader, err error) {
	if s.keys[k] == nil {
		s.keys[k], err = k.Start(s.Pass)
	}
	return s.keys[k], err
}

// Read folds all the facts, and seals the members that they imply.
func (s *Scan) Read(ctx context.Context) error {
	for _, e := range s.encoders {
		e.Recall(s.Facts, s.keepsAll() && slices.Contains(s.feeders[0].encoders, e))
	}
	var skipped atomic.Bool
	request := s.request()
	request.Skipped = func() { skipped.Store(true) }
	err := s.deliver(ctx, request)
	if problem, ok := errors.AsType[*source.Error](err); ok && problem.Place.Line > 0 {
		return s.earliest(problem)
	}
	if err == nil && skipped.Load() {
		err = s.watcher.CatchUp(ctx, s.Facts, request)
	}
	if err != nil {
		return err
	}
	if err := s.seal(nil); err != nil {
		return err
	}
	for _, f := range s.feeders {
		if err := f.finish(); err != nil {
			return err
		}
	}
	for _, nearMiss := range s.watcher.Errs() {
		if err := s.Problems.Tolerate(nearMiss); err != nil {
			return err
		}
	}
	for _, k := range s.keys {
		k.Finish()
	}
	return s.recode(ctx)
}

// keepsAll reports whether every fact stays, unless the scan fails.
func (s *Scan) keepsAll() bool {
	return len(s.feeds) == 1 && len(s.feeds[0].Filters) == 1 && s.feeds[0].Filters[0].Is(nil) && !s.feeds[0].side &&
		!s.Problems.WantsAll() && !slices.ContainsFunc(s.encoders, (*members.Encoder).MayDrop)
}

func (s *Scan) visit(worker int, batch source.Batch) error {
	s.watcher.Observe(worker, batch)
	c := s.begin(worker, batch)
	if s.Observer != nil {
		s.Observer.Batch(c)
	}
	s.deferred.Begin(c)
	for _, f := range s.feeders {
		if err := f.feed(c); err != nil {
			return err
		}
	}
	return s.report(c)
}

func (s *Scan) begin(worker int, batch source.Batch) *pass.Cursor {
	w := &s.workers[worker]
	w.Worker, w.Folded = worker, s.folded
	w.MoveTo(batch)
	if !s.folded {
		w.facts += int64(batch.Len())
		return &w.Cursor
	}
	w.Counts = append(w.Counts[:0], s.inputs[0].Counts(&w.Cursor, nil)...)
	for _, count := range w.Counts {
		w.facts += count
	}
	return &w.Cursor
}

// report returns the batch's first problem, or hands them all over.
func (s *Scan) report(c *pass.Cursor) error {
	for _, fault := range c.Faults() {
		problem := sourcekit.Placed(c.Batch.Place(fault.Row), fault.Err)
		// Being a total excuses a fact, but not the value that a check compares.
		compared := fault.InValue && slices.ContainsFunc(s.feeds, func(f *Feed) bool { return f.setsAside && !f.side })
		if !compared && s.deferred.Hold(c, fault.Row, problem) {
			continue
		}
		if err := s.Problems.Tolerate(problem); err != nil {
			return err
		}
	}
	return nil
}

// seal makes graphs of the members that were named before some place, or of all.
func (s *Scan) seal(before *source.Place) error {
	var problems []*source.Error
	for _, e := range s.encoders {
		problems = append(problems, e.Seal(before, s.Problems.WantsAll())...)
	}
	for _, problem := range s.deferred.Settle() {
		if before == nil || problem.Place.Compare(*before) < 0 {
			problems = append(problems, problem)
		}
	}
	return s.Problems.TolerateAll(problems)
}

// earliest returns a fault among the members before a problem, or else the problem.
// So web on line 3, after Web on line 2, goes before a bad amount on line 9.
func (s *Scan) earliest(problem *source.Error) error {
	if err := s.seal(&problem.Place); err != nil {
		return err
	}
	return problem
}

// Count is how many facts were read.
func (s *Scan) Count() (facts int64) {
	for i := range s.workers {
		facts += s.workers[i].facts
	}
	return facts + s.unmatched.Load()
}

// Dropped is a query.Dropped.
type Dropped struct {
	Reason  string
	Facts   int64
	Members []string
}

// Dropped counts the facts that joins and dimensions left out.
func (s *Scan) Dropped() []Dropped {
	all := []Dropped{{"with no match in a join (unmatched: drop)", s.unmatched.Load(), nil}}
	for _, e := range s.encoders {
		unknown, inner := e.DroppedFacts()
		all = append(all,
			Dropped{"naming no member of " + e.Name + " (unknown: drop)", unknown.Facts, unknown.Members},
			Dropped{"naming a total in " + e.Name + " (inner: drop)", inner.Facts, inner.Members},
			Dropped{"dated after the end of " + e.Name + " (until: " + e.Until + ")", e.DroppedLate(), nil})
	}
	return slices.DeleteFunc(all, func(d Dropped) bool { return d.Facts == 0 })
}

package query

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A scan is the one pass over a source that feeds all its tables.
type scan struct {
	*run
	facts source.Source
	// request has the columns that make keys and filters. The inputs add theirs
	// only if the source does not fold.
	request source.Request
	// byRow says that facts must come one by one, even from a [Folder].
	byRow bool
	// byDay marks the needs of kind Date whose days matter.
	byDay map[int]bool

	dimensions []*dimension
	declared   int          // how many of those the plan declares
	late       []*dimension // those that drop late
	feeds      []*feed
	inputs     []*input
	keys       map[string]key // the trailing ones, by what they read

	folded  bool
	readers []reader // by worker
	// unmatched counts the facts that joins left out.
	unmatched atomic.Int64
}

func newScan(ctx context.Context, r *run, facts source.Source) (*scan, error) {
	s := &scan{run: r, facts: facts, byDay: map[int]bool{}, keys: map[string]key{}, readers: make([]reader, r.options.Threads)}
	s.inputs = []*input{s.newInput(formula.Aggregate{Func: formula.Count})}
	declared, err := s.applicable(ctx)
	if err != nil {
		return nil, err
	}
	for _, given := range declared {
		if _, err := s.addDimension(given); err != nil {
			return nil, err
		}
	}
	s.declared = len(s.dimensions)
	return s, nil
}

// applicable returns the declared dimensions, but for those whose columns a
// table's own facts lack.
func (s *scan) applicable(ctx context.Context) ([]Dimension, error) {
	all := s.plan.Dimensions
	if s.facts == s.plan.Facts || len(all) == 0 {
		return all, nil
	}
	var likely, used []string
	for _, d := range all {
		likely = append(likely, d.columns()...)
	}
	for _, t := range s.plan.Tables {
		if t.Facts != s.facts {
			continue
		}
		for _, by := range t.By {
			used = append(used, by.Dimension)
		}
		for _, filter := range t.Where {
			used = append(used, filter.Name)
		}
		if formulas, err := s.selectMeasures(&t); err == nil {
			for _, aggregate := range formulas.Aggregates {
				likely = append(likely, aggregate.Value.Columns()...)
			}
		}
	}
	columns, err := s.facts.Columns(ctx, append(likely, used...))
	return slices.DeleteFunc(slices.Clone(all), func(d Dimension) bool {
		return !slices.Contains(used, d.Name) && slices.ContainsFunc(d.columns(), func(column string) bool {
			_, err := source.Find(columns, column)
			return errors.Is(err, source.ErrNoColumn)
		})
	}), err
}

// declaredDimension returns nil if the plan declares none of that name.
func (s *scan) declaredDimension(name string) *dimension {
	return named(s.dimensions[:s.declared], name)
}

// dimension returns the dimension of that name: a flat one, unless it is declared.
func (s *scan) dimension(name string, at source.Place) (*dimension, error) {
	if d := named(s.dimensions, name); d != nil {
		return d, nil
	}
	return s.addDimension(Dimension{Name: name, At: at})
}

func named(dimensions []*dimension, name string) *dimension {
	if i := slices.IndexFunc(dimensions, func(d *dimension) bool { return d.Name == name }); i >= 0 {
		return dimensions[i]
	}
	return nil
}

func (s *scan) addDimension(given Dimension) (*dimension, error) {
	d, err := newDimension(given, &s.request, s.options.Threads)
	if err != nil {
		return nil, placed(given.At, err)
	}
	if slices.Contains(d.Calendar, "day") {
		s.byDay[d.needs[0]] = true
	}
	if d.dropsLate() {
		s.late = append(s.late, d)
	}
	s.dimensions = append(s.dimensions, d)
	return d, nil
}

// read folds all the facts, and seals what was found in them.
func (s *scan) read(ctx context.Context) error {
	for _, f := range s.feeds {
		f.start()
	}
	var skipped atomic.Bool
	request := s.fullRequest()
	request.Skipped = func() { skipped.Store(true) }
	err := s.deliver(ctx, request, s.visit)
	var problem *source.Error
	if errors.As(err, &problem) && problem.Place.Line > 0 {
		return s.earliest(problem)
	}
	if err == nil && skipped.Load() {
		err = s.recheck(ctx)
	}
	if err != nil {
		return err
	}
	if err := s.seal(nil); err != nil {
		return err
	}
	for _, f := range s.feeds {
		if err := f.finish(); err != nil {
			return err
		}
	}
	for _, k := range s.keys {
		k.seal()
	}
	return nil
}

// fullRequest adds the run's settings and the filters' hints to the keys' needs.
func (s *scan) fullRequest() source.Request {
	request := s.request
	request.Needs = slices.Clone(request.Needs)
	request.Workers, request.Memory = s.options.Threads, s.options.Memory
	request.Unmatched = func(facts int) { s.unmatched.Add(int64(facts)) }
	if progress := s.options.Progress; progress != nil {
		request.Progress = func(share float64) { progress(share / float64(len(s.scans))) }
	}
	if s.options.Problem != nil {
		request.Skip = func(problem *source.Error) { _ = s.tolerate(problem) }
	}
	for _, f := range s.feeds {
		for _, sieve := range f.sieves {
			request.Wanted = append(request.Wanted, sieve.hints())
		}
	}
	// Any fact may show that another is a total.
	if len(s.late) > 0 || slices.ContainsFunc(request.Wanted, func(hints []source.Condition) bool { return len(hints) == 0 }) {
		request.Wanted = nil
	}
	request.Tested, request.Monthly = s.looseNeeds(request.Wanted)
	return request
}

// looseNeeds lists the needs whose exact values make no difference: numbers that
// all tables test alike, and dates of which only the month counts.
func (s *scan) looseNeeds(wanted [][]source.Condition) (tested, monthly []int) {
	var keyed []string
	for _, k := range s.keys {
		keyed = append(keyed, k.columns()...)
	}
	for i, need := range s.request.Needs {
		switch {
		case slices.Contains(keyed, need.Column):
		case need.Kind == source.Number && testedAlike(wanted, i):
			tested = append(tested, i)
		case need.Kind == source.Date && !s.byDay[i]:
			monthly = append(monthly, i)
		}
	}
	return tested, monthly
}

func testedAlike(wanted [][]source.Condition, need int) bool {
	on := func(conditions []source.Condition) []source.Condition {
		return slices.DeleteFunc(slices.Clone(conditions), func(c source.Condition) bool { return c.Need != need })
	}
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(list []source.Condition) bool { return !reflect.DeepEqual(on(list), on(wanted[0])) })
}

// deliver has the source fold the facts if it will, and else scans it.
func (s *scan) deliver(ctx context.Context, request source.Request, visit source.Visit) error {
	if folder, ok := s.facts.(Folder); ok && !s.byRow {
		s.folded = true
		if err := folder.Fold(ctx, request, s.partials(len(request.Needs)), visit); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	s.folded = false
	// Counts go last, to share the columns that the others read as numbers.
	countsLast := func(a, b *input) int { return asInt(a.Func == formula.Count) - asInt(b.Func == formula.Count) }
	for _, in := range slices.SortedStableFunc(slices.Values(s.inputs), countsLast) {
		if err := in.compile(&request); err != nil {
			return err
		}
	}
	request.Tested, request.Monthly = nil, nil // the inputs may share their needs
	err := s.facts.Scan(ctx, request, visit)
	for _, in := range s.inputs {
		if in.compiled != nil {
			err = in.compiled.Check(err)
		}
	}
	return err
}

// partials lists what a [Folder] must work out, and tells each input its need.
func (s *scan) partials(firstNeed int) (partials []formula.Aggregate) {
	for i, in := range s.inputs {
		in.need, partials = firstNeed+i, append(partials, in.Aggregate)
	}
	return partials
}

// seal makes graphs of the members found before some place, or of all.
func (s *scan) seal(before *source.Place) error {
	var problems []*source.Error
	for _, d := range s.dimensions {
		problems = append(problems, d.sealFound(before, s.options.Problem != nil)...)
	}
	for _, problem := range s.settleSuspects() {
		if before == nil || problem.Place.Compare(*before) < 0 {
			problems = append(problems, problem)
		}
	}
	return s.tolerateAll(problems)
}

// earliest returns a fault among the members before a problem, or else the problem.
func (s *scan) earliest(problem *source.Error) error {
	if err := s.seal(&problem.Place); err != nil {
		return err
	}
	return problem
}

func (s *scan) count() (facts int64) {
	for i := range s.readers {
		facts += s.readers[i].facts
	}
	return facts + s.unmatched.Load()
}

func (s *scan) droppedFacts() (reasons []Dropped) {
	if facts := s.unmatched.Load(); facts > 0 {
		reasons = append(reasons, Dropped{"with no match in a join (unmatched: drop)", facts})
	}
	for _, d := range s.dimensions {
		reasons = append(reasons, d.droppedFacts()...)
	}
	return reasons
}

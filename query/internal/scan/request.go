package scan

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/source"
)

// request adds the run's settings and the filters' hints to the keys' needs. The
// inputs add theirs only if the source does not add up its own rows.
func (s *Scan) request() source.Request {
	request := s.Pass.Request
	request.Needs = slices.Clone(request.Needs)
	request.Memory, request.Progress = s.Memory, s.Progress
	request.Unmatched = func(facts int) { s.unmatched.Add(int64(facts)) }
	request.Summed = s.Inputs.Summed()
	request.LeftOut = s.LeftOut.Note
	if s.Problems.WantsAll() {
		request.Skip = func(problem *source.Error) { _ = s.Problems.Tolerate(problem) }
	}
	request.Wanted = s.wanted()
	request.Tested, request.Monthly = s.looseNeeds(request.Wanted)
	return request
}

// wanted returns the hints by which the source may skip rows, or nil if it may skip none.
func (s *Scan) wanted() (wanted [][]source.Condition) {
	if len(s.deferred.Watched) > 0 || s.seesAll() { // any fact may show that another is a total, or where a calendar starts
		return nil
	}
	for _, f := range s.feeders {
		for _, selector := range f.selectors {
			if len(selector.Hints) == 0 {
				return nil
			}
			wanted = append(wanted, selector.Hints)
		}
	}
	return wanted
}

// looseNeeds lists the needs whose exact values make no difference: numbers that
// all tables test alike, and dates of which only the month counts.
func (s *Scan) looseNeeds(wanted [][]source.Condition) (tested, monthly []int) {
	keyed := s.watcher.Columns()
	for _, k := range s.Inputs.Keys {
		keyed = append(keyed, k.Columns()...)
	}
	for i, need := range s.Pass.Request.Needs {
		switch {
		case slices.Contains(keyed, need.Column):
		case need.Kind == source.Number && !s.hasMarks() && testedAlike(wanted, i):
			tested = append(tested, i)
		case need.Kind == source.Date && !s.Pass.NeedsDays(i):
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

// partials lists what a source that adds up its rows must work out.
func (s *Scan) partials() (partials []formula.Aggregate) {
	for _, in := range s.inputs {
		partials = append(partials, in.Aggregate)
	}
	return partials
}

// folder returns the source as one that adds up its own rows, if it can and may.
func (s *Scan) folder() (formula.Folder, bool) {
	folder, ok := s.Facts.(formula.Folder)
	return folder, ok && !s.ByRow && !s.Inputs.NeedRows()
}

// Announce tells the source of the coming scan, so that joins can share their reading.
func (s *Scan) Announce(ctx context.Context) { ability.Expect(ctx, s.Facts, s.request(), s.partials()) }

// Explain says how the source would add up its own rows, if it would.
func (s *Scan) Explain(ctx context.Context) (string, error) {
	folder, ok := s.folder()
	if !ok {
		return "", nil
	}
	way, err := folder.Explain(ctx, s.request(), s.partials())
	if errors.Is(err, errors.ErrUnsupported) {
		return way, nil
	}
	return way, err
}

// deliver has the source add up the facts if it will, and else scans it.
func (s *Scan) deliver(ctx context.Context, request source.Request) error {
	if folder, ok := s.folder(); ok {
		s.folded = true
		for i, in := range s.inputs {
			in.ExpectAt(len(request.Needs) + i)
		}
		if err := folder.Fold(ctx, request, s.partials(), s.visit); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	s.folded = false
	// Counts go last, to share the columns that the others read as numbers.
	countsLast := func(a, b *measure.Reader) int {
		return mem.Bit(a.Func == formula.Count) - mem.Bit(b.Func == formula.Count)
	}
	for _, in := range slices.SortedStableFunc(slices.Values(s.inputs), countsLast) {
		if err := in.Compile(&request); err != nil {
			return err
		}
	}
	request.Tested, request.Monthly = nil, nil // the inputs may share their needs
	if s.Observer != nil {
		s.Observer.Begin(ctx, &request)
	}
	err := s.Facts.Scan(ctx, request, s.visit)
	for _, in := range s.inputs {
		err = in.Check(err)
	}
	return err
}

package job

import (
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// exemptFromTotals tells the plan which of its facts come from a source with has_totals: false.
func (p *planner) exemptFromTotals(plan *query.Plan) {
	plan.NoTotals = true
	for i, t := range p.job.Tables {
		sources := ownOr(t.Facts, p.job.Facts)
		plan.NoTotals = plan.NoTotals && !slices.ContainsFunc(sources, Source.mayHaveTotals)
		plan.Tables[i].NoTotalsAt = p.job.withoutTotals(sources)
	}
}

func (s Source) mayHaveTotals() bool { return !s.NoTotals }

// withoutTotals returns the test for the places in those of the sources that have no totals, or nil.
func (j *Job) withoutTotals(sources []Source) func(source.Place) bool {
	if !slices.ContainsFunc(sources, Source.mayHaveTotals) {
		return func(source.Place) bool { return true }
	}
	files := map[string]bool{}
	for _, s := range sources {
		if s.NoTotals {
			for _, path := range j.filesOf(s) {
				files[path] = true
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	return func(at source.Place) bool { return files[at.Path()] }
}

// keepWhere makes the line that an error offers include the where that its source has.
// Pasted over that one, it would otherwise let other rows back in.
func (j *Job) keepWhere(err error) error {
	total, isTotal := errors.AsType[*query.TotalError](err)
	placed, isPlaced := errors.AsType[*source.Error](err)
	if !isTotal || !isPlaced || total.Fix.Where == "" {
		return err
	}
	sources := slices.Clone(j.Facts)
	for _, t := range j.Tables {
		sources = append(sources, t.Facts...)
	}
	if len(sources) > 1 {
		sources = slices.DeleteFunc(sources, func(s Source) bool { return !slices.Contains(j.filesOf(s), placed.Place.Path()) })
	}
	if len(sources) == 1 {
		total.Fix.Earlier = sources[0].Where
	}
	return err
}

func (j *Job) filesOf(s Source) (files []string) {
	for _, pattern := range s.Paths {
		paths, _ := j.expand(pattern) // opening the source has reported the error
		files = append(files, paths...)
	}
	return files
}

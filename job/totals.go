package job

import (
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
		for i := 0; i < len(s.Paths) && s.NoTotals; i++ {
			paths, _ := j.expand(s.Paths[i]) // opening the source has reported the error
			for _, path := range paths {
				files[path] = true
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	return func(at source.Place) bool { return files[at.Path()] }
}

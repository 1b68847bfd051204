package job

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// Audit judges the tables of a confidential job as they are to be published,
// perhaps protected by another tool or edited by hand. The map gives a file for
// each published table, by a path that is not relative to the job's folder. In a
// workbook or report that holds several of them, each is the one of its name.
//
// The findings are for the office alone.
func (j *Job) Audit(ctx context.Context, published map[string]string, options Options) ([]query.Finding, error) {
	p, outside := j.newPlanner(options), new(Job).newPlanner(options)
	defer p.close()
	plan, err := p.plan(ctx)
	if err != nil {
		return nil, err
	}
	sources := map[string]source.Source{}
	for _, table := range slices.Sorted(maps.Keys(published)) {
		if sources[table], err = outside.published(ctx, table, &Source{Paths: []string{published[table]}}); err != nil {
			return nil, err
		}
	}
	findings, err := query.Audit(ctx, plan, sources, options.Options)
	if err := cmp.Or(p.inputs.unchanged(), outside.inputs.unchanged(), j.blameSlip(err)); err != nil {
		return nil, err
	}
	return findings, nil
}

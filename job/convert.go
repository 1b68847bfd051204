package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/output"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/memory"
)

// Convert writes the job's facts to a Parquet file, which later runs read much
// faster. The facts are unpivoted and have their new columns, but no joins.
// The rest of the job only helps to find headers, and gives the conditions in those
// columns their meaning. The path is not relative to its folder.
func (j *Job) Convert(ctx context.Context, path string, options Options) error {
	p := j.newPlanner(options)
	defer p.close()
	facts, err := p.open(j.Facts...)
	if err != nil {
		return err
	}
	if facts == nil {
		return errors.New("the job has no facts of its own to convert")
	}
	if facts, err = p.asInARun(ctx, facts); err != nil {
		return err
	}
	if err := p.inputs.spare(path); err != nil {
		return err
	}
	columns, err := facts.Columns(ctx, j.likelyColumns())
	if err != nil {
		return err
	}
	var stage output.Stage
	defer stage.Discard()
	file, err := stage.Create(path)
	if err != nil {
		return err
	}
	if p.inputs.hasStdin() { // converting reads twice
		if facts, err = memory.Load(ctx, facts, columns...); err != nil {
			return err
		}
	}
	err = parquet.Convert(ctx, file, facts, columns...)
	if err := cmp.Or(p.inputs.unchanged(), err); err != nil {
		return err
	}
	return stage.Commit()
}

// asInARun has the conditions in computed columns know the job's dimensions.
func (p *planner) asInARun(ctx context.Context, facts source.Source) (source.Source, error) {
	if !slices.ContainsFunc(p.job.Facts, func(s Source) bool { return len(s.Columns) > 0 || s.Where != "" }) {
		return facts, nil
	}
	plan := &query.Plan{Facts: facts, Dimensions: p.dimensions(ctx), Measures: p.job.Measures}
	if len(p.problems) > 0 {
		return nil, inOrder(p.problems)
	}
	for _, t := range p.job.Tables {
		plan.Tables = append(plan.Tables, query.Table{By: t.By, Where: t.Where})
	}
	return query.Facts(plan)
}

// likelyColumns returns names by which the facts' header can be told from a title.
func (j *Job) likelyColumns() (names []string) {
	for _, d := range j.Dimensions {
		names = append(append(names, cmp.Or(d.Column, d.Name)), d.Levels...)
	}
	for _, table := range j.Tables {
		for _, by := range table.By {
			names = append(names, by.Dimension)
		}
	}
	return names
}

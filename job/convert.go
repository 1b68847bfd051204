package job

import (
	"cmp"
	"context"
	"errors"

	"github.com/marrow-olap/marrow/output"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/source/memory"
)

// Convert writes the job's facts to a Parquet file, which later runs read much
// faster. The facts are unpivoted and have their new columns, but no joins.
// The rest of the job only helps to find headers. The path is not relative to its folder.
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

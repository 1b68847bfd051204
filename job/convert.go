package job

import (
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/output"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/source/memory"
)

// Convert writes the job's facts to a Parquet file, which later runs read much
// faster. The facts are unpivoted and have their new columns, but no joins.
// Nothing else of the job is needed, and the path is not relative to its folder.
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
	if err := spare(describe(p.inputs), path); err != nil {
		return err
	}
	var stage output.Stage
	defer stage.Discard()
	file, err := stage.Create(path)
	if err != nil {
		return err
	}
	if slices.Contains(p.inputs, standardStream) { // converting reads twice
		if facts, err = memory.Load(ctx, facts); err != nil {
			return err
		}
	}
	if err := parquet.Convert(ctx, file, facts); err != nil {
		return err
	}
	return stage.Commit()
}

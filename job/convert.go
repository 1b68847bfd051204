package job

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/output"
	"github.com/marrow-olap/marrow/output/parquet"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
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
	if err := cmp.Or(p.inputs.spare(path), spareRecordKeys(ctx, path, options.RecordKey)); err != nil {
		return err
	}
	columns, err := facts.Columns(ctx, j.likelyColumns())
	if err != nil {
		return err
	}
	facts, used, err := j.withMeasures(facts)
	if err != nil {
		return err
	}
	for {
		err := p.convert(ctx, path, facts, columns, options.RecordKey)
		// Under unique, a column in which repeats differ has no one value to copy.
		conflict, ok := errors.AsType[*combine.ConflictError](err)
		if !ok || p.inputs.hasStdin() || j.uses(used, conflict.Column) || !slices.Contains(columns, conflict.Column) {
			return err
		}
		columns = slices.DeleteFunc(columns, func(name string) bool { return name == conflict.Column })
	}
}

func (p *planner) convert(ctx context.Context, path string, facts source.Source, columns []string, recordKey string) error {
	var stage output.Stage
	defer stage.Discard()
	create := stage.Create
	if recordKey != "" {
		create = stage.CreatePrivate
	}
	file, err := create(path)
	if err != nil {
		return err
	}
	if p.inputs.hasStdin() { // converting reads twice
		if facts, err = memory.Load(ctx, facts, columns...); err != nil {
			return err
		}
	}
	if recordKey != "" {
		facts = &withRecordKeys{facts, recordKey}
		if columns, err = facts.Columns(ctx, columns); err != nil {
			return err
		}
	}
	err = parquet.Convert(ctx, file, facts, columns...)
	if err := cmp.Or(p.inputs.unchanged(), err); err != nil {
		return err
	}
	return stage.Commit()
}

// withMeasures has the facts know which columns the job sums, which settles their notes
// and merged cells as in a run. It also returns all the columns that the measures read.
func (j *Job) withMeasures(facts source.Source) (source.Source, []string, error) {
	if len(j.Measures) == 0 {
		return facts, nil, nil
	}
	var definitions []formula.Definition
	for _, m := range j.Measures {
		definitions = append(definitions, formula.Definition{Name: m.Name, Formula: m.Formula, At: m.At})
	}
	measures, err := formula.NewMeasures(definitions)
	if err != nil {
		return nil, nil, err
	}
	return &summing{facts, measures.Summed()}, measures.Columns(), nil
}

// summing sets [source.Request.Summed], and passes on all that a copy asks of a source.
type summing struct {
	source.Source
	summed []string
}

func (s *summing) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	request.Summed = s.summed
	return s.Source.Scan(ctx, request, visit)
}

func (s *summing) Floats(ctx context.Context) (map[string]int, error) {
	return ability.Floats(ctx, s.Source)
}

func (s *summing) Headings(ctx context.Context, likely []string) (sheet.Headings, error) {
	return sheet.HeadingsOf(ctx, s.Source, likely)
}

// uses reports whether a dimension, a table or one of the measures reads a column.
func (j *Job) uses(measured []string, column string) bool {
	_, err := source.Find(slices.Concat(measured, j.likelyColumns()), column)
	return !errors.Is(err, source.ErrNoColumn)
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

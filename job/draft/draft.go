// Package draft writes a first job for some files, as marrow init does.
//
//	d, err := draft.New(ctx, ".", job.Source{Paths: []string{"sales.xlsx"}})
//
// It goes in three steps. The first rows show the table's layout: its header, the periods
// that stand as columns, its marks and its indents. Their values show what each column is
// for. Then the job is tried, and gets the keys that its errors ask for, so totals and units
// are found by the same code as in any run. What stays open is a doubt, never a guess.
package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// A Draft is a first job.
type Draft struct {
	// Text is the job file, with comments.
	Text []byte
	// Doubts say what could not be settled. The text starts with them too.
	Doubts []string
}

// New drafts a job for the facts, and keeps the keys that they have. The job is meant for
// the given folder, which their paths are relative to.
func New(ctx context.Context, folder string, facts job.Source) (*Draft, error) {
	if slices.Contains(facts.Paths, "-") {
		return nil, errors.New("a job is drafted from a file, not from standard input")
	}
	d := &drafter{folder: folder, facts: facts}
	if err := d.findLayout(ctx); err != nil {
		return nil, err
	}
	d.assignRoles()
	d.try(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &Draft{Text: d.write(), Doubts: d.doubts}, nil
}

// A drafter holds what is known so far.
type drafter struct {
	folder string
	facts  job.Source
	// columns are those of the facts as they now stand.
	columns []*column
	// period is the new column for the periods that were unpivoted, if any.
	period string
	// packed is the column of keys that was split into several, if any.
	packed string
	// sheets are those that have the header, if there are several and none was chosen.
	sheets []string
	// outlined has the keys for the dimension of the outline.
	outlined query.Dimension
	// differing counts the dropped totals that the last run found far from their parts.
	differing int
	doubts    []string
}

func (d *drafter) doubt(format string, args ...any) {
	if doubt := fmt.Sprintf(format, args...); !slices.Contains(d.doubts, doubt) {
		d.doubts = append(d.doubts, doubt)
	}
}

// open returns the rows that a source's keys give.
func (d *drafter) open(ctx context.Context, facts job.Source) (source.Source, error) {
	j := job.Job{Folder: d.folder, Facts: []job.Source{facts}, Measures: []query.Measure{{Name: "rows", Formula: "count()"}}, Tables: []job.Table{{Name: "all"}}}
	plan, err := j.Plan(ctx, job.Options{})
	if err != nil {
		return nil, err
	}
	return plan.Facts, nil
}

// column returns the one of that name, or nil.
func (d *drafter) column(name string) *column {
	if at, err := source.Find(d.names(), name); err == nil {
		return d.columns[at]
	}
	return nil
}

func (d *drafter) names() (names []string) {
	for _, c := range d.columns {
		names = append(names, c.name)
	}
	return names
}

// those returns the columns that pass a test.
func (d *drafter) those(passes func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool { return !passes(c) })
}

// restrict adds a condition to the source's where.
func (d *drafter) restrict(condition string) {
	if d.facts.Where == "" {
		d.facts.Where = condition
		return
	}
	if strings.Contains(strings.ToLower(d.facts.Where), " or ") {
		d.facts.Where = "(" + d.facts.Where + ")"
	}
	d.facts.Where += " and " + condition
}

// unused returns a name that no column has.
func unused(name string, columns []string) string {
	for {
		if _, err := source.Find(columns, name); errors.Is(err, source.ErrNoColumn) {
			return name
		}
		name += "_"
	}
}

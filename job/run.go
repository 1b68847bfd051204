package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/marrow-olap/marrow/output"
	"github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/output/terminal"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// Options tune a run. The zero value suits most.
type Options struct {
	query.Options

	// Stdin and Stdout stand for the path "-". They default to those of the process.
	Stdin  io.Reader
	Stdout io.Writer
	// Terminal writes indented tables to Stdout, in place of CSV. Color adds emphasis.
	Terminal, Color bool
	// RecordKey, if set, has [Job.Convert] add a column of that name, with a random record
	// key for each fact. Only its owner can then read the file.
	RecordKey string
}

// A Summary tells what a run did. That of a confidential job counts no facts and
// no differences, since any such count may be a hidden cell.
type Summary struct {
	Facts   int64
	Dropped []query.Dropped
	// DifferingTotals counts the dropped totals that differ from their parts by over 1%.
	DifferingTotals int
	LeftOut         []source.Omission
	// Rows counts those of all tables.
	Rows int64
	// Untried counts the rows of confidential tables that were hidden because the search
	// met a limit on its work. That is safe, but some of them may be needless.
	Untried int
	// Files are the paths that were written.
	Files []string
	// Differences has an entry for each table whose check found some.
	Differences []Difference
}

// A Difference says that totals which the facts report are not the computed ones.
type Difference struct {
	Table string
	Count int
}

// Run makes the tables and writes them. If it fails, or the context ends, every
// file stays as it was.
func (j *Job) Run(ctx context.Context, options Options) (*Summary, error) {
	p := j.newPlanner(options)
	defer p.close()
	plan, destinations, err := p.prepare(ctx)
	if err != nil {
		return nil, err
	}
	var stage output.Stage
	defer stage.Discard()
	files, err := create(&stage, destinations)
	if err != nil {
		return nil, err
	}
	outcome, err := query.Run(ctx, plan, options.Options)
	if err != nil {
		return nil, cmp.Or(p.inputs.unchanged(), j.blameSlip(j.keepWhere(err)))
	}
	defer outcome.Close()
	if err := p.inputs.unchanged(); err != nil {
		return nil, err
	}
	w := writer{job: j, options: options, outcome: outcome, rows: make([]atomic.Int64, len(j.Tables))}
	if err := w.writeAll(ctx, destinations, files); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := stage.Commit(); err != nil {
		return nil, err
	}
	return w.summary(destinations), nil
}

// prepare returns the plan and the destinations, standard output last.
func (p *planner) prepare(ctx context.Context) (*query.Plan, []*destination, error) {
	plan, planning := p.plan(ctx)
	destinations, err := p.job.destinations(p.inputs)
	if problems := split(errors.Join(planning, err)); len(problems) > 0 {
		return nil, nil, inOrder(problems)
	}
	// What is printed cannot be taken back, so it waits until the files are whole.
	if i := slices.IndexFunc(destinations, func(d *destination) bool { return d.path == standardStream }); i >= 0 {
		printed := destinations[i]
		destinations = append(slices.Delete(destinations, i, i+1), printed)
	}
	return plan, destinations, nil
}

// create stages the files before the work, so that one which cannot be written
// is found at once.
func create(stage *output.Stage, destinations []*destination) ([]io.Writer, error) {
	files := make([]io.Writer, len(destinations))
	for i, d := range destinations {
		var err error
		switch {
		case d.path == standardStream:
		case d.isPrivate():
			files[i], err = stage.CreatePrivate(d.path)
		default:
			files[i], err = stage.Create(d.path)
		}
		if err != nil {
			return nil, placed(d.at, err)
		}
	}
	return files, nil
}

// A writer takes the results of a run to their destinations.
type writer struct {
	job     *Job
	options Options
	outcome *query.Outcome
	rows    []atomic.Int64
}

func (w *writer) writeAll(ctx context.Context, destinations []*destination, files []io.Writer) error {
	for i, d := range destinations {
		results := make([]*query.Result, len(d.contents))
		for k, c := range d.contents {
			results[k] = w.result(c)
		}
		var err error
		if d.path == standardStream {
			err = w.print(ctx, d.contents, results)
		} else {
			err = d.write(ctx, files[i], results, w.job)
		}
		// A reader that has seen enough, as head does, is no failure of the job.
		if err != nil && (d.path != standardStream || !errors.Is(err, syscall.EPIPE)) {
			return placed(d.at, err)
		}
	}
	return nil
}

func (w *writer) result(c content) *query.Result {
	result := c.role.pick(&w.outcome.Tables[c.table])
	if c.role == roleCheck {
		return result
	}
	counted, rows := *result, &w.rows[c.table]
	counted.Title, counted.Notes = w.job.Tables[c.table].Title, w.job.Tables[c.table].Notes
	counted.Stream = func(ctx context.Context, newPart func() query.Part) error {
		rows.Store(0)
		return result.Stream(ctx, func() query.Part { return counter{newPart(), rows} })
	}
	return &counted
}

type counter struct {
	query.Part
	rows *atomic.Int64
}

func (c counter) Add(block *query.Block) error {
	c.rows.Add(int64(block.Len))
	return c.Part.Add(block)
}

// print writes tables to standard output. Several have a blank line between
// them, and each its name above it.
func (w *writer) print(ctx context.Context, contents []content, results []*query.Result) error {
	out, several := w.options.Stdout, len(results) > 1
	if out == nil {
		out = os.Stdout
	}
	for i, result := range results {
		var heading string
		if i > 0 {
			heading = "\n"
		}
		if several && !w.options.Terminal {
			heading += fmt.Sprintf("# %s\n", result.Name)
		}
		_, err := io.WriteString(out, heading)
		switch {
		case err != nil:
		case w.options.Terminal:
			err = terminal.Write(ctx, out, result, terminal.Options{Color: w.options.Color, Title: several})
		default:
			err = csv.Write(ctx, out, result, csv.Options{Raw: w.job.Tables[contents[i].table].Raw})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) summary(destinations []*destination) *Summary {
	s := &Summary{Facts: w.outcome.Facts, Dropped: slices.Clone(w.outcome.Dropped), DifferingTotals: w.outcome.DifferingTotals}
	s.LeftOut = slices.Clone(w.outcome.LeftOut)
	s.Untried = w.outcome.Untried
	for _, d := range destinations {
		if d.path != standardStream {
			s.Files = append(s.Files, d.path)
		}
	}
	for i, made := range w.outcome.Tables {
		s.Rows += w.rows[i].Load()
		if made.Differing > 0 {
			s.Differences = append(s.Differences, Difference{w.job.Tables[i].Name, made.Differing})
		}
	}
	if w.job.Confidentiality != nil {
		s.withholdCounts()
	}
	return s
}

func (s *Summary) withholdCounts() {
	s.Facts = 0
	s.DifferingTotals = 0
	for i := range s.LeftOut {
		s.LeftOut[i].Rows = 0
	}
	for i := range s.Dropped {
		s.Dropped[i].Facts = 0
		s.Dropped[i].Members = nil
	}
	for i := range s.Differences {
		s.Differences[i].Count = 0
	}
}

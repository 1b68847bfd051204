// Package totals finds the totals that stand among the facts, and settles those that a
// job has declared.
//
// A [Run] stops a job if a cell that it writes would add a total to its own parts. It
// looks at the base cells for members that are totals (siblings.go), and at the first
// rows for those that equal the sum of their neighbours (neighbours.go). Arithmetic
// counts only where chance would not explain it (chance.go).
//
// While the facts are read, the search only copies the first rows and adds up each file.
// All else waits until the scan is over.
//
// Under inner: drop and inner: rest, one more fold keeps totals and parts apart (book.go).
// A ledger holds them against each other (ledger.go), which shows the totals that would
// be lost and gives the tables their remainders (reported.go).
package totals

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/query/internal/measure"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// A Plan is what the tables over one source need of this package.
type Plan struct {
	Scan   *scan.Plan
	Tables []*table.Plan
	// Trusted turns the search off. Exempt, unless nil, does so for some of the facts.
	Trusted bool
	Exempt  func(source.Place) bool
	// Confidential plans cannot take inner: rest, so no error offers it.
	Confidential bool

	// unshown are the folds by a dimension that the plan declares and no table shows.
	unshown []fedFold
	books   []*book
}

// Prepare adds what the search needs to the plan of the scan. The tables must have their folds.
func (p *Plan) Prepare() error {
	p.foldUnshown()
	return p.prepareBooks()
}

func (p *Plan) foldUnshown() {
	for _, t := range p.Tables {
		for _, d := range p.Scan.Declared {
			isShown := func(other *table.Plan) bool {
				return other.Feed == t.Feed && slices.Contains(other.Fold().Keys, pass.Key(d))
			}
			if p.Trusted || d.IsDeclared() || d.IsCalendar() || slices.ContainsFunc(p.Tables, isShown) {
				continue
			}
			keys := scan.Union(p.Scan.DeferredKeys(), pass.Key(d))
			p.unshown = scan.Union(p.unshown, fedFold{t.Feed, t.Feed.FoldFor(keys, nil, t.Partials())})
		}
	}
}

// A Run is a [Plan] at work.
type Run struct {
	*Plan
	scan    *scan.Scan
	tables  []*table.Table
	window  *window
	sheet   *sheet
	samples []*sample
	// differing has the dropped totals that are not the sums of their parts.
	differing map[string]bool
	// named remembers [Run.tellingNames].
	named map[*members.Encoder][]uint32
}

// Start follows a scan that has yet to read its facts. It takes those of the tables that are the scan's.
func (p *Plan) Start(s *scan.Scan, tables []*table.Table) *Run {
	r := &Run{Plan: p, scan: s, window: newWindow(s.Workers), differing: map[string]bool{}, named: map[*members.Encoder][]uint32{}}
	r.sheet = newSheet(s, r.window)
	for _, t := range tables {
		if t.Scan == p.Scan {
			r.tables = append(r.tables, t)
			r.addSamples(t)
		}
	}
	// A fact that a join repeats has itself for a neighbour.
	if !p.Trusted && len(r.samples) > 0 && !ability.JoinedOf(s.Facts).Repeats {
		s.Observer = r
	}
	return r
}

// addSamples gives each of a table's sums a sample, unless it shares one with an earlier table.
func (r *Run) addSamples(t *table.Table) {
	// A row of totals shows in nearly every column, and best in a sum that has no condition.
	const mostSums = 100
	sums := slices.DeleteFunc(slices.Clone(t.Partials()), func(p measure.Partial) bool { return !addsValues(p) })
	if len(sums) > mostSums {
		slices.SortStableFunc(sums, func(a, b measure.Partial) int { return mem.Bit(a.Input.Where != nil) - mem.Bit(b.Input.Where != nil) })
		sums = sums[:mostSums]
	}
	for _, p := range sums {
		if !slices.ContainsFunc(r.samples, func(s *sample) bool { return s.feed == t.Feed && s.input == p.Input }) {
			r.samples = append(r.samples, newSample(t.Feed, p.Input, r.scan.Workers))
		}
	}
}

func addsValues(p measure.Partial) bool { return p.Op == state.Sum || p.Op == state.PlainSum }

// Begin implements [scan.Observer].
func (r *Run) Begin(ctx context.Context, request *source.Request) { r.sheet.begin(ctx, request) }

// Batch implements [scan.Observer].
func (r *Run) Batch(c *pass.Cursor) {
	r.sheet.observe(c, r.window.observe(c))
}

// Fed implements [scan.Observer].
func (r *Run) Fed(c *pass.Cursor, fed scan.Fed) {
	for _, s := range r.samples {
		if s.feed == fed.Feed && r.window.isOrdered(c.Worker) {
			s.observe(c, fed, r.window.workers[c.Worker].spots)
		}
	}
}

// Search returns the first evidence of a total that some written cell would add to its
// own parts: an [*Error] inside a [*source.Error]. The tables must be bound.
func (r *Run) Search(ctx context.Context) error {
	if r.Trusted {
		return nil
	}
	r.window.close()
	found, err := r.searchMembers(ctx)
	for i := 0; i < len(r.samples) && found == nil && err == nil; i++ {
		found, err = r.searchRows(ctx, r.samples[i]), ctx.Err()
	}
	if found == nil || err != nil {
		return err
	}
	return r.scan.Problems.Tolerate(found)
}

func (r *Run) isExempt(place source.Place) bool { return r.Exempt != nil && r.Exempt(place) }

// tablesWith lists the tables into which a feed's facts bring an input.
func (r *Run) tablesWith(feed *scan.Feed, input *measure.Input) (tables []*table.Table) {
	for _, t := range r.tables {
		reads := slices.ContainsFunc(t.Partials(), func(p measure.Partial) bool { return p.Input == input })
		if reads && (t.Feed == feed || len(t.Where) == 0) {
			tables = append(tables, t)
		}
	}
	return tables
}

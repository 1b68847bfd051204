package draft

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

// try runs the job until no error is left that says how to mend it. A wider job goes first,
// because a run looks for totals among the members of its dimensions alone.
func (d *drafter) try(ctx context.Context) {
	err := d.mending(ctx, d.search)
	if total, ok := errors.AsType[*query.TotalError](err); ok {
		d.doubt("the sums may count some facts twice: %s", total.Evidence)
	} else if err != nil {
		d.doubt("the search for totals ended early: %s", text.Squeeze(err.Error()))
	}
	err = d.mending(ctx, d.run)
	for _, c := range d.those(func(c *column) bool { return c.keysRemark == keepsTotals }) {
		d.doubt("the totals in %s differ from their parts. They are kept as reported, but if some members lie within others, give the dimension a hierarchy", text.Quote(c.name))
	}
	if err != nil {
		d.doubt("the job does not run yet: %s", text.Squeeze(err.Error()))
	} else if d.differing > 0 {
		d.keepTotals(ctx)
	}
}

// keepTotals takes the file's word for totals that their parts fall short of, if the job runs that way.
func (d *drafter) keepTotals(ctx context.Context) {
	differing := text.Plural(int64(d.differing), "total")
	dropping := d.those(func(c *column) bool { return c.isDeclared() && c.keys.Inner == query.Drop })
	set := func(inner query.InnerPolicy) {
		for _, c := range dropping {
			c.keys.Inner = inner
		}
	}
	set(query.Rest)
	if d.run(ctx) == nil {
		d.doubt("the parts miss %s by over 1%%. The totals are kept as reported; `inner: drop` would work them out anew", differing)
		return
	}
	set(query.Drop)
	d.doubt("the parts miss %s by over 1%%. The totals are worked out anew; a table's `check` lists those that differ", differing)
}

// mending returns the first error of the trial that cannot be mended.
func (d *drafter) mending(ctx context.Context, trial func(context.Context) error) error {
	const mostRuns = 20
	for run := 1; ; run++ {
		d.setMarkersAside()
		if err := trial(ctx); err == nil || run == mostRuns || !d.mend(err) {
			return err
		}
	}
}

// setMarkersAside finds the columns that have values of their own on the rows of another's
// totals, as a code has beside its name. In such a dimension, a total would have no parts.
func (d *drafter) setMarkersAside() {
	for _, totals := range d.those(func(c *column) bool { return c.isDeclared() && c.keys.Inner != "" }) {
		for _, c := range d.those(func(c *column) bool { return c.role == category && !c.isNeeded && !c.leavesOnly && !c.marksTotals }) {
			if c != totals && c.setsApart(totals) && (c.determines(totals) || totals.determines(c)) {
				totals.shown = totals.shown || c.shown
				c.shown, c.marksTotals = false, true
				if totals.keys.Inner == query.Rest { // it may have been this column that kept them from their parts
					totals.keys.Inner = query.Drop
					totals.need(holdsTotals)
				}
			}
		}
	}
}

// setsApart reports whether the rows in which another column names a total have values here that no other row has.
func (c *column) setsApart(totals *column) bool {
	onTotal := map[uint32]bool{}
	found, areTotals := false, make([]bool, len(totals.values))
	for code, v := range totals.values {
		areTotals[code] = totals.isTotal(v)
	}
	for row, code := range c.rows {
		isTotal := areTotals[totals.rows[row]]
		if c.at(row).text == "" {
			continue
		}
		if before, seen := onTotal[code]; seen && before != isTotal {
			return false
		}
		onTotal[code], found = isTotal, found || isTotal
	}
	return found
}

func (d *drafter) run(ctx context.Context) error {
	summary, err := d.job().Run(ctx, job.Options{Stdout: io.Discard})
	if err == nil {
		d.differing = summary.DifferingTotals
	}
	return err
}

// job returns the draft as it stands.
func (d *drafter) job() *job.Job {
	j := &job.Job{Folder: d.folder, Facts: []job.Source{d.facts}, Measures: d.measures(), Tables: []job.Table{{Name: "summary"}}}
	for _, c := range d.those((*column).isDeclared) {
		j.Dimensions = append(j.Dimensions, job.Dimension{Dimension: c.keys})
	}
	for _, c := range d.shown() {
		j.Tables[0].By = append(j.Tables[0].By, query.By{Dimension: c.name, Leaves: c.leavesOnly})
	}
	return j
}

func (c *column) isDeclared() bool { return c.shown || c.isNeeded }

func (c *column) isKeptApart() bool {
	return c.isDeclared() && c.keys.Additive != nil && !*c.keys.Additive
}

// search makes every category a dimension, and adds up each within the cells of the others:
// T equals F and M in every region and year, which proves more than one grand total could.
// It only reads the facts, and rolls nothing up.
func (d *drafter) search(ctx context.Context) error {
	const mostMembers = 5000
	j := d.job()
	categories := d.those(func(c *column) bool { return c.role == category && !c.marksTotals && len(c.values) <= mostMembers })
	for _, c := range categories {
		if !c.isDeclared() {
			keys := c.keys
			keys.Case = query.Keep
			j.Dimensions = append(j.Dimensions, job.Dimension{Dimension: keys})
		}
	}
	crossed := crossing(categories)
	for _, added := range crossed {
		table := job.Table{Name: "by " + added.name}
		for _, c := range crossed {
			table.By = append(table.By, query.By{Dimension: c.name, Leaves: c != added || c.leavesOnly})
		}
		for _, c := range d.those(func(c *column) bool { return c.isKeptApart() && !slices.Contains(crossed, c) }) {
			table.By = append(table.By, query.By{Dimension: c.name, Leaves: true})
		}
		j.Tables = append(j.Tables, table)
	}
	plan, err := j.Plan(ctx, job.Options{})
	if err != nil {
		return err
	}
	outcome, err := query.Run(ctx, plan, query.Options{MaxCells: math.MaxInt64})
	if err == nil {
		outcome.Close()
	}
	return err
}

// crossing picks a few categories of which none follows from another, as a name does from
// its code. Beside such a column, no member has a sibling in its cell.
func crossing(categories []*column) (crossed []*column) {
	const most = 6
	slices.SortStableFunc(categories, func(a, b *column) int { return len(a.values) - len(b.values) })
	for _, c := range categories {
		if len(crossed) < most && !slices.ContainsFunc(crossed, c.determines) {
			crossed = append(crossed, c)
		}
	}
	return crossed
}

// determines reports whether each value nearly always comes with one of the other column's.
func (c *column) determines(other *column) bool {
	pairs := map[[2]uint32]bool{}
	for row, code := range c.rows {
		pairs[[2]uint32{code, other.rows[row]}] = true
	}
	return len(other.values) > 1 && 2*len(pairs) < 3*len(c.values)
}

// shown returns the table's columns, with time last.
func (d *drafter) shown() []*column {
	isTime := func(c *column) bool { return c.role == date || c.leavesOnly || c.name == d.period }
	return append(d.those(func(c *column) bool { return c.shown && !isTime(c) }), d.those(func(c *column) bool { return c.shown && isTime(c) })...)
}

func (d *drafter) measures() (measures []query.Measure) {
	for _, c := range d.those(hasRole(amount)) {
		name := text.Squeeze(c.name)
		measures = append(measures, query.Measure{Name: name, Formula: formula.Aggregate{Func: formula.Sum, Value: formula.Column(name)}.String()})
	}
	return append(measures, query.Measure{Name: unused("rows", d.names()), Formula: "count()"})
}

// mend adds the keys that an error asks for, and reports whether that changed the job.
func (d *drafter) mend(err error) bool {
	if total, ok := errors.AsType[*query.TotalError](err); ok {
		return d.mendTotal(total.Fix)
	}
	if units, ok := errors.AsType[*query.UnitError](err); ok {
		c := d.column(units.Column)
		if c == nil || c.shown && c.keys.Additive != nil {
			return false
		}
		c.keepApart()
		return true
	}
	bad, ok := errors.AsType[*source.ValueError](err)
	if !ok {
		return false
	}
	switch c := d.column(bad.Column); {
	case c == nil:
		return false
	case c.role == amount: // a value past the first rows
		c.role = ignored
		c.remark = "Left out for now: " + text.Squeeze(err.Error())
		d.doubt("%s", text.Squeeze(err.Error()))
	case text.IsWordForTotal(bad.Value) && c.keys.Inner == "":
		c.keys.Inner = query.Drop
		c.need(holdsTotals)
	default:
		return false
	}
	return true
}

func (d *drafter) mendTotal(fix query.TotalFix) bool {
	if fix.Dimension == "" {
		isNew := !strings.Contains(d.facts.Where, fix.Where)
		if isNew {
			d.restrict(fix.Where)
		}
		if fix.Partial {
			d.doubt("nothing marks the totals among the rows, so `where` names those that add up exactly. Add any others to it")
		}
		return isNew
	}
	c, inner := d.column(fix.Dimension), query.InnerPolicy(fix.Inner)
	if c == nil || c.isNeeded && c.keys.Inner == inner && (fix.Total == "" || fix.Total == c.keys.Total) {
		return false
	}
	if c.name == d.facts.Outline && c.isSection(fix.Total) {
		isNew := !d.facts.NoTotals
		d.facts.NoTotals = true
		d.doubt("%s equals the other sections together, as assets do in a balance sheet. It is kept, so the total over all sections means nothing", text.Quote(fix.Total))
		return isNew
	}
	c.keys.Inner = inner
	c.keys.Total = cmp.Or(fix.Total, c.keys.Total)
	c.need(holdsTotals)
	if inner != query.Drop {
		c.need(keepsTotals)
	}
	return true
}

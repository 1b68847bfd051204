package derive

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// daysRead returns those among which a balance looks for reports, given its cell's.
func (b *balancePlan) daysRead(days calendar.Set, c *clock) calendar.Set {
	switch {
	case days == nil:
		return nil
	case b.Opening:
		return calendar.SetOf(calendar.Period{First: c.run[0].First, Last: days[0].First - 1})
	case c.Stale == members.Carry:
		return calendar.SetOf(calendar.Period{First: c.run[0].First, Last: days.Span().Last})
	}
	return days
}

// reports are all those of a balance, whatever the filters on dimensions say. A report
// is a date, a reporter, and a member of each dimension that is not additive. Reports
// that agree in those members are a group, which has a last period of its own.
type reports struct {
	*tuples
	clock *clock
	keys  []pass.Key
	grid  grid // of their codes
	state int  // that the balance adds up

	list   []report // by the rank of the tuple
	groups [][]uint32
	// passes marks the groups that have a report under the table's filters.
	passes []bool
	// starts has, by window and group, the first day of the period that is read.
	starts [][]calendar.Day
}

type report struct {
	calendar.Period
	group uint32
	// next is the reporter's next report, or absent.
	next uint32
}

// noPeriod is the start of the period that a window without reports reads.
const noPeriod = calendar.LastDay + 1

func (t *Table) readReports(ctx context.Context, r *route) (_ *reports, err error) {
	all := &reports{clock: r.clock, keys: []pass.Key{r.clock.dates}, state: t.Aggregates[r.aggregates[0]].State}
	all.grid = grid{len(r.clock.all)}
	for _, d := range slices.Concat(r.balance.apart, r.balance.reporter, r.balance.dated) {
		all.keys = append(all.keys, d)
		all.grid = append(all.grid, t.graphOf(d).Len())
	}
	unfiltered := view{clock: r.clock}
	for _, f := range t.lifted {
		if t.isOnDimension(f.Filter) {
			unfiltered.released = append(unfiltered.released, f.key)
		}
	}
	under := func(v view) cube.Cells {
		return all.valued(t.Scan.View(t.Layers[0].Fold, all.keys, t.Layers[0].Partials, func(k pass.Key) []uint32 { return t.codesIn(v, k) }))
	}
	if all.tuples, err = tuplesOf(ctx, under(unfiltered), all.grid, t.Scan.Workers); err != nil {
		return nil, err
	}
	all.arrange(t, len(r.balance.apart), len(r.balance.reporter))
	for _, w := range r.windows {
		all.starts = append(all.starts, all.periodsRead(w.days))
	}
	if len(all.groups) == 1 {
		all.passes = []bool{true}
		return all, nil
	}
	all.passes = make([]bool, len(all.groups))
	return all, ranked{under(r.view), all.tuples}.Each(func(chunk *cube.Chunk) error {
		for _, number := range chunk.Codes[0] {
			all.passes[all.list[number].group] = true
		}
		return nil
	})
}

// arrange numbers the reports in order of their last days, and links those of each reporter.
func (all *reports) arrange(t *Table, apart, reporter int) {
	lasts := make([]uint32, all.count)
	for i, number := range all.at[0] {
		lasts[i] = uint32(all.clock.all[number].Last - calendar.FirstDay + 7) // a week may reach out of the first year
	}
	all.reorder(sorted(all.count, lasts))
	who := make([][]uint32, apart+reporter)
	for key := range who {
		g := t.graphOf(all.keys[1+key])
		for _, code := range all.at[1+key] {
			who[key] = append(who[key], g.Owner(code)) // an entity that has moved is still the same reporter
		}
	}
	groups, reporters := newIndex(all.grid[1:1+apart], all.count), newIndex(all.grid[1:1+len(who)], all.count)
	groups.addAll(all.count, who[:apart])
	reporters.addAll(all.count, who)
	groupOf, reporterOf := groups.find(all.count, who[:apart]), reporters.find(all.count, who)
	all.groups = make([][]uint32, groups.count)
	latest := slices.Repeat([]uint32{absent}, reporters.count)
	all.list = make([]report, 0, all.count)
	for i := range uint32(all.count) {
		all.list = append(all.list, report{all.clock.all[all.at[0][i]].Period, groupOf[i], absent})
		all.groups[groupOf[i]] = append(all.groups[groupOf[i]], i)
		if before := latest[reporterOf[i]]; before != absent {
			all.list[before].next = i
		}
		latest[reporterOf[i]] = i
	}
}

// upTo counts those of some reports that end on a day or before.
func (all *reports) upTo(some []uint32, day calendar.Day) int {
	return sort.Search(len(some), func(i int) bool { return all.list[some[i]].Last > day })
}

// endingBy is [reports.upTo] for all of them.
func (all *reports) endingBy(day calendar.Day) int {
	return sort.Search(all.count, func(i int) bool { return all.list[i].Last > day })
}

// periodsRead returns, by group, the first day of the last period in which anyone reported among some days.
func (all *reports) periodsRead(days calendar.Set) []calendar.Day {
	starts := slices.Repeat([]calendar.Day{noPeriod}, len(all.groups))
	for g := 0; g < len(starts) && days != nil; g++ {
		group := all.groups[g]
		for _, i := range slices.Backward(group[all.upTo(group, days[0].First-1):all.upTo(group, days.Span().Last)]) {
			if days.Contains(all.list[i].Period) {
				starts[g] = all.periodOf(all.list[i].Last).First
				break
			}
		}
	}
	return starts
}

func (all *reports) periodOf(day calendar.Day) calendar.Period {
	return all.clock.Period(all.clock.Reporting(), day)
}

// counts reports whether a report is its reporter's latest in a window, and is in the period that is read.
func (all *reports) counts(number uint32, w window, starts []calendar.Day) bool {
	r := all.list[number]
	if !w.days.Contains(r.Period) || r.Last < starts[r.group] && all.clock.Stale != members.Carry {
		return false
	}
	for next := r.next; next != absent && all.list[next].Last <= w.days.Span().Last; next = all.list[next].next {
		if all.list[next].Last > r.Last && w.days.Contains(all.list[next].Period) {
			return false
		}
	}
	return true
}

// valued leaves out the base cells that give the balance no value.
func (all *reports) valued(base cube.Cells) cube.Cells { return valued{base, all.state} }

type valued struct {
	cube.Cells
	state int
}

func (v valued) Each(visit func(*cube.Chunk) error) error { return v.EachOf(cube.Whole, visit) }

func (v valued) EachOf(share cube.Share, visit func(*cube.Chunk) error) error {
	var picked cube.Chunk
	var entries []uint32
	return cube.EachOf(v.Cells, share, func(chunk *cube.Chunk) error {
		values := &chunk.States[v.state].(*state.Numbers).Values
		entries = entries[:0]
		for entry, row := range chunk.Rows {
			if !values.IsEmpty(int(row)) {
				entries = append(entries, uint32(entry))
			}
		}
		if len(entries) == len(chunk.Rows) {
			return visit(chunk)
		}
		picked.Pick(chunk, entries)
		return visit(&picked)
	})
}

// checkReports refuses a balance that would be wrong in one of some windows. Groups
// that the table's filters leave out do not matter.
func (t *Table) checkReports(r *route, windows []uint32) error {
	all := r.reports
	read := make([]bool, len(r.windows))
	for _, number := range windows {
		read[number] = true
	}
	if err := t.checkCarried(r, read); err != nil {
		return &Error{fmt.Errorf("%s: %w", t.aggregates[r.aggregates[0]], err)}
	}
	checked := map[[2]int64]bool{}
	for number, w := range r.windows {
		for g, start := range all.starts[number] {
			if !read[number] || start == noPeriod || !all.passes[g] {
				continue
			}
			var err error
			if r.balance.reporter == nil {
				err = all.checkOneDate(all.groups[g], w.days, all.periodOf(start))
			}
			if key := [2]int64{int64(g), int64(start)}; err == nil && !checked[key] && r.clock.Stale == members.Refuse {
				checked[key] = true
				err = t.checkStale(r, all.groups[g], all.periodOf(start))
			}
			if err != nil {
				return &Error{fmt.Errorf("%s: %w", t.aggregates[r.aggregates[0]], err)}
			}
		}
	}
	return nil
}

func (all *reports) checkOneDate(group []uint32, days calendar.Set, period calendar.Period) error {
	var dates []calendar.Day
	for _, i := range group[all.upTo(group, period.First-1):all.upTo(group, period.Last)] {
		if days.Contains(all.list[i].Period) {
			dates = append(dates, all.list[i].Last)
		}
	}
	if dates = slices.Compact(dates); len(dates) > 1 {
		return fmt.Errorf("%s has balances of both %s and %s; say whose they are with per, as in closing(cash per entity)",
			all.clock.Name(all.clock.Reporting(), period.First), dates[0], dates[1])
	}
	return nil
}

// checkStale refuses a reporter that reported before a period, but not in it.
func (t *Table) checkStale(r *route, group []uint32, period calendar.Period) error {
	all := r.reports
	for _, i := range group[:all.upTo(group, period.First-1)] {
		if next := all.list[i].next; next != absent && all.list[next].Last <= period.Last {
			continue
		}
		var names []string
		for key, k := range all.keys[1:] {
			names = append(names, text.Quote(t.graphOf(k).ID(all.at[1+key][i])))
		}
		return fmt.Errorf("%s reported on %s, but not in %s; in dimension %s, say stale: drop if it has no balance any more, or stale: carry to keep its last",
			strings.Join(names, ", "), all.list[i].Last, r.clock.Name(r.clock.Reporting(), period.First), r.clock.Dimension.Name)
	}
	return nil
}

func (t *Table) graphOf(k pass.Key) *graph.Graph {
	return t.axes[t.axisOf(k.(*members.Dimension))].Graph
}

// checkCarried refuses to carry a balance into a later period in which it would lie under other members.
func (t *Table) checkCarried(r *route, read []bool) error {
	all := r.reports
	for key := len(all.keys) - len(r.balance.dated); key < len(all.keys); key++ {
		g := t.graphOf(all.keys[key])
		for i, report := range all.list {
			code := all.at[key][i]
			hasMoved := func(day calendar.Day) bool { return g.StretchOn(g.Owner(code), day).Code != code }
			if !all.passes[report.group] || !hasMoved(calendar.LastDay) || report.next != absent && all.list[report.next].Last > report.Last && !hasMoved(all.list[report.next].Last) {
				continue
			}
			for number, w := range r.windows {
				if !read[number] || w.days == nil || !all.counts(uint32(i), w, all.starts[number]) {
					continue
				}
				if last := w.days.Span().Last; hasMoved(last) && all.periodOf(last).First > report.Last {
					return fmt.Errorf("the balance that %s reported on %s cannot be carried to %s, since a link above it changes in between; give it a later report, or say stale: drop",
						text.Quote(g.ID(code)), report.Last, last)
				}
			}
		}
	}
	return nil
}

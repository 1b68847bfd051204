package members

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/pass"
)

// Carry is the policy under which a reporter's latest report counts until its next.
const Carry Policy = "carry"

// prepareCalendar checks the keys that only a calendar has.
func (d *Dimension) prepareCalendar() (err error) {
	d.lastDay = calendar.LastDay
	if !d.IsCalendar() && (d.Until != "" || d.Stale != Refuse) {
		return errors.New("until and stale need a calendar")
	}
	if d.Until != "" {
		days, _, ok := d.Shape.Periods().ParseDate(d.Until)
		if !ok {
			days, err = PeriodNamed(d.Until, d.Shape)
		}
		if err != nil {
			return fmt.Errorf("until: %w", err)
		}
		d.lastDay = days.Last
	}
	return oneOf("stale", d.Stale, Drop, Carry)
}

// Finest is the unit of a calendar's leaves.
func (d *Dimension) Finest() calendar.Unit {
	unit := calendar.Days
	for unit > 0 && !d.Shape.Has(unit) {
		unit--
	}
	return unit
}

// Reporting is the finest unit, or with days the month or week.
func (d *Dimension) Reporting() calendar.Unit {
	switch {
	case d.Finest() != calendar.Days:
		return d.Finest()
	case d.Shape.Has(calendar.Weeks):
		return calendar.Weeks
	}
	return calendar.Months
}

// EndsWithinPeriod reports whether until leaves only a part of the last of the finest periods.
func (d *Dimension) EndsWithinPeriod() bool {
	return d.Until != "" && d.Shape.Periods().Period(d.Finest(), d.lastDay).Last != d.lastDay
}

// pastEnd settles a date that is not wholly up to until.
func (d *Dimension) pastEnd(value string) (m match, isPast bool, err error) {
	days, _, ok := d.Shape.Periods().ParseDate(value)
	switch {
	case !ok || days.Last <= d.lastDay:
		return m, false, nil
	case days.First > d.lastDay || d.HoldsTotals():
		return match{noID: droppedID}, true, nil
	}
	return match{noID: None}, true, d.fault(value, "lies only partly within until: "+d.Until, "")
}

// DroppedLate counts the facts that lie after until.
func (e *Encoder) DroppedLate() (facts int64) {
	for i := range e.workers {
		facts += e.workers[i].droppedLate
	}
	return facts
}

// NeedRun has every scan work out [Encoder.Run]. It is for when tables are prepared.
func (d *Dimension) NeedRun() { d.needsRun = true }

// NeedsRun reports whether the calendar must see every fact, whatever the filters.
func (d *Dimension) NeedsRun() bool { return d.needsRun }

// NoteDates takes the ids of all the rows of a batch.
func (e *Encoder) NoteDates(c *pass.Cursor, ids []uint32) {
	w := &e.workers[c.Worker]
	w.dates.note(c, nil, ids, w.limit)
}

// DaysOf returns the days of a calendar's member, unless it is the root or (blank).
func (d *Dimension) DaysOf(m Member) (days calendar.Period, unit calendar.Unit, ok bool) {
	if len(m.Path) == 0 {
		return days, 0, false
	}
	return d.Shape.Periods().Parse(m.Path[len(m.Path)-1])
}

// Run returns the days from the calendar's first period to its last, if it has any.
func (e *Encoder) Run() calendar.Set {
	var dated []Member
	hasParts := map[string]bool{}
	for i := range e.workers {
		for first := range e.workers[i].dates.each {
			m := e.members.At(first)
			dated = append(dated, m)
			for _, id := range m.ancestors() {
				hasParts[id] = true
			}
		}
	}
	run := calendar.Period{First: calendar.LastDay, Last: calendar.FirstDay}
	for _, m := range dated {
		days, _, ok := e.DaysOf(m)
		if ok && !e.Drops(m) && (!e.HoldsTotals() || !hasParts[m.Path[len(m.Path)-1]]) {
			run = run.Span(days)
		}
	}
	if run.First > run.Last {
		return nil
	}
	run.First = e.Shape.Periods().Period(e.Reporting(), run.First).First
	if e.Until != "" {
		run.Last = e.lastDay
	}
	return calendar.SetOf(run)
}

// pathsOfRun returns the path of each of the finest periods in the calendar's run.
func (e *Encoder) pathsOfRun() (paths [][]string) {
	c := e.Shape.Periods()
	for _, run := range e.Run() {
		for day := run.First; day <= run.Last; day = c.Period(e.Finest(), day).Last + 1 {
			path, _, _ := e.Shape.Path([]string{day.String()})
			paths = append(paths, path)
		}
	}
	return paths
}

// WantOnly takes the periods that have none of some days from those that are wanted.
func (a *Axis) WantOnly(days calendar.Set) {
	if a.Wanted == nil {
		a.Wanted = slices.Repeat([]bool{true}, a.Graph.Len())
	}
	for code := range a.Wanted {
		if period, _, ok := a.Shape.Periods().Parse(a.Graph.ID(uint32(code))); ok && days.And(calendar.Set{period}) == nil {
			a.Wanted[code] = false
		}
	}
}

// ByDay returns a dimension that tells apart the dates within a calendar's periods.
// It refuses no fact, since the calendar itself has judged them.
func (d *Dimension) ByDay() (*Dimension, error) {
	spec := Spec{Name: d.Name + " by day", Columns: d.Columns(), Shape: d.Shape, Inner: Add, At: d.At}
	spec.Shape.Calendar = slices.Clone(d.Shape.Calendar)
	if !d.Shape.Has(calendar.Weeks) && !d.Shape.Has(calendar.Months) {
		spec.Shape.Calendar = append(spec.Shape.Calendar, calendar.Months.String())
	}
	spec.Shape.Calendar = append(spec.Shape.Calendar, calendar.Days.String())
	return Prepare(spec)
}

// Mentioned returns the member that a formula names. An implied one that no fact has is
// not found, which is an error only if the name is a near miss.
func (a *Axis) Mentioned(m Mention) (code uint32, found bool, err error) {
	code, err = a.Find(m.Name)
	if err == nil {
		return code, true, nil
	}
	if a.IsDeclared() {
		return 0, false, err
	}
	if _, err = a.absentPaths([]Mention{m}); err != nil {
		return 0, false, fmt.Errorf("member %s: %w", text.Quote(m.Name), err)
	}
	return 0, false, nil
}

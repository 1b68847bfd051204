// Package derive works out the measures that read other cells, such as a year to
// date or a share of the parent, and the rows that no fact names.
//
// Package formula has put each function into the aggregates beneath it, so all that
// is asked here is one aggregate, a path of moves away from each row. That is
// answered in three steps:
//
//	sheets  The engine rolls the table's base cells up under a view: with some
//	        filters lifted, and perhaps with a calendar as the trailing key, or
//	        its windows as an axis.
//	rows    The cells that have facts, on their own days or on a function's.
//	values  Each row's path leads to a place on each axis, and so to a line of a
//	        sheet. On a calendar it leads to a window, which slides along that line.
//
// In the row (France, 2026-03), prior(to_date(sum(v), year), 1, year) reads the line
// of France, and in it the months from 2025-01 to 2025-03.
//
// A table that does not fit the memory budget is worked out a box of rows at a time.
package derive

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/where"
	"github.com/marrow-olap/marrow/source"
)

// A Plan is what one table's functions need of the scan.
type Plan struct {
	// Kept are the table's filters that no function looks past. The scan applies just those.
	Kept []where.Filter
	// Dimensions are those that the functions name or need, which the folds must have.
	Dimensions []*members.Dimension

	facts      *scan.Plan
	where      []where.Filter
	aggregates []formula.Aggregate
	paths      []*path
	clocks     []*clockPlan
	lifted     []liftedFilter
	at         source.Place
}

// A path leads from a row to the cell that some aggregates read.
type path struct {
	steps []step
	// consolidated are the dimensions in which facts within the cell's member are left out.
	consolidated []*members.Dimension
	// clock is the calendar on which the path goes to other days, or nil.
	clock   *clockPlan
	balance *balancePlan
	// aggregates are positions among the table's. A balance has a path to itself.
	aggregates []int
}

type step struct {
	formula.Move
	on *members.Dimension
}

// A clockPlan is a calendar on which functions choose days.
type clockPlan struct {
	*members.Dimension
	// dates is the key that dates the base cells: the calendar, or one that has days too.
	dates *members.Dimension
	// allowed are the days that pass the table's filters.
	allowed calendar.Set
}

type balancePlan struct {
	*formula.Balance
	reporter []*members.Dimension
	// apart are the dimensions whose members each have reports of their own.
	apart []*members.Dimension
	// dated are those in which a balance that is carried must stay where it was.
	dated []*members.Dimension
}

// A liftedFilter rides in the folds as a key, so that each view can apply it or not.
type liftedFilter struct {
	where.Filter
	key *where.Set
}

// Prepare checks the functions in a table's aggregates.
func Prepare(facts *scan.Plan, aggregates []formula.Aggregate, filters []where.Filter, at source.Place) (*Plan, error) {
	p := &Plan{facts: facts, where: filters, aggregates: aggregates, at: at}
	byName := map[string]*path{}
	for i, a := range aggregates {
		name := PathName(a)
		if byName[name] == nil {
			made, err := p.newPath(a.Reach)
			if err == nil {
				err = made.refuseDaysOfRow()
			}
			if err != nil {
				return nil, err
			}
			byName[name] = made
			p.paths = append(p.paths, made)
		}
		byName[name].aggregates = append(byName[name].aggregates, i)
		if err := byName[name].admit(a); err != nil {
			return nil, err
		}
	}
	for _, f := range filters {
		if err := p.refuseCalculated(f); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(p.paths, func(route *path) bool { return route.balance != nil && p.isOnDimension(f) || p.releases(route, f) }) {
			p.lifted = append(p.lifted, liftedFilter{Filter: f})
		} else {
			p.Kept = append(p.Kept, f)
		}
	}
	for _, c := range p.clocks {
		if err := p.chooseDates(c); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// PathName is the same for the aggregates that read the same cells.
func PathName(a formula.Aggregate) string {
	if a.Balance != nil {
		return a.String()
	}
	return formula.Aggregate{Reach: formula.Reach{Moves: a.Moves}}.String()
}

// MovesOn reports whether some function leads to another member of a dimension, or to other days.
func (p *Plan) MovesOn(d *members.Dimension) bool {
	return slices.ContainsFunc(p.paths, func(route *path) bool { return route.movesOn(d) })
}

func (route *path) movesOn(d *members.Dimension) bool {
	return slices.ContainsFunc(route.steps, func(s step) bool { return s.on == d })
}

// ReadsOtherCells reports whether any aggregate does.
func (p *Plan) ReadsOtherCells() bool { return len(p.Dimensions) > 0 }

func (p *Plan) newPath(reach formula.Reach) (*path, error) {
	made := &path{}
	for _, move := range reach.Moves {
		d, err := p.dimensionOf(made, move)
		if err == nil && move.Kind == formula.Consolidated {
			err = p.addConsolidated(made, d)
		} else {
			made.steps = append(made.steps, step{move, d})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", move.Name(), err)
		}
		p.Dimensions = scan.Union(p.Dimensions, d)
	}
	if reach.Balance == nil {
		return made, nil
	}
	if err := p.addBalance(made, reach.Balance); err != nil {
		return nil, fmt.Errorf("%s: %w", reach.Balance.Name(), err)
	}
	return made, nil
}

func (p *Plan) dimensionOf(route *path, move formula.Move) (*members.Dimension, error) {
	if move.InTime() {
		if err := p.setClock(route, move.Dimension); err != nil {
			return nil, err
		}
		return route.clock.Dimension, checkUnit(route.clock.Dimension, move)
	}
	d, err := p.facts.Dimension(move.Dimension, p.at)
	if err != nil || move.Kind != formula.At {
		return d, err
	}
	p.facts.Glossary.WatchMember(d, move.Member, p.at, "at(…, "+d.Name+", …)")
	if d.IsDeclared() && d.CalculatedNamed(move.Member) < 0 {
		_, err = d.LookUp(d.Declared(), move.Member)
	}
	return d, err
}

func checkUnit(d *members.Dimension, move formula.Move) error {
	switch finest := d.Finest(); {
	case !move.HasUnit:
	case move.Unit > finest:
		return fmt.Errorf("a %s is finer than the calendar %s, which ends at the %s", move.Unit, d.Name, finest)
	case finest == calendar.Weeks && move.Unit != calendar.Weeks && move.Unit != calendar.Years:
		return fmt.Errorf("the weeks of the calendar %s make up no %s; add day to it", d.Name, move.Unit)
	}
	return nil
}

func (p *Plan) setClock(route *path, name string) error {
	d, err := p.calendarNamed(name)
	if err != nil {
		return err
	}
	if route.clock != nil && route.clock.Dimension != d {
		return fmt.Errorf("functions within each other must use one calendar, not both %s and %s", route.clock.Name, d.Name)
	}
	at := slices.IndexFunc(p.clocks, func(c *clockPlan) bool { return c.Dimension == d })
	if at < 0 {
		at = len(p.clocks)
		p.clocks = append(p.clocks, &clockPlan{Dimension: d})
		p.Dimensions = scan.Union(p.Dimensions, d)
		d.NeedRun()
	}
	route.clock = p.clocks[at]
	return nil
}

// calendarNamed takes no name for the one calendar.
func (p *Plan) calendarNamed(name string) (*members.Dimension, error) {
	var calendars []*members.Dimension
	names := slices.Clone(calendar.UnitNames)
	for _, d := range p.facts.Declared {
		if d.IsCalendar() && d.Name == name {
			return d, nil
		}
		if d.IsCalendar() {
			calendars = append(calendars, d)
			names = append(names, d.Name)
		}
	}
	switch {
	case len(calendars) == 0:
		return nil, errors.New("it needs a dimension with a calendar, such as period: {column: day, calendar: [year, month]}")
	case name != "":
		return nil, fmt.Errorf("%s is neither a unit of time nor a calendar%s", text.Quote(name), text.Suggest(name, slices.Values(names)))
	case len(calendars) > 1:
		return nil, fmt.Errorf("there are several calendars; name %s or %s as its last argument", calendars[0].Name, calendars[1].Name)
	}
	return calendars[0], nil
}

func (p *Plan) addBalance(route *path, balance *formula.Balance) error {
	if err := p.setClock(route, balance.Calendar); err != nil {
		return err
	}
	b := &balancePlan{Balance: balance}
	route.balance = b
	for _, name := range balance.Reporter {
		d, err := p.facts.Dimension(name, p.at)
		if err != nil {
			return err
		}
		if d == route.clock.Dimension {
			return fmt.Errorf("per names who reports, and not the calendar %s", d.Name)
		}
		b.reporter = append(b.reporter, d)
	}
	for _, d := range p.facts.Declared {
		if d.NeverAdded() && d != route.clock.Dimension {
			b.apart = append(b.apart, d)
		}
		if d.IsDated() && route.clock.Stale == members.Carry {
			b.dated = append(b.dated, d)
		}
	}
	p.Dimensions = scan.Union(p.Dimensions, slices.Concat(b.apart, b.reporter, b.dated)...)
	return nil
}

// releases reports whether a path reads facts that a filter rejects.
func (p *Plan) releases(route *path, f where.Filter) bool {
	if route.clock != nil && p.facts.Glossary.IsOn(f, route.clock.Dimension) {
		_, ofDates := p.facts.Glossary.Days(f)
		return ofDates
	}
	return slices.ContainsFunc(route.steps, func(s step) bool { return s.Kind == formula.At && p.facts.Glossary.IsOn(f, s.on) })
}

func (p *Plan) isOnDimension(f where.Filter) bool {
	return slices.ContainsFunc(p.facts.Declared, func(d *members.Dimension) bool { return p.facts.Glossary.IsOn(f, d) })
}

// Allowed returns the days that pass the table's filters on a calendar.
func (p *Plan) Allowed(d *members.Dimension) calendar.Set {
	allowed := calendar.Set{calendar.Always}
	for _, f := range p.where {
		if days, ok := p.facts.Glossary.Days(f); ok && p.facts.Glossary.IsOn(f, d) {
			allowed = allowed.And(days)
		}
	}
	return allowed
}

// chooseDates keeps the days of the facts only where they matter: in a balance, and
// where a filter or until cuts a period.
func (p *Plan) chooseDates(c *clockPlan) (err error) {
	c.allowed = p.Allowed(c.Dimension)
	cutsPeriod := func(days calendar.Period) bool {
		periods, unit := c.Shape.Periods(), c.Finest()
		return days.First != calendar.FirstDay && periods.Period(unit, days.First).First != days.First ||
			days.Last != calendar.LastDay && periods.Period(unit, days.Last).Last != days.Last
	}
	hasBalance := slices.ContainsFunc(p.paths, func(route *path) bool { return route.clock == c && route.balance != nil })
	c.dates = c.Dimension
	if c.Finest() != calendar.Days && (hasBalance || c.EndsWithinPeriod() || slices.ContainsFunc(c.allowed, cutsPeriod)) {
		c.dates, err = p.facts.ByDay(c.Dimension)
	}
	return err
}

// Lift has a feed of the Kept filters mark the facts that pass each of the others.
func (p *Plan) Lift(feed *scan.Feed) (err error) {
	for i, f := range p.lifted {
		if p.lifted[i].key, err = p.facts.Mark(feed, f.Filter); err != nil {
			return err
		}
	}
	return nil
}

// Keys lists what the table's folds need besides its axes.
func (p *Plan) Keys() (keys []pass.Key) {
	for _, d := range p.Dimensions {
		keys = append(keys, d)
	}
	for _, route := range p.paths {
		for _, d := range route.consolidated {
			keys = scan.Union(keys, pass.Key(d.Partners))
		}
	}
	for _, c := range p.clocks {
		keys = scan.Union(keys, pass.Key(c.dates))
	}
	for _, f := range p.lifted {
		keys = scan.Union(keys, pass.Key(f.key))
	}
	return keys
}

// Lifts reports whether a key is one of the table's filters. Its id is 1 for the facts that pass.
func (p *Plan) Lifts(k pass.Key) bool {
	return slices.ContainsFunc(p.lifted, func(f liftedFilter) bool { return k == f.key })
}

// Windowed reports whether functions choose days on a dimension.
func (p *Plan) Windowed(d *members.Dimension) bool {
	return slices.ContainsFunc(p.clocks, func(c *clockPlan) bool { return c.Dimension == d })
}

// admit refuses to add units up, as total(sum(amount), currency) would.
func (route *path) admit(a formula.Aggregate) error {
	if a.Func == formula.Count || a.Func == formula.Distinct {
		return nil
	}
	for _, s := range route.steps {
		if s.on.NeverAdded() && (s.Kind == formula.Total || s.Kind == formula.Parent) {
			return fmt.Errorf("%s would add up the members of %s, which says additive: false; at(…) reads one of them", a, s.on.Name)
		}
	}
	return nil
}

// givesRows reports whether the facts that a path reads give their members a row.
func (route *path) givesRows() bool {
	if route.clock == nil || slices.ContainsFunc(route.steps, func(s step) bool { return !s.InTime() }) {
		return false
	}
	return route.balance == nil || route.balance.Opening || route.clock.Stale == members.Carry
}

package derive

import (
	"cmp"
	"slices"
	"sort"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// A clock is a calendar whose facts have been read.
type clock struct {
	*clockPlan
	calendar.Calendar
	axis int
	run  calendar.Set
	// all are the dates that the base cells have, by unit and then in order of time. So those
	// within a period are one stretch for each unit. numbers leads there from the ids of the key.
	all      []date
	numbers  []uint32
	numberOf map[date]uint32
	units    []stretch
}

// A date is what a fact is dated by: a day, or a longer period.
type date struct {
	calendar.Period
	unit calendar.Unit
}

// A stretch is the numbers from one up to, but without, another.
type stretch struct{ from, to uint32 }

func (t *Table) newClock(planned *clockPlan) *clock {
	c := &clock{clockPlan: planned, Calendar: planned.Shape.Periods(), axis: t.axisOf(planned.Dimension), run: planned.Encoder(t.Scan.Pass).Run()}
	known := c.dates.Encoder(t.Scan.Pass).Known()
	c.numberOf = map[date]uint32{}
	dates := make([]date, known.Len())
	for id := range uint32(known.Len()) {
		days, unit, ok := c.dates.DaysOf(known.At(id))
		if ok {
			dates[id] = date{days, unit}
			c.all = append(c.all, dates[id])
		}
	}
	slices.SortFunc(c.all, func(a, b date) int { return cmp.Or(cmp.Compare(b.unit, a.unit), cmp.Compare(a.First, b.First)) })
	c.all = slices.Compact(c.all)
	for number, d := range c.all {
		c.numberOf[d] = uint32(number)
		if number == 0 || d.unit != c.all[number-1].unit {
			c.units = append(c.units, stretch{from: uint32(number)})
		}
		c.units[len(c.units)-1].to = uint32(number + 1)
	}
	for id, d := range dates {
		number, ok := c.numberOf[d]
		if !ok || c.dates.Drops(known.At(uint32(id))) {
			number = cube.Omitted
		}
		c.numbers = append(c.numbers, number)
	}
	return c
}

// within returns the numbers of the dates that lie wholly in some days.
func (c *clock) within(days calendar.Set) (numbers []stretch) {
	for _, p := range days {
		for _, unit := range c.units {
			dates := c.all[unit.from:unit.to]
			from := sort.Search(len(dates), func(i int) bool { return dates[i].First >= p.First })
			to := sort.Search(len(dates), func(i int) bool { return dates[i].Last > p.Last })
			numbers = append(numbers, stretch{unit.from + uint32(from), unit.from + uint32(max(from, to))})
		}
	}
	return numbers
}

// A moment is where a cell stands on a calendar. Without days, every function of it is empty.
type moment struct {
	days calendar.Set
	// unit is that of the cell's level, unless it is the root.
	unit   calendar.Unit
	isRoot bool
	// allowed are the days that total and parent may reach.
	allowed calendar.Set
}

func isPeriodOf(d *members.Dimension, name string) bool {
	_, unit, ok := d.Shape.Periods().Parse(name)
	return ok && d.Shape.Has(unit)
}

// momentOf returns the days of a member that are in the run and allowed.
func (c *clock) momentOf(member string, allowed calendar.Set) moment {
	m := moment{allowed: allowed.And(c.run), isRoot: member == c.Shape.Root()}
	if m.isRoot {
		m.days = m.allowed
	} else if days, unit, ok := c.Parse(member); ok {
		m.days, m.unit = m.allowed.And(calendar.Set{days}), unit
	}
	return m
}

// start returns the moment of each of the places of the calendar's axis.
func (t *Table) start(c *clock) (moments []moment) {
	a := t.axes[c.axis]
	if c.axis >= t.Shown {
		name, _ := t.namedBy(c.Dimension)
		if !isPeriodOf(c.Dimension, name) {
			name = c.Shape.Root()
		}
		return []moment{c.momentOf(name, c.allowed)}
	}
	for _, place := range a.places {
		if place == a.other() {
			moments = append(moments, c.momentOfOthers(a))
		} else {
			moments = append(moments, c.momentOf(a.Graph.ID(place), c.allowed))
		}
	}
	return moments
}

func (c *clock) momentOfOthers(a *axis) moment {
	m := c.momentOf(c.Shape.Root(), c.allowed)
	for _, place := range a.places[1 : len(a.places)-1] {
		m.days = m.days.And(c.momentOf(a.Graph.ID(place), c.allowed).days.Not())
	}
	return m
}

// move returns the moment that a step on this calendar leads to.
func (c *clock) move(m moment, s step) moment {
	switch {
	case s.Kind == formula.At:
		return c.momentOf(c.IDOf(s.Member), c.run)
	case s.Kind == formula.Total:
		return c.momentOf(c.Shape.Root(), m.allowed)
	case m.days == nil:
		return m
	case s.Kind == formula.Parent:
		return c.parent(m)
	case s.Kind == formula.Prior:
		return c.prior(m, s.Move)
	}
	own := m.days.Span()
	window := calendar.Period{First: c.run[0].First, Last: own.Last}
	switch {
	case s.Kind == formula.Trailing:
		window = c.Ending(own.Last, s.Count, s.Unit)
	case s.HasUnit && c.Period(s.Unit, own.Last).First > own.First:
		return moment{}
	case s.HasUnit:
		window.First = max(window.First, c.Period(s.Unit, own.Last).First)
	}
	m.days, m.allowed = calendar.Set{window}, c.run
	return c.unlessEarly(m)
}

func (c *clock) prior(m moment, by formula.Move) moment {
	if !by.HasUnit {
		if m.isRoot {
			return moment{}
		}
		by.Count, by.Unit = 1, m.unit
	}
	m.days = c.Back(m.days, by.Count, by.Unit)
	if !slices.Equal(m.allowed, c.run) {
		m.allowed = c.Back(m.allowed, by.Count, by.Unit)
	}
	return c.unlessEarly(m)
}

// unlessEarly takes all the days from a moment that starts before the calendar does.
func (c *clock) unlessEarly(m moment) moment {
	if m.days[0].First < c.run[0].First {
		return moment{}
	}
	return m
}

func (c *clock) parent(m moment) moment {
	if m.isRoot {
		return moment{}
	}
	for unit := m.unit; unit > 0; {
		unit--
		if c.Shape.Has(unit) {
			return c.momentOf(c.Name(unit, m.days.Span().Last), m.allowed)
		}
	}
	return c.momentOf(c.Shape.Root(), m.allowed)
}

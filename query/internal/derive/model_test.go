package derive_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/testkit/graphtest"
)

// The model works each cell out from the facts, one day and one fact at a time.

type fact struct {
	geo, kind, who, date string
	days                 days    // none if it is undated
	v                    float64 // NaN if it is empty
}

// days are in order.
type days []calendar.Day

func (d days) has(day calendar.Day) bool {
	_, found := slices.BinarySearch(d, day)
	return found
}

func (d days) hold(some days) bool {
	return some != nil && !slices.ContainsFunc(some, func(day calendar.Day) bool { return !d.has(day) })
}

func (d days) upTo(last calendar.Day) days {
	end, _ := slices.BinarySearch(d, last+1)
	return d[:end]
}

func daysOf(p calendar.Period, within days) days {
	var all days
	for day := p.First; day <= p.Last; day++ {
		if within == nil || within.has(day) {
			all = append(all, day)
		}
	}
	return all
}

// A cell is where a formula is worked out.
type cell struct {
	geo, kind, period string
	days              days
	// moved says that a function has chosen the days, and anyGeo that one has looked past the filter on geo.
	moved, anyGeo bool
}

type model struct {
	calendar.Calendar
	units []calendar.Unit
	carry bool
	run   days
	facts []fact

	geo   *graph.Graph
	reach func(leaf, member string) (weight float64, ok bool)
	// geoFilter and allowed are the table's filters, and tops the kinds that (other) leaves out.
	geoFilter string
	allowed   days
	tops      []string
	// keepsUndated says that the filter on days is negated.
	keepsUndated bool
}

const (
	margin = "Margin" // is the root of geo, less twice its last member
	other  = "(other)"
)

// sizes has a value that repeats in all the facts of a reporter.
var sizes = map[string]float64{"al": 1, "bo": 10, "cy": 100}

var start = calendar.Date(2020, time.October, 12)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newModel(r *rand.Rand) (*model, error) {
	h := graphtest.Valid(r, 5)
	g, err := graph.Build("geo", h.Links, graph.Options{Overlap: h.Overlap})
	m := &model{geo: g, carry: r.IntN(2) == 0}
	weights := map[[2]string]float64{}
	for _, leaf := range h.IDs {
		for _, member := range h.IDs {
			if weight := h.Weight(leaf, member); weight != nil {
				weights[[2]string{leaf, member}], _ = weight.Float64()
			}
		}
	}
	m.reach = func(leaf, member string) (float64, bool) {
		weight, ok := weights[[2]string{leaf, member}]
		return weight, ok
	}
	m.units = pick(r,
		[]calendar.Unit{calendar.Years, calendar.Quarters, calendar.Months}, []calendar.Unit{calendar.Years, calendar.Months},
		[]calendar.Unit{calendar.Years, calendar.Months, calendar.Days}, []calendar.Unit{calendar.Years, calendar.Weeks})
	m.Weekly = m.finest() == calendar.Weeks
	if !m.Weekly {
		m.YearStarts = pick(r, 0, time.April)
	}
	m.addFacts(r, h.IDs)
	return m, err
}

func (m *model) finest() calendar.Unit { return m.units[len(m.units)-1] }

func (m *model) reporting() calendar.Unit {
	if m.Weekly {
		return calendar.Weeks
	}
	return calendar.Months
}

func (m *model) length() int {
	if m.finest() == calendar.Days {
		return 90
	}
	return 520
}

func (m *model) addFacts(r *rand.Rand, places []string) {
	run := calendar.Period{First: calendar.LastDay, Last: calendar.FirstDay}
	for i := range 3 + r.IntN(25) {
		f := fact{geo: pick(r, places...), kind: pick(r, "x", "y", "z"), who: pick(r, "al", "bo", "cy"), v: pick(r, math.NaN(), 3, float64(r.IntN(90)-20), float64(r.IntN(400))/4)}
		if i == 0 || r.IntN(12) > 0 {
			day, unit := start+calendar.Day(r.IntN(m.length())), calendar.Days
			if m.finest() == calendar.Days && r.IntN(8) == 0 {
				unit = calendar.Months
			}
			f.date, f.days = m.Name(unit, day), daysOf(m.Period(unit, day), nil)
			run = run.Span(m.Period(min(unit, m.finest()), day))
		}
		m.facts = append(m.facts, f)
	}
	run.First = m.Period(m.reporting(), run.First).First
	m.run = daysOf(run, nil)
}

// periods lists the members of the calendar in their order.
func (m *model) periods() []string {
	periods := []string{"Total"}
	for _, day := range m.run {
		for _, unit := range m.units {
			if name := m.Name(unit, day); !slices.Contains(periods, name) {
				periods = append(periods, name)
			}
		}
	}
	return append(periods, "(blank)")
}

func (m *model) ownDays(period string) days {
	var own days
	p, _, ok := m.Parse(period)
	for _, day := range m.run {
		if (period == "Total" || ok && p.First <= day && day <= p.Last) && (m.allowed == nil || m.allowed.has(day)) {
			own = append(own, day)
		}
	}
	return own
}

// weight is that of a fact in the members of a cell, whatever its date.
func (m *model) weight(f fact, c cell) (float64, bool) {
	if c.kind != "Total" && c.kind != f.kind && (c.kind != other || slices.Contains(m.tops, f.kind)) {
		return 0, false
	}
	if m.geoFilter != "" && !c.anyGeo {
		top, _ := m.geo.Find(m.geoFilter, false)
		if own, _ := m.geo.Find(f.geo, false); !m.geo.Descendants([]uint32{top})[own] {
			return 0, false
		}
	}
	return m.reach(f.geo, c.geo)
}

func (m *model) holds(c cell, f fact) bool {
	if f.days == nil {
		return !c.moved && (m.allowed == nil || m.keepsUndated) && (c.period == "Total" || c.period == "(blank)")
	}
	return c.days.hold(f.days)
}

// A measure is a formula, and how the model works it out. An empty value is NaN.
type measure struct {
	formula string
	isSum   bool
	// value reports false where a function is empty.
	value func(c cell) (value float64, exists bool)
	// givesRow is nil if the formula adds no row.
	givesRow func(c cell) bool
}

func (m *model) operands() (first, second string) {
	return m.geo.ID(0), m.geo.ID(uint32(m.geo.Len() - 1))
}

// aggregate reduces the facts that pass a test. It works the calculated row out too.
func (m *model) aggregate(formula string, isSum bool, counts func(c cell, f fact) bool, reduce func(facts []fact, weights []float64) float64) measure {
	at := func(c cell, geo string) float64 {
		var facts []fact
		var weights []float64
		c.geo = geo
		for _, f := range m.facts {
			if weight, ok := m.weight(f, c); ok && counts(c, f) {
				facts, weights = append(facts, f), append(weights, weight)
			}
		}
		return reduce(facts, weights)
	}
	return measure{formula: formula, isSum: isSum, value: func(c cell) (float64, bool) {
		if c.geo != margin {
			return at(c, c.geo), true
		}
		first, second := m.operands()
		return subtract(subtract(at(c, first), at(c, second), isSum, isSum), at(c, second), isSum, isSum), true
	}}
}

func subtract(a, b float64, aIsSum, bIsSum bool) float64 {
	if math.IsNaN(a) && math.IsNaN(b) {
		return a
	}
	if aIsSum && math.IsNaN(a) {
		a = 0
	}
	if bIsSum && math.IsNaN(b) {
		b = 0
	}
	return a - b
}

func sum(facts []fact, weights []float64) float64 {
	total := math.NaN()
	for i, f := range facts {
		total = subtract(total, -f.v*weights[i], true, true)
	}
	return total
}

func ofValues(reduce func(sorted []float64) float64) func([]fact, []float64) float64 {
	return func(facts []fact, _ []float64) float64 {
		var values []float64
		for _, f := range facts {
			if !math.IsNaN(f.v) {
				values = append(values, f.v)
			}
		}
		if slices.Sort(values); values == nil {
			return math.NaN()
		}
		return reduce(values)
	}
}

func (m *model) randomAggregate(r *rand.Rand) measure {
	switch r.IntN(10) {
	case 6:
		return m.aggregate("mean(size per who)", false, m.holds, func(facts []fact, _ []float64) float64 {
			total, seen := 0.0, map[string]bool{}
			for _, f := range facts {
				if !seen[f.who] {
					total += sizes[f.who]
				}
				seen[f.who] = true
			}
			return total / float64(len(seen))
		})
	case 0:
		return m.aggregate("count()", false, m.holds, func(facts []fact, _ []float64) float64 { return float64(len(facts)) })
	case 1:
		return m.aggregate("min(v)", false, m.holds, ofValues(slices.Min))
	case 2:
		return m.aggregate("median(v)", false, m.holds, ofValues(func(v []float64) float64 { return (v[len(v)/2] + v[(len(v)-1)/2]) / 2 }))
	case 3:
		return m.aggregate("distinct(who)", false, m.holds, func(facts []fact, _ []float64) float64 {
			seen := map[string]bool{}
			for _, f := range facts {
				seen[f.who] = true
			}
			return float64(len(seen))
		})
	case 4, 5:
		return m.balance(r.IntN(2) == 0)
	}
	return m.aggregate("sum(v)", true, m.holds, sum)
}

func (m *model) balance(opening bool) measure {
	counts := func(c cell, f fact) bool {
		among := c.days
		if own := c.days; len(own) > 0 && opening {
			among = m.run.upTo(own[0] - 1)
		} else if len(own) > 0 && m.carry {
			among = m.run.upTo(own[len(own)-1])
		}
		isReport := func(f fact) bool { return !math.IsNaN(f.v) && among.hold(f.days) }
		return isReport(f) && !slices.ContainsFunc(m.facts, func(later fact) bool {
			if !isReport(later) {
				return false
			}
			own, its := slices.Max(f.days), slices.Max(later.days)
			return later.who == f.who && its > own || !m.carry && its > m.Period(m.reporting(), own).Last
		})
	}
	made := m.aggregate(map[bool]string{true: "opening", false: "closing"}[opening]+"(v per who)", true, counts, sum)
	made.givesRow = func(c cell) bool { return m.hasFact(c, counts) }
	return made
}

func (m *model) hasFact(c cell, counts func(cell, fact) bool) bool {
	return slices.ContainsFunc(m.facts, func(f fact) bool {
		_, ok := m.weight(f, c)
		return ok && counts(c, f)
	})
}

func (m *model) randomMeasure(r *rand.Rand, depth int) measure {
	if depth == 0 {
		return m.randomAggregate(r)
	}
	inner := m.randomMeasure(r, r.IntN(depth))
	switch r.IntN(6) {
	case 0:
		return difference(inner, m.randomMeasure(r, depth-1))
	case 1, 2:
		return m.elsewhere(r, inner)
	}
	return m.inTime(r, inner)
}

func difference(a, b measure) measure {
	return measure{
		formula: "(" + a.formula + " - " + b.formula + ")", isSum: a.isSum && b.isSum,
		value: func(c cell) (float64, bool) {
			x, hasX := a.value(c)
			y, hasY := b.value(c)
			if !hasX || !hasY {
				return math.NaN(), false
			}
			return subtract(x, y, a.isSum, b.isSum), true
		},
		givesRow: func(c cell) bool { return a.givesRow != nil && a.givesRow(c) || b.givesRow != nil && b.givesRow(c) },
	}
}

func moved(formula string, inner measure, move func(c cell) (cell, bool)) measure {
	return measure{formula: strings.Replace(formula, "…", inner.formula, 1), isSum: inner.isSum, value: func(c cell) (float64, bool) {
		to, ok := move(c)
		if !ok {
			return math.NaN(), false
		}
		return inner.value(to)
	}}
}

func (m *model) parentOf(geo string) (string, bool) {
	code, ok := m.geo.Find(geo, false)
	if !ok || m.geo.Level(code) == 0 {
		return geo, false
	}
	return m.geo.ID(m.geo.Parents(code)[0].Member), true
}

func (m *model) elsewhere(r *rand.Rand, inner measure) measure {
	switch r.IntN(4) {
	case 0:
		member := pick(r, append(slices.Collect(m.geo.IDs()), margin)...)
		return moved("at(…, geo, '"+member+"')", inner, func(c cell) (cell, bool) {
			c.geo, c.anyGeo = member, true
			return c, true
		})
	case 1:
		return moved("parent(…, geo)", inner, func(c cell) (_ cell, ok bool) {
			c.geo, ok = m.parentOf(c.geo)
			return c, ok
		})
	case 2:
		return moved("parent(…, kind)", inner, func(c cell) (cell, bool) {
			hasParent := c.kind != "Total"
			c.kind = "Total"
			return c, hasParent
		})
	}
	return moved("total(…, kind, geo)", inner, func(c cell) (cell, bool) {
		if c.geo == margin {
			c.geo = m.geo.ID(slices.Max(m.geo.Roots()))
		}
		for more := true; more; {
			c.geo, more = m.parentOf(c.geo)
		}
		c.kind = "Total"
		return c, true
	})
}

// back moves one day, as if its month were not whole.
func (m *model) back(day calendar.Day, count int, unit calendar.Unit) calendar.Day {
	switch {
	case unit == calendar.Days:
		return day - calendar.Day(count)
	case unit == calendar.Weeks:
		return day - calendar.Day(7*count)
	case m.Weekly:
		year, week := day.Week()
		for earlier := day - 7; ; earlier -= 7 {
			if itsYear, itsWeek := earlier.Week(); itsYear == year-count && itsWeek <= week {
				return earlier
			}
		}
	}
	year, month, number := day.Date()
	month -= time.Month(count * map[calendar.Unit]int{calendar.Years: 12, calendar.Quarters: 3, calendar.Months: 1}[unit])
	return min(calendar.Date(year, month, number), calendar.Date(year, month+1, 0))
}

func (m *model) prior(from days, count int, unit calendar.Unit) days {
	var to days
	for _, day := range from {
		earlier, month := m.back(day, count, unit), m.Period(calendar.Months, day)
		to = append(to, earlier)
		if day == month.Last && unit <= calendar.Months && !m.Weekly && from.hold(daysOf(month, nil)) {
			to = append(to, daysOf(m.Period(calendar.Months, earlier), nil)...)
		}
	}
	slices.Sort(to)
	return slices.Compact(to)
}

func (m *model) inTime(r *rand.Rand, inner measure) measure {
	unit, count := pick(r, m.units...), 1+r.IntN(3)/2*r.IntN(4)
	formula := pick(r, "to_date(…)", "to_date(…, UNIT)", "trailing(…, COUNT, UNIT)", "prior(…, COUNT, UNIT)", "prior(…)")
	choose := func(c cell, first, last calendar.Day) days {
		switch formula {
		case "to_date(…)":
			return m.run.upTo(last)
		case "to_date(…, UNIT)":
			if m.Period(unit, first) != m.Period(unit, last) {
				return nil
			}
			return daysOf(calendar.Period{First: m.Period(unit, last).First, Last: last}, m.run)
		case "trailing(…, COUNT, UNIT)":
			return daysOf(m.Ending(last, count, unit), nil)
		case "prior(…, COUNT, UNIT)":
			return m.prior(c.days, count, unit)
		}
		if _, own, ok := m.Parse(c.period); ok {
			return m.prior(c.days, 1, own)
		}
		return nil
	}
	known := map[string]days{}
	move := func(c cell) (cell, bool) {
		own := c.days
		if len(own) == 0 {
			return c, false
		}
		key := fmt.Sprint(c.period, own[0], own[len(own)-1], len(own))
		if known[key] == nil {
			known[key] = choose(c, own[0], own[len(own)-1])
		}
		c.days, c.moved = known[key], true
		return c, c.days != nil && m.run.has(c.days[0])
	}
	made := moved(strings.NewReplacer("UNIT", unit.String(), "COUNT", fmt.Sprint(count)).Replace(formula), inner, move)
	made.givesRow = func(c cell) bool {
		to, ok := move(c)
		return ok && (m.hasFact(to, m.holds) || inner.givesRow != nil && inner.givesRow(to))
	}
	return made
}

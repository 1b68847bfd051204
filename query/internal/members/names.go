package members

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/graph/implied"
	"github.com/marrow-olap/marrow/internal/text"
)

// LookUp returns the members of a graph that a job names, by id or else by label.
func (d *Dimension) LookUp(g *graph.Graph, name string) ([]uint32, error) {
	codes := g.Match(text.Clean(name), false)
	if len(codes) == 0 && d.MatchLabel {
		codes = g.Match(text.Clean(name), true)
	}
	// "Costs : Travel" is Costs:Travel here too. A day is not its month, though, which has other days' facts.
	if len(codes) == 0 && g.Naming().Respell != nil && !g.Naming().Dates {
		codes = g.Match(g.Naming().Respell(name), false)
	}
	if len(codes) == 0 {
		return nil, &noMemberError{name, d.Name, g}
	}
	if len(codes) > 1 || !g.Hidden(codes[0]) {
		return codes, nil
	}
	// A label that several members bear is a hidden leaf under them all.
	var bearers []uint32
	for _, bearer := range g.Parents(codes[0]) {
		bearers = append(bearers, bearer.Member)
	}
	return bearers, nil
}

// A noMemberError searches for the nearest name only if it is read.
type noMemberError struct {
	name, dimension string
	members         *graph.Graph
}

func (e *noMemberError) Error() string {
	return fmt.Sprintf("%s is no member of %s%s", text.Quote(e.name), e.dimension, text.Suggest(e.name, e.members.IDs()))
}

// IDOf returns the id that a fact with this value would have: Costs:Travel for
// "Costs : Travel", and 0111 for 111 under pad: 4.
func (d *Dimension) IDOf(value string) string {
	if d.IsDeclared() || value == d.Shape.Root() {
		return value
	}
	path, err := d.pathOf(value)
	if err != nil || len(path) == 0 {
		return value
	}
	return path[len(path)-1]
}

// pathOf returns the path that an implied member of that id would have.
func (d *Dimension) pathOf(id string) ([]string, error) {
	shape := d.Shape
	values, depth := []string{id}, graph.MaxDepth
	switch {
	case slices.Contains(shape.Prefixes, utf8.RuneCountInString(id)): // a prefix, and no code that lost its zeros
		shape.Pad = 0
	case shape.Levels > 0:
		values = strings.SplitN(id, " > ", shape.Levels)
		depth = len(values)
		values = append(values, make([]string, shape.Levels-depth)...)
	case d.IsCalendar() && id != "" && !shape.IsTotal(id):
		return d.pathOfPeriod(id)
	}
	path, _, err := shape.Path(values)
	return path[:min(depth, len(path))], err
}

func (d *Dimension) pathOfPeriod(id string) ([]string, error) {
	days, err := PeriodNamed(id, d.Shape)
	if err != nil {
		return nil, err
	}
	path, _, err := d.Shape.Path([]string{days.First.String()})
	depth := slices.Index(path, id) + 1
	if depth == 0 && err == nil {
		err = fmt.Errorf("%s is no %s", text.Quote(id), strings.Join(d.Shape.Calendar, " or "))
	}
	return path[:depth], err
}

// PeriodNamed reads the id of a year, quarter, month, week or day of a calendar.
func PeriodNamed(id string, shape implied.Shape) (calendar.Period, error) {
	c := shape.Periods()
	period, _, ok := c.Parse(id)
	if !ok {
		day := calendar.Date(2024, time.December, 31)
		return period, fmt.Errorf("%s is no period such as %s, %s, 2024-12 or 2024-12-31", text.Quote(id), c.Name(calendar.Years, day), c.Name(calendar.Quarters, day))
	}
	return period, nil
}

package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/internal/criteria"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
)

// An axis is a dimension as one table shows it.
type axis struct {
	*dimension
	by By
	// shown is the dimension's graph, or one that also has members which the
	// table names and no fact does. Then recode leads from the one to the other.
	shown  *graph.Graph
	recode []uint32
	wanted []bool // nil for all
}

// bind works out the wanted members. Those of the targets must exist afterwards,
// and so must those of By if the table writes empty cells.
func (a *axis) bind(targets []target, empty bool) error {
	a.shown, a.recode, a.wanted = a.graph, nil, nil
	names := slices.Clone(a.by.Members)
	if a.by.Under != "" {
		names = append(names, a.by.Under)
	}
	if !a.isDeclared() {
		named := slices.Clone(targets)
		for _, name := range names {
			named = append(named, target{name, a.by.At})
		}
		if err := a.include(named, empty || len(targets) > 0); err != nil {
			return err
		}
	}
	if !a.by.Leaves && a.by.Levels == nil && a.by.Members == nil && a.by.Under == "" {
		return nil
	}
	g := a.shown
	a.wanted = make([]bool, g.Len())
	for code := range uint32(g.Len()) {
		// With no facts, a root over found members has nothing under it, yet is no leaf.
		a.wanted[code] = a.by.Leaves && g.IsLeaf(code) && (a.isDeclared() || code > 0) || slices.Contains(a.by.Levels, g.Level(code))
	}
	for _, name := range names {
		codes, err := a.lookUp(g, a.spelled(name))
		if err != nil && a.isDeclared() {
			return placed(a.by.At, err)
		}
		a.want(slices.Clone(codes), name == a.by.Under)
	}
	if a.isDeclared() && len(a.by.Levels) > 0 && !slices.Contains(a.wanted, true) {
		return a.by.At.Errorf("dimension %s has no member at levels %v; roots are at level 0", a.Name, a.by.Levels)
	}
	return nil
}

func (a *axis) want(codes []uint32, andBelow bool) {
	for _, code := range codes {
		a.wanted[code] = true
	}
	for next := 0; andBelow && next < len(codes); next++ {
		for _, child := range a.shown.Children(codes[next]) {
			if !a.wanted[child.Member] {
				a.wanted[child.Member], codes = true, append(codes, child.Member)
			}
		}
	}
}

// include checks the names that no fact has, and if asked to, makes members of them.
func (a *axis) include(named []target, add bool) error {
	var absent [][]string
	var looks map[string]string
	for _, name := range named {
		if len(a.graph.Match(a.spelled(name.text), false)) > 0 {
			continue
		}
		if looks == nil {
			looks = map[string]string{}
			for id := range a.graph.IDs() {
				looks[criteria.Look(id)] = id
			}
		}
		if other, known := looks[criteria.Look(name.text)]; known {
			return name.at.Errorf("%s never occurs in %s, but %s does; write it as the facts do", text.Quote(name.text), a.Name, text.Quote(other))
		}
		path, err := a.pathOf(name.text)
		if err != nil {
			return placed(name.at, fmt.Errorf("dimension %s: %w", a.Name, err))
		}
		absent = append(absent, path)
	}
	if !add || absent == nil {
		return nil
	}
	paths := make([][]string, a.graph.Len(), a.graph.Len()+len(absent))
	for code := uint32(1); int(code) < a.graph.Len(); code++ {
		paths[code] = append(slices.Clone(paths[a.graph.Parents(code)[0].Member]), a.graph.ID(code))
	}
	shape := a.shape
	shape.Ragged = len(shape.Prefixes) > 0 // an absent prefix is no short leaf
	var err error
	a.shown, a.recode, err = shape.Seal(a.Name, append(paths, absent...))
	return err
}

// spelled returns the id that a fact with this value would have.
func (d *dimension) spelled(name string) string {
	if !d.isDeclared() && name != d.shape.Root() {
		if path, err := d.pathOf(name); err == nil && len(path) > 0 {
			return path[len(path)-1]
		}
	}
	return name
}

// pathOf returns the path that a found member of that id would have.
func (d *dimension) pathOf(id string) ([]string, error) {
	shape, values, depth := d.shape, []string{id}, graph.MaxDepth
	switch {
	case slices.Contains(d.Prefixes, utf8.RuneCountInString(id)): // a prefix, and no code that lost its zeros
		shape.Pad = 0
	case len(d.Levels) > 0:
		values = strings.SplitN(id, " > ", len(d.Levels))
		depth = len(values)
		values = append(values, make([]string, len(d.Levels)-depth)...)
	case len(d.Calendar) > 0 && id != "" && !d.shape.IsTotal(id):
		days, err := calendarPeriod(id, d.shape)
		if err != nil {
			return nil, err
		}
		path, _, err := d.shape.Path([]string{days.first})
		if depth = slices.Index(path, id) + 1; depth == 0 && err == nil {
			err = fmt.Errorf("%s is no %s", text.Quote(id), strings.Join(d.Calendar, " or "))
		}
		return path[:depth], err
	}
	path, _, err := shape.Path(values)
	return path[:min(depth, len(path))], err
}

// code returns the axis's code for a member of its dimension.
func (a *axis) code(m member) uint32 {
	if a.recode != nil {
		return a.recode[m.code]
	}
	return m.code
}

// codes returns the code of each id, or [cube.Omitted] for the reported totals that are dropped.
func (a *axis) codes() []uint32 {
	codes := make([]uint32, len(a.members))
	for id, m := range a.members {
		if codes[id] = a.code(m); a.drops(m) {
			codes[id] = cube.Omitted
		}
	}
	return codes
}

// constant repeats the one member of an axis that the table does not show.
func (a *axis) constant(rows int) []uint32 {
	return slices.Repeat([]uint32{uint32(slices.Index(a.wanted, true))}, rows)
}

package members

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Calculated is a query.Calculated.
type Calculated struct {
	Name, Formula, After string
	At                   source.Place
}

// Fail says which row an error is about.
func (c Calculated) Fail(err error) error {
	return sourcekit.Placed(c.At, fmt.Errorf("calculated row %s: %w", text.Quote(c.Name), err))
}

// prepareCalculated reads the formulas. Where the members are declared, it checks their names too.
func (d *Dimension) prepareCalculated() error {
	for i, c := range d.Calculated {
		row, err := formula.ParseRow(c.Formula)
		if err == nil && (text.Clean(c.Name) == "" || d.CalculatedNamed(c.Name) != i) {
			err = errors.New("it needs a name of its own")
		}
		if err != nil {
			return c.Fail(err)
		}
		d.Rows = append(d.Rows, row)
	}
	done := make([]bool, len(d.Rows))
	for i, c := range d.Calculated {
		if d.reachesItself([]int{i}, done) {
			return c.Fail(errors.New("calculated rows refer to each other in a cycle"))
		}
	}
	if !d.IsDeclared() || d.Rows == nil {
		return nil
	}
	return (&Axis{Dimension: d, Graph: d.declared}).AddCalculated(Selection{})
}

func (d *Dimension) reachesItself(path []int, done []bool) bool {
	last := path[len(path)-1]
	for _, name := range d.Rows[last].Members {
		next := d.CalculatedNamed(name)
		if next >= 0 && !done[next] && (slices.Contains(path, next) || d.reachesItself(append(path, next), done)) {
			return true
		}
	}
	done[last] = true
	return false
}

// CalculatedNamed returns the position of a calculated row, or -1.
func (d *Dimension) CalculatedNamed(name string) int {
	return slices.IndexFunc(d.Calculated, func(c Calculated) bool { return text.Clean(c.Name) == text.Clean(name) })
}

// Shows reports whether a selection has any of the dimension's calculated rows.
func (d *Dimension) Shows(s Selection) bool {
	return d.Rows != nil && s.isAll() || slices.ContainsFunc(s.Members, func(name string) bool { return d.CalculatedNamed(name) >= 0 })
}

// AddCalculated gives the axis a graph with the calculated rows, and wants those of the selection.
func (a *Axis) AddCalculated(s Selection) error {
	for i, c := range a.Calculated {
		if err := a.addRow(c, s); err != nil {
			return c.Fail(err)
		}
		for _, name := range a.Rows[i].Members {
			if a.CalculatedNamed(name) >= 0 {
				continue
			}
			if _, _, err := a.Mentioned(Mention{name, c.At}); err != nil {
				return c.Fail(err)
			}
		}
	}
	return nil
}

func (a *Axis) addRow(c Calculated, s Selection) error {
	name := text.Clean(c.Name)
	if _, taken := a.Graph.Find(name, false); taken {
		return fmt.Errorf("%s has a member of that name", a.Name)
	}
	after := uint32(graph.Last)
	if c.After != "" {
		code, found, err := a.Mentioned(Mention{c.After, c.At})
		if err != nil {
			return err
		}
		if found {
			after = code
		}
	}
	// Rows that follow one member keep the order in which they were declared.
	for after != graph.Last && a.isRowAfter(a.Graph.End(after), after) {
		after = a.Graph.End(after)
	}
	g, codes := a.Graph.WithRow(name, after)
	if a.Wanted != nil {
		wanted := make([]bool, g.Len())
		for old, is := range a.Wanted {
			wanted[codes[old]] = is
		}
		wanted[codes[len(codes)-1]] = s.isAll() || slices.ContainsFunc(s.Members, func(member string) bool { return text.Clean(member) == name })
		a.Wanted = wanted
	}
	if a.Recode != nil {
		codes = mem.Gather(nil, codes, a.Recode)
	}
	a.Graph, a.Recode = g, codes
	return nil
}

func (a *Axis) isRowAfter(next, code uint32) bool {
	return int(next) < a.Graph.Len() && a.Graph.Level(next) == a.Graph.Level(code) && a.CalculatedNamed(a.Graph.ID(next)) >= 0
}

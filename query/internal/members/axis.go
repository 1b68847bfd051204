package members

import (
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Selection says which members of a dimension a table writes: all of them,
// unless one of the fields is set.
type Selection struct {
	Leaves  bool
	Levels  []int
	Members []string
	Under   string
	// Hidden says that the table only stands at the member, and does not show it.
	Hidden bool
	// WholeRun gives a calendar all the periods of its run, with or without facts.
	WholeRun bool

	At source.Place
}

func (s Selection) isAll() bool {
	return !s.Leaves && s.Levels == nil && s.Members == nil && s.Under == ""
}

func (s Selection) names() []string {
	if s.Under == "" {
		return s.Members
	}
	return append(slices.Clone(s.Members), s.Under)
}

// A Mention is a member as a job or its targets name it, and where they first do.
type Mention struct {
	Name string
	At   source.Place
}

// An Axis is a dimension as one table shows it.
type Axis struct {
	*Dimension
	// Graph is the dimension's, or one that also has members which the table names
	// and no fact does. Then Recode leads from the one to the other.
	Graph  *graph.Graph
	Recode []uint32
	// Wanted marks, by code, the members to write. It is nil for all.
	Wanted []bool

	members List
}

// Select returns the axis of a declared dimension. It needs no facts, so a
// mistyped member is refused before they are read.
func (d *Dimension) Select(s Selection) (*Axis, error) {
	a := &Axis{Dimension: d, Graph: d.declared}
	return a, a.choose(s)
}

// Of returns the axis of a declared dimension with the ids of one pass.
func (a Axis) Of(e *Encoder) *Axis {
	a.members = e.members
	return &a
}

// Axis returns all the members of a sealed dimension.
func (e *Encoder) Axis() *Axis {
	return &Axis{Dimension: e.Dimension, Graph: e.graph, members: e.members}
}

// SelectImplied returns the axis of a sealed dimension of implied members. It has
// the targets even if no fact names them, and likewise the selection's members if
// the table writes empty cells.
func (e *Encoder) SelectImplied(s Selection, targets []Mention, empty bool) (*Axis, error) {
	a, mentions := e.Axis(), slices.Clone(targets)
	for _, name := range s.names() {
		mentions = append(mentions, Mention{name, s.At})
	}
	absent, err := a.absentPaths(mentions)
	if !empty && len(targets) == 0 {
		absent = nil
	}
	if s.WholeRun {
		absent = append(absent, e.pathsOfRun()...)
	}
	if err == nil && absent != nil {
		err = a.extend(absent)
	}
	if err != nil {
		return nil, err
	}
	return a, a.choose(s)
}

// choose works out Wanted.
func (a *Axis) choose(s Selection) error {
	if s.isAll() && !a.NeverAdded() {
		return nil
	}
	s.Leaves = s.Leaves || s.isAll()
	g := a.Graph
	a.Wanted = make([]bool, g.Len())
	for code := uint32(0); int(code) < g.Len() && (s.Leaves || s.Levels != nil); code++ {
		a.Wanted[code] = s.Leaves && a.isLeaf(code) || slices.Contains(s.Levels, g.Level(code))
	}
	for _, name := range s.names() {
		if name != s.Under && a.CalculatedNamed(name) >= 0 {
			continue
		}
		codes, err := a.LookUp(g, a.IDOf(name))
		if err != nil && a.IsDeclared() {
			return sourcekit.Placed(s.At, err)
		}
		a.want(slices.Clone(codes), name == s.Under)
	}
	if a.IsDeclared() && len(s.Levels) > 0 && !slices.Contains(a.Wanted, true) {
		return s.At.Errorf("dimension %s has no member at levels %v; roots are at level 0", a.Name, s.Levels)
	}
	return a.leaveOutParents(s)
}

// leaveOutParents takes from a dimension of units all members that would add some up.
func (a *Axis) leaveOutParents(s Selection) error {
	if !a.NeverAdded() || s.Hidden {
		return nil
	}
	for _, name := range s.Members {
		if _, err := a.FindTarget(name); errors.Is(err, errNeverAdded) {
			return sourcekit.Placed(s.At, err)
		}
	}
	for code := range a.Wanted {
		a.Wanted[code] = a.Wanted[code] && a.isLeaf(uint32(code))
	}
	return nil
}

// isLeaf is false for a root over implied members, even where no fact has put one under it.
func (a *Axis) isLeaf(code uint32) bool { return a.Graph.IsLeaf(code) && (a.IsDeclared() || code > 0) }

var errNeverAdded = errors.New("has no row, since the dimension says additive: false")

// FindTarget is [Axis.Find] for a member whose cell is to be written.
func (a *Axis) FindTarget(name string) (uint32, error) {
	code, err := a.Find(name)
	if err == nil && a.NeverAdded() && !a.isLeaf(code) {
		return 0, fmt.Errorf("%s in %s %w", text.Quote(name), a.Name, errNeverAdded)
	}
	return code, err
}

func (a *Axis) want(codes []uint32, andBelow bool) {
	for _, code := range codes {
		a.Wanted[code] = true
	}
	for next := 0; andBelow && next < len(codes); next++ {
		for _, child := range a.Graph.Children(codes[next]) {
			if !a.Wanted[child.Member] && a.Graph.Owner(child.Member) == child.Member {
				a.Wanted[child.Member] = true
				codes = append(codes, child.Member)
			}
		}
	}
}

// absentPaths returns the paths of the mentioned members that no fact has. A near
// miss is an error: a target 50 would stay empty while the facts are under 050.
func (a *Axis) absentPaths(mentions []Mention) (absent [][]string, err error) {
	var idOfLook map[string]string
	for _, m := range mentions {
		if len(a.Graph.Match(a.IDOf(m.Name), false)) > 0 || a.CalculatedNamed(m.Name) >= 0 {
			continue
		}
		if idOfLook == nil {
			idOfLook = map[string]string{}
			for id := range a.Graph.IDs() {
				idOfLook[filter.Look(id)] = id
			}
		}
		if other, ok := idOfLook[filter.Look(m.Name)]; ok {
			return nil, m.At.Errorf("%s never occurs in %s, but %s does; write it as the facts do", text.Quote(m.Name), a.Name, text.Quote(other))
		}
		path, err := a.pathOf(m.Name)
		if err != nil {
			return nil, sourcekit.Placed(m.At, fmt.Errorf("dimension %s: %w", a.Name, err))
		}
		absent = append(absent, path)
	}
	return absent, nil
}

// extend gives the axis a graph of its own, with more members.
func (a *Axis) extend(absent [][]string) (err error) {
	a.Graph, a.Recode, err = a.reseal(append(a.paths(), absent...))
	return err
}

// paths returns that of each implied member, by code.
func (a *Axis) paths() [][]string {
	g := a.Graph
	paths := make([][]string, g.Len())
	for code := uint32(1); int(code) < g.Len(); code++ {
		paths[code] = append(slices.Clone(paths[g.Parents(code)[0].Member]), g.ID(code))
	}
	return paths
}

func (a *Axis) reseal(paths [][]string) (*graph.Graph, []uint32, error) {
	shape := a.Shape
	shape.Ragged = len(shape.Prefixes) > 0 // a prefix without children is no short leaf
	return shape.Seal(a.Name, paths)
}

// Find returns the one member that a name stands for.
func (a *Axis) Find(name string) (uint32, error) {
	if code, ok := a.Graph.Find(name, false); ok {
		return code, nil
	}
	codes, err := a.LookUp(a.Graph, a.IDOf(name))
	if err != nil {
		return 0, err
	}
	if len(codes) > 1 {
		return 0, fmt.Errorf("several members of %s have the label %s; name one by its id", a.Name, text.Quote(name))
	}
	return codes[0], nil
}

// Only returns the first wanted member, and whether it is the only one.
func (a *Axis) Only() (code uint32, ok bool) {
	first := slices.Index(a.Wanted, true)
	return uint32(first), !slices.Contains(a.Wanted[first+1:], true)
}

// Code returns that of a sealed member on this axis.
func (a *Axis) Code(m Member) uint32 {
	if a.Recode != nil {
		return a.Recode[m.Code]
	}
	return m.Code
}

// Codes returns the code of each id, or [cube.Omitted] for the reported totals that are dropped.
func (a *Axis) Codes() []uint32 {
	codes, drops := mem.Make[uint32](a.members.Len()), a.HoldsTotals()
	for id, m := range a.members.entries {
		codes[id] = a.Code(Member{Code: m.code})
		if m.inner && drops {
			codes[id] = cube.Omitted
		}
	}
	return codes
}

// SharedCodes is [Axis.Codes] for a caller that will not change them.
func (a *Axis) SharedCodes() []uint32 {
	if a.members.codes != nil && a.Recode == nil && !a.HoldsTotals() {
		return a.members.codes()
	}
	return a.Codes()
}

// ReportedCodes is [Axis.Codes] for a check. It omits nothing, and marks the ids of reported totals.
func (a *Axis) ReportedCodes() (codes []uint32, isTotal []bool) {
	for _, m := range a.members.entries {
		code := a.Graph.Owner(a.Code(Member{Code: m.code}))
		if a.Graph.Hidden(code) && !m.inner { // the leaves that share a label have the same facts
			code = a.Graph.Parents(code)[0].Member
		}
		codes = append(codes, code)
		isTotal = append(isTotal, m.inner && a.Inner == Drop)
	}
	return codes, isTotal
}

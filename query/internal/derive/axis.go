package derive

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/members"
)

// Other is the id of the member that has what the top members leave.
const Other = "(other)"

// An axis is a dimension along which rows stand, or paths move. Where a cell stands on
// it is a place: the code of a member, or one of the four numbers after the codes.
type axis struct {
	*members.Axis
	// written has the members as the table writes them, and places the place of each.
	// An axis that is not shown has one place, and no graph.
	written *graph.Graph
	places  []uint32
	wanted  []uint32 // positions in places
	// tops marks the codes that (other) leaves out. It is nil without top.
	tops       []bool
	calculated calculatedRows
}

// other is the place of (other).
func (a *axis) other() uint32 { return uint32(a.Graph.Len()) }

// unseen is the place of a member that no fact names.
func (a *axis) unseen() uint32 { return a.other() + 1 }

// whole is the place of a dimension that a table neither shows nor narrows to one member.
func (a *axis) whole() uint32 { return a.other() + 2 }

// nowhere is where an empty function leads, as parent does from a root.
func (a *axis) nowhere() uint32 { return a.other() + 3 }

// size is above every place.
func (a *axis) size() int { return a.Graph.Len() + 4 }

func (t *Table) bindAxes() error {
	all := slices.Clone(t.Axes)
	for _, d := range t.Dimensions {
		if slices.ContainsFunc(all, func(a *members.Axis) bool { return a.Dimension == d }) {
			continue
		}
		hidden := d.Encoder(t.Scan.Pass).Axis()
		if err := hidden.AddCalculated(members.Selection{}); err != nil {
			return err
		}
		all = append(all, hidden)
	}
	for i, given := range all {
		a := &axis{Axis: given}
		t.axes = append(t.axes, a)
		a.findCalculated()
		switch {
		case i >= len(t.Axes):
			a.places = []uint32{t.standOn(a)}
		case i >= t.Shown:
			code, _ := a.Only()
			a.places = []uint32{code}
		case t.Tops[i] != nil:
			if err := a.showTop(t.Tops[i]); err != nil {
				return err
			}
		default:
			a.showWanted()
		}
		if i >= t.Shown {
			a.wanted = []uint32{0}
		}
	}
	return nil
}

func (t *Table) axisOf(d *members.Dimension) int {
	return slices.IndexFunc(t.axes, func(a *axis) bool { return a.Dimension == d })
}

// placeOf takes a name that has been checked.
func (a *axis) placeOf(name string) uint32 {
	code, err := a.Find(name)
	if err != nil {
		return a.unseen()
	}
	return code
}

func (a *axis) findCalculated() {
	a.calculated = calculatedRows{}
	for i, c := range a.Calculated {
		row := &calculatedRow{Calculated: c, formula: a.Rows[i]}
		for _, name := range row.formula.Members {
			row.operands = append(row.operands, a.placeOf(name))
		}
		a.calculated[a.placeOf(c.Name)] = row
	}
}

// namedBy returns the one member that the table's filters name on a dimension, if they do.
func (p *Plan) namedBy(d *members.Dimension) (name string, ok bool) {
	var names []string
	for _, f := range p.where {
		if !f.Not && p.facts.Glossary.IsOn(f, d) && (f.Name == d.Name || len(d.Columns()) == 1) {
			names = append(names, f.Values...)
		}
	}
	if len(slices.Compact(names)) != 1 {
		return "", false
	}
	return names[0], true
}

// standOn returns the place of a table on an axis that it does not show.
func (t *Table) standOn(a *axis) uint32 {
	name, ok := t.namedBy(a.Dimension)
	if !ok {
		return a.whole()
	}
	place := a.placeOf(name)
	if place == a.unseen() && (a.IsDeclared() || a.IsCalendar() && !isPeriodOf(a.Dimension, name)) {
		return a.whole() // a label of several members, or days that are no member
	}
	return place
}

func (a *axis) showWanted() {
	a.written, a.places = a.Graph, cube.Sequence(a.Graph.Len())
	for _, code := range a.places {
		if (a.Wanted == nil || a.Wanted[code]) && !a.Graph.Hidden(code) {
			a.wanted = append(a.wanted, code)
		}
	}
}

func (a *axis) showTop(top *Top) error {
	leaves := top.Leaves
	if _, taken := a.Graph.Find(Other, false); taken {
		return fmt.Errorf("top adds a row named %s, and %s has such a member already", Other, a.Name)
	}
	a.written = a.Graph.Listing(0, leaves, Other)
	a.places = slices.Concat([]uint32{0}, leaves, []uint32{a.other()})
	a.wanted = cube.Sequence(len(a.places))
	a.tops = a.Graph.Descendants(leaves)
	if top.Only == "" {
		return nil
	}
	position, ok := a.written.Find(a.IDOf(top.Only), false)
	if top.Only == Other {
		position, ok = uint32(len(a.places)-1), true
	}
	if !ok {
		return fmt.Errorf("%s is not among the top members of %s", text.Quote(top.Only), a.Name)
	}
	a.wanted = []uint32{position}
	return nil
}

// topSuffices reports whether the few members that top writes can stand for the whole
// hierarchy in a rollup: no others are wanted, and every fact reaches them once.
func (a *axis) topSuffices(wanted []bool) bool {
	if a.tops == nil || !a.Graph.IsTree() || a.Graph.HasWeights() {
		return false
	}
	others := slices.Clone(wanted)
	for _, place := range a.places[:len(a.places)-1] {
		others[place] = false
	}
	return !a.tops[0] && !slices.Contains(others, true)
}

// topAxis has those members. Their codes are their positions among the places.
func (a *axis) topAxis(wanted []bool) roll.Axis {
	listed := roll.Axis{Graph: a.written, Wanted: make([]bool, len(a.places))}
	for position, place := range a.places[:len(a.places)-1] {
		listed.Wanted[position] = wanted[place]
	}
	return listed
}

// topCodes turns some codes into those of the [axis.topAxis], where all but the top members are (other).
func (a *axis) topCodes(codes []uint32) []uint32 {
	last := len(a.places) - 1
	positionOf := slices.Repeat([]uint32{uint32(last)}, a.Graph.Len())
	for position := 1; position < last; position++ {
		for code := a.places[position]; code < a.Graph.End(a.places[position]); code++ {
			positionOf[code] = uint32(position)
		}
	}
	for id, code := range codes {
		if code != cube.Omitted {
			codes[id] = positionOf[code]
		}
	}
	return codes
}

// Written returns the members of a shown axis as the table writes them, and which of them no fact names.
func (t *Table) Written(axis int) (*graph.Graph, map[uint32]result.Derivation) {
	a := t.axes[axis]
	if a.tops != nil {
		return a.written, map[uint32]result.Derivation{uint32(len(a.places) - 1): result.Other}
	}
	if len(a.calculated) == 0 {
		return a.written, nil
	}
	derived := map[uint32]result.Derivation{}
	for code := range a.calculated {
		derived[code] = result.Calculated
	}
	return a.written, derived
}

// moveAll returns the places that a step to another member leads to.
func (t *Table) moveAll(a *axis, from []uint32, s step) ([]uint32, error) {
	named := a.unseen()
	if s.Kind == formula.At {
		code, found, err := a.Mentioned(members.Mention{Name: s.Member, At: t.at})
		if err != nil {
			return nil, fmt.Errorf("at: %w", err)
		}
		if found {
			named = code
		}
	}
	to := make([]uint32, len(from))
	for i, place := range from {
		switch {
		case place == a.nowhere():
			to[i] = place
		case s.Kind == formula.At:
			to[i] = named
		case s.Kind == formula.Parent:
			to[i] = a.parent(place)
		default:
			to[i] = a.root(place)
		}
	}
	return to, nil
}

func (a *axis) parent(place uint32) uint32 {
	switch {
	case place == a.other():
		return 0
	case place == a.unseen():
		return place
	case place == a.whole() || a.calculated[place] != nil || a.Graph.Level(place) == 0:
		return a.nowhere()
	}
	return a.Graph.Parents(place)[0].Member
}

// root goes by first parents. A calculated row takes the root of the rows before it.
func (a *axis) root(place uint32) uint32 {
	switch {
	case place == a.whole():
		return place
	case place >= a.other():
		return 0
	}
	roots := a.Graph.Roots()
	at, isRoot := slices.BinarySearch(roots, place)
	if !isRoot {
		at--
	}
	for a.calculated[roots[at]] != nil {
		at--
	}
	return roots[at]
}

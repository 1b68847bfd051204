package disclosure

import (
	"bytes"
	"fmt"
	"slices"
)

// shown is a column of a table.
type shown struct {
	*Column
	table int
	axes  []axis
	own   []int // the conditions that are not the table's
}

func (l *layout) shown(table, column int) shown {
	t := &l.tables[table]
	c := &t.columns[column]
	return shown{c, table, t.axes, c.Conditions[len(t.Conditions):]}
}

// columns lists those of all the tables.
func (l *layout) columns() (all []shown) {
	for number, t := range l.tables {
		for i := range t.columns {
			all = append(all, l.shown(number, i))
		}
	}
	return all
}

// A view is the cells over a table's axes, of the atoms that a column takes or of some of them.
type view struct {
	shown
	atoms []int32
	cut   cut
}

// A cut says which of a column's atoms a view has.
type cut uint8

const (
	whole    cut = iota
	leftOut      // by one other column, or by all of them
	crossing     // with other columns
	sliver       // all of them, by twin axes
	bridge       // those of a crossing that follows from two tables' totals
)

// incidental reports whether a cell is finer than the tables and what they leave out of each other.
func (v *view) incidental(members []uint32) bool {
	return isElsewhere(v.axes, members) || v.cut == crossing || v.cut == sliver || v.cut == bridge
}

// A viewer gathers the views of one measure.
type viewer struct {
	columns []shown
	classes [][]byte
	classOf []int // by atom
	seen    map[string]bool
	views   []view
}

// views returns the columns of one measure as they are, and then the parts into
// which other columns cut them: what another leaves out, what is left once all
// the others have been taken away, and what they share.
func (l *layout) views(a *atoms) []view {
	columns := slices.Concat(a.columns, a.borrowed)
	v := &viewer{columns: columns, seen: map[string]bool{}}
	v.classes, v.classOf = l.classes(a, columns)
	all := func([]byte) bool { return true }
	for c, column := range columns {
		before := len(v.views)
		v.add(c, column.axes, whole, all)
		if c >= len(a.columns) { // a borrowed column only cuts
			v.views = v.views[:before]
		}
	}
	for c, column := range columns {
		for other := range columns {
			v.add(c, column.axes, leftOut, func(class []byte) bool { return class[other] == 0 })
		}
		v.add(c, column.axes, leftOut, func(class []byte) bool { return bytes.Count(class, []byte{1}) == 1 })
	}
	for c, column := range columns {
		for other := range columns {
			v.add(c, column.axes, crossing, func(class []byte) bool { return class[other] == 1 })
			if axes := between(column.axes, columns[other].axes); axes != nil {
				v.add(c, axes, sliver, all)
			}
		}
		for _, only := range v.classes {
			v.add(c, column.axes, crossing, func(class []byte) bool { return slices.Equal(class, only) })
		}
	}
	return v.views
}

// add makes a view of some classes of a column's atoms, unless it is empty or adds nothing.
func (v *viewer) add(column int, axes []axis, cut cut, takes func(class []byte) bool) {
	taken := make([]bool, len(v.classes))
	for i, class := range v.classes {
		taken[i] = class[column] == 1 && takes(class)
	}
	made := view{shown: v.columns[column], cut: cut}
	made.axes = axes
	name := fmt.Sprint(keysOf(axes), made.Unweighted, taken)
	if cut != whole && v.seen[name] || !slices.Contains(taken, true) {
		return
	}
	for atom, class := range v.classOf {
		if taken[class] {
			made.atoms = append(made.atoms, int32(atom))
		}
	}
	v.seen[name], v.views = true, append(v.views, made)
}

// between returns the axes of the slivers by which two tables differ if they
// have twins: those twins, and the axes that both have. Else it returns nil.
func between(some, others []axis) (axes []axis) {
	both, twinned := [2][]axis{some, others}, false
	for side, own := range both {
		faces := func(dimension int) bool {
			return slices.ContainsFunc(both[1-side], func(a axis) bool { return a.Dimension == dimension })
		}
		for _, a := range own {
			shared := faces(a.Dimension)
			twin := !shared && slices.ContainsFunc(a.twins, faces)
			twinned = twinned || twin
			if twin || shared && side == 0 {
				axes = append(axes, a)
			}
		}
	}
	if !twinned {
		return nil
	}
	slices.SortFunc(axes, func(a, b axis) int { return a.key - b.key })
	return axes
}

func keysOf(axes []axis) (keys []int) {
	for _, a := range axes {
		keys = append(keys, a.key)
	}
	return keys
}

// classes sorts atoms by which columns take them. A class has a 0 or 1 for each column.
func (l *layout) classes(a *atoms, columns []shown) (classes [][]byte, classOf []int) {
	numbers, class := map[string]int{}, make([]byte, len(columns))
	for atom := range int32(a.count()) {
		for i, c := range columns {
			if class[i] = 0; l.takes(c.Column, a.sample(atom)) {
				class[i] = 1
			}
		}
		number, known := numbers[string(class)]
		if !known {
			number = len(classes)
			numbers[string(class)], classes = number, append(classes, slices.Clone(class))
		}
		classOf = append(classOf, number)
	}
	return classes, classOf
}

package disclosure

import (
	"fmt"
	"slices"
)

// shown is a column of a table.
type shown struct {
	*Column
	table, index int
	axes         []Axis
}

// A view is the cells over a table's axes, of the atoms that a column takes or of some of them.
type view struct {
	shown
	atoms   []int32
	partial bool
}

// views returns the columns of one measure as they are, and then the parts into
// which other columns cut them: what another leaves out, what it shares, and what
// is left once all the others have been taken away.
func (s *Study) views(a *atoms, columns []shown) (views []view) {
	classes, classOf := s.classes(a, columns)
	seen := map[string]bool{}
	add := func(c int, partial bool, takes func(class []byte) bool) {
		taken := make([]bool, len(classes))
		for i, class := range classes {
			taken[i] = class[c] == 1 && takes(class)
		}
		var keys []int
		for _, axis := range columns[c].axes {
			keys = append(keys, axis.Key)
		}
		name := fmt.Sprint(keys, columns[c].Unweighted, taken)
		if partial && seen[name] || !slices.Contains(taken, true) {
			return
		}
		seen[name] = true
		v := view{shown: columns[c], partial: partial}
		for atom, class := range classOf {
			if taken[class] {
				v.atoms = append(v.atoms, int32(atom))
			}
		}
		views = append(views, v)
	}
	for c := range columns {
		add(c, false, func([]byte) bool { return true })
	}
	for c := range columns {
		for other := range columns {
			add(c, true, func(class []byte) bool { return class[other] == 0 })
			add(c, true, func(class []byte) bool { return class[other] == 1 })
		}
		for _, only := range classes {
			add(c, true, func(class []byte) bool { return slices.Equal(class, only) })
		}
	}
	return views
}

// classes sorts atoms by which columns take them. A class has a 0 or 1 for each column.
func (s *Study) classes(a *atoms, columns []shown) (classes [][]byte, classOf []int) {
	numbers, class := map[string]int{}, make([]byte, len(columns))
	for atom := range int32(a.count()) {
		for i, c := range columns {
			if class[i] = 0; s.takes(c.Column, a.sample(atom)) {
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

package disclosure

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/graph"
)

// A Study is some facts, in any order and folded or not, and the tables made of them.
// Its columns have a row for each fact.
type Study struct {
	Rules      []Rule
	Dimensions []Dimension
	// Conditions are 1 for the facts that pass a filter, and else 0.
	Conditions   [][]uint32
	Contributors []uint32
	Measures     []Amounts
	Combinations []Combination
	Secrets      []Secret
	// Sizes, if set, says how many facts were folded into each row.
	Sizes  []int64
	Tables []Table
	// Memory, if not 0, is about how many bytes the cells may take.
	Memory int64
}

// A Dimension is a hierarchy, and the code of each fact's member.
type Dimension struct {
	Graph *graph.Graph
	Codes []uint32
	// Twins are the dimensions that group the same thing in another way, as fiscal years do calendar years.
	Twins []int
}

// A Table is the cells over some dimensions. Those that it does not write are protected too.
type Table struct {
	// Name is for findings.
	Name string
	By   []Axis
	// StandsAt has, by dimension, the member that the table means where it does not
	// show a dimension that has weights. Without an entry it means the root. So with
	// Revenue 400 and Cost 240 at weight -1, a table by region alone has Profit, 160.
	StandsAt map[int]uint32
	// Targets, if set, are the only rows that it writes. Their first columns are those of By.
	Targets *roll.Targets
	// Withheld says that it writes none.
	Withheld bool
	// Released says that it is public already, with the rows that Decisions publish.
	Released  bool
	Decisions Decisions
	// Conditions are its filter, which holds for all its columns.
	Conditions []int
	Columns    []Column
}

// An Axis is a dimension as a table shows it.
type Axis struct {
	Dimension int
	// Graph, if set, has more members than the dimension. Recode then leads from the dimension's codes to its own.
	Graph  *graph.Graph
	Recode []uint32
	// Wanted says by code which members are written. Nil is all of them.
	Wanted []bool
}

// A Column is a measure of the facts that meet some of the study's conditions.
type Column struct {
	// Name is for findings.
	Name       string
	Measure    int
	Conditions []int
	// Unweighted ignores the weights in hierarchies.
	Unweighted bool
	// Implied marks the count behind a mean, where no other column gives it exactly. Mean is the measure of that mean.
	Implied bool
	Mean    int
}

// A layout is a study with all that its tables imply spelled out.
type layout struct {
	*Study
	// keys are the dimensions and then the conditions, in the order in which tables
	// first use them. The search breaks ties in that order, so the pattern depends on
	// the tables, and not on how a caller numbered its columns.
	keys   [][]uint32
	tables []table
	// combinations have keys for their conditions.
	combinations []Combination
	// facts is how many are real. Blanks for the keys in secretKeys come after them.
	facts      int
	secretKeys []int
}

// A table has the axes of By, and then one for each dimension in which it only stands.
type table struct {
	*Table
	axes []axis
	// columns have keys for their conditions, which start with the table's.
	columns []Column
}

type axis struct {
	Axis
	key   int
	twins []int // dimensions
	// standsAt is the one member that is written, if the axis is not shown.
	standsAt uint32
	unshown  bool
}

func (s *Study) layOut() (*layout, error) {
	l := &layout{Study: s, facts: len(s.Contributors), tables: make([]table, len(s.Tables))}
	var dimensions, conditions []int
	for i := range s.Tables {
		axes, err := s.axesOf(&s.Tables[i])
		if err != nil {
			return nil, fmt.Errorf("table %d: %w", i, err)
		}
		for n := range axes {
			axes[n].key = place(&dimensions, axes[n].Dimension)
		}
		l.tables[i] = table{Table: &s.Tables[i], axes: axes}
	}
	keysFor := func(given []int) (keys []int) {
		for _, condition := range given {
			keys = append(keys, len(dimensions)+place(&conditions, condition))
		}
		return keys
	}
	for i, t := range s.Tables {
		for _, column := range t.Columns {
			column.Conditions = keysFor(slices.Concat(t.Conditions, column.Conditions))
			l.tables[i].columns = append(l.tables[i].columns, column)
		}
	}
	for _, c := range s.Combinations {
		c.Terms = slices.Clone(c.Terms)
		for i := range c.Terms {
			c.Terms[i].Conditions = keysFor(c.Terms[i].Conditions)
		}
		l.combinations = append(l.combinations, c)
	}
	for _, dimension := range dimensions {
		l.keys = append(l.keys, slices.Clip(s.Dimensions[dimension].Codes))
	}
	for _, condition := range conditions {
		l.keys = append(l.keys, slices.Clip(s.Conditions[condition]))
	}
	for _, secret := range s.Secrets {
		filters := map[int][]bool{}
		for condition, passes := range secret.Passes {
			filters[len(dimensions)+slices.Index(conditions, condition)] = passes
		}
		if err := l.addBlanks(secret, slices.Index(dimensions, secret.Dimension), filters); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// place returns where a number stands in a list, to which it is added if it is new.
func place(list *[]int, number int) int {
	if !slices.Contains(*list, number) {
		*list = append(*list, number)
	}
	return slices.Index(*list, number)
}

func (s *Study) axesOf(t *Table) (axes []axis, err error) {
	for _, by := range t.By {
		d := &s.Dimensions[by.Dimension]
		if by.Graph == nil {
			by.Graph = d.Graph
		}
		axes = append(axes, axis{Axis: by, twins: d.Twins})
	}
	for i, d := range s.Dimensions {
		if !d.Graph.SumsDependOnMember() || slices.ContainsFunc(t.By, func(by Axis) bool { return by.Dimension == i }) {
			continue
		}
		member, named := t.StandsAt[i]
		if !named {
			if len(d.Graph.Roots()) > 1 {
				return nil, fmt.Errorf("dimension %s has weights and several roots, so sums depend on which is meant; the table must show it", d.Graph.Name())
			}
			member = d.Graph.Roots()[0]
		}
		axes = append(axes, axis{Axis: Axis{Dimension: i, Graph: d.Graph}, twins: d.Twins, standsAt: member, unshown: true})
	}
	return axes, nil
}

// isElsewhere reports whether a cell lies at another member than its table stands at.
func isElsewhere(axes []axis, members []uint32) bool {
	for i, a := range axes {
		if a.unshown && members[i] != a.standsAt {
			return true
		}
	}
	return false
}

// mayWrite reports whether the table has a row for a cell, if its targets allow.
func (t *table) mayWrite(members []uint32) bool {
	if t.Withheld || isElsewhere(t.axes, members) {
		return false
	}
	for i, a := range t.axes[:len(t.By)] {
		member := members[i]
		if int(member) >= a.Graph.Len() || a.Graph.Hidden(member) || t.Targets == nil && a.Wanted != nil && !a.Wanted[member] {
			return false
		}
	}
	return true
}

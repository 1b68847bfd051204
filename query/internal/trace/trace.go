// Package trace lists the facts behind the one cell of a table.
package trace

import (
	"context"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/members"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// A Fact is a query.Fact.
type Fact struct {
	Place  source.Place
	Weight decimal.Decimal
	Values []string
}

// A Cell is a table whose axes each want one member.
type Cell struct {
	table *table.Table
	scan  *scan.Scan
	// spans has, by axis, the members that reach the cell, and codes the code of each id.
	spans [][]graph.Span
	codes [][]uint32
	// reads take their place if the table has functions, or rows that no fact names.
	reads []*derive.Read
}

// New takes a bound table, whose scan went row by row.
func New(ctx context.Context, t *table.Table, s *scan.Scan) (*Cell, error) {
	c := &Cell{table: t, scan: s}
	if t.Derives() {
		derived, err := t.Derived(ctx)
		if err == nil {
			c.reads, err = derived.Reads()
		}
		return c, err
	}
	for _, a := range t.Axes {
		spans, err := spansOn(a)
		if err != nil {
			return nil, err
		}
		c.spans = append(c.spans, spans)
		c.codes = append(c.codes, a.Codes())
	}
	return c, nil
}

func spansOn(a *members.Axis) ([]graph.Span, error) {
	member, ok := a.Only()
	if !ok {
		return nil, fmt.Errorf("%s stands at several members; name one by its id, as in %s=%s", a.Name, a.Name, a.Graph.ID(member))
	}
	return a.Graph.Under(member, nil)
}

// Facts reads the source again, and visits the cell's facts in its order.
func (c *Cell) Facts(ctx context.Context, visit func(Fact) error) error {
	readers := make([]*formula.Reader, len(c.table.Formulas.Aggregates))
	compile := func(request *source.Request) error {
		for i, a := range c.table.Formulas.Aggregates {
			if a.Value == nil && a.Where == nil {
				continue
			}
			input, err := a.Compile(request)
			if err != nil {
				return err
			}
			readers[i] = input.NewReader()
		}
		return nil
	}
	err := c.scan.Revisit(ctx, c.table.Feed, compile, func(picked scan.Picked) error {
		within := c.within
		if c.table.Derives() {
			within = c.withinReads
		}
		rows, facts, takes, err := within(picked)
		once := slices.Compact(slices.Clone(rows)) // a fact that has two weights is listed twice
		for i, reader := range readers {
			value := c.printer(i, reader, picked.Batch, once)
			for n := range facts {
				at, _ := slices.BinarySearch(once, rows[n])
				facts[n].Values = append(facts[n].Values, "")
				if takes == nil || takes[n][i] {
					facts[n].Values[i] = value(at)
				}
			}
		}
		for n := 0; n < len(facts) && err == nil; n++ {
			err = visit(facts[n])
		}
		return err
	})
	if err != nil {
		return err
	}
	if c.table.Derives() {
		return c.readRemainders(visit)
	}
	return c.remainders(visit)
}

// remainders visits what reported totals have beyond their parts, each at its total's place.
func (c *Cell) remainders(visit func(Fact) error) error {
	rest := c.table.Remainders
	var facts []Fact
	for cell := 0; rest != nil && cell < rest.Len; cell++ {
		weight, reaches, err := c.weightOf(func(axis int) uint32 { return rest.CodesOn(c.table.Axes[axis])[cell] })
		if err != nil {
			return err
		}
		if !reaches {
			continue
		}
		fact := Fact{Place: rest.Place(cell), Weight: weight, Values: make([]string, len(c.table.Formulas.Aggregates))}
		for _, sum := range c.table.Sums() {
			values := rest.States[sum.State].(*state.Numbers).Vector()
			fact.Values[sum.Position] = string(values.Append(nil, cell, c.table.Extent(sum.Position).Scale))
		}
		facts = append(facts, fact)
	}
	slices.SortFunc(facts, func(a, b Fact) int { return a.Place.Compare(b.Place) })
	for _, fact := range facts {
		if err := visit(fact); err != nil {
			return err
		}
	}
	return nil
}

// within returns the rows that lie in the cell, and a fact for each. Takes is nil, since every aggregate takes them.
func (c *Cell) within(picked scan.Picked) (rows source.Rows, facts []Fact, takes [][]bool, err error) {
	rows = source.Rows{}
	for i, row := range picked.Rows {
		weight, reaches, err := c.weightOf(func(axis int) uint32 { return c.codeOf(axis, picked.IDs[c.table.Axes[axis].Dimension][i]) })
		if err != nil {
			return source.Rows{}, nil, nil, err
		}
		if reaches {
			rows = append(rows, row)
			facts = append(facts, Fact{Place: picked.Batch.Place(int(row)), Weight: weight})
		}
	}
	return rows, facts, nil, nil
}

// codeOf omits a member that the first reading did not meet.
func (c *Cell) codeOf(axis int, id uint32) uint32 {
	if int(id) >= len(c.codes[axis]) {
		return cube.Omitted
	}
	return c.codes[axis][id]
}

func (c *Cell) weightOf(codeOn func(axis int) uint32) (weight decimal.Decimal, reaches bool, err error) {
	weight = decimal.New(1, 0)
	for axis, spans := range c.spans {
		at, ok := roll.SpanOf(spans, codeOn(axis))
		if !ok {
			return weight, false, nil
		}
		if weight, err = graph.Times(weight, spans[at].Weight); err != nil {
			return weight, false, err
		}
	}
	return weight, true, nil
}

// printer returns what each picked row brings to an aggregate.
func (c *Cell) printer(aggregate int, reader *formula.Reader, batch source.Batch, rows source.Rows) func(i int) string {
	function := c.table.Formulas.Aggregates[aggregate].Func
	switch {
	case reader == nil:
		return func(int) string { return "1" }
	case function == formula.Distinct:
		texts, _ := reader.Texts(batch, rows)
		return func(i int) string { return texts.Dict.Text(texts.Codes[i]) }
	}
	numbers := reader.Numbers(batch, rows)
	return func(i int) string {
		if function == formula.Count && !numbers.IsEmpty(i) {
			return "1"
		}
		return c.table.Print(aggregate, numbers.Vector, i)
	}
}

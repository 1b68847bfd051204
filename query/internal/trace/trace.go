// Package trace lists the facts behind the one cell of a table.
package trace

import (
	"context"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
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
	// weights has, by axis and id, the weight with which a member reaches the cell, if it does.
	weights [][]*decimal.Decimal
}

// New takes a bound table, whose scan went row by row.
func New(t *table.Table, s *scan.Scan) (*Cell, error) {
	c := &Cell{table: t, scan: s}
	for _, a := range t.Axes {
		weights, err := weightsOn(a)
		if err != nil {
			return nil, err
		}
		c.weights = append(c.weights, weights)
	}
	return c, nil
}

func weightsOn(a *members.Axis) ([]*decimal.Decimal, error) {
	member, ok := a.Only()
	if !ok {
		return nil, fmt.Errorf("%s stands at several members; name one by its id, as in %s=%s", a.Name, a.Name, a.Graph.ID(member))
	}
	spans, err := a.Graph.Under(member, nil)
	codes := a.Codes()
	weights := make([]*decimal.Decimal, len(codes))
	for id, code := range codes {
		if at, ok := roll.SpanOf(spans, code); ok {
			weights[id] = &spans[at].Weight
		}
	}
	return weights, err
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
	return c.scan.Revisit(ctx, c.table.Feed, compile, func(picked scan.Picked) error {
		rows, facts, err := c.within(picked)
		for i, reader := range readers {
			value := c.printer(i, reader, picked.Batch, rows)
			for n := range facts {
				facts[n].Values = append(facts[n].Values, value(n))
			}
		}
		for n := 0; n < len(facts) && err == nil; n++ {
			err = visit(facts[n])
		}
		return err
	})
}

// within returns the rows that lie in the cell, and a fact for each.
func (c *Cell) within(picked scan.Picked) (rows source.Rows, facts []Fact, err error) {
	rows = source.Rows{}
	for i, row := range picked.Rows {
		weight, reaches, err := c.weightOf(picked, i)
		if err != nil {
			return source.Rows{}, nil, err
		}
		if reaches {
			rows = append(rows, row)
			facts = append(facts, Fact{Place: picked.Batch.Place(int(row)), Weight: weight})
		}
	}
	return rows, facts, nil
}

func (c *Cell) weightOf(picked scan.Picked, i int) (weight decimal.Decimal, reaches bool, err error) {
	weight = decimal.New(1, 0)
	for axis, a := range c.table.Axes {
		weights, id := c.weights[axis], int(picked.IDs[a.Dimension][i])
		if id >= len(weights) || weights[id] == nil {
			return weight, false, nil
		}
		if weight, err = graph.Times(weight, *weights[id]); err != nil {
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
	numbers, places := reader.Numbers(batch, rows), c.table.Extent(aggregate).Scale
	return func(i int) string {
		if function == formula.Count && !numbers.IsEmpty(i) {
			return "1"
		}
		return string(numbers.Append(nil, i, places))
	}
}

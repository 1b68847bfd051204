package query

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/trace"
	"github.com/marrow-olap/marrow/source"
)

// A Fact is one of the facts behind a cell.
type Fact struct {
	Place source.Place
	// Weight is what the fact's values count for in the cell's sums.
	Weight decimal.Decimal
	// Values has what the fact brings to each of [Traced.Aggregates], as text.
	Values []string
}

// Traced is a cell whose facts can be listed.
type Traced struct {
	// Aggregates are those of the table's measures, as formulas, and Totals their
	// values in the cell, as text.
	Aggregates, Totals []string
	// Measures are the table's, and Values their values in the cell.
	Measures, Values []string
	// Reads says which members and days each aggregate reads, if any reads another cell.
	Reads []string

	cell *trace.Cell
	// shown leaves out the aggregates that only say whether a function is empty.
	shown []int
}

// Trace works out one cell of a table. The cell maps dimensions to members, and
// one that it leaves out stands at its root.
func Trace(ctx context.Context, plan *Plan, table string, cell map[string]string, options Options) (*Traced, error) {
	alone, err := planOfCell(plan, table, cell)
	if err != nil {
		return nil, err
	}
	var traced *Traced
	err = tryDates(ctx, preparer{plan: alone, withholds: true}, options, func(p *prepared, options Options) error {
		p.scans[0].ByRow = true
		traced = &Traced{}
		return p.with(options, func(r *run) error { return traced.fill(ctx, r) })
	})
	if err != nil {
		return nil, err
	}
	return traced, nil
}

func (c *Traced) fill(ctx context.Context, r *run) (err error) {
	if err := r.read(ctx); err != nil {
		return err
	}
	t := r.tables[0]
	if c.cell, err = trace.New(ctx, t, r.scans[0]); err != nil {
		return err
	}
	for i, a := range t.Formulas.Aggregates {
		if !a.Exists {
			c.Aggregates = append(c.Aggregates, a.String())
			c.shown = append(c.shown, i)
		}
	}
	c.Measures, c.Reads = t.MeasureNames(), c.cell.Reads()
	c.Totals, c.Values, err = t.OnlyCell(ctx)
	if c.Totals != nil {
		c.Totals = mem.Choose(nil, c.Totals, c.shown)
	}
	return err
}

// Facts reads the source again, and visits the cell's facts in its order.
func (c *Traced) Facts(ctx context.Context, visit func(Fact) error) error {
	return c.cell.Facts(ctx, func(fact trace.Fact) error {
		fact.Values = mem.Choose(nil, fact.Values, c.shown)
		return visit(Fact(fact))
	})
}

// planOfCell returns a plan whose one table has just that cell.
func planOfCell(plan *Plan, name string, cell map[string]string) (*Plan, error) {
	given, err := plan.tableNamed(name)
	if err != nil {
		return nil, err
	}
	one := Table{Name: name, Facts: given.Facts, Measures: given.Measures, Where: given.Where, Empty: true, At: given.At}
	var dimensions []string
	for _, by := range given.By {
		dimensions = append(dimensions, by.Dimension)
		if member, ok := cell[by.Dimension]; ok {
			one.By = append(one.By, By{Dimension: by.Dimension, Members: []string{member}, Top: by.Top, Of: by.Of})
		} else {
			one.By = append(one.By, By{Dimension: by.Dimension, Levels: []int{0}})
		}
	}
	for _, dimension := range slices.Sorted(maps.Keys(cell)) {
		if !slices.Contains(dimensions, dimension) {
			return nil, fmt.Errorf("table %s has no dimension %s%s", name, text.Quote(dimension), text.Suggest(dimension, slices.Values(dimensions)))
		}
	}
	alone := *plan
	alone.Tables = []Table{one}
	alone.Dimensions = plan.dimensionsBeside(given)
	return &alone, nil
}

func (p *Plan) tableNamed(name string) (*Table, error) {
	if p == nil {
		return nil, errNoPlan
	}
	var names []string
	for i, t := range p.Tables {
		if t.Name == name {
			return &p.Tables[i], nil
		}
		names = append(names, t.Name)
	}
	return nil, fmt.Errorf("there is no table %s%s", text.Quote(name), text.Suggest(name, slices.Values(names)))
}

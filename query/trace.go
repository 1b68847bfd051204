package query

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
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

	table *table
	// weights has, by axis and id, the weight with which a member reaches the cell, if it does.
	weights [][]*decimal.Decimal
}

// Trace works out one cell of a table. The cell maps dimensions to members, and
// one that it leaves out stands at its root.
func Trace(ctx context.Context, plan *Plan, table string, cell map[string]string, options Options) (_ *Traced, err error) {
	alone, err := planOfCell(plan, table, cell)
	if err != nil {
		return nil, err
	}
	r, err := compile(ctx, alone, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.budget.Close()) }()
	t := r.tables[0]
	t.scan.byRow = true
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	traced := &Traced{table: t, Measures: measureNames(t.measures)}
	for _, a := range t.axes {
		weights, err := a.weightsInCell()
		if err != nil {
			return nil, err
		}
		traced.weights = append(traced.weights, weights)
	}
	return traced, traced.total(ctx)
}

// planOfCell returns a plan whose one table has just that cell.
func planOfCell(plan *Plan, name string, cell map[string]string) (*Plan, error) {
	var names []string
	for _, t := range plan.Tables {
		names = append(names, t.Name)
	}
	at := slices.Index(names, name)
	if at < 0 {
		return nil, fmt.Errorf("there is no table %s%s", text.Quote(name), text.Suggest(name, slices.Values(names)))
	}
	given := plan.Tables[at]
	one := Table{Name: name, Facts: given.Facts, Measures: given.Measures, Where: given.Where, Empty: true, At: given.At}
	var dimensions []string
	for _, by := range given.By {
		dimensions = append(dimensions, by.Dimension)
		if member, named := cell[by.Dimension]; named {
			one.By = append(one.By, By{Dimension: by.Dimension, Members: []string{member}})
		} else {
			one.By = append(one.By, By{Dimension: by.Dimension, Levels: []int{0}})
		}
	}
	for _, dimension := range slices.Sorted(maps.Keys(cell)) {
		if !slices.Contains(dimensions, dimension) {
			return nil, fmt.Errorf("table %s has no dimension %s%s", name, text.Quote(dimension), text.Suggest(dimension, slices.Values(dimensions)))
		}
	}
	return &Plan{Facts: plan.Facts, Dimensions: plan.Dimensions, Measures: plan.Measures, Tables: []Table{one}, Confidentiality: plan.Confidentiality}, nil
}

// weightsInCell returns, by id, the weight of the members that reach the axis's one member.
func (a *axis) weightsInCell() ([]*decimal.Decimal, error) {
	member := a.constant(1)[0]
	if slices.Contains(a.wanted[member+1:], true) {
		return nil, fmt.Errorf("%s stands at several members; name one by its id, as in %s=%s", a.Name, a.Name, a.shown.ID(member))
	}
	spans, err := a.shown.Under(member, nil)
	weights := make([]*decimal.Decimal, len(a.members))
	for id, code := range a.codes() {
		if at, found := roll.SpanOf(spans, code); found {
			weights[id] = &spans[at].Weight
		}
	}
	return weights, err
}

func (c *Traced) total(ctx context.Context) error {
	t := c.table
	columns, err := t.columns()
	if err != nil {
		return err
	}
	spec := t.spec()
	spec.Workers = 1 // so that there is one finisher, and it has the cell
	var f *finisher
	err = t.roll(ctx, spec, func() roll.Part {
		f = t.newFinisher(&holder{visit: func(block *Block) error {
			for i, values := range block.Values {
				c.Values = append(c.Values, string(values.Numbers.Append(nil, 0, columns[i].Scale)))
			}
			return nil
		}})
		return f
	})
	for i := 0; err == nil && i < len(t.aggregates); i++ {
		c.Aggregates = append(c.Aggregates, t.aggregates[i].String())
		c.Totals = append(c.Totals, string(f.aggregates[i].Append(nil, 0, f.extents[i].scale)))
	}
	return err
}

// Facts reads the source again, and visits the cell's facts in its order.
func (c *Traced) Facts(ctx context.Context, visit func(Fact) error) error {
	t, s := c.table, c.table.scan
	request := s.fullRequest()
	request.Workers, request.Progress = 1, nil
	readers := make([]*formula.Reader, len(t.aggregates))
	for i, a := range t.aggregates {
		if a.Value == nil && a.Where == nil {
			continue
		}
		input, err := a.Compile(&request)
		if err != nil {
			return err
		}
		readers[i] = input.NewReader()
	}
	request.Tested, request.Monthly = nil, nil
	return s.facts.Scan(ctx, request, func(worker int, batch source.Batch) error {
		r := s.begin(worker, batch)
		rows, facts, err := c.within(r)
		for i, reader := range readers {
			value := valueTexts(&t.aggregates[i], reader, batch, rows)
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

// within returns the rows of a batch that lie in the cell, and a fact for each.
func (c *Traced) within(r *reader) (rows source.Rows, facts []Fact, err error) {
	t := c.table
	picked, ids := t.feed.pick(r), t.feed.feeders[r.worker].ids
	rows = source.Rows{}
next:
	for i := range r.size(picked) {
		for _, d := range t.feed.dimensions {
			if d.drops(d.members[ids[d][i]]) {
				continue next
			}
		}
		weight := decimal.New(1, 0)
		for axis, a := range t.axes {
			weights, id := c.weights[axis], int(ids[a.dimension][i])
			if id >= len(weights) || weights[id] == nil {
				continue next
			}
			if weight, err = graph.Times(weight, *weights[id]); err != nil {
				return source.Rows{}, nil, err
			}
		}
		row := rowAt(picked, i)
		rows, facts = append(rows, uint32(row)), append(facts, Fact{Place: r.batch.Place(row), Weight: weight})
	}
	return rows, facts, nil
}

// valueTexts returns what each picked row brings to an aggregate.
func valueTexts(a *aggregate, reader *formula.Reader, batch source.Batch, rows source.Rows) func(i int) string {
	switch {
	case reader == nil:
		return func(int) string { return "1" }
	case a.Func == formula.Distinct:
		texts, _ := reader.Texts(batch, rows)
		return func(i int) string { return texts.Dict.Text(texts.Codes[i]) }
	}
	numbers, places := reader.Numbers(batch, rows), a.columnExtent().scale
	return func(i int) string {
		if a.Func == formula.Count && !numbers.IsEmpty(i) {
			return "1"
		}
		return string(numbers.Append(nil, i, places))
	}
}

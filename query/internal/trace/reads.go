package trace

import (
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/query/internal/derive"
	"github.com/marrow-olap/marrow/query/internal/pass"
	"github.com/marrow-olap/marrow/query/internal/scan"
	"github.com/marrow-olap/marrow/source"
)

// Reads says, for each aggregate of a cell with functions, which members and days it reads.
func (c *Cell) Reads() (lines []string) {
	for _, read := range c.reads {
		for _, i := range read.Aggregates {
			lines = append(lines, c.table.Formulas.Aggregates[i].String()+" reads "+read.Cell)
		}
	}
	return lines
}

// withinReads is [Cell.within] for a cell with functions.
func (c *Cell) withinReads(picked scan.Picked) (rows source.Rows, facts []Fact, takes [][]bool, err error) {
	rows = source.Rows{}
	for i, row := range picked.Rows {
		idOf := func(k pass.Key) uint32 { return picked.ID(k, i) }
		weights, its, err := c.weightsOf(func(read *derive.Read) (decimal.Decimal, bool, error) { return read.Weight(idOf) })
		if err != nil {
			return source.Rows{}, nil, nil, err
		}
		for _, weight := range weights {
			rows = append(rows, row)
			facts = append(facts, Fact{Place: picked.Batch.Place(int(row)), Weight: weight})
		}
		takes = append(takes, its...)
	}
	return rows, facts, takes, nil
}

// weightsOf lists the different weights that a fact has, and marks the aggregates that take it with each.
func (c *Cell) weightsOf(weigh func(*derive.Read) (decimal.Decimal, bool, error)) (weights []decimal.Decimal, takes [][]bool, err error) {
	for _, read := range c.reads {
		weight, counts, err := weigh(read)
		if err != nil {
			return nil, nil, err
		}
		if !counts {
			continue
		}
		if !slices.Contains(weights, weight) {
			weights = append(weights, weight)
			takes = append(takes, make([]bool, len(c.table.Formulas.Aggregates)))
		}
		for _, i := range read.Aggregates {
			takes[slices.Index(weights, weight)][i] = true
		}
	}
	return weights, takes, nil
}

// readRemainders is [Cell.remainders] for a cell with functions.
func (c *Cell) readRemainders(visit func(Fact) error) error {
	rest := c.table.Remainders
	for cell := 0; rest != nil && cell < rest.Len; cell++ {
		weights, takes, err := c.weightsOf(func(read *derive.Read) (decimal.Decimal, bool, error) { return read.RemainderWeight(uint32(cell)) })
		for n := 0; n < len(weights) && err == nil; n++ {
			fact := Fact{Place: rest.Place(cell), Weight: weights[n], Values: make([]string, len(takes[n]))}
			for i, taken := range takes[n] {
				if taken {
					fact.Values[i] = c.table.Remainder(i, cell)
				}
			}
			err = visit(fact)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

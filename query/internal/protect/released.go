package protect

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// readRelease returns the rows that an earlier release shows, once their numbers
// are found to be the present ones.
func readRelease(ctx context.Context, t *table.Table, file source.Source) (disclosure.Decisions, error) {
	shown, err := shownCells(ctx, t, file)
	if err != nil {
		return nil, err
	}
	present, err := t.Rollup().Result(ctx)
	if err != nil {
		return nil, err
	}
	now := map[string][]string{}
	err = present.Each(ctx, func(block *result.Block) error {
		for row := range block.Len {
			key := disclosure.RowKey(membersAt(block, row))
			for i := 0; shown[key] != nil && i < len(t.Measures); i++ {
				now[key] = append(now[key], string(block.Values[i].Numbers.Append(nil, row, 0)))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	decisions, cells := disclosure.Decisions{}, cellsOf(t)
	for _, c := range slices.SortedFunc(maps.Values(shown), func(a, b *shownCell) int { return a.order - b.order }) {
		key := disclosure.RowKey(c.members)
		decisions[key] = disclosure.Decision{Publish: true}
		if err := cells.check(c.members); err != nil {
			return nil, sourcekit.Placed(c.numbers[0].at, err)
		}
		if err := compare(t, c, now[key], present.Columns); err != nil {
			return nil, err
		}
	}
	return decisions, nil
}

// compare fails if a number has changed. A cell that has no facts now has no values.
func compare(t *table.Table, c *shownCell, now []string, columns []result.Column) error {
	for _, then := range c.numbers {
		present := "0"
		if now != nil && now[then.measure] != "" {
			present = now[then.measure]
		}
		if !sameNumber(then.text, present, columns[then.measure].Float) {
			return sourcekit.Placed(then.at, fmt.Errorf("%s of %s was released as %s, but it is now %s; the change may be one respondent's, "+
				"so give the facts as they were released", t.Measures[then.measure].Name, nameOf(t, c.members), then.text, present))
		}
	}
	return nil
}

// sameNumber allows for the last digits of a float.
func sameNumber(then, now string, float bool) bool {
	const floatError = 1e-14
	a, errThen := decimal.Parse(then)
	b, errNow := decimal.Parse(now)
	if errThen != nil || errNow != nil {
		return then == now
	}
	return a.Cmp(b) == 0 || float && math.Abs(a.Float64()-b.Float64()) <= floatError*math.Abs(b.Float64())
}

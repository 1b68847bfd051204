package protect

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/result"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// A release is the cells that a file shows, beside their values now.
type release struct {
	shown map[string]*fileCell
	// now has the measures of the file's cells that have a row.
	now     map[string][]string
	columns []result.Column
}

// releaseOf reads a table's file, and keeps the cells that tell a reader something.
func (p *Plan) releaseOf(ctx context.Context, t *table.Table, file source.Source) (*release, error) {
	named, err := p.readPublished(ctx, t, file)
	if err != nil {
		return nil, err
	}
	present, err := t.Rollup().Result(ctx)
	if err != nil {
		return nil, err
	}
	r := &release{named, map[string][]string{}, present.Columns}
	err = present.Each(ctx, func(block *result.Block) error {
		for row := range block.Len {
			key := disclosure.RowKey(membersAt(block, row))
			for i := 0; named[key] != nil && i < len(t.Measures); i++ {
				r.now[key] = append(r.now[key], string(block.Values[i].Numbers.Append(nil, row, 0)))
			}
		}
		return nil
	})
	r.dropHidden(t)
	return r, err
}

// dropHidden keeps the cells with a number, and those that the reader can see to have no value.
// A blank shows that where its status is safe, or if the file hides no value behind a blank.
func (r *release) dropHidden(t *table.Table) {
	hasValue := func(key string) bool { return strings.Join(r.now[key], "") != "" }
	blanksHide := false
	for key, c := range r.shown {
		blanksHide = blanksHide || c.numbers == nil && !c.marked && hasValue(key)
	}
	cells, zeros := cellsOf(t), writesZeros(t)
	maps.DeleteFunc(r.shown, func(key string, c *fileCell) bool {
		looksEmpty := !c.marked && (c.safe || !blanksHide)
		isEmpty := !hasValue(key) && (r.now[key] != nil || !zeros)
		return c.numbers == nil && (!looksEmpty || !isEmpty || !cells.has(c.members))
	})
}

// writesZeros reports whether the row of a cell without facts has a number, as it has for a count.
func writesZeros(t *table.Table) bool {
	nothing := make([]*decimal.Vector, len(t.Formulas.Aggregates))
	for i, a := range t.Formulas.Aggregates {
		nothing[i] = &decimal.Vector{Ints: []int64{0}}
		if a.Func != formula.Count {
			nothing[i].SetEmpty(0)
		}
	}
	values, err := t.Formulas.NewCombiner().Combine(1, nothing)
	return err == nil && slices.ContainsFunc(values, func(v *decimal.Vector) bool { return !v.IsEmpty(0) })
}

// readRelease returns the rows that an earlier release shows, once their numbers
// are found to be the present ones.
func (p *Plan) readRelease(ctx context.Context, t *table.Table, file source.Source) (disclosure.Decisions, error) {
	r, err := p.releaseOf(ctx, t, file)
	if err != nil {
		return nil, err
	}
	decisions, cells := disclosure.Decisions{}, cellsOf(t)
	for _, c := range slices.SortedFunc(maps.Values(r.shown), func(a, b *fileCell) int { return a.order - b.order }) {
		key := disclosure.RowKey(c.members)
		decisions[key] = disclosure.Decision{Publish: true}
		if err := cells.check(c.members); err != nil {
			return nil, sourcekit.Placed(c.numbers[0].at, err)
		}
		if err := compare(t, c, r.now[key], r.columns); err != nil {
			return nil, err
		}
	}
	return decisions, nil
}

// compare fails if a number has changed. A cell that has no facts now has no values.
func compare(t *table.Table, c *fileCell, now []string, columns []result.Column) error {
	for _, then := range c.numbers {
		present := "0"
		if now != nil && now[then.measure] != "" {
			present = now[then.measure]
		}
		// A typed number prints with a point, whatever the notation of the file's texts.
		if float := columns[then.measure].Float; !sameNumber(then.text, present, float) && !sameNumber(then.plain, present, float) {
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

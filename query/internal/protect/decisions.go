package protect

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// amountColumn has the number that goes with a status of cost or level.
const amountColumn = "amount"

// readDecisions reads a source that has the table's dimensions and a status.
func readDecisions(ctx context.Context, t *table.Table, file source.Source) (disclosure.Decisions, error) {
	names := append(t.DimensionNames(), statusColumn)
	columns, err := file.Columns(ctx, names)
	if err != nil {
		return nil, err
	}
	if hasColumn(columns, amountColumn) && !hasColumn(names, amountColumn) {
		names = append(names, amountColumn)
	}
	request, needs := source.Request{Workers: 1}, make([]int, len(names))
	for i, name := range names {
		needs[i] = request.Need(name, source.Text)
	}
	decisions, cells, members := disclosure.Decisions{}, cellsOf(t), make([]uint32, len(t.By))
	return decisions, eachRow(ctx, file, request, func(r row) (err error) {
		for axis := range members {
			if members[axis], err = findMember(t, axis, r.text(needs[axis])); err != nil {
				return err
			}
		}
		if err := cells.check(members); err != nil {
			return err
		}
		var amount string
		if len(needs) > len(members)+1 {
			amount = r.plainNumber(needs[len(members)+1])
		}
		key := disclosure.RowKey(members)
		decisions[key], err = withStatus(decisions[key], r.text(needs[len(members)]), amount)
		return err
	})
}

// withStatus adds a row to what is decided about its cell.
func withStatus(d disclosure.Decision, status, amount string) (_ disclosure.Decision, err error) {
	switch text.Caseless(status) {
	case "publish":
		d.Publish = true
	case "hide":
		d.Hide = true
	case "safe":
		d.Passes = true
	case "unsafe":
		d.Sensitive = true
	case "cost":
		d.Cost = new(decimal.Decimal)
		*d.Cost, err = parseAmount(status, amount)
	case "level":
		var level decimal.Decimal
		if level, err = parseAmount(status, amount); level.Cmp(d.Level) > 0 {
			d.Level = level
		}
	default:
		err = fmt.Errorf("the status is %s, but it must be publish or hide, or else safe, unsafe, cost or level", text.Quote(status))
	}
	if err == nil && (d.Publish && d.Hide || d.Sensitive && (d.Publish || d.Passes)) {
		err = errors.New("an earlier row decides the opposite for this cell")
	}
	return d, err
}

func parseAmount(status, amount string) (decimal.Decimal, error) {
	number, err := decimal.Parse(amount)
	if err != nil || number.Sign() < 0 {
		return number, fmt.Errorf("a %s needs an %s that is a number and not negative, but it has %s", status, amountColumn, text.Quote(amount))
	}
	return number, nil
}

// cells knows which cells a table has.
type cells struct {
	table   *table.Table
	targets map[string]bool // nil if it has none
}

func cellsOf(t *table.Table) cells {
	c := cells{table: t}
	if targets := t.Cells(); targets != nil {
		c.targets = map[string]bool{}
		members := make([]uint32, len(t.By))
		for target := range targets.Len {
			for axis := range members {
				members[axis] = targets.Codes[axis][target]
			}
			c.targets[disclosure.RowKey(members)] = true
		}
	}
	return c
}

func (c cells) has(members []uint32) bool {
	has := c.targets == nil || c.targets[disclosure.RowKey(members)]
	for axis, member := range members {
		wanted := c.table.Axes[axis].Wanted
		has = has && (c.targets != nil || wanted == nil || wanted[member])
	}
	return has
}

func (c cells) check(members []uint32) error {
	if !c.has(members) {
		return fmt.Errorf("table %s has no cell %s: its by or targets leave that out", c.table.Name, nameOf(c.table, members))
	}
	return nil
}

func nameOf(t *table.Table, members []uint32) string {
	var names []string
	for axis, member := range members {
		names = append(names, t.Axes[axis].Name+"="+t.Axes[axis].Graph.ID(member))
	}
	return strings.Join(names, ", ")
}

// A row is one of a source that is read as text.
type row struct {
	batch   source.Batch
	columns []source.Texts // by need
	index   int
}

func (r row) place() source.Place { return r.batch.Place(r.index) }

func (r row) text(need int) string { return r.columns[need].Dict.Text(r.columns[need].Codes[r.index]) }

// plainNumber returns 1234.5 for a field that the file's notation reads as that, and any other as it is.
func (r row) plainNumber(need int) string {
	notation := r.columns[need].Dict.Notation(r.columns[need].Codes[r.index])
	if notation == nil {
		notation = r.batch.Notation()
	}
	figure, err := notation.ParseNumber("", r.text(need))
	if err != nil || figure.Empty || figure.Float != 0 {
		return strings.Clone(r.text(need))
	}
	return figure.Exact.String()
}

// eachRow gives each error its place.
func eachRow(ctx context.Context, file source.Source, request source.Request, visit func(row) error) error {
	return file.Scan(ctx, request, func(_ int, batch source.Batch) error {
		r := row{batch: batch, columns: make([]source.Texts, len(request.Needs))}
		for need := range r.columns {
			r.columns[need] = batch.Texts(need, nil)
			if err := sourcekit.FirstFault(batch, r.columns[need]); err != nil {
				return err
			}
		}
		for r.index = range batch.Len() {
			if err := visit(r); err != nil {
				return sourcekit.Placed(r.place(), err)
			}
		}
		return nil
	})
}

// findMember takes a member as an output writes it. An apostrophe may be the member's own.
func findMember(t *table.Table, axis int, name string) (uint32, error) {
	if member, ok := t.Axes[axis].Graph.Find(name, false); ok {
		return member, nil
	}
	return t.Axes[axis].Find(unguarded(name))
}

package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Columns names the columns of links, where those are not id, parent, label and
// weight. The last two must exist only if they are named.
type Columns struct{ ID, Parent, Label, Weight string }

// ReadLinks adds a link for each row.
func (h *Hierarchy) ReadLinks(ctx context.Context, rows source.Source, c Columns) error {
	const id, parent, label, weight = 0, 1, 2, 3
	needs := []source.Need{
		id:     {Column: cmp.Or(c.ID, "id")},
		parent: {Column: cmp.Or(c.Parent, "parent")},
		label:  {Column: cmp.Or(c.Label, "label"), Optional: c.Label == ""},
		weight: {Column: cmp.Or(c.Weight, "weight"), Optional: c.Weight == ""},
	}
	err := eachRow(ctx, rows, needs, func(r *row) (err error) {
		link := graph.Link{ID: r.fields[id], Parent: r.fields[parent], Label: r.fields[label]}
		if r.fields[weight] != "" {
			link.Weight, err = parseWeight(needs[weight].Column, r.fields[weight], r.batch)
		}
		if err != nil {
			return r.blame(err)
		}
		h.Add(link, r.at)
		return nil
	})
	if errors.Is(err, source.ErrNoColumn) {
		return fmt.Errorf("%w\n\ta hierarchy's keys id and parent choose its columns, or levels where it has one per level", err)
	}
	return err
}

func parseWeight(column, written string, batch source.Batch) (*decimal.Decimal, error) {
	switch written {
	case "+":
		return nil, nil
	case "-", "−", "–":
		return new(decimal.New(-1, 0)), nil
	case "~":
		return new(decimal.New(0, 0)), nil
	}
	figure, err := batch.Notation().ParseNumber(column, written)
	if err != nil {
		return nil, fmt.Errorf("%w; a weight is a number, or + - ~ for 1, -1 and 0", err)
	}
	var number decimal.Vector
	number.Reset(1)
	switch figure.Store(&number, 0); {
	case number.IsEmpty(0):
		return nil, nil
	case number.Form == decimal.Float:
		return nil, fmt.Errorf("the weight %s: %w", text.Quote(written), decimal.ErrOverflow)
	}
	return new(number.Decimal(0)), nil
}

// ReadLevels adds a branch under the root for each row. The columns go from the widest level down.
func (h *Hierarchy) ReadLevels(ctx context.Context, rows source.Source, root string, columns []string) error {
	needs := make([]source.Need, len(columns))
	for i, column := range columns {
		needs[i].Column = column
	}
	add := h.list.AddBranch
	if h.Namesakes {
		add = h.list.AddBranchWithNamesakes
	}
	return eachRow(ctx, rows, needs, func(r *row) error {
		return h.explain(add(root, r.fields, h.origin(r.at)), r.at)
	})
}

type row struct {
	fields []string
	at     source.Place
	batch  source.Batch
}

// eachRow reads the needs as text, and visits the rows in order.
func eachRow(ctx context.Context, rows source.Source, needs []source.Need, visit func(r *row) error) error {
	r := row{fields: make([]string, len(needs))}
	columns := make([]source.Texts, len(needs))
	return rows.Scan(ctx, source.Request{Needs: needs, Workers: 1}, func(_ int, batch source.Batch) error {
		r.batch = batch
		for need := range needs {
			columns[need] = batch.Texts(need, nil)
		}
		for index := range batch.Len() {
			r.at = batch.Place(index)
			for need, column := range columns {
				code := column.Codes[index]
				if column.Dict.HasFaults() && column.Dict.Fault(code) != nil {
					return r.blame(column.Dict.Fault(code))
				}
				r.fields[need] = column.Dict.Text(code)
			}
			if err := visit(&r); err != nil {
				return err
			}
		}
		return nil
	})
}

// blame gives an error the row's place, unless it has one.
func (r *row) blame(err error) error {
	if _, ok := errors.AsType[*source.Error](err); ok {
		return err
	}
	return &source.Error{Place: r.at, Err: err}
}

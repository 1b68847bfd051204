package load

import (
	"context"

	"github.com/marrow-olap/marrow/source"
)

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
}

// eachRow reads the needs as text, and visits the rows in order.
func eachRow(ctx context.Context, rows source.Source, needs []source.Need, visit func(r *row) error) error {
	r := row{fields: make([]string, len(needs))}
	columns := make([]source.Texts, len(needs))
	return rows.Scan(ctx, source.Request{Needs: needs, Workers: 1}, func(_ int, batch source.Batch) error {
		for need := range needs {
			columns[need] = batch.Texts(need, nil)
		}
		for index := range batch.Len() {
			r.at = batch.Place(index)
			for need, column := range columns {
				code := column.Codes[index]
				if column.Dict.HasFaults() && column.Dict.Fault(code) != nil {
					return blame(r.at, column.Dict.Fault(code))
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

package protect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// A publishedFile is a table's layout, as a reader finds it.
type publishedFile struct {
	table   *table.Table
	request source.Request
	keys    []int    // by axis, the need; -1 for a pivot
	values  []int    // the needs that hold measures
	across  []uint32 // for each of those, its member of the pivot
}

// shownCells returns the members of the cells that a file shows.
func shownCells(ctx context.Context, t *table.Table, file source.Source) (map[string]bool, error) {
	f := &publishedFile{table: t, request: source.Request{Workers: 1}}
	for _, name := range t.DimensionNames() {
		need := -1
		if name != t.Pivot {
			need = f.request.Need(name, source.Text)
		}
		f.keys = append(f.keys, need)
	}
	if t.Pivot == "" {
		for _, name := range t.MeasureNames() {
			f.values = append(f.values, f.request.Need(name, source.Text))
		}
	} else if err := f.findPivotColumns(ctx, file); err != nil {
		return nil, err
	}
	shown := map[string]bool{}
	return shown, file.Scan(ctx, f.request, func(_ int, batch source.Batch) error { return f.read(batch, shown) })
}

func (f *publishedFile) findPivotColumns(ctx context.Context, file source.Source) error {
	t := f.table
	pivot := t.Axes[t.AxisNamed(t.Pivot)].Graph
	columns, err := file.Columns(ctx, append(t.DimensionNames(), slices.Collect(pivot.IDs())...))
	for _, column := range columns {
		name := unguarded(text.Clean(column))
		if name != t.Pivot && t.AxisNamed(name) >= 0 {
			continue
		}
		for _, m := range t.Measures {
			member, named := strings.CutPrefix(name, m.Name+" ")
			if len(t.Measures) == 1 {
				member, named = name, true
			}
			if code, ok := pivot.Find(member, false); ok && named {
				f.values = append(f.values, f.request.Need(column, source.Text))
				f.across = append(f.across, code)
			}
		}
	}
	return err
}

// unguarded takes off the apostrophe that keeps a spreadsheet from running a text.
func unguarded(name string) string {
	if len(name) > 2 && name[0] == '\'' && strings.ContainsAny(name[1:2], "=+-@") {
		return name[1:]
	}
	return name
}

func (f *publishedFile) read(batch source.Batch, shown map[string]bool) (err error) {
	t := f.table
	// A pivot of no facts has no such column, but then no rows either.
	if t.Pivot != "" && len(f.values) == 0 && batch.Len() > 0 {
		return t.Fail(fmt.Errorf("the published file has no column for a member of %s, which is the table's pivot", t.Pivot))
	}
	columns := make([]source.Texts, len(f.request.Needs))
	for need := range columns {
		columns[need] = batch.Texts(need, nil)
		if err := sourcekit.FirstFault(batch, columns[need]); err != nil {
			return err
		}
	}
	members := make([]uint32, len(t.By))
	for row := range batch.Len() {
		field := func(need int) string { return columns[need].Dict.Text(columns[need].Codes[row]) }
		for axis, need := range f.keys {
			if need < 0 {
				continue
			}
			if members[axis], err = t.Axes[axis].Find(unguarded(field(need))); err != nil {
				return sourcekit.Placed(batch.Place(row), err)
			}
		}
		for i, need := range f.values {
			if f.across != nil {
				members[slices.Index(f.keys, -1)] = f.across[i]
			}
			if strings.ContainsAny(field(need), "0123456789") {
				shown[string(mem.Bytes(members))] = true
			}
		}
	}
	return nil
}

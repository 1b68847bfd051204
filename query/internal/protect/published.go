package protect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/disclosure"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/internal/table"
	"github.com/marrow-olap/marrow/source"
)

// A publishedFile is a table's layout, as a reader finds it.
type publishedFile struct {
	table    *table.Table
	request  source.Request
	keys     []int    // by axis, the need; -1 for a pivot
	values   []int    // the needs that hold measures
	across   []uint32 // for each of those, its member of the pivot
	measures []int    // and its measure
}

// A shownCell is one of which a file has a number.
type shownCell struct {
	members []uint32
	order   int // in the file
	numbers []shownNumber
}

type shownNumber struct {
	measure int
	text    string
	at      source.Place
}

// shownCells returns the cells that a file shows, by [disclosure.RowKey].
func shownCells(ctx context.Context, t *table.Table, file source.Source) (map[string]*shownCell, error) {
	f := &publishedFile{table: t, request: source.Request{Workers: 1}}
	for _, name := range t.DimensionNames() {
		need := -1
		if name != t.Pivot {
			need = f.request.Need(name, source.Text)
		}
		f.keys = append(f.keys, need)
	}
	if t.Pivot == "" {
		for measure, name := range t.MeasureNames() {
			f.measures = append(f.measures, measure)
			f.values = append(f.values, f.request.Need(name, source.Text))
		}
	} else if err := f.findPivotColumns(ctx, file); err != nil {
		return nil, err
	}
	shown := map[string]*shownCell{}
	return shown, eachRow(ctx, file, f.request, func(field func(int) string, at source.Place) error { return f.read(field, at, shown) })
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
		for measure, m := range t.Measures {
			member, named := strings.CutPrefix(name, m.Name+" ")
			if len(t.Measures) == 1 {
				member, named = name, true
			}
			if code, ok := pivot.Find(member, false); ok && named {
				f.values = append(f.values, f.request.Need(column, source.Text))
				f.measures = append(f.measures, measure)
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

func (f *publishedFile) read(field func(need int) string, at source.Place, shown map[string]*shownCell) (err error) {
	t := f.table
	// A pivot of no facts has no such column, but then no rows either.
	if t.Pivot != "" && len(f.values) == 0 {
		return fmt.Errorf("the published file has no column for a member of %s, which is the pivot of table %s", t.Pivot, t.Name)
	}
	members := make([]uint32, len(t.By))
	for axis, need := range f.keys {
		if need < 0 {
			continue
		}
		if members[axis], err = findMember(t, axis, field(need)); err != nil {
			return err
		}
	}
	for i, need := range f.values {
		if f.across != nil {
			members[slices.Index(f.keys, -1)] = f.across[i]
		}
		if !strings.ContainsAny(field(need), "0123456789") {
			continue
		}
		key := disclosure.RowKey(members)
		if shown[key] == nil {
			shown[key] = &shownCell{members: slices.Clone(members), order: len(shown)}
		}
		shown[key].numbers = append(shown[key].numbers, shownNumber{f.measures[i], strings.Clone(field(need)), at})
	}
	return nil
}

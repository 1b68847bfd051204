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
	status   int      // its need, or -1
	values   []int    // the needs that hold measures
	across   []uint32 // for each of those, its member of the pivot
	measures []int    // and its measure
	strays   []stray

	// cells has those that the file names, by [disclosure.RowKey].
	cells map[string]*fileCell
}

// A stray is a column whose numbers a reader would have, and the protection would not know of.
type stray struct {
	need int
	err  error
}

// A fileCell is what a file says of a cell.
type fileCell struct {
	members []uint32
	order   int // in the file
	numbers []shownNumber
	// marked says that an x, a status or the like tells the reader that it is hidden.
	marked bool
	// safe says that its status tells the reader that it is not.
	safe bool
}

type shownNumber struct {
	measure int
	// text is as it is written, and plain as the file's notation reads it.
	text, plain string
	at          source.Place
}

// readPublished returns the cells that a file names, by [disclosure.RowKey].
func (p *Plan) readPublished(ctx context.Context, t *table.Table, file source.Source) (map[string]*fileCell, error) {
	f := &publishedFile{table: t, request: source.Request{Workers: 1}, status: -1, cells: map[string]*fileCell{}}
	for _, name := range t.DimensionNames() {
		need := -1
		if name != t.Pivot {
			need = f.request.Need(name, source.Text)
		}
		f.keys = append(f.keys, need)
	}
	columns, err := file.Columns(ctx, headerOf(t))
	if err != nil {
		return nil, err
	}
	if columns = withoutKeys(t, columns); t.Pivot == "" {
		f.findMeasures(columns, p.measureNames)
	} else {
		f.findPivotColumns(columns)
	}
	return f.cells, eachRow(ctx, file, f.request, f.read)
}

// headerOf lists the names that an output's header may have. The ids of a pivot
// with several measures are not among them, or a row might pass for the header.
func headerOf(t *table.Table) []string {
	names := rowDimensions(t)
	if t.Pivot == "" {
		return append(names, t.MeasureNames()...)
	}
	for id := range t.Axes[t.AxisNamed(t.Pivot)].Graph.IDs() {
		for measure := range t.Measures {
			names = append(names, pivotPrefix(t, measure)+id)
		}
	}
	return names
}

// pivotPrefix is what stands before the member in the name of a pivot's column.
func pivotPrefix(t *table.Table, measure int) string {
	if len(t.Measures) == 1 {
		return ""
	}
	return t.Measures[measure].Name + " "
}

// withoutKeys leaves out the columns that name a row's members, or describe them.
func withoutKeys(t *table.Table, columns []string) []string {
	columns = slices.Clone(columns)
	for _, name := range rowDimensions(t) {
		for _, key := range []string{name, name + "_label", name + "_level"} {
			if at, err := source.Find(columns, key); err == nil {
				columns = slices.Delete(columns, at, at+1)
			}
		}
	}
	return columns
}

func rowDimensions(t *table.Table) []string {
	return slices.DeleteFunc(t.DimensionNames(), func(name string) bool { return name == t.Pivot })
}

func (f *publishedFile) findMeasures(columns, ofJob []string) {
	t := f.table
	for measure, name := range t.MeasureNames() {
		f.measures = append(f.measures, measure)
		f.values = append(f.values, f.request.Need(name, source.Text))
	}
	for _, column := range columns {
		switch {
		case hasColumn(t.MeasureNames(), column):
		case hasColumn([]string{statusColumn}, column):
			f.status = f.request.Need(column, source.Text)
		case hasColumn(ofJob, column):
			f.addStray(column, fmt.Errorf("the file shows the measure %s, which table %s lacks; list it in the table's measures, since the reader has it", text.Quote(column), t.Name))
		}
	}
}

func hasColumn(columns []string, name string) bool {
	_, err := source.Find(columns, name)
	return err == nil
}

func (f *publishedFile) addStray(column string, err error) {
	f.strays = append(f.strays, stray{f.request.Need(column, source.Text), err})
}

func (f *publishedFile) findPivotColumns(columns []string) {
	t := f.table
	for _, column := range columns {
		before := len(f.values)
		for measure := range t.Measures {
			if member, ok := f.pivotMember(text.Clean(column), measure); ok {
				f.values = append(f.values, f.request.Need(column, source.Text))
				f.measures = append(f.measures, measure)
				f.across = append(f.across, member)
			}
		}
		if len(f.values) == before {
			f.addStray(column, fmt.Errorf("column %s has numbers, but table %s has no such column among those of its pivot, %s; "+
				"describe the table as it was written, and keep the file's headings", text.Quote(column), t.Name, t.Pivot))
		}
	}
}

func (f *publishedFile) pivotMember(column string, measure int) (uint32, bool) {
	t := f.table
	for _, spelled := range []string{column, unguarded(column)} {
		if name, named := strings.CutPrefix(spelled, pivotPrefix(t, measure)); named {
			if member, err := t.Axes[t.AxisNamed(t.Pivot)].Find(name); err == nil {
				return member, true
			}
		}
	}
	return 0, false
}

// unguarded takes off the apostrophe that keeps a spreadsheet from running a text.
func unguarded(name string) string {
	if len(name) > 2 && name[0] == '\'' && strings.ContainsAny(name[1:2], "=+-@") {
		return name[1:]
	}
	return name
}

func hasDigit(field string) bool { return strings.ContainsAny(field, "0123456789") }

func (f *publishedFile) read(r row) (err error) {
	t := f.table
	// A pivot of no facts has no such column, but then no rows either.
	if t.Pivot != "" && len(f.values) == 0 {
		return fmt.Errorf("the published file has no column for a member of %s, which is the pivot of table %s", t.Pivot, t.Name)
	}
	for _, s := range f.strays {
		if hasDigit(r.text(s.need)) {
			return s.err
		}
	}
	members := make([]uint32, len(t.By))
	for axis, need := range f.keys {
		if need < 0 {
			continue
		}
		if members[axis], err = findMember(t, axis, r.text(need)); err != nil {
			return err
		}
	}
	for i, need := range f.values {
		if f.across != nil {
			members[slices.Index(f.keys, -1)] = f.across[i]
		}
		c := f.cellOf(members)
		if field := r.text(need); hasDigit(field) {
			c.numbers = append(c.numbers, shownNumber{f.measures[i], strings.Clone(field), r.plainNumber(need), r.place()})
		} else if field != "" {
			c.marked = true
		}
	}
	if f.status >= 0 && r.text(f.status) != "" {
		c := f.cellOf(members)
		c.safe = text.Caseless(r.text(f.status)) == safeWord
		c.marked = c.marked || !c.safe
	}
	return nil
}

func (f *publishedFile) cellOf(members []uint32) *fileCell {
	key := disclosure.RowKey(members)
	if f.cells[key] == nil {
		f.cells[key] = &fileCell{members: slices.Clone(members), order: len(f.cells)}
	}
	return f.cells[key]
}

package xlsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// AllSheets stands in [Options] for every visible sheet that has the columns needed.
const AllSheets = "*"

// chosen returns the sheets that the options name.
func (o Options) chosen() []string {
	if o.Sheet != "" {
		return append([]string{o.Sheet}, o.Sheets...)
	}
	return o.Sheets
}

func (o Options) takesAll() bool { return slices.Contains(o.chosen(), AllSheets) }

func (o Options) namesSheets() bool { return len(o.chosen()) > 0 && !o.takesAll() }

// tables returns the sheets that may be read, each up to its header: those that are named,
// or else the visible ones.
func (f *file) tables(ctx context.Context, names []string) (_ []*table, err error) {
	defer func() {
		if _, placed := errors.AsType[*source.Error](err); err != nil && !placed {
			err = &source.Error{Place: source.Place{File: f.name}, Err: err}
		}
	}()
	if err := f.options.Validate(); err != nil {
		return nil, err
	}
	book, err := f.readWorkbook(ctx)
	if err != nil {
		return nil, err
	}
	if f.options.namesSheets() {
		return f.namedTables(ctx, book, f.options.chosen(), names)
	}
	return f.visibleTables(ctx, book, names)
}

func (f *file) namedTables(ctx context.Context, book *workbook, named, names []string) (tables []*table, _ error) {
	var taken []int
	for _, name := range named {
		at, err := source.Find(book.sheets, name)
		if err != nil {
			return nil, fmt.Errorf("`sheet` is %s, but the workbook has only %q", text.Quote(name), book.sheets)
		}
		if slices.Contains(taken, at) {
			return nil, fmt.Errorf("`sheet` lists %s twice, so its rows would count twice", text.Quote(name))
		}
		taken = append(taken, at)
		s := &worksheet{f, book, book.sheets[at]}
		t, err := s.open(ctx, names)
		if err != nil {
			return nil, err
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// visibleTables puts those first that hold most of the names.
func (f *file) visibleTables(ctx context.Context, book *workbook, names []string) (tables []*table, _ error) {
	for _, name := range book.sheets {
		if book.hidden[name] {
			continue
		}
		t, err := (&worksheet{f, book, name}).findHeader(ctx, sheet.NewSearch(names))
		if err != nil {
			return nil, err
		}
		if t != nil {
			tables = append(tables, t)
		}
	}
	if tables == nil {
		return nil, fmt.Errorf("%w%s", f.errNoHeader(), book.hiddenAdvice())
	}
	slices.SortStableFunc(tables, func(a, b *table) int { return cmp.Or(b.held-a.held, a.rank()-b.rank()) })
	return tables, nil
}

// rank puts a cover or a list of contents after the sheets that have several columns.
func (t *table) rank() int {
	if t.held == 0 && (len(t.names) < 2 || len(t.seen) == 0) {
		return 1
	}
	return 0
}

// choose parts the sheets that have the header from the others. Where no name is
// sought, the header is that of the first.
func (f *file) choose(tables []*table) (sheets []source.Source, others []*table) {
	for _, t := range tables {
		if f.options.namesSheets() || t.held == tables[0].held && (t.held > 0 || slices.Equal(t.names, tables[0].names)) {
			sheets = append(sheets, t.sheet)
		} else {
			others = append(others, t)
		}
	}
	return sheets, others
}

func (f *file) errNoHeader() error {
	if f.options.Header > 0 {
		return fmt.Errorf("`header` is %d, but that row is empty", f.options.Header)
	}
	return sheet.ErrEmpty
}

// hiddenAdvice ends an error about something that no visible sheet has.
func (w *workbook) hiddenAdvice() string {
	hidden := slices.DeleteFunc(slices.Clone(w.sheets), func(name string) bool { return !w.hidden[name] })
	if len(hidden) == 0 {
		return ""
	}
	return fmt.Sprintf("; a hidden sheet is read only if `sheet` names it: %q", hidden)
}

// Sheets implements [sheet.Book].
func (f *file) Sheets(ctx context.Context, required []string, request source.Request) ([]source.Source, error) {
	tables, err := f.tables(ctx, required)
	if err != nil {
		return nil, err
	}
	sheets, others := f.choose(tables)
	// Where a column is missing from them all, the scan of the first says so.
	if len(sheets) > 1 && len(f.options.chosen()) == 0 && tables[0].held >= len(sheet.NewSearch(required).Headed()) {
		several := &SeveralSheetsError{}
		for _, s := range sheets {
			several.Sheets = append(several.Sheets, s.(*worksheet).name)
		}
		return nil, &source.Error{Place: source.Place{File: f.name}, Err: several}
	}
	for _, t := range others {
		if f.options.takesAll() && t.held > 0 && request.LeftOut != nil { // a slip in a heading must not lose a sheet unseen
			sourcekit.Omit(request, "of "+t.header.File+", which has only some of the columns", t.countRows())
		}
	}
	return sheets, nil
}

// A SeveralSheetsError says that it is not clear which sheet to read.
type SeveralSheetsError struct{ Sheets []string }

func (e *SeveralSheetsError) Error() string {
	return fmt.Sprintf("the sheets %q all have the header; choose with `sheet`: a name, a list of them, or \"*\" for all", e.Sheets)
}

// countRows reads the rest of the sheet, as far as it can be read.
func (t *table) countRows() int64 {
	for count := int64(len(t.seen)); ; count++ {
		if _, err := t.rows.next(); err != nil {
			return count
		}
	}
}

package combine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/sourcekit/ability"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/source"
)

// Unpivoting says which columns of a wide table to turn into rows.
type Unpivoting struct {
	// From and To are the first and the last of them. To defaults to the last that has a heading.
	From, To string
	// Name and Value are the new columns, for a cell's heading and its content.
	// They default to "name" and "value".
	Name, Value string
	// Names takes the place of Name under a header of several rows. It has a column for each.
	Names []string
}

// Unpivot returns the source that has a row for each cell of some columns, unless
// the cell is empty or a missing mark. The other columns repeat in those rows.
func Unpivot(src source.Source, u Unpivoting) source.Source {
	if several, ok := src.(*concat); ok { // each may have other columns in between
		return u.each(several.parts)
	}
	if len(u.Names) == 0 {
		u.Names = []string{cmp.Or(u.Name, "name")}
	}
	u.Value = cmp.Or(u.Value, "value")
	return &unpivot{sourcekit.NotNil(src), u}
}

func (u Unpivoting) each(parts []source.Source) source.Source {
	return Concat(wrapEach(parts, func(part source.Source) source.Source { return Unpivot(part, u) })...)
}

type unpivot struct {
	wide source.Source
	Unpivoting
}

func (u *unpivot) Size() int64  { return ability.Size(u.wide) }
func (u *unpivot) Serial() bool { return ability.IsSerial(u.wide) }

func (u *unpivot) Columns(ctx context.Context, likely []string) ([]string, error) {
	columns, _, err := u.shape(ctx, likely)
	return columns, err
}

// Origins implements [ability.Tracer].
func (u *unpivot) Origins(ctx context.Context, likely []string) ability.Origins {
	origins := ability.OriginsOf(ctx, u.wide, append(slices.Clip(likely), u.From))
	for _, name := range u.Names {
		origins.Set(name, ability.Origin{})
	}
	origins.Set(u.Value, ability.Origin{Unpivoted: true})
	return origins
}

// Floats counts the value among them if any of its columns is.
func (u *unpivot) Floats(ctx context.Context) (map[string]int, error) {
	floats, err := ability.Floats(ctx, u.wide)
	if len(floats) == 0 {
		return nil, err
	}
	_, headings, err := u.shape(ctx, nil)
	floats = maps.Clone(floats)
	for _, heading := range headings {
		if bits, ok := floats[heading]; ok {
			delete(floats, heading)
			floats[u.Value] = max(floats[u.Value], bits)
		}
	}
	return floats, err
}

// shape returns the new table's columns, the names and the value last, and the
// headings of the columns that they replace.
func (u *unpivot) shape(ctx context.Context, likely []string) (columns, headings []string, err error) {
	likely = u.inWide(likely)
	all, err := u.wide.Columns(ctx, likely)
	if err != nil {
		return nil, nil, err
	}
	at := [2]int{0, len(all) - 1}
	for i, name := range u.ends() {
		if at[i], err = source.Find(all, name); err != nil {
			return nil, nil, u.atHeader(ctx, likely, err)
		}
	}
	isUnheaded := func(column int) bool { return all[column] == sheet.Unheaded(column) }
	for u.To == "" && !isUnheaded(at[0]) && isUnheaded(at[1]) { // remarks beside the table
		at[1]--
	}
	from, to := min(at[0], at[1]), max(at[0], at[1])+1
	return slices.Concat(all[:from], all[to:], u.Names, []string{u.Value}), all[from:to], nil
}

func (u *unpivot) ends() []string {
	if u.To == "" {
		return []string{u.From}
	}
	return []string{u.From, u.To}
}

// inWide returns the names that the wide table must have, if the long one has these.
func (u *unpivot) inWide(names []string) []string {
	isNew := func(name string) bool { return slices.Contains(u.Names, name) || name == u.Value }
	return append(slices.DeleteFunc(slices.Clone(names), isNew), u.ends()...)
}

// labels returns what each of the new name columns says for each of the headings.
func (u *unpivot) labels(ctx context.Context, likely, headings []string) ([][]string, error) {
	if len(u.Names) == 1 {
		return [][]string{headings}, nil
	}
	stacked, err := sheet.HeadingsOf(ctx, u.wide, u.inWide(likely))
	if err != nil {
		return nil, err
	}
	labels := make([][]string, len(u.Names))
	for _, heading := range headings {
		if rows := len(stacked[heading]); rows != len(u.Names) {
			return nil, u.atHeader(ctx, u.inWide(likely), fmt.Errorf(
				"`unpivot` has %d names, but the header has %d rows; give one name for each, and their range as in `header: [1, %[1]d]`", len(u.Names), max(1, rows)))
		}
		for row, label := range stacked[heading] {
			labels[row] = append(labels[row], label)
		}
	}
	return labels, nil
}

// summedInWide turns [source.Request.Summed] into columns of the wide table.
func (u *unpivot) summedInWide(summed, headings []string) []string {
	if slices.ContainsFunc(summed, func(name string) bool { return strings.EqualFold(strings.TrimPrefix(name, "facts."), u.Value) }) {
		return slices.Concat(summed, headings)
	}
	return summed
}

// atHeader gives an error about columns the place that the wide table would give it.
func (u *unpivot) atHeader(ctx context.Context, names []string, err error) error {
	request := source.Request{Workers: 1}
	for _, name := range names {
		request.Need(name, source.Text)
	}
	if placed, ok := errors.AsType[*source.Error](u.wide.Scan(ctx, request, func(int, source.Batch) error { return err })); ok {
		return &source.Error{Place: placed.Place, Err: err}
	}
	return err
}

func (u *unpivot) Scan(ctx context.Context, request source.Request, visit source.Visit) error {
	return u.ScanReusing(ctx, request, ability.NewCaches(request), visit)
}

// ScanReusing implements [ability.Reuser].
func (u *unpivot) ScanReusing(ctx context.Context, request source.Request, caches []ability.WorkerCache, visit source.Visit) error {
	sheets, err := sheet.SheetsOf(ctx, u.wide, u.inWide(sheet.Required(request)), request)
	if err != nil {
		return err
	} else if sheets != nil { // each may have other columns in between
		return u.each(sheets).Scan(ctx, request, visit)
	}
	names := sheet.Sought(request)
	columns, headings, err := u.shape(ctx, names)
	if err != nil {
		return err
	}
	found, err := request.Locate(columns)
	if err != nil {
		return u.atHeader(ctx, append(names, u.From), err)
	}
	wide := sourcekit.WithNeeds(request, nil)
	wide.Summed = u.summedInWide(request.Summed, headings)
	plan := &turning{headings: headings, routes: make([]route, len(found))}
	if plan.labels, err = u.labels(ctx, names, headings); err != nil {
		return err
	}
	firstName := len(columns) - 1 - len(u.Names)
	for i, need := range request.Needs {
		switch {
		case found[i] == len(columns)-1:
			plan.routes[i] = route{need, isValue, plan.needCells(&wide, need.Kind)}
		case found[i] >= firstName:
			plan.routes[i] = route{need, isName, found[i] - firstName}
		default:
			plan.routes[i] = route{need, isKept, len(wide.Needs)}
			wide.Needs = append(wide.Needs, need)
		}
	}
	if plan.tested.role != isValue {
		plan.needCells(&wide, source.Text)
	}
	batches := make([]*longBatch, max(1, request.Workers))
	currencies := u.watchCurrencies(&wide, headings)
	err = ability.ScanReusing(ctx, u.wide, wide, caches, func(worker int, batch source.Batch) error {
		if batches[worker] == nil {
			batches[worker] = newLongBatch(plan)
		}
		return batches[worker].turn(batch, func(long source.Batch) error { return visit(worker, long) })
	})
	return currencies.Check(err)
}

// watchCurrencies takes the signs under all the headings for those of the value, so that
// $ in January clashes with £ in February.
func (u *unpivot) watchCurrencies(wide *source.Request, headings []string) *sourcekit.Currencies {
	currencies, isConverted := sourcekit.WatchCurrencies(*wide), wide.Converted
	isTurned := map[string]bool{}
	for _, heading := range headings {
		isTurned[heading] = true
	}
	long := func(column string) string {
		if isTurned[column] {
			return u.Value
		}
		return column
	}
	wide.Converted = func(column string) bool { return isConverted != nil && isConverted(long(column)) }
	wide.Currency = func(sign source.Sign) {
		sign.Column = long(sign.Column)
		currencies.Note(sign)
	}
	return currencies
}

// A turning says where the long table's needs are found in the wide one.
type turning struct {
	headings []string
	// labels has the texts of each name column, by heading.
	labels [][]string
	routes []route // by need
	// tested is the reading of the cells that tells which are empty.
	tested route
}

type route struct {
	source.Need
	role role
	// wide is the need of the wide table: for the value, that of the first heading. For a
	// name, it is which of them.
	wide int
}

type role uint8

const (
	isKept role = iota
	isName
	isValue
)

// needCells asks for all the turned columns, and returns the first of those needs.
func (t *turning) needCells(wide *source.Request, kind source.Kind) int {
	first := len(wide.Needs)
	for _, heading := range t.headings {
		wide.Needs = append(wide.Needs, source.Need{Column: heading, Kind: kind})
	}
	if t.tested.role != isValue || kind == source.Number {
		t.tested = route{source.Need{Kind: kind}, isValue, first}
	}
	return first
}

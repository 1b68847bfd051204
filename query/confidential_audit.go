package query

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// A Finding is a sensitive cell that published tables do not protect.
type Finding struct {
	// Table and Cell say which, the latter as in "region=North, size=Total".
	Table, Cell string
	// Problem says, for people, what a reader can do.
	Problem string
}

// Audit judges tables that were protected elsewhere or edited by hand. Published
// has, by name, each of the plan's tables that is published. A row counts as
// published if any of its measures holds a digit. The values are not compared.
func Audit(ctx context.Context, plan *Plan, published map[string]source.Source, options Options) (findings []Finding, err error) {
	audited, err := planOfAudit(plan, published)
	if err != nil {
		return nil, err
	}
	r, err := compile(ctx, audited, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.budget.Close()) }()
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	study, err := r.secrecy.study(ctx)
	if err != nil {
		return nil, err
	}
	rows := make([]map[string]bool, len(r.tables))
	for i, t := range r.tables {
		// The file may hold rows that the table would not write.
		study.Tables[i].Targets = nil
		for axis := range t.By {
			study.Tables[i].Axes[axis].Wanted = nil
		}
		if t.Publish {
			if rows[i], err = t.publishedRows(ctx, published[t.Name]); err != nil {
				return nil, err
			}
		}
	}
	found, err := study.Audit(ctx, func(table int, members []uint32) bool { return rows[table][string(mem.Bytes(members))] })
	for _, f := range found {
		subject := r.secrecy.joint.columns[f.Table][f.Column].String()
		if f.Partial {
			subject = "a part of " + subject + " that filters or conditions set apart"
		}
		findings = append(findings, Finding{r.tables[f.Table].Name, f.Describe(), subject + " " + f.Problem})
	}
	return findings, err
}

// planOfAudit returns a plan that publishes just the given tables.
func planOfAudit(plan *Plan, published map[string]source.Source) (*Plan, error) {
	if plan.Confidentiality == nil {
		return nil, errors.New("there is nothing to audit by: the job has no confidentiality section")
	}
	if len(published) == 0 {
		return nil, errors.New("there is nothing to audit: name a table and its published file")
	}
	audited := *plan
	audited.Tables = slices.Clone(plan.Tables)
	var names []string
	for i := range audited.Tables {
		t := &audited.Tables[i]
		t.Publish, t.Review, t.Check, names = published[t.Name] != nil, false, nil, append(names, t.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(published)) {
		if !slices.Contains(names, name) || published[name] == nil {
			return nil, fmt.Errorf("there is no table %s%s", text.Quote(name), text.Suggest(name, slices.Values(names)))
		}
	}
	return &audited, nil
}

// A publishedFile is a table's layout, as a reader finds it.
type publishedFile struct {
	request source.Request
	keys    map[int]int // by axis, the need; a pivot has none
	values  []int       // the needs that hold measures
	across  []uint32    // for each of those, its member of the pivot
}

func (t *table) layoutOf(ctx context.Context, file source.Source) (*publishedFile, error) {
	f := &publishedFile{request: source.Request{Workers: 1}, keys: map[int]int{}}
	for i, name := range t.byNames() {
		if name != t.Pivot {
			f.keys[i] = f.request.Need(name, source.Text)
		}
	}
	if t.Pivot == "" {
		for _, measure := range t.measures {
			f.values = append(f.values, f.request.Need(measure.Name, source.Text))
		}
		return f, nil
	}
	pivot := t.axes[t.axisNamed(t.Pivot)]
	columns, err := file.Columns(ctx, append(t.byNames(), slices.Collect(pivot.shown.IDs())...))
	for _, column := range columns {
		name := unguarded(text.Clean(column))
		if name != t.Pivot && slices.Contains(t.byNames(), name) {
			continue
		}
		for _, measure := range t.measures {
			member, named := strings.CutPrefix(name, measure.Name+" ")
			if len(t.measures) == 1 {
				member, named = name, true
			}
			if code, ok := pivot.shown.Find(member, false); ok && named {
				f.values, f.across = append(f.values, f.request.Need(column, source.Text)), append(f.across, code)
			}
		}
	}
	if err == nil && len(f.values) == 0 {
		err = t.fail(fmt.Errorf("the published file has no column for a member of %s, which is the table's pivot", t.Pivot))
	}
	return f, err
}

// unguarded takes off the apostrophe that keeps a spreadsheet from running a text.
func unguarded(name string) string {
	if len(name) > 2 && name[0] == '\'' && strings.ContainsAny(name[1:2], "=+-@") {
		return name[1:]
	}
	return name
}

// publishedRows returns the members, on all axes, of the rows that a file shows.
func (t *table) publishedRows(ctx context.Context, file source.Source) (map[string]bool, error) {
	f, err := t.layoutOf(ctx, file)
	if err != nil {
		return nil, err
	}
	rows, members := map[string]bool{}, make([]uint32, len(t.axes))
	for i := len(t.By); i < len(t.axes); i++ {
		members[i] = t.axes[i].constant(1)[0]
	}
	return rows, file.Scan(ctx, f.request, func(_ int, batch source.Batch) error {
		columns := make([]source.Texts, len(f.request.Needs))
		for need := range columns {
			columns[need] = batch.Texts(need, nil)
			if faults := textFaults(columns[need]); faults != nil {
				return placed(batch.Place(faults[0].Row), faults[0].Err)
			}
		}
		for row := range batch.Len() {
			field := func(need int) string { return columns[need].Dict.Text(columns[need].Codes[row]) }
			for axis := range t.By {
				if need, listed := f.keys[axis]; listed {
					if members[axis], err = t.axes[axis].one(unguarded(field(need))); err != nil {
						return placed(batch.Place(row), err)
					}
				}
			}
			for i, need := range f.values {
				if f.across != nil {
					members[t.axisNamed(t.Pivot)] = f.across[i]
				}
				if strings.ContainsAny(field(need), "0123456789") {
					rows[string(mem.Bytes(members))] = true
				}
			}
		}
		return nil
	})
}

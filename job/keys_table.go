package job

import (
	"errors"
	"fmt"

	"github.com/marrow-olap/marrow/job/internal/form"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source"
)

func tablesForm(tables *[]Table) form.Form {
	return form.Map(tables, "sales: {by: [region]}", func(t *Table, name string, _ source.Place) form.Form {
		t.Name = name
		return form.Noting(&t.lines, t.keys())
	})
}

func (t *Table) keys() form.Keys {
	shown := map[string]*bool{"label": &t.ShowLabel, "level": &t.ShowLevel}
	show := form.Each(0, func(source.Place) form.Form {
		return form.Word(func(word string) { *shown[word] = true }, "label", "level")
	})
	return form.Keys{
		{Name: "by", Form: byForm(&t.By), Help: "A list of dimensions, or a map from each to the members that are wanted."},
		{Name: "targets", Form: sourcesForm(&t.Targets), Help: "The cells that are wanted, with a column per dimension."},
		{Name: "measures", Form: form.List(&t.Measures, form.Name), Help: "Which measures, in order. The default is all."},
		{Name: "where", Form: whereForm(&t.Where), Help: "What columns or declared dimensions must hold."},
		{Name: "having", Form: form.Formula(&t.Having), Help: "A condition on the measures, such as revenue > 1000. Other rows are not written."},
		{Name: "empty", Form: form.Flag(&t.Empty), Help: "Also writes the cells that have no facts."},
		{Name: "show", Form: show, Help: "Adds each member's label or level."},
		{Name: "pivot", Form: form.Name(&t.Pivot), Help: "The dimension whose members become columns."},
		{Name: "check", Form: form.Optional(&t.Check, (*Check).form), Help: "Compares the totals that inner: drop set aside with the computed ones."},
		{Name: "output", Form: form.List(&t.Outputs, form.Text), Help: "Files: .csv, .tsv, .parquet, .xlsx or .html. The default is standard output."},
		{Name: "review", Form: form.List(&t.Reviews, form.Text), Help: "A private file with all values of a confidential table."},
		{Name: "title", Form: form.Text(&t.Title), Help: "The table's title in reports and workbooks."},
		{Name: "notes", Form: form.List(&t.Notes, form.Text), Help: "Paragraphs that reports and workbooks show with the table."},
		{Name: "released", Form: form.Optional(&t.Released, sourceForm), Help: "The file in which a confidential table is public already, in place of output."},
		{Name: "decisions", Form: form.Optional(&t.Decisions, sourceForm), Help: "Cells of a confidential table to publish or to hide: its dimensions and status, or a .hst file."},
		{Name: "raw", Form: form.Flag(&t.Raw), Help: "Writes CSV without the apostrophe before text that a spreadsheet would run."},
		{Name: "facts", Form: sourcesForm(&t.Facts), Help: "Replaces the job's facts."},
		{Name: "joins", Form: joinsForm(&t.Joins), Help: "Replaces the job's joins."},
	}
}

// byForm is names, names with their selections, or a list of both.
func byForm(by *[]query.By) form.Form {
	return form.Each(0, func(at source.Place) form.Form {
		whole := form.Later(func() form.Form { return form.Name(&form.Append(by, query.By{At: at}).Dimension) })
		selected := form.Map(by, "region: leaves", func(b *query.By, name string, at source.Place) form.Form {
			b.Dimension, b.At = name, at
			return selectionForm(b)
		})
		return form.Either(whole, selected)
	})
}

func selectionForm(b *query.By) form.Form {
	keys := form.Keys{
		{Name: "levels", Form: form.List(&b.Levels, form.Between(0, deepest)), Help: "The members at these levels. Roots are 0."},
		{Name: "members", Form: form.List(&b.Members, form.Name), Help: "These members."},
		{Name: "under", Form: form.Name(&b.Under), Help: "This member and all below it."},
		{Name: "top", Form: form.Between(1, 1<<30)(&b.Top), Help: "The root, so many of the greatest leaves, and (other)."},
	}
	choices := keys
	keys = append(keys, form.Key{Name: "of", Form: form.Name(&b.Of), Help: "The measure that ranks the leaves for top."})
	return form.Either(form.Switch(&b.Leaves, "all", "leaves"), form.After(keys, func() error {
		if len(keys[:len(choices)].Given()) != 1 {
			return fmt.Errorf("%s takes just one of %s", b.Dimension, form.Or(choices.Names()))
		}
		return nil
	}))
}

func whereForm(filters *[]query.Filter) form.Form {
	return form.Map(filters, "year: 2024", func(f *query.Filter, name string, at source.Place) form.Form {
		f.Name, f.At = name, at
		return filterForm(f)
	})
}

func filterForm(f *query.Filter) form.Form {
	var outer query.Filter
	values := form.List(&f.Values, form.Value)
	not := form.After(form.Either(values, rangeKeys(f)), func() error {
		f.Not = true
		return nil
	})
	keys := append(rangeKeys(&outer), form.Key{Name: "not", Form: not, Help: "What must not hold."})
	return form.Either(values, form.After(keys, func() error {
		switch {
		case !f.Not:
			f.Min, f.Max = outer.Min, outer.Max
		case rangeKeys(&outer).Given() != nil:
			return errors.New("not does not go with min or max")
		}
		if f.Values == nil && f.Min == "" && f.Max == "" {
			return fmt.Errorf("%s takes a value, a list, min and max, or not", f.Name)
		}
		return nil
	}))
}

func rangeKeys(f *query.Filter) form.Keys {
	return form.Keys{
		{Name: "min", Form: form.Name(&f.Min), Help: "The least number or date that passes."},
		{Name: "max", Form: form.Name(&f.Max), Help: "The greatest number or date that passes."},
	}
}

func (c *Check) form() form.Form {
	return form.Either(form.OrNothing(form.List(&c.Outputs, form.Text)), form.Keys{
		{Name: "output", Form: form.List(&c.Outputs, form.Text), Help: "A private file that lists the totals that differ."},
		{Name: "tolerance", Form: form.Name(&c.Tolerance), Help: "How far a total may be off: an amount, or a share such as 1%."},
	})
}

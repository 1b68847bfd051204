package job

import (
	"fmt"
	"slices"

	"github.com/marrow-olap/marrow/confidentiality"
	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/sourcekit/sheet"
	"github.com/marrow-olap/marrow/job/internal/form"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/query/join"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
	"github.com/marrow-olap/marrow/source/records"
)

// This file describes every key of a job file, once: for reading it, for its
// schema, and for telling which keys go together.

const (
	deepest = 1000    // levels of a hierarchy
	plenty  = 1 << 30 // where a number has no limit of its own
)

// only names the kinds of source or dimension that a key is for.
func only(kinds ...string) []string { return kinds }

func (j *Job) form() form.Form {
	return form.Noting(&j.lines, form.Keys{
		{Name: form.ParametersKey, Form: form.Parameters(), Help: "Values that ${name} stands for anywhere in the job, and that --set changes."},
		{Name: "facts", Form: sourcesForm(&j.Facts), Help: "The rows to add up."},
		{Name: "joins", Form: joinsForm(&j.Joins), Help: "Tables whose columns are added to the facts."},
		{Name: "dimensions", Form: dimensionsForm(&j.Dimensions), Help: "How columns of the facts name members of hierarchies."},
		{Name: "measures", Form: measuresForm(&j.Measures), Required: true, Help: "Named formulas, such as revenue: sum(amount)."},
		{Name: "confidentiality", Form: form.Optional(&j.Confidentiality, (*Confidentiality).form), Help: "Hides the cells that would reveal a respondent."},
		{Name: "tables", Form: tablesForm(&j.Tables), Required: true, Help: "The results to make, such as sales: {by: [region]}."},
		{Name: "title", Form: form.Text(&j.Title), Help: "The title of reports and workbooks."},
		{Name: "notes", Form: form.List(&j.Notes, form.Text), Help: "Paragraphs that reports and workbooks show with every table."},
		{Name: "$schema", Form: form.Text(new(string)), Help: "For editors."},
	})
}

func sourcesForm(sources *[]Source) form.Form {
	return form.Shared("sources", func() form.Form {
		return form.List(sources, sourceForm)
	})
}

func sourceForm(s *Source) form.Form { return s.form(s.keys()) }

// form is a path alone, or a map of these keys.
func (s *Source) form(keys form.Keys) form.Form {
	path := form.Later(func() form.Form { return form.Text(form.Append(&s.Paths, "")) })
	return form.Noting(&s.lines, form.Either(path, keys))
}

func (s *Source) keys() form.Keys {
	typed, servers := only(formatCSV, formatXLSX), only(enginePostgres, engineSpark)
	spelled := only(formatCSV, formatXLSX, formatParquet, enginePostgres, engineSpark)
	return form.Keys{
		{Name: "path", Form: form.List(&s.Paths, form.Text), For: append(formats(), engineSpark), Help: "A file, a glob or a list of them. \"-\" is standard input."},
		{Name: "format", Form: form.Choice(&s.Format, append(formats(), "tsv")...), For: append(formats(), engineSpark), Help: "The format, where the extension does not give it."},
		{Name: "delimiter", Form: form.Text(&s.Delimiter), For: only(formatCSV, engineSpark), Help: "The character between fields, or tab."},
		{Name: "header", Form: headerForm(s), For: typed, Help: "The line of the header, from 1, or its first and last, as in [4, 6]."},
		{Name: "sheet", Form: oneOrSeveral(&s.Sheet, &s.Sheets, form.Text), For: only(formatXLSX), Help: "The name of a sheet, a list of them, or \"*\" for all that have the header."},
		{Name: "encoding", Form: form.Name(&s.Encoding), For: only(formatCSV, formatHRC, engineSpark), Help: "The encoding, such as windows-1252."},
		{Name: "decimal", Form: form.Choice(&s.Spelling.Decimal, ".", ","), For: spelled, Help: "The decimal mark."},
		{Name: "date", Form: form.Choice(&s.Spelling.Date, "dmy", "mdy"), For: spelled, Help: "Whether the day or the month comes first."},
		{Name: "timezone", Form: form.Name(&s.Spelling.Zone), For: spelled, Help: "The zone, such as Europe/Berlin, into which timestamps with an offset are moved."},
		{Name: "missing", Form: form.List(&s.Spelling.Missing, form.Value), For: spelled, Help: "Texts that mean no value in a column of numbers."},
		{Name: "flags", Form: form.Flag(&s.Spelling.Flags), For: only(formatCSV, formatXLSX, formatParquet), Help: "Drops the letters after a number or a missing mark, as in 123 p."},
		{Name: "fields", Form: fieldsForm(&s.Fields), For: only(formatRecords), Help: "The fields of a binary record, in order, and their types."},
		{Name: "byte_order", Form: form.Choice(&s.ByteOrder, "big", "little"), For: only(formatRecords), Help: "The byte order of binary records."},
		{Name: "url", Form: form.URL(&s.URL), For: servers, Help: "A server: postgres://… or sc://…. ${NAME} reads the environment."},
		{Name: "table", Form: form.Text(&s.Table), For: servers, Help: "A table on the server."},
		{Name: "query", Form: form.SQL(&s.Query), For: servers, Help: "SQL that gives the rows."},
		{Name: "outline", Form: form.Name(&s.Outline), For: typed, Help: "A column whose indents become paths, such as Costs > Travel."},
		{Name: "fill", Form: form.List(&s.Fill, form.Name), For: only(formatCSV, formatXLSX, formatParquet), Help: "Columns in which an empty cell repeats the one above."},
		{Name: "unpivot", Form: form.Optional(&s.Unpivot, unpivotForm), Help: "Turns each of a run of columns into a fact."},
		{Name: "columns", Form: columnsForm(&s.Columns), Help: "New columns, from formulas."},
		{Name: "has_totals", Form: form.Unless(&s.NoTotals), Help: "With false, no row is taken for a total of others, whatever it looks like."},
		{Name: "where", Form: form.Formula(&s.Where), Help: "A condition, such as level = 50. Other rows are left out."},
		{Name: "unique", Form: form.List(&s.Unique, form.Name), Help: "Columns. Rows that agree in them count once."},
	}
}

// headerForm is a line, or a first and a last one.
func headerForm(s *Source) form.Form {
	var lines []int
	read := form.After(form.List(&lines, form.Between(1, plenty)), func() error {
		if len(lines) > 2 {
			return fmt.Errorf("header takes a line, or the first and the last, as in [%d, %d]", lines[0], lines[len(lines)-1])
		}
		s.Header = lines[0]
		if len(lines) == 2 {
			s.HeaderEnd = lines[1]
		}
		return sheet.ValidateHeader(s.Header, s.HeaderEnd)
	})
	return form.Given(read, func() bool { return s.Header != 0 || s.HeaderEnd != 0 })
}

// oneOrSeveral is a list, whose item has a field of its own if it is alone.
func oneOrSeveral(one *string, several *[]string, item func(*string) form.Form) form.Form {
	read := form.After(form.List(several, item), func() error {
		if len(*several) == 1 {
			*one = (*several)[0]
			*several = nil
		}
		return nil
	})
	return form.Given(read, func() bool { return *one != "" || len(*several) > 0 })
}

func fieldsForm(fields *[]records.Field) form.Form {
	return form.Map(fields, "id: int32", func(field *records.Field, name string, _ source.Place) form.Form {
		field.Name = name
		return form.Name(&field.Type)
	})
}

func unpivotForm(u *combine.Unpivoting) form.Form {
	return form.Keys{
		{Name: "from", Form: form.Name(&u.From), Required: true, Help: "The first column to turn."},
		{Name: "to", Form: form.Name(&u.To), Help: "The last column to turn. The default is the last of all."},
		{Name: "name", Form: oneOrSeveral(&u.Name, &u.Names, form.Name), Help: "The new column that holds the turned column's heading, or one for each row of the header."},
		{Name: "value", Form: form.Name(&u.Value), Help: "The new column that holds its value."},
	}
}

func columnsForm(columns *[]expr.Definition) form.Form {
	return form.Map(columns, "month: month(day)", func(column *expr.Definition, name string, at source.Place) form.Form {
		column.Name, column.At = name, at
		return form.Formula(&column.Formula)
	})
}

func joinsForm(joins *[]Join) form.Form {
	const example = "shops: {path: shops.csv, on: facts.shop = shops.id}"
	return form.Shared("joins", func() form.Form {
		return form.Map(joins, example, func(j *Join, name string, _ source.Place) form.Form {
			j.Name = name
			return form.Noting(&j.Source.lines, slices.Concat(j.Source.keys(), form.Keys{
				{Name: "on", Form: form.List(&j.On, form.Text), Required: true, Help: "One equality or several, such as facts.shop = shops.id."},
				{Name: "as_of", Form: form.Text(&j.AsOf), Help: "Takes the latest matching row on or before the fact's date, as in facts.day >= rates.day."},
				{Name: "many", Form: form.Flag(&j.Many), Help: "Lets a key repeat, each match counting as a fact."},
				{Name: "unmatched", Form: form.Choice(&j.Unmatched, join.Drop, join.Keep), Help: "What becomes of a fact with no match."},
			}))
		})
	})
}

func dimensionsForm(dimensions *[]Dimension) form.Form {
	return form.Map(dimensions, "region: {hierarchy: regions.csv}", func(d *Dimension, name string, at source.Place) form.Form {
		d.Name, d.At = name, at
		return form.Noting(&d.lines, d.keys())
	})
}

// The kinds of dimension. Each but the flat one is named after its key.
const (
	kindFlat      = "flat"
	kindHierarchy = "hierarchy"
	kindLevels    = "levels"
	kindPrefixes  = "prefixes"
	kindSeparator = "separator"
	kindCalendar  = "calendar"
)

func (d *Dimension) keys() form.Keys {
	declared := only(kindHierarchy)
	period := func(p *string) form.Form { return form.Choice(p, "year", "quarter", "month", "week", "day") }
	hierarchy := form.List(&d.Hierarchy, func(h *Hierarchy) form.Form {
		return h.Source.form(slices.Concat(h.Source.keys(), h.keys()))
	})
	return form.Keys{
		{Name: "column", Form: form.Name(&d.Column), For: only(kindFlat, kindHierarchy, kindPrefixes, kindSeparator, kindCalendar), Help: "The column of the facts. The default is the dimension's name."},
		{Name: kindHierarchy, Form: hierarchy, For: declared, Help: "The members and their parents."},
		{Name: kindLevels, Form: form.List(&d.Levels, form.Name), For: only(kindLevels), Help: "Columns of the facts, widest first."},
		{Name: kindPrefixes, Form: form.List(&d.Prefixes, form.Between(1, deepest)), For: only(kindPrefixes), Help: "The lengths at which a code is cut to give its ancestors."},
		{Name: kindSeparator, Form: form.Text(&d.Separator), For: only(kindSeparator), Help: "What stands between the steps of a path such as Costs:Travel."},
		{Name: kindCalendar, Form: form.List(&d.Calendar, period), For: only(kindCalendar), Help: "The periods into which dates fall."},
		{Name: "pad", Form: form.Between(1, deepest)(&d.Pad), For: only(kindPrefixes), Help: "Restores leading zeros up to this length."},
		{Name: "ragged", Form: form.Flag(&d.Ragged), For: only(kindPrefixes), Help: "Accepts codes of digits that differ in length."},
		{Name: "year_starts", Form: form.Between(1, 12)(&d.YearStarts), For: only(kindCalendar), Help: "The first month of the fiscal year."},
		{Name: "until", Form: form.Name(&d.Until), For: only(kindCalendar), Help: "The period with which the calendar ends. Later facts are dropped."},
		{Name: "stale", Form: form.Choice(&d.Stale, query.Drop, query.Carry), For: only(kindCalendar), Help: "What becomes of the balance of a reporter that has stopped reporting."},
		{Name: "calculated", Form: calculatedForm(&d.Calculated), Help: "Rows whose formulas name members."},
		{Name: "total", Form: form.Name(&d.Total), Help: "Another name for Total."},
		{Name: "case", Form: form.Choice(&d.Case, query.Fold, query.Keep), For: only(kindFlat, kindLevels, kindPrefixes, kindSeparator), Help: "What becomes of members that differ only in letter case."},
		{Name: "date", Form: form.Name(&d.Date), For: declared, Help: "The column that dates the facts, for dated links. The default is the calendar's."},
		{Name: "partner", Form: form.Name(&d.Partner), For: declared, Help: "The column with the other party to a fact, for consolidated(measure, dimension)."},
		{Name: "roots", Form: form.Switch(&d.ManyRoots, "one", "many"), For: declared, Help: "With many, each parent that has no row is a root."},
		{Name: "overlap", Form: form.Choice(&d.Overlap, OverlapSum, OverlapOnce), For: declared, Help: "How a weighted member counts in an ancestor that it reaches by several paths."},
		{Name: "match", Form: form.Switch(&d.MatchLabel, "id", "label"), For: declared, Help: "By what the facts name members."},
		{Name: "unknown", Form: form.Choice(&d.Unknown, query.Drop, query.Keep), For: declared, Help: "What becomes of a fact that names no member."},
		{Name: "inner", Form: form.Choice(&d.Inner, query.Add, query.Drop, query.Rest), Help: "What becomes of a fact that names a member with children, or a total."},
		{Name: "additive", Form: form.Optional(&d.Additive, form.Flag), Help: "With false, the members are units, currencies or scenarios, and are never added."},
		{Name: "ambiguous", Form: form.Choice(&d.Ambiguous, query.All), For: declared, Help: "Counts a fact under each member that bears its label."},
	}
}

func calculatedForm(rows *[]query.Calculated) form.Form {
	return form.Map(rows, "Margin: {formula: Revenue - Costs}", func(c *query.Calculated, name string, at source.Place) form.Form {
		c.Name, c.At = name, at
		return form.Either(form.Formula(&c.Formula), form.Keys{
			{Name: "formula", Form: form.Formula(&c.Formula), Help: "The row's value, from those of the members that it names."},
			{Name: "after", Form: form.Name(&c.After), Help: "The member whose rows it follows. By default it comes last."},
		})
	})
}

// The kinds of hierarchy, besides kindLevels and formatHRC.
const (
	kindLinks = "links"
	kindTree  = "tree"
)

func (h *Hierarchy) keys() form.Keys {
	links := only(kindLinks)
	return form.Keys{
		{Name: "id", Form: form.Name(&h.ID), For: links, Help: "The column of members."},
		{Name: "parent", Form: form.Name(&h.Parent), For: links, Help: "The column of their parents."},
		{Name: "label", Form: form.Name(&h.Label), For: links, Help: "The column of their labels."},
		{Name: "weight", Form: form.Name(&h.Weight), For: links, Help: "The column of weights: numbers, or + - ~ for 1, -1 and 0."},
		{Name: "from", Form: form.Name(&h.From), For: links, Help: "The column of the first day on which a link holds."},
		{Name: "to", Form: form.Name(&h.To), For: links, Help: "The column of its last day."},
		{Name: kindLevels, Form: form.List(&h.Levels, form.Name), For: only(kindLevels), Help: "One column per level, widest first."},
		{Name: "lead", Form: form.Text(&h.Lead), For: only(formatHRC), Help: "What an .hrc file has before a code for each level, such as @."},
		{Name: kindTree, Form: treeForm(&h.Tree), For: only(kindTree), Help: "The members in place, as in {World: {Europe: [FR, DE]}}."},
	}
}

// treeForm is leaves, parents with their children, or a list of both.
func treeForm(members *[]Member) form.Form {
	return form.Shared(kindTree, func() form.Form {
		siblings := form.Each(0, func(at source.Place) form.Form {
			leaf := form.Later(func() form.Form { return form.Name(&form.Append(members, Member{at: at}).ID) })
			parents := form.Map(members, "Europe: [FR, DE]", func(m *Member, id string, at source.Place) form.Form {
				m.ID, m.at = id, at
				return form.OrNothing(treeForm(&m.Children))
			})
			return form.Either(leaf, parents)
		})
		return form.Given(siblings, func() bool { return len(*members) > 0 })
	})
}

func measuresForm(measures *[]query.Measure) form.Form {
	return form.Map(measures, "revenue: sum(amount)", func(m *query.Measure, name string, at source.Place) form.Form {
		m.Name, m.At = name, at
		return form.Formula(&m.Formula)
	})
}

func (c *Confidentiality) form() form.Form {
	dominance := func(d *confidentiality.Dominance) form.Form {
		return form.Keys{
			{Name: "n", Form: form.Between(1, plenty)(&d.N), Required: true, Help: "How many of the largest contributors."},
			{Name: "k", Form: form.Percent(&d.K), Required: true, Help: "The percentage of a cell that they may make up."},
		}
	}
	return form.Noting(&c.lines, form.Keys{
		{Name: "contributor", Form: form.Name(&c.Contributor), Help: "The column that names the respondent, or row() where each fact is one."},
		{Name: "weight", Form: form.Name(&c.Weight), Help: "The column of sampling weights."},
		{Name: "frequency", Form: form.Name(&c.Frequency), Help: "The column that says how many respondents a row stands for."},
		{Name: "perturb", Form: form.Optional(&c.Perturb, (*Perturbation).form), Help: "Adds noise to counts by the cell key method, in place of contributor and the rules."},
		{Name: "case", Form: form.Choice(&c.Case, query.Fold, query.Keep), Help: "What becomes of contributors that differ only in letter case or leading zeros."},
		{Name: "secret", Form: form.List(&c.Secret, form.Name), Help: "Dimensions of which a reader must not be sure that all of a group are in one leaf."},
		{Name: "min_contributors", Form: form.Between(1, plenty)(&c.MinContributors), Help: "A cell with fewer contributors is sensitive."},
		{Name: "margin", Form: form.Optional(&c.Margin, form.Percent), Help: "The protection level of such a cell, in percent. The default is 10."},
		{Name: "dominance", Form: form.List(&c.Dominance, dominance), Help: "A cell is sensitive if its n largest contributors make up more than k percent."},
		{Name: "p_percent", Form: form.Optional(&c.PPercent, form.Percent), Help: "A cell is sensitive if its second contributor can estimate the first within this percentage."},
	})
}

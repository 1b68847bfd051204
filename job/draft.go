package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
	"github.com/marrow-olap/marrow/source/combine"
)

// Draft returns a commented job file for the facts, with dimensions and measures
// guessed from their first rows. The file is meant for the given folder, which
// the facts' paths are relative to.
func Draft(ctx context.Context, folder string, facts Source) ([]byte, error) {
	if slices.Contains(facts.Paths, standardStream) {
		return nil, errors.New("a job is drafted from a file, not from standard input")
	}
	p := (&Job{Folder: folder}).newPlanner(Options{})
	defer p.close()
	rows, names, err := p.header(ctx, facts)
	if err == nil && facts.Unpivot == nil {
		facts.Unpivot = yearColumns(names)
		rows, names, err = p.header(ctx, facts)
	}
	if err != nil {
		return nil, err
	}
	columns, err := profile(ctx, rows, names)
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		if c.unreadable != nil {
			return nil, c.unreadable
		}
	}
	var d draft
	d.facts(&facts)
	shown := d.dimensions(columns)
	d.measures(summable(columns, facts.Unpivot), unused("rows", names))
	d.table(shown, columns)
	return d.Bytes(), nil
}

// summable leaves out the columns that unpivoting repeats in each of a row's facts.
func summable(columns []*column, u *combine.Unpivoting) []*column {
	if u == nil {
		return columns
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.name != u.Value })
}

func (p *planner) header(ctx context.Context, s Source) (source.Source, []string, error) {
	rows, err := p.open(s)
	if err != nil {
		return nil, nil, err
	}
	names, err := rows.Columns(ctx, nil)
	return rows, names, err
}

type draft struct{ bytes.Buffer }

func (d *draft) line(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

// scalar writes a text so that YAML gives it back, also between brackets.
func scalar(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_ ./()", r)
	}
	if strings.ContainsFunc(s, special) || s != strings.TrimSpace(s) {
		return strconv.Quote(s)
	}
	return s
}

func list(texts []string) string {
	scalars := make([]string, len(texts))
	for i, s := range texts {
		scalars[i] = scalar(s)
	}
	return "[" + strings.Join(scalars, ", ") + "]"
}

func (d *draft) facts(s *Source) {
	d.line("# A first job, guessed from the columns. Edit it, then try `marrow check` and `marrow run`.")
	d.line("facts:")
	if len(s.Paths) == 1 {
		d.line("  path: %s", scalar(filepath.ToSlash(s.Paths[0])))
	} else {
		d.line("  path: %s", list(s.Paths))
	}
	for _, key := range [][2]string{
		{"format", s.Format}, {"sheet", s.Sheet}, {"delimiter", s.Delimiter},
		{"encoding", s.Encoding}, {"decimal", s.Spelling.Decimal}, {"date", s.Spelling.Date},
	} {
		if key[1] != "" {
			d.line("  %s: %s", key[0], scalar(key[1]))
		}
	}
	if s.Header > 0 {
		d.line("  header: %d", s.Header)
	}
	if len(s.Spelling.Missing) > 0 {
		d.line("  missing: %s", list(s.Spelling.Missing))
	}
	if u := s.Unpivot; u != nil {
		d.line("  # Each of these columns becomes a fact of its own.")
		d.line("  unpivot: {from: %s, to: %s, name: %s, value: %s}", scalar(u.From), scalar(u.To), scalar(u.Name), scalar(u.Value))
	}
}

// dimensions declares a few columns, and returns their names.
func (d *draft) dimensions(columns []*column) (shown []string) {
	const mostCategories = 2
	d.line("\n# Each dimension has a Total. For subtotals, give one a file with the columns id and parent,")
	d.line("# as in {hierarchy: regions.csv}.")
	d.line("dimensions:")
	declare := func(c *column, keys ...string) {
		if c.hasTotal {
			d.line("  # The facts hold totals, which must not be added again.")
			keys = append(keys, "inner: drop")
		}
		d.line("  %s: {%s}", scalar(c.name), strings.Join(keys, ", "))
		shown = append(shown, c.name)
	}
	for _, c := range categories(columns) {
		switch {
		case len(shown) >= mostCategories && !c.hasTotal:
		case c.hasCaseTwins:
			declare(c, "case: fold")
		default:
			declare(c)
		}
	}
	shown = shown[:min(len(shown), mostCategories)]
	if i := slices.IndexFunc(columns, (*column).isDate); i >= 0 {
		declare(columns[i], "calendar: [year, quarter]")
	}
	return shown
}

func (d *draft) measures(columns []*column, count string) {
	d.line("\n# There are also min, max, mean, median, percentile and distinct, and arithmetic on all of them.")
	d.line("measures:")
	for _, c := range columns {
		if c.isAmount() {
			d.line("  %s: %s", scalar(c.name), scalar(formula.Aggregate{Func: formula.Sum, Value: formula.Column(c.name)}.String()))
		} else if doubt := c.doubt(); doubt != nil {
			d.line("  # Left out for now: %s", doubt)
		}
	}
	d.line("  %s: count()", count)
}

func (d *draft) table(shown []string, columns []*column) {
	var others []string
	for _, c := range columns {
		if !c.isAmount() && !slices.Contains(shown, c.name) {
			others = append(others, c.name)
		}
	}
	d.line("\ntables:")
	d.line("  summary:")
	if len(others) > 0 {
		d.line("    # Further columns: %s", list(others))
	}
	d.line("    by: %s", list(shown))
	d.line("    # Without an output, the table is printed. It may be .csv, .tsv, .parquet, .xlsx or .html.")
	d.line("    # output: out/summary.xlsx")
}

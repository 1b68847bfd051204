package draft

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/source/combine"
)

// A page is a job file that is being written.
type page struct{ bytes.Buffer }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// comment keeps a user's text to its one line. It writes nothing for an empty one.
func (p *page) comment(indent, remark string) {
	printable := func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}
	if remark != "" {
		p.line("%s# %s", indent, strings.Map(printable, remark))
	}
}

// key writes one of the source's keys, unless its value is empty.
func (p *page) key(name, value, remark string) {
	if value != "" && value != "[]" {
		p.comment("  ", remark)
		p.line("  %s: %s", name, value)
	}
}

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

// oneOrList leaves out the brackets around a single text.
func oneOrList(one string, several []string) string {
	if one != "" {
		several = append([]string{one}, several...)
	}
	if len(several) == 1 {
		return scalar(several[0])
	}
	return list(several)
}

func (d *drafter) write() []byte {
	var p page
	p.line("# A first job, guessed from the columns. Edit it, then try `marrow check` and `marrow run`.")
	for _, doubt := range d.doubts {
		p.comment("", "Not settled: "+doubt)
	}
	p.facts(d.facts)
	p.dimensions(d.those((*column).isDeclared))
	p.measures(d.measures(), d.columns)
	p.table(d.shown(), d.those(func(c *column) bool { return !c.shown && !c.marksTotals && (c.role == category || c.role == date) }))
	return p.Bytes()
}

func (p *page) facts(s job.Source) {
	paths := slices.Clone(s.Paths)
	for i := range paths {
		paths[i] = filepath.ToSlash(paths[i])
	}
	p.line("facts:")
	p.key("path", oneOrList("", paths), "")
	p.key("sheet", oneOrList(s.Sheet, s.Sheets), "")
	for _, key := range [][2]string{{"format", s.Format}, {"delimiter", s.Delimiter}, {"encoding", s.Encoding}, {"decimal", s.Spelling.Decimal}, {"date", s.Spelling.Date}} {
		p.key(key[0], scalar(key[1]), "")
	}
	if s.HeaderEnd > s.Header {
		p.line("  header: [%d, %d]", s.Header, s.HeaderEnd)
	} else if s.Header > 0 {
		p.line("  header: %d", s.Header)
	}
	p.key("missing", list(s.Spelling.Missing), "These stand for no value.")
	if s.Spelling.Flags {
		p.key("flags", "true", "Letters after a value only remark on it.")
	}
	p.key("outline", scalar(s.Outline), "Its indents become paths.")
	p.key("fill", list(s.Fill), "An empty cell repeats the one above.")
	if s.Unpivot != nil {
		p.key("unpivot", unpivoting(s.Unpivot), "Each of these columns becomes a fact of its own.")
	}
	if len(s.Columns) > 0 {
		p.line("  columns:")
	}
	for _, column := range s.Columns {
		p.line("    %s: %s", scalar(column.Name), scalar(column.Formula))
	}
	p.key("where", scalar(s.Where), "The other rows are totals, or no facts.")
	p.key("unique", list(s.Unique), "")
	if s.NoTotals {
		p.line("  has_totals: false")
	}
}

func unpivoting(u *combine.Unpivoting) string {
	var keys entries
	keys.add("from", scalar(u.From))
	keys.add("to", scalar(u.To))
	keys.add("name", oneOrList(u.Name, u.Names))
	keys.add("value", scalar(u.Value))
	return keys.String()
}

// entries are those of a map on one line.
type entries []string

func (e *entries) add(key, value string) {
	if value != "" && value != "[]" {
		*e = append(*e, key+": "+value)
	}
}

func (e entries) String() string { return "{" + strings.Join(e, ", ") + "}" }

func (p *page) dimensions(columns []*column) {
	p.line("\n# Each dimension has a Total. For subtotals, give one a file with the columns id and parent,")
	p.line("# as in {hierarchy: regions.csv}.")
	p.line("dimensions:")
	for _, c := range columns {
		var keys entries
		keys.add("calendar", list(c.keys.Calendar))
		keys.add("separator", scalar(c.keys.Separator))
		keys.add("case", string(c.keys.Case))
		keys.add("total", scalar(c.keys.Total))
		keys.add("inner", string(c.keys.Inner))
		if c.keys.Additive != nil {
			keys.add("additive", strconv.FormatBool(*c.keys.Additive))
		}
		p.comment("  ", c.keysRemark)
		p.line("  %s: %s", scalar(c.name), keys)
	}
}

func (p *page) measures(measures []query.Measure, columns []*column) {
	p.line("\n# There are also min, max, mean, median, percentile and distinct, and arithmetic on all of them.")
	p.line("measures:")
	for _, m := range measures {
		p.line("  %s: %s", scalar(m.Name), scalar(m.Formula))
	}
	for _, c := range columns {
		p.comment("  ", c.remark)
	}
}

func (p *page) table(shown, others []*column) {
	var names, further []string
	var chosen entries
	for _, c := range others {
		further = append(further, text.Squeeze(c.name))
	}
	for _, c := range shown {
		names = append(names, c.name)
		if c.leavesOnly {
			chosen.add(scalar(c.name), "leaves")
		} else {
			chosen.add(scalar(c.name), "all")
		}
	}
	p.line("\ntables:")
	p.line("  summary:")
	if len(further) > 0 {
		p.comment("    ", "Further columns: "+list(further))
	}
	if slices.ContainsFunc(shown, func(c *column) bool { return c.leavesOnly }) {
		p.line("    # Stocks, such as people or areas, have no total over time. For flows, change leaves to all.")
		p.line("    by: %s", chosen)
	} else {
		p.line("    by: %s", list(names))
	}
	p.line("    # Without an output, the table is printed. It may be .csv, .tsv, .parquet, .xlsx or .html.")
	p.line("    # output: out/summary.xlsx")
}

package draft

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/expr"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source/xlsx"
)

// findLayout gives the source its keys, and leaves the columns as those make them.
func (d *drafter) findLayout(ctx context.Context) error {
	if err := d.findHeader(ctx); err != nil {
		return err
	}
	err := d.profile(ctx)
	if several, ok := errors.AsType[*xlsx.SeveralSheetsError](err); ok {
		d.facts.Sheet, d.sheets = xlsx.AllSheets, several.Sheets
		err = d.profile(ctx)
	}
	if err != nil {
		return err
	}
	// These need the rows as they stand in the file, before any are unpivoted.
	if d.findMarks() {
		if err := d.profile(ctx); err != nil {
			return err
		}
	}
	if err := d.findOutline(ctx); err != nil {
		return err
	}
	d.findGaps()
	if err := d.findPeriods(ctx); err != nil {
		return err
	}
	d.splitPackedKeys()
	if d.facts.Sheet == xlsx.AllSheets {
		d.facts.Columns = append(d.facts.Columns, expr.Definition{Name: unused("sheet", d.names()), Formula: sheetFormula})
	}
	return d.profile(ctx)
}

const sheetFormula = "sheet()"

func (d *drafter) namesSheet(c *column) bool {
	return slices.Contains(d.facts.Columns, expr.Definition{Name: c.name, Formula: sheetFormula})
}

// doubtSheets follows the roles, since sheets that are named for periods make a calendar.
func (d *drafter) doubtSheets() {
	switch {
	case d.sheets == nil:
	case slices.ContainsFunc(d.those(d.namesSheet), (*column).isKeptApart):
		d.doubt("the sheets %q have the same header. All are read and kept apart; if they may be added, remove `additive: false` from their dimension", d.sheets)
	default:
		d.doubt("the sheets %q have the same header, and all are read. If some must not be added to the others, list the right ones under `sheet`", d.sheets)
	}
}

// isMark reports whether a text is one by which tables commonly say that there is no value.
func isMark(s string) bool {
	return slices.Contains([]string{":", "-", "–", "—", ".", "..", "...", "…", "/", "x", "(x)", "n/a", "#n/a", "na", "n.a.", "nan", "null", "n.d.", "(na)"},
		strings.ToLower(withoutFlags(s))) || letterInBrackets.MatchString(s)
}

// letterInBrackets matches marks such as [c] and (D), which say why a value is withheld.
var letterInBrackets = regexp.MustCompile(`^[(\[]\pL[)\]]$`)

// flags are the letters by which statistical offices remark on a value, as p for provisional.
var flags = regexp.MustCompile(` [bcdefnprsuz]{1,3}$`)

func withoutFlags(s string) string {
	if !strings.Contains(s, " ") || strings.HasSuffix(s, " cr") || strings.HasSuffix(s, " dr") || strings.HasSuffix(s, " bn") { // these change the amount
		return s
	}
	return flags.ReplaceAllString(s, "")
}

// findMarks sets missing and flags for the columns that have only numbers besides. It reports whether it did.
func (d *drafter) findMarks() (found bool) {
	spelling := &d.facts.Spelling
	spelling.Missing = slices.Clone(spelling.Missing)
	for _, c := range d.columns {
		if !c.any(isNumber) || !c.all(func(v value) bool { return isFigure(v.text) || isMark(v.text) }) {
			continue
		}
		for _, v := range c.filled {
			bare := withoutFlags(v.text)
			if bare != v.text {
				spelling.Flags = true
				found = true
			}
			if isMark(bare) && !slices.Contains(spelling.Missing, bare) {
				spelling.Missing = append(spelling.Missing, bare)
				found = true
			}
		}
	}
	return found
}

// findGaps fills the first columns if they name each group only in its first row.
func (d *drafter) findGaps() {
	if d.facts.Fill != nil {
		return
	}
	for i, c := range d.columns[:max(0, len(d.columns)-2)] {
		// Without a further label, the gaps are more likely the rows of totals.
		isLabel := func(later *column) bool {
			return later.any(func(v value) bool { return !isNumber(v) }) || later.all(isNumber) && d.whyNoAmount(later) != ""
		}
		if !c.namesGroupsOnce() || !slices.ContainsFunc(d.columns[i+1:], isLabel) {
			return
		}
		d.facts.Fill = append(d.facts.Fill, c.name)
	}
}

func (c *column) namesGroupsOnce() bool {
	gaps := 0
	for row := range c.rows {
		switch {
		case c.at(row).text == "" && row > 0:
			gaps++
		case c.at(row).text == "" || row > 0 && c.rows[row] == c.rows[row-1]:
			return false
		}
	}
	return gaps > 1 && 3*gaps >= len(c.rows) && (!c.all(isNumber) || c.all(func(v value) bool { return isYear(v.text) }))
}

// splitPackedKeys makes columns of one whose heading and values are lists, as Eurostat's
// sex,age,geo\TIME_PERIOD is.
func (d *drafter) splitPackedKeys() {
	if len(d.columns) == 0 {
		return
	}
	packed := d.columns[0]
	heading, _, _ := strings.Cut(packed.name, `\`)
	names := strings.Split(heading, ",")
	if len(names) < 2 || strings.Contains(heading, " ") || !packed.all(func(v value) bool { return strings.Count(v.text, ",") == len(names)-1 }) {
		return
	}
	d.packed = packed.name
	taken := append(d.names(), d.period, "")
	for i, name := range names {
		name = unused(name, taken)
		taken = append(taken, name)
		d.facts.Columns = append(d.facts.Columns, expr.Definition{Name: name, Formula: fmt.Sprintf("split(%s, ',', %d)", formula.Column(packed.name), i+1)})
	}
}

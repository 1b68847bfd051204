package draft

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source/combine"
)

// This file knows the habits of ledgers and financial statements.

// resultLine matches the rows that a statement works out by subtracting, which no search for sums can find.
var resultLine = regexp.MustCompile(`(?i)^((gross|net|operating)( operating| other| ordinary)? (profit|loss|income|margin|result|earnings)|net( current)? assets|` +
	`ebit|ebitda|(profit|loss|income|earnings) (before|after|for the) [\pL ]+|rohertrag|(betriebs|jahres)ergebnis|jahresüberschuss)( ?/? ?\(?(profit|loss)\)?)?$`)

var (
	balanceLine = regexp.MustCompile(`(?i)^((opening|closing|beginning|ending) balance|balance (b/f|c/f|(brought|carried) forward)|(anfangs|end|schluss)(saldo|bestand)):?$`)
	ofWhichLine = regexp.MustCompile(`(?i)^(of which|darunter|dont)[ :]+\pL`)
)

// leaveOutDerivedLines takes the rows out that repeat what others hold, and yet are no sums of them.
func (d *drafter) leaveOutDerivedLines(c *column) {
	hasSections := c.name == d.facts.Outline || slices.ContainsFunc(c.values, func(v value) bool { return text.WordForTotalIn(v.text) != "" })
	if hasSections {
		d.leaveOut(c, resultLine, "are worked out from the others. A total adds income and costs alike, until a hierarchy gives them weights")
	}
	d.leaveOut(c, balanceLine, "are balances and no movements")
	d.leaveOut(c, ofWhichLine, "are part of others")
}

func (d *drafter) leaveOut(c *column, lines *regexp.Regexp, reason string) {
	var names []string
	for _, v := range c.filled {
		if lines.MatchString(v.text) && !strings.Contains(v.text, combine.OutlineSeparator) && c.stepsUnder(v.text) == nil {
			names = append(names, v.text)
			d.restrict(formula.IsNotText(c.name, v.text))
		}
	}
	if names != nil {
		d.doubt("the rows %q are left out, since they %s", names, reason)
	}
}

// stepsUnder returns the rest of each path of an outline that lies under one.
func (c *column) stepsUnder(path string) (steps []string) {
	for _, v := range c.filled {
		if rest, ok := strings.CutPrefix(v.text, path+combine.OutlineSeparator); ok {
			steps = append(steps, rest)
		}
	}
	return steps
}

// isSection reports whether a row of an outline has lines under it that no other row has.
// Assets equal the other sections together, and are no total of them, as Both sexes is of Women and Men.
func (c *column) isSection(path string) bool {
	steps := c.stepsUnder(path)
	repeats := func(step string) bool {
		return c.count(func(v value) bool { return strings.HasSuffix(v.text, combine.OutlineSeparator+step) }) > 1
	}
	return 2*len(slices.DeleteFunc(slices.Clone(steps), repeats)) > len(steps)
}

// isRunningBalance reports whether a column mostly moves from row to row by an amount of
// that row, as the balance of a ledger or a bank statement does. The latest row may come first.
func (d *drafter) isRunningBalance(c *column) bool {
	const mostRows = 1000
	others := d.those(func(other *column) bool { return other != c && other.all(isNumber) })
	steps, forward, backward := 0, 0, 0
	for row := 1; row < min(len(c.rows), mostRows); row++ {
		step := math.Abs(c.at(row).size() - c.at(row-1).size())
		if c.at(row).isBlank() || c.at(row-1).isBlank() || step == 0 {
			continue
		}
		stands := func(row int) bool {
			return slices.ContainsFunc(others, func(other *column) bool { return math.Abs(math.Abs(other.at(row).size())-step) < 1e-4 })
		}
		steps++
		forward += mem.Bit(stands(row))
		backward += mem.Bit(stands(row - 1))
	}
	return steps >= 3 && 3*max(forward, backward) > 2*steps
}

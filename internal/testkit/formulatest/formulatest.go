// Package formulatest makes random formulas out of templates.
package formulatest

import (
	"math/rand/v2"
	"strings"
)

// Parts make formulas of each type, nested no deeper than so many templates.
type Parts struct {
	Number, Condition, Text func(depth int) string
}

// Expand picks one of some templates, and fills each of its marks at random: # with
// a number, ? with a condition, @ with a text and ~ with a comparison.
func (p Parts) Expand(dice *rand.Rand, depth int, templates ...string) string {
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	var out strings.Builder
	for _, r := range pick(templates...) {
		switch r {
		case '#':
			out.WriteString(p.Number(depth - 1))
		case '?':
			out.WriteString(p.Condition(depth - 1))
		case '@':
			out.WriteString(p.Text(depth - 1))
		case '~':
			out.WriteString(pick("=", "<>", "<", "<=", ">", ">="))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

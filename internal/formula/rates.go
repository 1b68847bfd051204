package formula

import (
	"slices"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/internal/sourcekit"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// Converted returns the test for the columns that some formulas use only times or over
// an exchange rate. Such a column may hold both $ and £. That of sum(price * quantity) may not.
func Converted(formulas []*Node) func(column string) bool {
	var converted, raw []string
	var walk func(n *Node, underRate bool)
	walk = func(n *Node, underRate bool) {
		switch {
		case n.Op == OpColumn && underRate:
			converted = append(converted, n.Text)
		case n.Op == OpColumn:
			raw = append(raw, n.Text)
		}
		for i, arg := range n.Args {
			scaled := n.Op == OpMultiply && n.Args[1-i].hasRate() || n.Op == OpDivide && i == 0 && n.Args[1].hasRate()
			if n.Op != OpIf || i > 0 { // a condition adds nothing up
				walk(arg, underRate || scaled)
			}
		}
	}
	for _, n := range formulas {
		walk(n, false)
	}
	return func(column string) bool {
		same := func(other string) bool { return sourcekit.SameColumn(column, other) }
		return slices.ContainsFunc(converted, same) && !slices.ContainsFunc(raw, same)
	}
}

func (n *Node) hasRate() bool { return slices.ContainsFunc(n.Columns(), isRate) }

// isRate takes rate, fx_eur and rates.closing for exchange rates, but not tax_rate.
func isRate(column string) bool {
	words := strings.FieldsFunc(text.Caseless(column), func(r rune) bool { return !unicode.IsLetter(r) })
	hasAny := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return hasAny("rate", "rates", "fx", "exchange") &&
		!hasAny("tax", "vat", "duty", "discount", "interest", "commission", "fee", "growth", "hourly", "return")
}

// scalesOneColumn is true for a formula such as amount * 1.27.
func (n *Node) scalesOneColumn() bool {
	return (n.Op == OpMultiply || n.Op == OpDivide) && len(n.Columns()) == 1
}

// passOnSigns tells the source, and whoever hears of its currency signs, what the
// computed columns convert.
func (p *derivation) passOnSigns(outer source.Request) {
	isConverted := func(column string) bool { return outer.Converted != nil && outer.Converted(column) }
	var formulas []*Node
	uses := map[string][]*Node{}
	for _, need := range outer.Needs {
		written := p.formula(need.Column)
		if need.Kind != source.Number {
			continue
		}
		for _, column := range written.Columns() {
			uses[column] = append(uses[column], written)
		}
		if isConverted(need.Column) {
			written = apply(OpMultiply, written, Column("rate"))
		}
		formulas = append(formulas, written)
	}
	if formulas == nil {
		return
	}
	converts := Converted(formulas)
	p.request.Converted = func(column string) bool { return converts(column) || uses[column] == nil && isConverted(column) }
	if outer.Currency == nil {
		return
	}
	// In a list of files, "amount * 1.27" in £ does not clash with "amount" in $. It does
	// with another "amount * 1.27", which can then be no conversion.
	p.request.Currency = func(sign source.Sign) {
		if len(uses[sign.Column]) == 1 && uses[sign.Column][0].scalesOneColumn() {
			sign.Column = uses[sign.Column][0].String()
		}
		outer.Currency(sign)
	}
}

package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A translation turns a typed formula into SQL that gives the same value in every
// row that is not odd, and in an odd row raises no error.
type translation struct {
	*statement
	// odd lists conditions, any of which makes a row odd.
	odd []string
	// failed is set if the formula has no such SQL.
	failed bool
}

// longestSQL keeps formulas whose parts must be repeated from growing without end.
const longestSQL = 8 << 10

func (t *translation) giveUp() string {
	t.failed = true
	return "NULL"
}

func (t *translation) limited(sql string) string {
	if len(sql) > longestSQL {
		return t.giveUp()
	}
	return sql
}

func (t *translation) oddIf(condition string) { t.odd = union(t.odd, []string{condition}) }

func (t *translation) field(n *formula.Node) *field { return t.column(source.Need{Column: n.Text}) }

// plainLetters are the characters that no trimming or normalising touches, but for
// the space: those of the commonest scripts, without their combining marks.
const plainLetters = ` -~\u00A1-\u02FF\u0391-\u03CE\u0400-\u0482\u05D0-\u05EA\u0621-\u064A\u1E00-\u1EFF\u2010-\u2027\u20AC` +
	`\u3041-\u3096\u30A1-\u30FC\u4E00-\u9FFF\uAC00-\uD7A3`

var hasOddLetter = sync.OnceValue(func() func(string) bool {
	inGo := regexp.MustCompile(`\\u(....)`).ReplaceAllString(plainLetters, `\x{$1}`)
	return regexp.MustCompile("[^" + inGo + "]").MatchString
})

// oddText matches texts that may change when they are trimmed and put in NFC.
const oddText = "[^" + plainLetters + "]|^ | $"

// textOf gives the empty text for an empty value, never NULL.
func (t *translation) textOf(n *formula.Node) string {
	switch n.Op {
	case formula.OpColumn:
		return t.textField(t.field(n))
	case formula.OpText:
		if hasOddLetter()(n.Text) {
			return t.giveUp()
		}
		return t.Literal(n.Text)
	case formula.OpIf:
		return fmt.Sprintf("CASE %s WHEN TRUE THEN %s WHEN FALSE THEN %s ELSE '' END", t.condition(n.Args[0]), t.textOf(n.Args[1]), t.textOf(n.Args[2]))
	case formula.OpCoalesce:
		return fmt.Sprintf("coalesce(nullif(%s, ''), %s)", t.textOf(n.Args[0]), t.textOf(n.Args[1]))
	case formula.OpSplit:
		return fmt.Sprintf("trim(split_part(%s, %s, %d))", t.textOf(n.Args[0]), t.textOf(n.Args[1]), n.Args[2].Int())
	case formula.OpLeft:
		return fmt.Sprintf("trim(left(%s, %d))", t.textOf(n.Args[0]), n.Args[1].Int())
	case formula.OpConcat:
		var parts []string
		for _, arg := range n.Args {
			parts = append(parts, t.textOf(arg))
		}
		return "trim(" + nested("concat(", parts) + ")"
	}
	return t.giveUp()
}

func (t *translation) textField(f *field) string {
	switch f.Type {
	case Text:
		t.oddIf(t.matches(t.text(f.sql), oddText))
	case Float32, Float64, Timestamp:
		return t.giveUp()
	}
	return "coalesce(" + t.text(f.sql) + ", '')"
}

// counted is NULL exactly where a text does not count.
func (t *translation) counted(n *formula.Node) string {
	owner := t.facts
	if n.Op == formula.OpColumn {
		f := t.field(n)
		if owner = f.table; f.Type.isExact() || f.Type.isFloat() {
			return t.numberField(f).sql
		} else if f.Type != Text {
			return f.sql
		}
	}
	return when("NOT "+t.in(t.textOf(n), append(owner.spec.Spelling.Notation().Missing, "")), "1")
}

func (t *translation) condition(n *formula.Node) string {
	switch n.Op {
	case formula.OpAnd, formula.OpOr:
		return t.limited(infix(t.condition(n.Args[0]), strings.ToUpper(n.Op.String()), t.condition(n.Args[1])))
	case formula.OpNot:
		return "(NOT " + t.condition(n.Args[0]) + ")"
	case formula.OpIf:
		return choice(t.condition(n.Args[0]), t.condition(n.Args[1]), t.condition(n.Args[2]))
	case formula.OpContains:
		return t.limited("(position((" + t.textOf(n.Args[1]) + ") IN (" + t.textOf(n.Args[0]) + ")) > 0)")
	case formula.OpTest:
		return t.giveUp()
	case formula.OpConvert:
		if column := n.Args[0]; column.Op == formula.OpColumn && t.field(column).Type == Boolean {
			return t.field(column).sql
		}
		return t.giveUp()
	}
	return t.comparison(n.Op, n.Args[0], n.Args[1])
}

func infix(left, sign, right string) string { return "(" + left + " " + sign + " " + right + ")" }

func choice(condition, first, second string) string {
	return "CASE WHEN " + condition + " THEN " + first + " ELSE " + second + " END"
}

func (t *translation) comparison(op formula.Op, left, right *formula.Node) string {
	orders, sides := op != formula.OpEqual && op != formula.OpNotEqual, left.Type
	if sides == formula.Untyped && orders && left.Op == formula.OpColumn && right.Op == formula.OpColumn {
		switch a, b := t.field(left).Type, t.field(right).Type; {
		case a.isExact() && b.isExact():
			sides = formula.Number
		case a == Date && b == Date:
			sides = formula.Date
		}
	}
	switch {
	case sides == formula.Number:
		a, b, _ := t.alike(t.number(left), t.number(right))
		return infix(a.sql, op.String(), b.sql)
	case sides == formula.Date:
		return t.dateComparison(op, left, right)
	case left.IsYear() && t.holdsDays(right), right.IsYear() && t.holdsDays(left):
		return t.dateComparison(op, left, right)
	case sides == formula.Untyped, left.IsYear(), right.IsYear(): // a text may be a date in that year
		return t.giveUp()
	case orders:
		return infix(t.text("nullif("+t.textOf(left)+", '')"), op.String(), "nullif("+t.textOf(right)+", '')")
	}
	return infix(t.textOf(left), op.String(), t.textOf(right))
}

// plainDay matches an ISO day that exists in any year, with or without a time.
const plainDay = `^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)` +
	`([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$`

func (t *translation) dateField(f *field) string {
	zone := f.table.spec.Spelling.Zone
	switch text := t.text(f.sql); f.Type {
	case Date:
		return f.sql
	case Timestamp:
		if f.Instant && zone != "" {
			return cast(fmt.Sprintf(t.InZone, f.sql, t.Literal(serverZone(zone))), "date")
		}
		return cast(f.sql, "date")
	case Text:
		isPlain := t.matches(text, plainDay)
		if zone != "" { // a time with an offset is moved here
			isPlain = "(" + isPlain + " AND NOT " + t.matches(text, ":.*[-+Z]") + ")"
		}
		t.oddIf("(" + text + " <> '' AND NOT " + isPlain + ")")
		return when(isPlain, cast("left("+text+", 10)", "date"))
	}
	return t.giveUp()
}

// serverZone avoids the names that PostgreSQL takes for a fixed offset, without summer time.
func serverZone(name string) string {
	return cmp.Or(map[string]string{"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon"}[name], name)
}

// day gives the day of a date that is no literal, and says whether it stands for its month.
func (t *translation) day(n *formula.Node) (sql string, isMonth bool) {
	switch n.Op {
	case formula.OpColumn:
		return t.dateField(t.field(n)), false
	case formula.OpMonth:
		sql, _ = t.day(n.Args[0])
		return sql, true
	}
	return t.giveUp(), false
}

// dateComparison lets a period stand for all its days. It leaves a column bare
// beside a literal, so that the server can use its indexes and partitions.
func (t *translation) dateComparison(op formula.Op, left, right *formula.Node) string {
	if left.Op == formula.OpText {
		op = op.Mirrored()
		left, right = right, left
	}
	day, isMonth := t.day(left)
	if right.Op != formula.OpText {
		other, otherIsMonth := t.day(right)
		if isMonth || otherIsMonth {
			day, other = t.month(day), t.month(other)
		}
		return infix(day, op.String(), other)
	}
	days, _, ok := calendar.Parse(right.Text)
	if !ok || isMonth && days.CutsMonth() {
		return t.giveUp()
	}
	// A fact without a date lies in no period, so = and <> are never unknown.
	switch test := t.dayComparison(op, day, days); op {
	case formula.OpEqual:
		return infix(test, "IS", "TRUE")
	case formula.OpNotEqual:
		return infix(test, "IS NOT", "FALSE")
	default:
		return test
	}
}

func (t *translation) dayComparison(op formula.Op, day string, days calendar.Period) string {
	if days.First < calendar.Date(1, 1, 1) { // servers have no year 0
		return t.giveUp()
	}
	first, last := "DATE "+t.Literal(days.First.String()), "DATE "+t.Literal(days.Last.String())
	switch op {
	case formula.OpLess, formula.OpGreaterOrEqual:
		return infix(day, op.String(), first)
	case formula.OpGreater, formula.OpLessOrEqual:
		return infix(day, op.String(), last)
	case formula.OpEqual:
		return infix(day, "BETWEEN", first+" AND "+last)
	}
	return infix(day, "NOT BETWEEN", first+" AND "+last)
}

// holdsDays reports whether a formula is a column of dates or timestamps.
func (t *translation) holdsDays(n *formula.Node) bool {
	return n.Op == formula.OpColumn && (t.field(n).Type == Date || t.field(n).Type == Timestamp)
}

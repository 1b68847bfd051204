package engine

import (
	"fmt"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/formula"
	"github.com/marrow-olap/marrow/source"
)

// A number is SQL for one, which is NULL where it is empty.
type number struct {
	sql string
	// An integer is one of the server's own, which could overflow or be divided
	// without a fraction. What is neither that nor a float is a decimal.
	isInteger, isFloat bool
	// isBounded is set for a float that is known to be plain.
	isBounded bool
	// extent is that of the server's type, which must stay within its limit.
	extent
}

func (t *translation) number(n *formula.Node) number {
	v := t.operation(n)
	v.sql = t.limited(v.sql)
	// Past its limit, a server would cut the fraction short without a word.
	if t.MaxDigits > 0 && !v.isFloat && v.whole+v.scale > t.MaxDigits {
		t.giveUp()
	}
	if t.OddDecimals && !v.isFloat {
		v.whole = t.fitted(v, n.Op == formula.OpColumn && t.field(n).Type == Decimal)
	}
	return v
}

// fitted makes a row odd where a decimal is NaN, or too long to be exact here. It
// returns how many digits the others have before the point.
func (t *translation) fitted(v number, mayBeNaN bool) (whole int) {
	room := decimal.MaxDigits - v.scale
	switch {
	case room < 0:
		t.giveUp()
	case mayBeNaN || v.whole > room:
		t.oddIf("NOT " + below(t.exact(v).sql, room))
	}
	return min(v.whole, room)
}

func (t *translation) operation(n *formula.Node) number {
	if len(n.Args) == 1 && n.Args[0].Type == formula.Date { // a count of days is worked out here
		return number{sql: t.giveUp()}
	}
	switch n.Op {
	case formula.OpColumn:
		return t.numberField(t.field(n))
	case formula.OpNumber:
		return literal(n.Number)
	case formula.OpConvert:
		t.failed = t.failed || n.Args[0].Op != formula.OpText || n.Args[0].Text != ""
		return number{sql: cast("NULL", "integer"), isInteger: true, extent: extent{whole: 10}}
	case formula.OpPresent:
		return number{sql: when(t.counted(n.Args[0])+" IS NOT NULL", "1"), isInteger: true, extent: extent{whole: 10}}
	case formula.OpNegate, formula.OpAbs:
		v := t.exact(t.number(n.Args[0]))
		v.sql = "(" + n.Op.String() + "(" + v.sql + "))"
		return v
	case formula.OpRound:
		return t.round(t.number(n.Args[0]), n.Args[1].Int())
	case formula.OpCoalesce:
		a, b, v := t.alike(t.number(n.Args[0]), t.number(n.Args[1]))
		v.sql = "coalesce(" + a.sql + ", " + b.sql + ")"
		return v
	case formula.OpIf:
		a, b, v := t.alike(t.number(n.Args[1]), t.number(n.Args[2]))
		v.sql = choice(t.condition(n.Args[0]), a.sql, b.sql)
		return v
	}
	a, b := t.number(n.Args[0]), t.number(n.Args[1])
	if n.Args[0].Columns() != nil && n.Args[1].Columns() != nil {
		t.oddIf(infix("("+a.sql+" IS NULL)", "<>", "("+b.sql+" IS NULL)"))
	}
	return t.arithmetic(n.Op, a, b)
}

func literal(value decimal.Decimal) number {
	v := number{sql: value.String(), extent: extent{max(1, value.WholeDigits()), value.Scale()}}
	if value.Sign() < 0 {
		v.sql = "(" + v.sql + ")"
	}
	if v.isInteger = v.scale == 0 && v.whole < 19; v.isInteger {
		v.whole = 10 + v.whole/10*10 // as wide as an integer of 32 or 64 bits
	}
	return v
}

// present is a field of numbers, without those that mark a missing value.
func present(f *field) string {
	var marks []string
	for _, mark := range f.table.spec.Spelling.Notation().Missing {
		if value, err := decimal.Parse(mark); err == nil {
			marks = append(marks, literal(value).sql)
		}
	}
	if marks == nil {
		return f.sql
	}
	return when("NOT "+in(f.sql, marks), f.sql)
}

func (t *translation) numberField(f *field) number {
	v := number{sql: present(f), isInteger: f.Type == Integer, isFloat: f.Type.isFloat(), extent: t.extent(f)}
	switch f.Type {
	case Integer, Decimal:
	case Float32: // as it prints, which is how it is read from a file
		v.sql = cast(cast(t.within(v.sql, 7), t.Text), t.Float)
		v.isBounded = true
	case Float64:
		v = t.bounded(v)
	case Text:
		return t.parsed(f, v.extent)
	default:
		t.giveUp()
	}
	return v
}

// below tests for at most so many digits before the point. To both servers, NaN
// is greater than any number.
func below(sql string, digits int) string { return fmt.Sprintf("abs(%s) < 1e%d", sql, digits) }

// within makes floats odd that are larger, or tiny, and keeps them from what is
// done with the rest. From 1e-20 on, a float has no bits past the limbs of a sum.
func (t *translation) within(sql string, digits int) string {
	plain := fmt.Sprintf("(abs(%[1]s) BETWEEN 1e-20 AND %[2]s OR %[1]s = 0)", sql, strings.Repeat("9", digits))
	t.oddIf("NOT " + plain)
	return when(plain, sql)
}

// floatDigits is how many digits a plain float has at most before the point.
const floatDigits = 15

func (t *translation) bounded(v number) number {
	if !v.isBounded {
		v.sql, v.isBounded = t.within(v.sql, floatDigits), true
	}
	return v
}

// parsed reads texts that are nothing but digits, a sign and the decimal mark.
func (t *translation) parsed(f *field, e extent) number {
	const mostDigits = 26 // which leaves room for their sum
	e.scale = min(e.scale, 18)
	e.whole = max(1, min(e.whole, mostDigits-e.scale))
	notation, text := t.notation(f), t.text(f.sql)
	pattern, digits := fmt.Sprintf("^-?[0-9]{1,%d}", e.whole), text
	switch {
	case e.scale == 0:
	case notation.Mark == source.Comma:
		pattern, digits = fmt.Sprintf("%s(,[0-9]{1,%d})?", pattern, e.scale), "replace("+text+", ',', '.')"
	case notation.Mark == source.UnknownMark: // 1.234 could be a thousand and more
		pattern = fmt.Sprintf("%s([.][0-9]{1,%d})?", pattern, min(e.scale, 2))
	default:
		pattern = fmt.Sprintf("%s([.][0-9]{1,%d})?", pattern, e.scale)
	}
	plain, given := t.matches(text, pattern+"$"), "NOT "+t.in(text, append([]string{""}, notation.Missing...))
	t.oddIf("(" + given + " AND NOT " + plain + ")")
	if len(notation.Missing) > 0 { // a mark may look like a number
		plain = given + " AND " + plain
	}
	return number{sql: when(plain, cast(digits, t.Decimal(e.whole+e.scale, e.scale))), extent: e}
}

// exact turns an integer into a decimal.
func (t *translation) exact(v number) number {
	if v.isInteger {
		v.sql, v.isInteger = cast(v.sql, t.Decimal(v.whole, 0)), false
	}
	return v
}

func (t *translation) float(v number) number {
	if v.isFloat {
		return v
	}
	return number{sql: cast(v.sql, t.Float), isFloat: true}
}

// alike brings two numbers to one kind. It also returns a blank of a type that holds either.
func (t *translation) alike(a, b number) (_, _, both number) {
	switch {
	case a.isFloat || b.isFloat:
		return t.float(a), t.float(b), number{isFloat: true}
	case a.isInteger != b.isInteger:
		a, b = t.exact(a), t.exact(b)
	}
	both = number{isInteger: a.isInteger, extent: extent{max(a.whole, b.whole), max(a.scale, b.scale)}}
	t.failed = t.failed || t.MaxDigits > 0 && both.whole+both.scale > t.MaxDigits
	return a, b, both
}

func (t *translation) arithmetic(op formula.Op, a, b number) number {
	if op == formula.OpDivide {
		return t.quotient(a, b)
	}
	if a.isFloat || b.isFloat {
		return number{sql: infix(t.float(a).sql, op.String(), t.float(b).sql), isFloat: true}
	}
	v := number{sql: infix(t.exact(a).sql, op.String(), t.exact(b).sql)}
	if v.extent = (extent{max(a.whole, b.whole) + 1, max(a.scale, b.scale)}); op == formula.OpMultiply {
		v.extent = extent{a.whole + b.whole + 1, a.scale + b.scale}
	}
	if t.MaxDigits > 0 && v.whole+v.scale > t.MaxDigits {
		// Up to so many places are kept, and a whole part that does not fit is an error.
		t.failed, v.whole = t.failed || v.scale > keptPlaces, t.MaxDigits-v.scale
	}
	return v
}

const keptPlaces = 6

// quotient divides exact numbers as whole ones, which floats hold exactly, so that
// 0.3 / 0.1 is 3. Dividing by zero makes a row odd, but 0 / 0 is just empty.
func (t *translation) quotient(a, b number) number {
	t.oddIf("(" + b.sql + " = 0 AND " + a.sql + " <> 0)")
	if !a.isFloat && !b.isFloat {
		scale := max(a.scale, b.scale)
		a, b = t.shifted(a, scale), t.shifted(b, scale)
	}
	return number{sql: infix(t.float(a).sql, "/", "nullif("+t.float(b).sql+", 0)"), isFloat: true}
}

// shifted moves the point to the right. A row is odd if a float cannot hold the result.
func (t *translation) shifted(v number, places int) number {
	if places > 0 {
		power := number{sql: "1" + strings.Repeat("0", places), extent: extent{whole: places + 1}}
		v = t.arithmetic(formula.OpMultiply, t.exact(v), power)
	}
	if v.whole+v.scale > floatDigits {
		t.oddIf("NOT " + below(t.exact(v).sql, floatDigits))
	}
	return v
}

// round takes a float as it prints, as package expr does.
func (t *translation) round(v number, places int) number {
	if v = t.exact(v); v.isFloat {
		t.failed = t.failed || places > keptPlaces
		const scale = decimal.MaxDigits - floatDigits - 1
		v = number{sql: cast(cast(t.bounded(v).sql, t.Text), t.Decimal(floatDigits+scale, scale)), extent: extent{floatDigits, scale}}
	}
	rounded := extent{max(v.whole, -places) + 1, max(0, min(v.scale, places))}
	return number{sql: fmt.Sprintf("round(%s, %d)", v.sql, places), extent: rounded}
}

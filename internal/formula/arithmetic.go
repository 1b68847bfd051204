package formula

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/ints"
	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/source"
)

// arithmetic is one of + - * and /. A tight loop does the ordinary rows and lists
// the others as misses: those that are empty, or too large for it.
type arithmetic struct {
	node        *Node
	left, right numberStep
	lenient     bool
	// rolledUp says that the rows are cells. Then a division by zero is empty, not a fault.
	rolledUp bool

	a, b   *decimal.Vector
	pair   pair
	out    decimal.Vector
	misses []int
	own    []source.Fault
	faults faultList
	// halfEmpty holds the error for each empty column and filled column.
	halfEmpty map[[2]string]error
}

func (c *arithmetic) origin(row int) string {
	switch {
	case !c.out.IsEmpty(row):
		return cmp.Or(c.left.origin(row), c.right.origin(row))
	case c.a.IsEmpty(row):
		return c.left.origin(row)
	case c.b.IsEmpty(row):
		return c.right.origin(row)
	}
	return ""
}

func (c *arithmetic) numbers(s *scope) source.Numbers {
	left, right := c.left.numbers(s), c.right.numbers(s)
	if c.node.Op != OpMultiply {
		left.Vector = padded(c.left, left.Vector, right.Vector)
		right.Vector = padded(c.right, right.Vector, left.Vector)
	}
	c.a, c.b, c.own = left.Vector, right.Vector, c.own[:0]
	c.misses = c.ordinaryRows(s.count, c.misses[:0])
	for _, row := range c.misses {
		if err := c.miss(row); err != nil {
			c.own = append(c.own, source.Fault{Row: row, Err: err})
		}
	}
	return source.Numbers{Vector: &c.out, Faults: c.faults.of(left.Faults, right.Faults, c.own)}
}

func (c *arithmetic) ordinaryRows(count int, misses []int) []int {
	op, a, b := c.node.Op, c.a, c.b
	scale := a.Scale + b.Scale
	if op != OpDivide && goesByRow(a, b) {
		if op != OpMultiply {
			scale = max(a.Scale, b.Scale)
		}
		c.out.Reset(count)
		c.out.Rescale(scale)
		return allRows(misses, count)
	}
	if op != OpMultiply || a.Form == decimal.Float || b.Form == decimal.Float {
		a, b = c.pair.align(a, b)
		scale = a.Scale
	}
	switch form := max(a.Form, b.Form); {
	case form == decimal.Float && !goesByRow(c.a, c.b):
		c.out.Shape(form, 0, count)
		return combineFloats(op, c.out.Floats, a.Floats, b.Floats, misses)
	case form != decimal.Narrow && op == OpDivide:
		c.out.Shape(decimal.Float, 0, count)
	case form == decimal.Wide:
		c.out.Shape(form, scale, count)
	case op == OpDivide:
		c.out.Shape(decimal.Float, 0, count)
		return divideInts(c.out.Floats, a.Ints, b.Ints, misses)
	case op == OpMultiply:
		c.out.Shape(form, scale, count)
		return multiplyInts(c.out.Ints, a.Ints, b.Ints, misses)
	default:
		c.out.Shape(form, scale, count)
		return addInts(c.out.Ints, a.Ints, b.Ints, op == OpSubtract, misses)
	}
	return allRows(misses, count)
}

func allRows(misses []int, count int) []int {
	for row := range count {
		misses = append(misses, row)
	}
	return misses
}

func addInts(out, a, b []int64, subtract bool, misses []int) []int {
	a, b = a[:len(out)], b[:len(out)]
	if subtract {
		for row, x := range a {
			out[row] = x - b[row]
		}
	} else {
		for row, x := range a {
			out[row] = x + b[row]
		}
	}
	const limit = 1<<62 - 1
	if ints.Size(a) <= limit && ints.Size(b) <= limit {
		return misses
	}
	for row, x := range a {
		if uint64(x+limit) > 2*limit || uint64(b[row]+limit) > 2*limit {
			misses = append(misses, row)
		}
	}
	return misses
}

func multiplyInts(out, a, b []int64, misses []int) []int {
	a, b = a[:len(out)], b[:len(out)]
	for row, x := range a {
		out[row] = x * b[row]
	}
	if productFits(ints.Size(a), ints.Size(b)) {
		return misses
	}
	for row, x := range a {
		if y := b[row]; !productFits(uint64(max(x, -x)), uint64(max(y, -y))) {
			misses = append(misses, row)
		}
	}
	return misses
}

// productFits takes the sizes of two factors. That of an empty one never fits.
func productFits(x, y uint64) bool {
	high, low := bits.Mul64(x, y)
	return high|(low|x|y)>>63 == 0
}

// divideInts takes digits at one scale, so that 0.3 / 0.1 is 3 and no less.
func divideInts(out []float64, a, b []int64, misses []int) []int {
	a, b = a[:len(out)], b[:len(out)]
	for row, x := range a {
		y := b[row]
		if y == 0 || !isExactFloat(x) || !isExactFloat(y) {
			misses = append(misses, row)
		}
		out[row] = float64(x) / float64(y)
	}
	return misses
}

func combineFloats(op Op, out, a, b []float64, misses []int) []int {
	a, b = a[:len(out)], b[:len(out)]
	for row, x := range a {
		result := combineFloat(op, x, b[row])
		if out[row] = result; !(math.Abs(result) <= math.MaxFloat64) {
			misses = append(misses, row)
		}
	}
	return misses
}

func combineFloat(op Op, x, y float64) float64 {
	switch op {
	case OpAdd:
		return x + y
	case OpSubtract:
		return x - y
	case OpMultiply:
		return x * y
	}
	return x / y
}

func (c *arithmetic) miss(row int) error {
	c.out.SetEmpty(row)
	op := c.node.Op
	switch emptyA, emptyB := c.a.IsEmpty(row), c.b.IsEmpty(row); {
	case emptyA && emptyB, c.lenient && (emptyA || emptyB):
		return nil
	case emptyA:
		return c.meetEmpty(c.left.origin(row), c.right.origin(row))
	case emptyB:
		return c.meetEmpty(c.right.origin(row), c.left.origin(row))
	case op == OpDivide && c.b.Float64(row) == 0:
		if c.rolledUp || c.a.Float64(row) == 0 {
			return nil
		}
		return divisionByZero{c.node}
	}
	x, y, exact := bothExact(c.a, c.b, row)
	if exact && op != OpDivide {
		if result, err := combineDecimals(op, x, y); err == nil {
			c.out.Set(row, result)
			return nil
		}
	}
	var result float64
	if exact && op == OpDivide {
		result = divideDecimals(x, y)
	} else {
		result = combineFloat(op, c.a.Float64(row), c.b.Float64(row))
	}
	switch size := math.Abs(result); {
	case !(size <= math.MaxFloat64), exact && op != OpDivide && size >= 1e38:
		return overflow(c.node)
	case op == OpDivide || !exact && !goesByRow(c.a, c.b):
		c.out.SetFloat(row, result)
	default:
		c.out.SetTooLong(row, result)
	}
	return nil
}

// combineDecimals does not let the zeros that pad a batch's values overflow it.
func combineDecimals(op Op, x, y decimal.Decimal) (decimal.Decimal, error) {
	combine := decimal.Decimal.Mul
	switch op {
	case OpAdd:
		combine = decimal.Decimal.Add
	case OpSubtract:
		combine = decimal.Decimal.Sub
	}
	if result, err := combine(x, y); err == nil {
		return result, nil
	}
	return combine(x.Trim(0), y.Trim(0))
}

// A divisionByZero is the fault of a fact whose amount would else vanish.
type divisionByZero struct{ quotient *Node }

func (e divisionByZero) Error() string {
	message := text.Quote(e.quotient.String()) + " divides by zero"
	if divisor := e.quotient.Args[1]; divisor.Columns() != nil {
		message += fmt.Sprintf("; to leave such facts out, end the aggregate with where %s <> 0, or write if(%[1]s = 0, '', %s)", divisor, e.quotient)
	}
	return message
}

func overflow(n *Node) error {
	return fmt.Errorf("in %s, %w", text.Quote(n.String()), decimal.ErrOverflow)
}

// adviceOnEmpty offers 0 only where that is harmless, as for the empty side of a ledger.
// An unknown price that is taken for 0, or left out of just one sum, pulls a weighted mean down.
func adviceOnEmpty(op Op, column string) string {
	if op == OpAdd || op == OpSubtract {
		return fmt.Sprintf("; if it stands for 0, write coalesce(%s, 0)", column)
	}
	return fmt.Sprintf("; if it stands for a known number, give that in coalesce(%s, …); to leave such facts out of every measure, give their source where: %[1]s <> ''", column)
}

// meetEmpty is the outcome where one side is empty and the other is not.
func (c *arithmetic) meetEmpty(empty, filled string) error {
	if empty == "" || filled == "" {
		return nil
	}
	key := [2]string{empty, filled}
	if c.halfEmpty[key] == nil {
		if c.halfEmpty == nil {
			c.halfEmpty = map[[2]string]error{}
		}
		c.halfEmpty[key] = &source.ValueError{
			Column:  empty,
			Problem: "is empty while " + text.Quote(filled) + " is not",
			Advice:  func() string { return adviceOnEmpty(c.node.Op, quoteName(empty)) },
		}
	}
	return c.halfEmpty[key]
}

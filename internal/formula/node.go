// Package formula reads marrow's formulas and works them out, a column at a time.
//
// Package expr shows [Derive] to users. The rest serves package query, and sources
// that add up their own rows.
//
// [Parse] turns a formula over columns into a tree of [Node]s. Columns have no
// types of their own, so [Node.As] settles from their use whether each is read
// as a number, a date or a text. Three things are built on such trees:
//
//   - [Derive] adds computed columns to a source.
//   - [Aggregate.Compile] gives the values that one aggregate takes from each
//     batch of facts.
//   - [NewMeasures] splits measures into the aggregates that must be rolled up,
//     and the arithmetic that a [Combiner] does on them afterwards.
//
// A value that cannot be worked out is a fault in its row, as in package source.
// Faults in a branch that is not taken are dropped.
package formula

import (
	"iter"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/filter"
)

// An Op is what a [Node] does with its arguments.
type Op uint8

// The operations. The comments give the arguments, where they are not obvious.
const (
	OpColumn Op = iota // none: Text is the name
	OpNumber           // none: Number is the value
	OpText             // none: Text is the value
	OpOr
	OpAnd
	OpNot
	OpEqual
	OpNotEqual
	OpLess
	OpLessOrEqual
	OpGreater
	OpGreaterOrEqual
	OpAdd
	OpSubtract
	OpMultiply
	OpDivide
	OpNegate
	OpAbs
	OpCoalesce // two values
	OpRound    // a number, and the places as an OpNumber
	OpIf       // a condition and two values
	OpSplit    // a text, the mark as an OpText, and the position as an OpNumber
	OpLeft     // a text, and the length as an OpNumber
	OpConcat   // any number of texts
	OpMonth
	OpContains // a text and a part
	OpFile     // none
	OpSheet    // none
	OpConvert  // a value of another type; only [Node.As] makes these
	OpPresent  // a text; it gives 1 unless that is empty or marks a missing value
	opFirstDay // a date; it gives a count of days
	opLastDay  // likewise
	opDate     // a value, which it reads as a date
	OpTest     // a text; a condition that only Go can work out

	opMoved    // a formula to work out at another cell; once linked, also the count of [Reach.Exists]
	opRolledUp // an aggregate or a measure, as a measure's formula sees it
)

// How tightly operations bind, loosest first.
const (
	bindsOr = iota
	bindsAnd
	bindsNot
	bindsComparison
	bindsSum
	bindsProduct
	bindsSign
	bindsCall
)

var spellings = [opRolledUp + 1]string{
	OpOr: "or", OpAnd: "and", OpNot: "not",
	OpEqual: "=", OpNotEqual: "<>", OpLess: "<", OpLessOrEqual: "<=", OpGreater: ">", OpGreaterOrEqual: ">=",
	OpAdd: "+", OpSubtract: "-", OpMultiply: "*", OpDivide: "/", OpNegate: "-",
	OpAbs: "abs", OpCoalesce: "coalesce", OpRound: "round", OpIf: "if",
	OpSplit: "split", OpLeft: "left", OpConcat: "concat", OpMonth: "month", opDate: "date", opFirstDay: "first_day", opLastDay: "last_day",
	OpContains: "contains", OpFile: "file", OpSheet: "sheet",
}

// String is the operator's sign or the function's name.
func (op Op) String() string { return spellings[op] }

// Compares reports whether op is one of the six comparisons.
func (op Op) Compares() bool { return OpEqual <= op && op <= OpGreaterOrEqual }

// orders reports whether op compares by more than equality.
func (op Op) orders() bool { return OpLess <= op && op <= OpGreaterOrEqual }

func (op Op) binds() int {
	switch op {
	case OpOr:
		return bindsOr
	case OpAnd:
		return bindsAnd
	case OpNot:
		return bindsNot
	case OpTest:
		return bindsComparison
	case OpAdd, OpSubtract:
		return bindsSum
	case OpMultiply, OpDivide:
		return bindsProduct
	case OpNegate:
		return bindsSign
	}
	if op.Compares() {
		return bindsComparison
	}
	return bindsCall
}

// A Node is a formula, or a part of one. Nodes are shared, and never changed.
type Node struct {
	Op     Op
	Args   []*Node
	Text   string
	Number decimal.Decimal
	// Type is [Untyped] except in the trees that [Node.As] returns.
	Type Type

	move   *Move         // of an opMoved
	slot   int           // which vector an opRolledUp stands for
	ofSums bool          // an OpAdd or OpSubtract has sums on both sides, each in a coalesce with 0
	sums   []int         // the slots of the aggregates that an OpAdd or OpSubtract takes as 0 where they are empty
	test   Test          // of an OpTest, whose Text is the comparison that it replaces
	watch  *filter.Watch // see [Node.Watch]
}

// Column returns the formula that reads one column.
func Column(name string) *Node { return &Node{Op: OpColumn, Text: name} }

func apply(op Op, args ...*Node) *Node { return &Node{Op: op, Args: args} }

// Int returns the value of an OpNumber that is whole, such as the places of round.
func (n *Node) Int() int {
	whole, _ := n.Number.Scaled(0)
	return int(whole)
}

// all yields n and everything under it.
func (n *Node) all() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return n == nil || yield(n) && !slices.ContainsFunc(n.Args, func(arg *Node) bool { return !arg.walk(yield) })
}

// Columns lists the columns that n reads, each once. A nil Node reads none.
func (n *Node) Columns() []string {
	var names []string
	for part := range n.all() {
		if part.Op == OpColumn && !slices.Contains(names, part.Text) {
			names = append(names, part.Text)
		}
	}
	return names
}

// Replace returns n with each column swapped for what with returns. A nil Node stays nil.
func (n *Node) Replace(with func(column string) *Node) *Node {
	if n == nil {
		return nil
	}
	if n.Op == OpColumn {
		return with(n.Text)
	}
	copied := *n
	copied.Args = nil
	for _, arg := range n.Args {
		copied.Args = append(copied.Args, arg.Replace(with))
	}
	return &copied
}

// String writes n in one canonical way, which [Parse] reads back.
func (n *Node) String() string {
	var out strings.Builder
	n.write(&out, bindsOr)
	return out.String()
}

// write adds parentheses if n binds more loosely than its place demands.
func (n *Node) write(out *strings.Builder, demanded int) {
	binds := n.Op.binds()
	if binds < demanded {
		out.WriteByte('(')
		defer out.WriteByte(')')
	}
	switch n.Op {
	case OpColumn:
		out.WriteString(quoteName(n.Text))
	case OpNumber:
		out.WriteString(n.Number.String())
	case OpText:
		out.WriteString(quote(n.Text, "'"))
	case opRolledUp, OpTest:
		out.WriteString(n.Text)
	case OpConvert, OpPresent:
		n.Args[0].write(out, demanded)
	case OpNot:
		out.WriteString("not ")
		n.Args[0].write(out, binds)
	case OpNegate:
		out.WriteByte('-')
		n.Args[0].write(out, binds)
	default:
		n.writeArgs(out, binds)
	}
}

func (n *Node) writeArgs(out *strings.Builder, binds int) {
	if binds != bindsCall {
		left := binds
		if binds == bindsComparison { // comparisons do not chain
			left++
		}
		n.Args[0].write(out, left)
		out.WriteString(" " + n.Op.String() + " ")
		n.Args[1].write(out, binds+1)
		return
	}
	out.WriteString(n.Op.String() + "(")
	separator := ""
	for _, arg := range n.Args {
		out.WriteString(separator)
		arg.write(out, bindsOr)
		separator = ", "
	}
	out.WriteByte(')')
}

func quote(s, mark string) string {
	return mark + strings.ReplaceAll(s, mark, mark+mark) + mark
}

func quoteName(name string) string {
	if length := nameLength(name); length == 0 || length < len(name) || strings.Contains(name, "`") || isKeyword(name) {
		return quote(name, "`")
	}
	return name
}

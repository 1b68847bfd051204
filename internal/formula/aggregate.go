package formula

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
)

// A Func is a way to reduce many values to one.
type Func uint8

// The aggregate functions. A median is a Percentile.
const (
	Sum Func = iota
	Count
	Min
	Max
	Mean
	Percentile
	Distinct
)

// String is the function's name in a formula.
func (f Func) String() string {
	return [...]string{"sum", "count", "min", "max", "mean", "percentile", "distinct"}[f]
}

// An Aggregate reduces the facts of a cell to one number.
type Aggregate struct {
	Func Func
	// Value is nil for count(). Where is nil if every fact takes part.
	Value, Where *Node
	// Per has the value count once for each key of these parts. PerRow says that it
	// counts for each fact, as it does with neither, and that this is meant.
	Per    []*Node
	PerRow bool
	// Percent is that of a Percentile, from 0 to 100.
	Percent decimal.Decimal
	Reach
}

// String is the same for aggregates that differ only in how they were typed.
func (a Aggregate) String() string {
	if !a.IsOwn() {
		return a.reaching()
	}
	var words []string
	if a.Value != nil {
		words = append(words, a.Value.String())
	}
	if a.PerKey() != "" {
		words = append(words, "per", a.PerKey())
	}
	if a.Where != nil {
		words = append(words, "where", a.Where.String())
	}
	inside := strings.Join(words, " ")
	if a.Func == Percentile {
		inside += ", " + a.Percent.Trim(0).String()
	}
	return a.Func.String() + "(" + inside + ")"
}

// Typed returns a with the types of its value and condition settled, as by [Node.As].
func (a Aggregate) Typed() (typed Aggregate, err error) {
	if a.Where != nil {
		if a.Where, err = a.Where.As(Condition); err != nil {
			return a, err
		}
	}
	if a.Value == nil {
		return a, nil
	}
	want := Number
	switch natural := a.Value.natural(); {
	case a.Func == Count && natural == Condition:
		return a, fmt.Errorf("count(%s) would count the facts that fail it too; write count(where %[1]s)", a.Value)
	case a.Func == Count:
		a.Value = a.Value.counted()
		if a.Value.natural() != Number {
			want = Text
		}
	case a.Func == Distinct:
		want = Text
	}
	a.Value, err = a.Value.As(want)
	return a, err
}

// counted returns a formula that has a value wherever count(n) counts.
func (n *Node) counted() *Node {
	if n.chooses() && n.natural() == Untyped {
		return n.presence()
	}
	return n
}

// mark is counted for a column that is asked for as text: it is empty just where count(n) skips.
func (n *Node) mark() *Node {
	value := n.counted()
	if value.natural() != Number {
		return n
	}
	// Text would go on into the branches of an if, and change what it chooses.
	return apply(OpIf, apply(OpGreaterOrEqual, apply(OpAbs, value), &Node{Op: OpNumber}), &Node{Op: OpText, Text: "true"}, &Node{Op: OpText})
}

func (n *Node) chooses() bool { return n.Op == OpIf || n.Op == OpCoalesce }

// presence gives a number wherever n has a value, and chooses as a sum of n would.
// Read as text, if(age < 18, reduced, price) would be empty where the age is, and
// coalesce(a, b) would stop at a mark for a missing value.
func (n *Node) presence() *Node {
	if !n.chooses() {
		return apply(OpPresent, n)
	}
	copied := *n
	copied.Args = slices.Clone(n.Args)
	for i := len(n.Args) - 2; i < len(n.Args); i++ {
		copied.Args[i] = n.Args[i].presence()
	}
	return &copied
}

package formula

import (
	"slices"

	"github.com/marrow-olap/marrow/internal/text"
)

// A Comparison is a part of a formula that compares something with a text in quotes.
// What it means may depend on the query: account = 'Revenue' holds for all that lies
// under Revenue, if there is such a dimension.
type Comparison struct {
	Subject *Node
	// Op is as if the subject stood on the left.
	Op   Op
	Text string
}

var mirrored = map[Op]Op{OpLess: OpGreater, OpLessOrEqual: OpGreaterOrEqual, OpGreater: OpLess, OpGreaterOrEqual: OpLessOrEqual}

// Mirrored is the comparison that holds when the sides are swapped.
func (op Op) Mirrored() Op {
	if op.orders() {
		return mirrored[op]
	}
	return op
}

func (n *Node) comparison() (c Comparison, ok bool) {
	switch {
	case !n.Op.Compares() || (n.Args[0].Op == OpText) == (n.Args[1].Op == OpText):
		return c, false
	case n.Args[0].Op == OpText:
		return Comparison{n.Args[1], n.Op.Mirrored(), text.Clean(n.Args[0].Text)}, true
	}
	return Comparison{n.Args[0], n.Op, text.Clean(n.Args[1].Text)}, true
}

// Comparisons lists those of a formula, which may be nil.
func (n *Node) Comparisons() (all []Comparison) {
	for part := range n.all() {
		if c, ok := part.comparison(); ok {
			all = append(all, c)
		}
	}
	return all
}

// Texts lists all the texts in quotes that a formula has.
func (n *Node) Texts() (all []string) {
	for part := range n.all() {
		if part.Op == OpText {
			all = append(all, text.Clean(part.Text))
		}
	}
	return all
}

// Orders reports whether the comparison is another than = and <>.
func (c Comparison) Orders() bool { return c.Op.orders() }

// ComparesTexts is false where the sides are read as dates, or as yes and no.
func (c Comparison) ComparesTexts() bool {
	sides, err := c.Node().comparedAs()
	return err == nil && sides == Text && c.Subject.natural() != Condition
}

// Node writes the comparison as a formula.
func (c Comparison) Node() *Node { return apply(c.Op, c.Subject, &Node{Op: OpText, Text: c.Text}) }

// A Test is a condition on a text, for what a formula cannot say by itself, such as
// "lies under Revenue".
type Test struct {
	// Reads is Text or Date.
	Reads Type
	// ByYear says that a text may be a timestamp whose year counts.
	ByYear bool
	// Holds is told of the value's fault, and may forgive it. Workers call it at once.
	Holds func(value string, fault error) (bool, error)
}

// Tested returns a formula that prints as an = or <> does, but in which the sides are
// equal where a test holds for some subject.
func (c Comparison) Tested(subject *Node, test Test) *Node {
	equal := test.Holds
	test.Holds = func(value string, fault error) (bool, error) {
		holds, err := equal(value, fault)
		return holds == (c.Op == OpEqual), err
	}
	return &Node{Op: OpTest, Args: []*Node{subject}, Text: c.Node().String(), test: test}
}

// Rewrite returns n with each comparison swapped for what with returns, unless that
// is nil. A nil Node stays nil.
func (n *Node) Rewrite(with func(Comparison) (*Node, error)) (*Node, error) {
	if n == nil || n.Args == nil {
		return n, nil
	}
	copied := *n
	copied.Args = slices.Clone(n.Args)
	for i, arg := range n.Args {
		var err error
		if copied.Args[i], err = arg.Rewrite(with); err != nil {
			return nil, err
		}
	}
	if c, ok := copied.comparison(); ok {
		if swapped, err := with(c); swapped != nil || err != nil {
			return swapped, err
		}
	}
	return &copied, nil
}

// Separator stands between the values in a [Tuple].
const Separator = "\x1f"

// Tuple returns the formula that makes one text of several columns.
func Tuple(columns []string) *Node {
	if len(columns) == 1 {
		return Column(columns[0])
	}
	tuple := apply(OpConcat, Column(columns[0]))
	for _, column := range columns[1:] {
		tuple.Args = append(tuple.Args, &Node{Op: OpText, Text: Separator}, Column(column))
	}
	return tuple
}

// Dated returns a formula that gives a text, the [Separator], and a column's date in its ISO form.
func Dated(subject *Node, column string) *Node {
	return apply(OpConcat, subject, &Node{Op: OpText, Text: Separator}, apply(opDate, Column(column)))
}

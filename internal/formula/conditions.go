package formula

import (
	"cmp"
	"strings"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/source"
)

// A truth is unknown where a comparison meets an empty value. The order makes
// "and" the lesser of two, and "or" the greater.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// A conditionStep works out a node of type Condition. A row with a fault is unknown.
type conditionStep interface {
	truths(*scope) ([]truth, []source.Fault)
}

func (m stepMaker) condition(n *Node) conditionStep {
	switch n.Op {
	case OpAnd, OpOr:
		return &junction{and: n.Op == OpAnd, left: m.condition(n.Args[0]), right: m.condition(n.Args[1])}
	case OpNot:
		return &negation{condition: m.condition(n.Args[0])}
	case OpIf:
		return &conditionChoice{condition: m.condition(n.Args[0]), first: m.condition(n.Args[1]), second: m.condition(n.Args[2])}
	case OpContains:
		return m.contains(n)
	case OpTest:
		return &textTest{text: m.text(n.Args[0]), byYear: n.test.ByYear, test: func(s string, fault error) (truth, error) {
			holds, err := n.test.Holds(s, fault)
			return truthOf(holds), err
		}}
	case OpConvert:
		column := n.Args[0].label()
		return &textTest{text: m.text(n.Args[0]), test: func(s string, fault error) (truth, error) {
			if fault != nil {
				return unknown, fault
			}
			return readTruth(column, s)
		}}
	}
	m.lenient = false
	if n.Args[0].Type == Number {
		return &numberComparison{outcomes: outcomesOf(n.Op), left: m.number(n.Args[0]), right: m.number(n.Args[1])}
	}
	return m.textComparison(n)
}

// label is what errors call a formula's values.
func (n *Node) label() string {
	if n.Op == OpColumn {
		return n.Text
	}
	return n.String()
}

func readTruth(column, s string) (truth, error) {
	switch strings.ToLower(s) {
	case "":
		return unknown, nil
	case "true", "t", "yes", "y", "1":
		return yes, nil
	case "false", "f", "no", "n", "0":
		return no, nil
	}
	advice := func() string { return "; to make a condition, compare the column with something" }
	return unknown, &source.ValueError{Column: column, Value: s, Problem: "is neither yes nor no", Advice: advice}
}

// A verdict is the result of a condition.
type verdict struct {
	out    []truth
	faults faultList
}

// settle makes the rows with faults unknown.
func (v *verdict) settle() ([]truth, []source.Fault) {
	for _, fault := range v.faults.list {
		v.out[fault.Row] = unknown
	}
	return v.out, v.faults.list
}

// A junction forgives a fault on one side where the other settles the matter.
type junction struct {
	and         bool
	left, right conditionStep
	verdict
}

func (j *junction) truths(s *scope) ([]truth, []source.Fault) {
	left, leftFaults := j.left.truths(s)
	right, rightFaults := j.right.truths(s)
	j.out = sized(j.out, s.count)
	for row, a := range left {
		if j.and {
			j.out[row] = min(a, right[row])
		} else {
			j.out[row] = max(a, right[row])
		}
	}
	open := func(row int) bool { return j.out[row] == unknown }
	j.faults.reset()
	j.faults.add(leftFaults, open)
	j.faults.add(rightFaults, open)
	return j.settle()
}

type negation struct {
	condition conditionStep
	out       []truth
}

func (n *negation) truths(s *scope) ([]truth, []source.Fault) {
	in, faults := n.condition.truths(s)
	n.out = sized(n.out, s.count)
	for row, t := range in {
		n.out[row] = yes - t
	}
	return n.out, faults
}

type conditionChoice struct {
	condition, first, second conditionStep
	verdict
}

func (c *conditionChoice) truths(s *scope) ([]truth, []source.Fault) {
	picks, faults := c.condition.truths(s)
	first, firstFaults := c.first.truths(s)
	second, secondFaults := c.second.truths(s)
	c.out = sized(c.out, s.count)
	choose(c.out, picks, first, second)
	c.faults.of(faults)
	c.faults.add(firstFaults, func(row int) bool { return picks[row] == yes })
	c.faults.add(secondFaults, func(row int) bool { return picks[row] != yes })
	return c.settle()
}

// outcomes holds what a comparison gives if its left side is less, equal or greater.
type outcomes [3]truth

func outcomesOf(op Op) outcomes {
	return outcomes{
		truthOf(op == OpNotEqual || op == OpLess || op == OpLessOrEqual),
		truthOf(op == OpEqual || op == OpLessOrEqual || op == OpGreaterOrEqual),
		truthOf(op == OpNotEqual || op == OpGreater || op == OpGreaterOrEqual),
	}
}

func (o outcomes) of(order int) truth { return o[order+1] }

type numberComparison struct {
	outcomes    outcomes
	left, right numberStep
	pair        pair
	verdict
}

func (c *numberComparison) truths(s *scope) ([]truth, []source.Fault) {
	left, right := c.left.numbers(s), c.right.numbers(s)
	a, b := c.pair.align(left.Vector, right.Vector)
	c.out = sized(c.out, s.count)
	if a.Form == decimal.Narrow {
		compareInts(c.out, a.Ints, b.Ints, c.outcomes)
	}
	for row := 0; a.Form != decimal.Narrow && row < s.count; row++ {
		switch {
		case a.IsEmpty(row) || b.IsEmpty(row):
			c.out[row] = unknown
		case a.Form == decimal.Float:
			order := cmp.Compare(a.Floats[row], b.Floats[row])
			if order == 0 { // exact numbers may differ past the digits of a float
				x, y, exact := bothExact(left.Vector, right.Vector, row)
				if exact {
					order = x.Cmp(y)
				}
			}
			c.out[row] = c.outcomes.of(order)
		default:
			c.out[row] = c.outcomes.of(a.Decimals[row].Cmp(b.Decimals[row]))
		}
	}
	return c.out, c.faults.of(left.Faults, right.Faults)
}

func compareInts(out []truth, a, b []int64, outcomes outcomes) {
	a, b = a[:len(out)], b[:len(out)]
	for row, x := range a {
		y, order := b[row], 1
		if x < y {
			order = 0
		}
		if x > y {
			order = 2
		}
		if out[row] = outcomes[order]; min(x, y) == decimal.EmptyInt {
			out[row] = unknown
		}
	}
}

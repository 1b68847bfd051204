package formula

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/marrow-olap/marrow/internal/calendar"
	"github.com/marrow-olap/marrow/internal/filter"
	"github.com/marrow-olap/marrow/internal/text"
)

// A Type is the kind of value that a [Node] gives.
type Type uint8

// The types. Where the branches of an if differ, the later type here wins.
const (
	// Untyped is text that has yet to be read as anything. The two sides of a
	// comparison stay so if neither says more, and each row then decides.
	Untyped Type = iota
	Number
	Date
	Condition
	Text
)

func (t Type) String() string {
	return [...]string{"value", "number", "date", "condition", "text"}[t]
}

// natural is the type of n where nothing is asked of it.
func (n *Node) natural() Type {
	switch n.Op {
	case OpColumn, OpSplit, OpLeft, OpConcat, OpFile, OpSheet:
		return Untyped
	case OpContains:
		return Condition
	case OpText:
		return literalType(text.Clean(n.Text))
	case OpMonth, opDate:
		return Date
	case OpIf:
		return max(n.Args[1].natural(), n.Args[2].natural())
	case OpCoalesce:
		return max(n.Args[0].natural(), n.Args[1].natural())
	}
	if n.Op.binds() <= bindsComparison {
		return Condition
	}
	return Number
}

// literalType takes a year for a text: see [Node.IsYear].
func literalType(literal string) Type {
	if literal == "" {
		return Untyped
	}
	if _, unit, ok := calendar.Parse(literal); ok && unit != calendar.Years {
		return Date
	}
	return Text
}

// IsYear reports whether n is a text such as '2026'. Beside a date it stands for
// its days, and beside any other value, such as an account's number, for itself.
func (n *Node) IsYear() bool {
	_, ok := filter.Year(n.Text)
	return n.Op == OpText && ok
}

// As returns n as a tree that gives the wanted type. Each of its nodes has a
// Type, a column that in which it is read, and each change of type is an OpConvert.
func (n *Node) As(want Type) (*Node, error) {
	typed, err := n.typed(want)
	switch {
	case err != nil || typed.Type == want:
		return typed, err
	case want == Untyped && typed.Type == Text:
		typed.Type = want
		return typed, nil
	case want == Text, want == Untyped, typed.Type == Text:
		return &Node{Op: OpConvert, Type: want, Args: []*Node{typed}}, nil
	}
	return nil, mismatch(n, typed.Type, want)
}

func mismatch(n *Node, have, want Type) error {
	advice := ""
	switch {
	case have == Condition && want == Number:
		advice = "; if(condition, 1, 0) makes it one"
	case n.Op == OpText && want == Date:
		advice = "; write a date as '2024-03-31', '2024-03', '2024-Q1' or '2024'"
	case n.Op == OpText && want == Number:
		advice = "; the name of a column goes in `backticks`"
	}
	return fmt.Errorf("%s is a %s, where a %s is needed%s", text.Quote(n.String()), have, want, advice)
}

// typed gives n the wanted type if it can take it, and else its own.
func (n *Node) typed(want Type) (*Node, error) {
	switch n.Op {
	case OpColumn:
		if want == Condition {
			want = Text
		}
		return n.with(want)
	case OpText:
		return n.typedLiteral(want)
	case OpIf:
		return n.with(want, Condition, want, want)
	case OpCoalesce:
		if want == Condition {
			want = Text
		}
		return n.with(want, want, want)
	case OpAnd, OpOr, OpNot:
		return n.with(Condition, Condition, Condition)
	case OpContains:
		return n.typedContains()
	case OpSplit, OpLeft, OpFile, OpSheet:
		return n.with(Text, Text)
	case opFirstDay, opLastDay:
		return n.with(Number, Date)
	case OpPresent:
		return n.with(Number, Text)
	case OpTest:
		return n.with(Condition, n.test.Reads)
	case OpConcat:
		return n.typedConcat()
	case OpMonth, opDate:
		return n.with(Date, Date)
	}
	if n.Op.Compares() {
		sides, err := n.comparedAs()
		if err != nil {
			return nil, err
		}
		return n.with(Condition, sides, sides)
	}
	return n.with(Number, Number, Number)
}

// with copies n, giving it a type and its first arguments theirs.
func (n *Node) with(own Type, args ...Type) (*Node, error) {
	copied := *n
	copied.Type, copied.Args = own, nil
	for i, arg := range n.Args {
		if i < len(args) {
			var err error
			if arg, err = arg.As(args[i]); err != nil {
				return nil, err
			}
		}
		copied.Args = append(copied.Args, arg)
	}
	return &copied, nil
}

// typedLiteral lets the empty text stand for an empty value of any type.
func (n *Node) typedLiteral(want Type) (*Node, error) {
	literal := &Node{Op: OpText, Text: text.Clean(n.Text), Type: Text}
	switch have := literalType(literal.Text); {
	case want == Date && (have == Date || literal.IsYear()):
		literal.Type = Date
	case have != Untyped && want != Text && want != Untyped:
		return nil, mismatch(n, Text, want)
	}
	return literal, nil
}

// typedConcat keeps the outer spaces of literals, since only the whole is trimmed.
func (n *Node) typedConcat() (*Node, error) {
	whole := &Node{Op: OpConcat, Type: Text}
	for _, arg := range n.Args {
		part, err := arg.As(Text)
		if err != nil {
			return nil, err
		}
		if restoreSpaces(part, arg); part.Op == OpConcat {
			whole.Args = append(whole.Args, part.Args...)
		} else {
			whole.Args = append(whole.Args, part)
		}
	}
	return whole, nil
}

func restoreSpaces(typed, written *Node) {
	switch written.Op {
	case OpText:
		typed.Text = written.Text
	case OpIf, OpCoalesce:
		for i := len(written.Args) - 2; i < len(written.Args); i++ {
			restoreSpaces(typed.Args[i], written.Args[i])
		}
	}
}

// comparedAs is the type in which the sides of a comparison are read.
func (n *Node) comparedAs() (Type, error) {
	left, right := n.Args[0], n.Args[1]
	for _, side := range n.Args {
		switch {
		case side.Op != OpText:
		case text.Clean(side.Text) == "":
			return Text, nil
		case n.Op.orders() && side.natural() == Text && looksLikeDay(side.Text) && !strings.Contains(side.Text, "-Q"): // 2024/25-Q1 is no day
			return 0, mismatch(side, Text, Date)
		}
	}
	a, b := left.natural(), right.natural()
	switch {
	case a == Condition || b == Condition:
		return Text, nil
	case a == Number || b == Number:
		return Number, nil
	case left.Op == OpMonth || right.Op == OpMonth:
		return Date, nil
	case a == Date && right.IsYear(), b == Date && left.IsYear():
		return Date, nil
	case n.Op.orders() || left.Op == OpColumn && right.Op == OpColumn:
		return max(a, b), nil
	}
	return cmp.Or(max(a, b), Text), nil
}

// looksLikeDay reports whether s starts with three short fields, of which the
// first or the last could be a year: 31/03/2024, 2024-02-30, 3 Apr 24.
func looksLikeDay(s string) bool {
	fields := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("/.-, T", r) })
	isYear := func(field string) bool {
		return (len(field) == 2 || len(field) == 4) && strings.TrimFunc(field, unicode.IsDigit) == ""
	}
	return len(fields) >= 3 && (len(fields[0]) == 4 && isYear(fields[0]) || isYear(fields[2]) && (len(fields[2]) == 4 || strings.Contains(s, "/")))
}

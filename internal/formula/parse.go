package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
)

const (
	maxDepth  = 100
	maxLength = 64 << 10
	// maxParts bounds a formula with all that it refers to written out.
	maxParts = 5000
)

var (
	errTooDeep  = fmt.Errorf("the expression is nested deeper than the limit of %d", maxDepth)
	errTooLong  = fmt.Errorf("the expression is longer than the limit of %d KiB", maxLength>>10)
	errTooLarge = fmt.Errorf("the expression, with those that it refers to, has more than the limit of %d parts", maxParts)
)

// The grammar leaves precedence to [builder.chain].
type (
	chain struct {
		First *operand `parser:"@@"`
		Rest  []*link  `parser:"@@*"`
	}
	link struct {
		Sign    string   `parser:"@('+' | '-' | '*' | '/' | '=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=' | 'and' | 'or')"`
		Operand *operand `parser:"@@"`
	}
	operand struct {
		Prefixes []string `parser:"(@'-' | @'+' | (?= 'not' (Name | Number | Text | '(' | '-')) @'not')*"`
		Number   string   `parser:"( @Number"`
		Text     string   `parser:"| @Text"`
		Group    *chain   `parser:"| '(' @@ ')'"`
		Name     string   `parser:"| @Name"`
		Call     *call    `parser:"  @@? )"`
	}
	call struct {
		Open bool        `parser:"@'('"`
		Args []*argument `parser:"(')' | '*' ')' | @@ (',' @@)* ')')"`
	}
	argument struct {
		Value   *chain     `parser:"((?! 'where' (Name | Number | Text | '(' | '-')) @@)?"`
		Per     *perClause `parser:"@@?"`
		Where   *chain     `parser:"('where' @@"`
		LatePer *perClause `parser:"@@?)?"`
	}
)

var grammar = sync.OnceValue(func() *participle.Parser[chain] {
	// Without looking ahead the parser never backtracks, and fails at the true place.
	return participle.MustBuild[chain](participle.Lexer(tokenizer{}), participle.CaseInsensitive("Name"), participle.UseLookahead(0))
})

// Parse reads a formula over columns. It holds no aggregates.
func Parse(formula string) (*Node, error) {
	return builder{inSource: true}.parse(formula)
}

// A builder turns what the grammar matched into nodes.
type builder struct {
	// aggregate gives the node for an aggregate. It is nil where there may be none.
	aggregate func(Aggregate) *Node
	// inSource is set for formulas that may ask for a row's file and sheet.
	inSource bool
}

func (b builder) parse(formula string) (*Node, error) {
	if len(formula) > maxLength {
		return nil, errTooLong
	}
	matched, err := grammar().ParseString("", formula)
	if err != nil {
		return nil, explainSyntax(formula, err)
	}
	node, err := b.chain(matched)
	if err == nil && size(node) > maxParts {
		return nil, errTooLarge
	}
	return node, err
}

// size counts the parts of n, but stops just past the limit.
func size(n *Node) (parts int) {
	for range n.all() {
		if parts++; parts > maxParts {
			break
		}
	}
	return parts
}

func explainSyntax(formula string, err error) error {
	syntax, ok := errors.AsType[participle.Error](err)
	if !ok {
		return err
	}
	at := syntax.Position().Offset
	if strings.TrimSpace(formula[at:]) == "" {
		return fmt.Errorf("the expression %s ends too soon", text.Quote(formula))
	}
	kind, length := firstToken(formula[at:])
	token, advice := formula[at:at+length], ""
	switch {
	case token == `"`:
		advice = "; put a text in 'single quotes' and a name in `backticks`"
	case kind != signToken || !strings.ContainsAny(token, "(),+-*/=<>"):
		advice = "; put a name that has spaces or signs in `backticks`"
	}
	return fmt.Errorf("unexpected %s at character %d of %s%s",
		text.Quote(token), utf8.RuneCountInString(formula[:at])+1, text.Quote(formula), advice)
}

func (b builder) chain(c *chain) (*Node, error) {
	if c == nil {
		return nil, nil
	}
	links := append([]*link{{Operand: c.First}}, c.Rest...)
	return b.climb(&links, bindsOr)
}

// climb takes from links an operand, and the operations after it that bind at least so tightly.
func (b builder) climb(links *[]*link, tightly int) (*Node, error) {
	left, err := b.prefixed(links)
	for compared := false; err == nil && len(*links) > 0; {
		op := operator((*links)[0].Sign)
		if op.binds() < tightly {
			break
		}
		if compared && op.Compares() {
			return nil, errors.New("comparisons do not chain; write a < b and b < c")
		}
		var right *Node
		right, err = b.climb(links, op.binds()+1)
		left, compared = apply(op, left, right), op.Compares()
	}
	return left, err
}

func operator(sign string) Op {
	switch sign {
	case "==":
		return OpEqual
	case "!=":
		return OpNotEqual
	}
	return Op(slices.Index(spellings[:], strings.ToLower(sign)))
}

// prefixed takes the first operand from links, with what its prefixes govern.
func (b builder) prefixed(links *[]*link) (*Node, error) {
	first := (*links)[0].Operand
	if len(first.Prefixes) > maxDepth {
		return nil, errTooDeep
	}
	if len(first.Prefixes) == 0 {
		*links = (*links)[1:]
		return b.operand(first)
	}
	prefix := first.Prefixes[0]
	first.Prefixes = first.Prefixes[1:]
	if strings.EqualFold(prefix, "not") {
		node, err := b.climb(links, bindsNot)
		return apply(OpNot, node), err
	}
	node, err := b.prefixed(links)
	switch {
	case err != nil || prefix == "+":
		return node, err
	case node.Op == OpNumber:
		return &Node{Op: OpNumber, Number: node.Number.Neg()}, nil
	}
	return apply(OpNegate, node), nil
}

func (b builder) operand(o *operand) (*Node, error) {
	switch {
	case o.Number != "":
		number, err := decimal.Parse(o.Number)
		if err != nil || number.Scale() > decimal.MaxDigits {
			return nil, fmt.Errorf("%s has more than %d digits", text.Quote(o.Number), decimal.MaxDigits)
		}
		return &Node{Op: OpNumber, Number: number}, nil
	case o.Text != "":
		return &Node{Op: OpText, Text: unquote(o.Text)}, nil
	case o.Group != nil:
		return b.chain(o.Group)
	case o.Call != nil:
		return b.call(strings.ToLower(o.Name), o.Call.Args)
	case o.Name == "``":
		return nil, errors.New("there is no name between the backticks")
	}
	return Column(unquoteName(o.Name)), nil
}

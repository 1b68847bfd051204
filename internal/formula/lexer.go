package formula

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	nameToken lexer.TokenType = iota
	numberToken
	textToken
	signToken
)

// tokenizer is written out because compiling regular expressions for the
// letters of every script would be felt in a job of a few milliseconds.
type tokenizer struct{}

func (tokenizer) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Name": nameToken, "Number": numberToken, "Text": textToken, "Sign": signToken}
}

func (tokenizer) Lex(_ string, r io.Reader) (lexer.Lexer, error) {
	formula, err := io.ReadAll(r)
	return &tokens{formula: string(formula)}, err
}

type tokens struct {
	formula   string
	at, depth int
}

// Next also counts parentheses, so that the parser never recurses too deeply.
func (t *tokens) Next() (lexer.Token, error) {
	rest := strings.TrimLeftFunc(t.formula[t.at:], unicode.IsSpace)
	place := lexer.Position{Offset: len(t.formula) - len(rest)}
	if rest == "" {
		return lexer.EOFToken(place), nil
	}
	kind, length := firstToken(rest)
	t.at = place.Offset + length
	switch rest[:length] {
	case "(":
		if t.depth++; t.depth > maxDepth {
			return lexer.Token{}, errTooDeep
		}
	case ")":
		t.depth--
	case "'", "`":
		return lexer.Token{}, fmt.Errorf("a %s is never closed", rest[:length])
	}
	return lexer.Token{Type: kind, Value: rest[:length], Pos: place}, nil
}

func firstToken(s string) (kind lexer.TokenType, length int) {
	if length = nameLength(s); length > 0 {
		return nameToken, length
	}
	if length = numberLength(s); length > 0 {
		return numberToken, length
	}
	if length = quotedLength(s, '\''); length > 0 {
		return textToken, length
	}
	if len(s) > 1 && slices.Contains([]string{"<=", ">=", "<>", "!=", "=="}, s[:2]) {
		return signToken, 2
	}
	_, length = utf8.DecodeRuneInString(s)
	return signToken, length
}

// nameLength measures words or texts in backticks, joined by points.
func nameLength(s string) int {
	if first, _ := utf8.DecodeRuneInString(s); first != '_' && first != '`' && !unicode.IsLetter(first) {
		return 0
	}
	length := namePartLength(s)
	for length > 0 && strings.HasPrefix(s[length:], ".") {
		part := namePartLength(s[length+1:])
		if part == 0 {
			break
		}
		length += 1 + part
	}
	return length
}

func namePartLength(s string) int {
	return max(quotedLength(s, '`'), len(s)-len(strings.TrimLeftFunc(s, func(r rune) bool {
		return r == '_' || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.Join_Control)
	})))
}

// quotedLength measures a text between marks, in which a doubled mark is no end.
func quotedLength(s string, mark byte) (length int) {
	for length < len(s) && s[length] == mark {
		inside := strings.IndexByte(s[length+1:], mark)
		if inside < 0 {
			return 0
		}
		length += inside + 2
	}
	return length
}

func numberLength(s string) int {
	const digits = "0123456789"
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s, digits), "."), digits)
	if !strings.ContainsAny(s[:len(s)-len(rest)], digits) {
		return 0
	}
	for _, mark := range []string{"e+", "e-", "e", "E+", "E-", "E"} {
		exponent, found := strings.CutPrefix(rest, mark)
		if after := strings.TrimLeft(exponent, digits); found && after != exponent {
			return len(s) - len(after)
		}
	}
	return len(s) - len(rest)
}

func unquote(quoted string) string {
	mark := quoted[:1]
	return strings.ReplaceAll(quoted[1:len(quoted)-1], mark+mark, mark)
}

func unquoteName(name string) string {
	var parts []string
	for name != "" {
		part := name[:namePartLength(name)]
		name = strings.TrimPrefix(name[len(part):], ".")
		if part[0] == '`' {
			part = unquote(part)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ".")
}

func isKeyword(word string) bool {
	return slices.Contains([]string{"and", "or", "not", "where"}, strings.ToLower(word))
}

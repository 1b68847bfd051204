package source

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/decimal"
)

// A Figure is what a text in a column of numbers stands for.
type Figure struct {
	// Empty is set for the empty text and for a missing mark.
	Empty bool
	Exact decimal.Decimal
	// Float is not 0 for a number too long to be exact, and then holds it.
	Float float64
	// Currency is the sign that was dropped, if any.
	Currency string
}

// Store puts the figure in a row of a vector.
func (f Figure) Store(v *decimal.Vector, row int) {
	switch {
	case f.Empty:
		v.SetEmpty(row)
	case f.Float != 0:
		v.SetTooLong(row, f.Float)
	default:
		v.Set(row, f.Exact)
	}
}

// ParseNumber reads a number as people write it: 1.5e3, −2, (2), 2-, $1,200.50.
// An error is a [*ValueError] about that column, and comes with an empty figure.
// Neither keeps a reference to the text.
func (n *Notation) ParseNumber(column, text string) (Figure, error) {
	if text = strings.TrimSpace(text); n.IsMissing(text) {
		return Figure{Empty: true}, nil
	}
	written, mark := undress(text), n.orDefault().Mark
	if n.orDefault().Flags {
		written = undress(CutFlags(text))
	}
	if mark == UnknownMark {
		mark = written.mark()
	}
	if figure, ok := written.read(mark); ok {
		return figure, nil
	}
	problem, advice := "is not a number", "if it means that there is no value, list it under `missing`"
	_, withPoint := written.read(Point)
	_, withComma := written.read(Comma)
	switch {
	case withPoint && withComma:
		problem, advice = "may have a decimal mark or grouped thousands", "set `decimal` to \".\" or \",\""
	case withPoint:
		problem, advice = "is not a number with a decimal comma, which this file has", "correct it, or set `decimal`"
	case withComma:
		problem, advice = "is not a number with a decimal point, which this file has", "correct it, or set `decimal`"
	case hasSide(text):
		advice = "if the letters say debit or credit, make a signed amount under `columns`, with this file's letters for credit in " +
			"if(contains(x, 'Cr'), -1, 1) * split(x, ' ', 1); if they only remark on it, set `flags: true`"
	case text == column:
		advice = "the header is repeated here, so another table may begin; if its rows are to be added to those above, list the heading under `missing`"
	case isFlagged(text, n.orDefault().Missing):
		advice = "if the letters only remark on it, as p does for provisional, set `flags: true`; else write just the digits"
	case strings.IndexFunc(text, unicode.IsDigit) >= 0 && !strings.HasPrefix(text, "#"):
		advice = "write just the digits, with any minus, or list it under `missing` if it is no value"
	}
	return Figure{Empty: true}, badValue(column, text, problem, advice, withPoint || withComma)
}

// MarkOf returns the decimal mark that a text proves, as 1,5 and 1.234.567 do.
// It also reports whether the text is a number under any mark.
func MarkOf(text string) (mark Mark, isNumber bool) {
	if digits, rest := cutDigits(text); digits != "" && rest == "" {
		return UnknownMark, true
	}
	written := undress(strings.TrimSpace(text))
	if mark = written.mark(); mark == UnknownMark {
		return mark, true
	}
	if _, isNumber = written.read(mark); !isNumber || !strings.ContainsAny(written.body, ".,") {
		mark = UnknownMark
	}
	return mark, isNumber
}

// A numeral is a number's digits and marks, and what stood around them.
type numeral struct {
	body, currency string
	negative       bool
}

// undress takes one sign and one currency off a text, in whichever order.
func undress(text string) numeral {
	n, signed := numeral{body: text}, false
	for n.body != "" && (!isDigit(n.body[0]) || !isDigit(n.body[len(n.body)-1])) {
		rest, negative := cutSign(n.body)
		switch {
		case !signed && rest != n.body:
			n.negative, signed = negative, true
		case n.currency == "":
			if rest, n.currency = cutCurrency(n.body); n.currency == "" {
				return n
			}
		default:
			return n
		}
		n.body = strings.TrimSpace(rest)
	}
	return n
}

func cutSign(text string) (rest string, negative bool) {
	switch first, size := utf8.DecodeRuneInString(text); {
	case first == '(' && strings.HasSuffix(text, ")"):
		return text[1 : len(text)-1], true
	case first == '-', first == '−', first == '+':
		return text[size:], first != '+'
	}
	if last, size := utf8.DecodeLastRuneInString(text); last == '-' || last == '−' { // as accounting systems write it
		return text[:len(text)-size], true
	}
	return text, false
}

func cutCurrency(text string) (rest, currency string) {
	if first, size := utf8.DecodeRuneInString(text); unicode.Is(unicode.Sc, first) {
		return text[size:], strings.Clone(text[:size])
	}
	if last, size := utf8.DecodeLastRuneInString(text); unicode.Is(unicode.Sc, last) {
		return text[:len(text)-size], strings.Clone(text[len(text)-size:])
	}
	return text, ""
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// cutDigits splits a text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

// mark returns a mark to read the numeral by, or UnknownMark if the two give
// different numbers.
func (n numeral) mark() Mark {
	comma, ok := n.read(Comma)
	if !ok {
		return Point
	}
	if point, ok := n.read(Point); ok && point != comma {
		return UnknownMark
	}
	return Comma
}

func (n numeral) read(mark Mark) (Figure, bool) {
	if mark == UnknownMark {
		return Figure{}, false
	}
	var buffer [48]byte
	digits, rest, grouped := appendWhole(buffer[:0], n.body, mark)
	fraction := ""
	if rest != "" && rest[0] == ".,"[mark] {
		fraction, rest = cutDigits(rest[1:])
	}
	if len(digits)+len(fraction) == 0 || rest != "" && (grouped || rest[0]|0x20 != 'e') {
		return Figure{}, false
	}
	figure, ok := Figure{}, true
	if rest == "" && len(digits)+len(fraction) <= 18 {
		figure.Exact = decimal.New(integerOf(append(digits, fraction...)), len(fraction))
	} else {
		figure, ok = readLong(string(digits) + "." + fraction + rest)
	}
	if figure.Currency = n.currency; n.negative {
		figure.Exact, figure.Float = figure.Exact.Neg(), -figure.Float
	}
	return figure, ok
}

func integerOf[T string | []byte](digits T) (n int64) {
	for i := range len(digits) {
		n = n*10 + int64(digits[i]-'0')
	}
	return n
}

func readLong(plain string) (Figure, bool) {
	exact, err := decimal.Parse(plain)
	if errors.Is(err, decimal.ErrOverflow) {
		nearest, err := strconv.ParseFloat(plain, 64)
		return Figure{Float: nearest}, err == nil
	}
	return Figure{Exact: exact}, err == nil
}

// appendWhole adds the digits before the decimal mark to dst. It passes over
// separators only if they group the digits properly: 1,234,567 or 12,34,567.
func appendWhole(dst []byte, text string, mark Mark) (digits []byte, rest string, grouped bool) {
	first, rest := cutDigits(text)
	dst = append(dst, first...)
	separator, size := utf8.DecodeRuneInString(rest)
	groups := separator == rune(",."[mark]) || strings.ContainsRune(" '’\u00a0\u2009\u202f", separator)
	if !groups || first == "" || len(first) > 3 || first[0] == '0' {
		return dst, rest, false
	}
	digits, after := dst, rest[size:]
	for width := 0; ; after = after[size:] {
		var group string
		group, after = cutDigits(after)
		digits = append(digits, group...)
		isLast := !strings.HasPrefix(after, rest[:size])
		if isLast && len(group) == 3 {
			return digits, after, true
		}
		if width = cmp.Or(width, len(group)); isLast || len(group) != width || width < max(2, len(first)) || width > 3 {
			return dst, rest, false
		}
	}
}

package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CutFlags returns a number without the letters after it: 123 for "123 p".
func CutFlags(text string) string {
	if bare := strings.TrimRightFunc(text, isFlag); bare != "" {
		return bare
	}
	return text
}

func isFlag(r rune) bool { return unicode.IsLetter(r) || unicode.IsSpace(r) }

// IsFlaggedMark reports whether a text is one of the marks with letters after it, as
// ": c" is. After a mark of letters they need a space, or NAP would be NA.
func IsFlaggedMark(text string, marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool {
		flags, ok := strings.CutPrefix(text, mark)
		if !ok || mark == "" || flags == "" || strings.TrimFunc(flags, isFlag) != "" {
			return false
		}
		last, _ := utf8.DecodeLastRuneInString(mark)
		first, _ := utf8.DecodeRuneInString(flags)
		return !unicode.IsLetter(last) || unicode.IsSpace(first)
	})
}

// isFlagged reports whether a text that is no number could be read with [Notation.Flags].
func isFlagged(text string, marks []string) bool {
	bare := CutFlags(text)
	_, isNumber := MarkOf(bare)
	// Such letters as those of 5k, 1.2 bn and 12 kg change the amount.
	isUnit := slices.Contains([]string{"k", "m", "mn", "mio", "bn", "kg", "g", "t", "km"}, strings.ToLower(strings.TrimSpace(text[len(bare):])))
	return isNumber && bare != text && !isUnit && !hasSide(text) && len(text)-len(bare) <= len(" bep") || IsFlaggedMark(text, marks)
}

// hasSide reports whether a number is followed by the side of an account, which gives it its sign.
func hasSide(text string) bool {
	bare := CutFlags(text)
	_, isNumber := MarkOf(bare)
	side := strings.TrimSpace(text[len(bare):])
	return isNumber && (slices.Contains([]string{"dr", "cr", "db"}, strings.ToLower(side)) || slices.Contains([]string{"S", "H", "D", "C"}, side))
}

package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// FoldPath returns one spelling for all paths that macOS or Windows takes for one
// file: Out.csv and out.csv, or é as one character and as two.
func FoldPath(path string) string {
	if isASCII(path) {
		return Caseless(path)
	}
	return norm.NFD.String(cases.Fold().String(Caseless(norm.NFD.String(path))))
}

// Printable spells out the characters that would steer a terminal, or break or
// reorder a line, as in \x1b. Bytes that are not UTF-8 become U+FFFD.
func Printable(s string) string { return spellOut(s, "") }

// PrintableLines is [Printable] for a text that is laid out with line feeds and tabs.
func PrintableLines(s string) string { return spellOut(s, "\n\t") }

func spellOut(s, kept string) string {
	steers := func(r rune) bool {
		return unicode.IsControl(r) && !strings.ContainsRune(kept, r) ||
			r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !strings.ContainsFunc(s, steers) && utf8.ValidString(s) {
		return s
	}
	var spelled strings.Builder
	for _, r := range s {
		if steers(r) {
			spelled.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

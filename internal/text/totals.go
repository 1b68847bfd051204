package text

import (
	"slices"
	"strings"
	"unicode"
)

// wordsForTotal are those that publishers and accounting programs use, in lower case.
var wordsForTotal = []string{
	"total", "grand total", "totals", "subtotal", "sub-total", "_t",
	"insgesamt", "gesamt", "summe", "totaal", "totale", "итого", "合計",
}

// IsWordForTotal is [IsTotal] for more words and languages, perhaps with a colon.
func IsWordForTotal(s string) bool {
	const longest = 16
	if len(s) > longest || len(s) < 2 || s[0] <= '9' || s[len(s)-1]-'0' <= 9 {
		return false
	}
	s = strings.TrimSpace(strings.TrimRight(s, ":："))
	return slices.ContainsFunc(wordsForTotal, func(word string) bool {
		const lower = 'a' - 'A'
		return len(word) == len(s) && word[0]|lower == s[0]|lower && strings.EqualFold(word, s)
	})
}

// WordForTotalIn returns the first word for total in a text, as it is spelled there, or "".
func WordForTotalIn(s string) string {
	const unspaced = "合計"
	if len(s) < len("total") {
		return ""
	}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if IsWordForTotal(word) {
			return word
		}
		if strings.Contains(word, unspaced) {
			return unspaced
		}
	}
	return ""
}

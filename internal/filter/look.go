package filter

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/text"
)

// Look is the same for texts that differ only in letter case (Web and web), or in
// how they write a number (50, 050 and 50.0).
func Look(value string) string {
	const plainDigits = 18
	if len(value) <= plainDigits && !strings.HasPrefix(value, "0") && isDigits(value) {
		return value
	}
	if value != "" && strings.ContainsAny(value[:1], "+-.0123456789") {
		if number, err := decimal.Parse(value); err == nil {
			return number.Trim(0).String()
		}
	}
	return text.Caseless(value)
}

// Two texts are a typing slip apart if one has five letters or more, and the other
// lacks one of those, or swaps two neighbours: Forecast, Forcast and Foreacst. Digits
// are no letters, so Store 12 is a slip of neither Store 1 nor Store 21.
const (
	fewestLetters = 5
	// longestSlip is in bytes. The slips of a text take the square of its length.
	longestSlip = 256
)

func letters(s string) (count int) {
	for _, r := range s {
		count += oneIf(unicode.IsLetter(r))
	}
	return count
}

// omissions yields a text without each of its letters in turn, in the memory of room.
func omissions(s string, room []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if len(s) > longestSlip || letters(s) < fewestLetters {
			return
		}
		for at, r := range s {
			if unicode.IsLetter(r) && !yield(append(append(room[:0], s[:at]...), s[at+utf8.RuneLen(r):]...)) {
				return
			}
		}
	}
}

// slipsOf lists the slips of a text that are no longer than it.
func slipsOf(s string) (slips []string) {
	for shorter := range omissions(s, nil) {
		slips = append(slips, string(shorter))
	}
	if slips == nil {
		return nil
	}
	runes := []rune(s)
	for i := 1; i < len(runes); i++ {
		a, b := runes[i-1], runes[i]
		if a != b && unicode.IsLetter(a) && unicode.IsLetter(b) {
			slips = append(slips, string(runes[:i-1])+string(b)+string(a)+string(runes[i+1:]))
		}
	}
	return slips
}

// meanings lists what else a text may have been meant as: itself without the quotes
// of a word processor, or if it stands alone, a list that lacks its brackets.
func meanings(value string, alone bool) (meant []string) {
	parts := []string{value}
	if alone {
		parts = strings.Split(value, ",")
	}
	for _, part := range parts {
		bare := strings.Trim(part, " “”„‘’‚«»")
		if bare != value && bare != "" {
			meant = append(meant, bare)
		}
	}
	return meant
}

// Package text says when two texts are the same, and which one a slip of the
// finger was meant to be.
package text

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Clean trims a text and puts it in Unicode NFC: the form in which texts are compared.
func Clean(s string) string {
	if s = strings.TrimSpace(s); isASCII(s) {
		return s
	}
	return norm.NFC.String(s)
}

func isASCII(s string) bool {
	var all byte
	for i := range len(s) {
		all |= s[i]
	}
	return all < utf8.RuneSelf
}

// Caseless returns one spelling for all texts that differ only in letter case.
func Caseless(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}

// AppendCaseless appends [Caseless], which for ASCII takes no allocation.
func AppendCaseless(dst []byte, s string) []byte {
	if !isASCII(s) {
		return append(dst, Caseless(s)...)
	}
	dst = append(dst, s...)
	for i := len(dst) - len(s); i < len(dst); i++ {
		var lower byte
		if dst[i]-'A' <= 'Z'-'A' {
			lower = 'a' - 'A'
		}
		dst[i] += lower
	}
	return dst
}

// IsTotal reports whether a text is a word that marks a row of totals.
func IsTotal(s string) bool {
	return strings.EqualFold(s, "Total") || strings.EqualFold(s, "Grand total")
}

// Quote shows a user's text in a message, cut short if it is long.
func Quote(s string) string {
	const longest = 80
	if utf8.RuneCountInString(s) > longest {
		return fmt.Sprintf("%.*q…", longest, s)
	}
	return fmt.Sprintf("%q", s)
}

// Suggest returns `; did you mean "x"?` for the name nearest to the typed one,
// or nothing if none is near.
func Suggest(typed string, names iter.Seq[string]) string {
	const longest = 200 // distance is quadratic
	want := []rune(Caseless(typed))
	best, limit := "", max(1, (len(want)+1)/3)
	for name := range names {
		have := []rune(Caseless(name))
		if len(want) > longest || len(have) > len(want)+limit || len(have) < len(want)-limit {
			continue
		}
		if d := distance(want, have); d <= limit {
			best, limit = name, d-1
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + Quote(best) + "?"
}

// distance counts the insertions, deletions, changes and swaps that turn a into b.
func distance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range b {
			change := above[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// Squeeze is [Clean], and also makes one space of each line break or run of spaces.
func Squeeze(s string) string { return Clean(strings.Join(strings.Fields(s), " ")) }

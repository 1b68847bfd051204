package engine

import (
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func TestPlainLettersNeedNoCleaning(t *testing.T) {
	plain := 0
	for r := range rune(0x10000) {
		if letter := string(r); r != ' ' && !hasOddLetter()(letter) {
			if plain++; unicode.IsSpace(r) || !norm.NFC.IsNormalString(letter) || !norm.NFC.PropertiesString(letter).BoundaryBefore() {
				t.Errorf("%U can be trimmed, changed or combined", r)
			}
		}
	}
	if plain < 30_000 {
		t.Errorf("only %d letters are plain", plain)
	}
}

func TestTableNamesAreQuoted(t *testing.T) {
	d := Dialect{NameQuote: `"`}
	for name, want := range map[string]string{
		`sales`:            `"sales"`,
		`shop.Sales 2024`:  `"shop"."Sales 2024"`,
		`"a.b"."c""d"`:     `"a.b"."c""d"`,
		`t; DROP TABLE t"`: `"t; DROP TABLE t"`,
	} {
		if got := d.tableName(name); got != want {
			t.Errorf("%s is quoted as %s, want %s", name, got, want)
		}
	}
}

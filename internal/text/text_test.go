package text_test

import (
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/text"
)

func TestSuggest(t *testing.T) {
	names := slices.Values([]string{"where", "empty", "France", "Spain"})
	for typed, want := range map[string]string{"wehre": "where", "SPAIN": "Spain", "Frnce": "France", "Portugal": "", "": ""} {
		if want != "" {
			want = `; did you mean "` + want + `"?`
		}
		if got := text.Suggest(typed, names); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestSpellingsOfOneNameAgree(t *testing.T) {
	if a, b := text.Caseless(text.Clean(" Ko\u0308ln\u00a0")), text.Caseless("KÖLN"); a != b {
		t.Errorf("%q is not %q", a, b)
	}
}

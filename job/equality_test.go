package job

import (
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/query/join"
)

func TestParseEquality(t *testing.T) {
	for written, want := range map[string]join.Equality{
		"facts.shop = shops.id":      {Left: "facts.shop", Right: "shops.id"},
		" shop no=shops.Shop No ":    {Left: "shop no", Right: "shops.Shop No"},
		"facts.`a = b` = `t.x <= y`": {Left: "facts.a = b", Right: "t.x <= y"},
	} {
		if got, err := parseEquality(written); err != nil || got != want {
			t.Errorf("%s: got %q, %v", written, got, err)
		}
	}
	for _, written := range []string{"", "shop", "a =", "a == b", "a = b and c = d", "a <= b", "a != b", "`a = b", "a = `b"} {
		_, err := parseEquality(written)
		if err == nil || !strings.Contains(err.Error(), "is not one equality") {
			t.Errorf("%s: got %v", written, err)
		}
	}
}

func FuzzParseEquality(f *testing.F) {
	f.Add("facts.`a = b` = t.id")
	f.Fuzz(func(t *testing.T, written string) {
		e, err := parseEquality(written)
		if err != nil {
			return
		}
		if again, err := parseEquality("`" + e.Left + "` = `" + e.Right + "`"); err != nil || again != e {
			t.Errorf("%q gives %q, but quoted %q, %v", written, e, again, err)
		}
	})
}

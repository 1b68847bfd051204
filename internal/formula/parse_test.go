package formula_test

import (
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/internal/formula"
)

var canonical = map[string]string{
	"a+b*c":                       "a + b * c",
	"(a+b)*c":                     "(a + b) * c",
	"a-(b-c)":                     "a - (b - c)",
	"a - b - c":                   "a - b - c",
	"-a * -2":                     "-a * -2",
	"- -a":                        "--a",
	"+a":                          "a",
	"1.50e1 + .5":                 "15.0 + 0.5",
	"import - type":               "import - type",
	"größe * 売上 * कुल":            "größe * 売上 * कुल",
	"`Net amount` * `2019`":       "`Net amount` * `2019`",
	"clients.id":                  "clients.id",
	"clients.`Net amount`":        "`clients.Net amount`",
	"`a``b` + `and`":              "`a``b` + `and`",
	"OR + Not":                    "`OR` + `Not`",
	"a == 'it''s' AND b != 2":     "a = 'it''s' and b <> 2",
	"not a = 1 or b < 2 and c":    "not a = 1 or b < 2 and c",
	"not (a = 1 or b < 2)":        "not (a = 1 or b < 2)",
	"(not a) = b":                 "(not a) = b",
	"(a < b) = (c < d)":           "(a < b) = (c < d)",
	"ROUND(a)":                    "round(a, 0)",
	"round(a, -2)":                "round(a, -2)",
	"coalesce(a, b, c)":           "coalesce(a, coalesce(b, c))",
	"if(a>1,'x',split(k,',',2))":  "if(a > 1, 'x', split(k, ',', 2))",
	"concat(left(a,2), month(d))": "concat(left(a, 2), month(d))",
	"month + sum + if":            "month + sum + if",
}

func TestParsePrintsCanonically(t *testing.T) {
	for written, want := range canonical {
		node, err := formula.Parse(written)
		if err != nil {
			t.Errorf("%s: %v", written, err)
		} else if got := node.String(); got != want {
			t.Errorf("%s prints as %s, want %s", written, got, want)
		}
	}
}

func wantError(t *testing.T, err error, about, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%.60s: got error %v, want one with %q", about, err, words)
	}
}

func TestParseErrors(t *testing.T) {
	for written, words := range map[string]string{
		"":                 "ends too soon",
		"a +":              "ends too soon",
		"(a":               "ends too soon",
		"a + * b":          `unexpected "*" at character 5`,
		"größe netto":      `"netto" at character 7 of "größe netto"; put a name that has spaces or signs in`,
		"abs(Net amount)":  "backticks",
		`a = "x"`:          "single quotes",
		"a = 'x":           "never closed",
		"``":               "no name",
		"a < b < c":        "do not chain",
		"rond(a, 2)":       `did you mean "round"`,
		"if(a, b)":         "if(condition, then, otherwise)",
		"abs(a,)":          "abs(number)",
		"round(a, b)":      "whole number",
		"round(a, 1.5)":    "whole number",
		"split(a, ',', 0)": "from 1",
		"split(a, '', 1)":  "mark",
		"abs(a where b)":   "only an aggregate",
		"sum(a)":           "only in a measure",
		"1e99":             "38 digits",
		strings.Repeat("(", 101) + "a" + strings.Repeat(")", 101): "deeper than the limit of 100",
		strings.Repeat("(", 60000):                                "deeper than the limit of 100",
		strings.Repeat("-", 101) + "a":                            "deeper than the limit of 100",
		strings.Repeat("a+", 3000) + "a":                          "5000 parts",
		strings.Repeat("a+", 1<<20):                               "64 KiB",
	} {
		_, err := formula.Parse(written)
		wantError(t, err, written, words)
	}
}

func TestLimitsLeaveRoom(t *testing.T) {
	for _, written := range []string{strings.Repeat("(", 100) + "a" + strings.Repeat(")", 100), strings.Repeat("a+", 1000) + "a"} {
		if _, err := formula.Parse(written); err != nil {
			t.Error(err)
		}
	}
}

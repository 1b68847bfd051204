package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marrow-olap/marrow/internal/text"
	"github.com/marrow-olap/marrow/query/join"
)

// parseEquality reads a text such as "facts.shop = shops.id". Backticks quote a
// name that has an equals sign in it.
func parseEquality(written string) (join.Equality, error) {
	sides, quoted := []string{""}, false
	for part := range strings.SplitSeq(written, "`") {
		pieces := []string{part}
		if !quoted {
			pieces = strings.Split(part, "=")
		}
		sides[len(sides)-1] += pieces[0]
		sides = append(sides, pieces[1:]...)
		quoted = !quoted
	}
	if len(sides) == 2 && strings.Count(written, "`")%2 == 0 {
		e := join.Equality{Left: strings.TrimSpace(sides[0]), Right: strings.TrimSpace(sides[1])}
		if e.Left != "" && e.Right != "" && !isInequality(written) {
			return e, nil
		}
	}
	return join.Equality{}, fmt.Errorf("%s is not one equality of two columns; write it as facts.shop = shops.id, and several as a list", text.Quote(written))
}

func isInequality(written string) bool {
	return slices.ContainsFunc([]string{"<=", ">=", "!="}, func(sign string) bool {
		before, _, found := strings.Cut(written, sign)
		return found && strings.Count(before, "`")%2 == 0
	})
}

// parseAsOf reads "facts.day >= rates.day", or "rates.day <= facts.day".
func parseAsOf(written string) (join.AsOf, error) {
	for _, sign := range []string{">=", "<="} {
		e, err := parseEquality(strings.Replace(written, sign, "=", 1))
		switch {
		case err != nil || !strings.Contains(written, sign):
		case sign == ">=":
			return join.AsOf{Fact: e.Left, Row: e.Right}, nil
		default:
			return join.AsOf{Fact: e.Right, Row: e.Left}, nil
		}
	}
	return join.AsOf{}, fmt.Errorf("as_of takes two columns of dates, as in facts.day >= rates.day, not %s", text.Quote(written))
}

package implied

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var quarters = []string{"year", "quarter", "month"}

func TestPath(t *testing.T) {
	for _, c := range []struct {
		shape       Shape
		value, want string
	}{
		{Shape{}, " a ", "a"},
		{Shape{}, "", "(blank)"},
		{Shape{}, "grand TOTAL", "total of "},
		{Shape{Total: "All"}, "ALL", "total of "},
		{Shape{Total: "All", Case: Keep}, "ALL", "ALL"},
		{Shape{Levels: 2}, "Ohio,", "Ohio|Ohio > (blank)"},
		{Shape{Levels: 3}, "Ohio,Total,", "total of Ohio"},
		{Shape{Levels: 2}, "Total,Lake", ErrCrossTotal.Error()},
		{Shape{Separator: ":"}, "Costs : Travel:Air", "Costs|Costs:Travel|Costs:Travel:Air"},
		{Shape{Separator: ":"}, strings.Repeat("a:", 5000), "the hierarchy is deeper than the limit of 1,000 levels"},
		{Shape{Prefixes: []int{2, 3}}, "éa", "éa"},
		{Shape{Prefixes: []int{1, 3}}, "éab1", "é|éab|éab1"},
		{Shape{Prefixes: []int{2}, Pad: 4}, "111", "01|0111"},
		{Shape{Calendar: quarters}, "2024-12-31", "2024|2024-Q4|2024-12"},
		{Shape{Calendar: quarters, YearStarts: 4}, "2000-03-31", "1999/00|1999/00-Q4|2000-03"},
		{Shape{Calendar: []string{"day", "month"}}, "2024-03", "2024-03"},
		{Shape{Calendar: []string{"year", "day"}}, "2024-03", `"2024-03" names no day; add month to the calendar`},
		{Shape{Calendar: quarters}, "2023-02-29", `"2023-02-29" is not a date such as 2024-03-31 or 2024-03`},
	} {
		path, isTotal, err := c.shape.Path(strings.Split(c.value, ","))
		got := strings.Join(path, "|")
		if err != nil {
			got = err.Error()
		} else if isTotal {
			got = "total of " + got
		}
		if got != c.want {
			t.Errorf("%+v, %.30q: got %s, want %s", c.shape, c.value, got, c.want)
		}
	}
}

func TestSeal(t *testing.T) {
	for _, c := range []struct {
		shape        Shape
		values, want string
		blame        int
	}{
		{Shape{}, "10||9|-2.5|09|0|-10", "Total|-10|-2.5|0|09|9|10|(blank)", -1},
		{Shape{}, "10000000000000000001|9999999999999999999", "Total|9999999999999999999|10000000000000000001", -1},
		{Shape{Total: "All"}, "10|9|a long name 2|a long name 1|B", "All|10|9|B|a long name 1|a long name 2", -1},
		{Shape{Levels: 2}, "a,10|a,9|b,10|b,9|b,x", "Total|a|a > 9|a > 10|b|b > 10|b > 9|b > x", -1},
		{Shape{Separator: ":", Case: Fold}, "web:b|Web:a|web:A", "Total|Web|Web:A|Web:b", -1},
		{Shape{Case: Keep}, "web|Web", "Total|Web|web", -1},
		{Shape{Prefixes: []int{2}}, "11|1101|A", "Total|11|1101|A", -1},
		{Shape{Prefixes: []int{2}, Ragged: true}, "111|1101", "Total|11|111|1101", -1},
		{Shape{Prefixes: []int{2}}, "111|112|1101", "pad: 4", 2},
		{Shape{}, "web|shop|Web", "case: fold", 2},
		{Shape{Levels: 2}, "a > b,c|a,b", "would lie under both", 1},
		{Shape{Prefixes: []int{5}}, "Totally", "name of the root", 0},
	} {
		var paths [][]string
		for value := range strings.SplitSeq(c.values, "|") {
			path, _, _ := c.shape.Path(strings.Split(value, ","))
			paths = append(paths, path)
		}
		g, codes, err := c.shape.Seal("d", paths)
		if err != nil || c.blame >= 0 {
			if fault, ok := errors.AsType[*PathError](err); !ok || fault.Index != c.blame || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %#v: %v; want path %d and %s", c.values, fault, err, c.blame, c.want)
			}
			continue
		}
		if got := strings.Join(slices.Collect(g.IDs()), "|"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.values, got, c.want)
		}
		for i, path := range paths {
			if !strings.EqualFold(g.ID(codes[i]), path[len(path)-1]) {
				t.Errorf("%v has the code of %s", path, g.ID(codes[i]))
			}
		}
	}
}

func TestManyMembersSortLikeAPlainSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	numbers, texts := map[string]bool{}, map[string]bool{}
	for range 3000 {
		numbers[strconv.FormatFloat(r.NormFloat64()*1000, 'f', r.IntN(3), 64)] = true
		texts[strings.Repeat("é", r.IntN(3)*r.IntN(90))+"x"+strconv.FormatInt(r.Int64N(500), 3)+strings.Repeat("\x00", r.IntN(2))] = true
	}
	byValue := func(a, b string) int {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return cmp.Or(cmp.Compare(x, y), strings.Compare(a, b))
	}
	for _, want := range [][]string{slices.SortedFunc(maps.Keys(numbers), byValue), slices.Sorted(maps.Keys(texts))} {
		var paths [][]string
		for _, i := range r.Perm(len(want)) {
			paths = append(paths, []string{want[i]})
		}
		g, _, err := Shape{}.Seal("d", paths)
		if err != nil || !slices.Equal(slices.Collect(g.IDs())[1:], want) {
			t.Errorf("members such as %q are out of order: %v", want[0], err)
		}
	}
}

func TestValidate(t *testing.T) {
	for want, shape := range map[string]Shape{
		"only one":             {Levels: 2, Separator: ":"},
		"need prefixes":        {Pad: 4},
		"rise":                 {Prefixes: []int{3, 2}},
		`did you mean "month"`: {Calendar: []string{"months"}},
		"twice":                {Calendar: []string{"day", "day"}},
		"needs a calendar":     {YearStarts: 4},
		"1 to 12":              {Calendar: quarters, YearStarts: 13},
		"fold or keep":         {Case: "upper"},
	} {
		if err := shape.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", shape, err, want)
		}
	}
}

func BenchmarkSealAMillion(b *testing.B) {
	for _, prefix := range []string{"", "Client "} {
		paths := make([][]string, 1_000_000)
		for i, n := range rand.New(rand.NewPCG(1, 1)).Perm(len(paths)) {
			paths[i] = []string{prefix + strconv.Itoa(n)}
		}
		b.Run("prefix="+prefix, func(b *testing.B) {
			for b.Loop() {
				if _, _, err := (Shape{}).Seal("d", paths); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

package factory_test

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/skeleton"
)

func itself[T any](row T) T { return row }

func show(f *frame.Frame, err error) {
	if err != nil {
		fmt.Println(err)
		return
	}
	for b := range f.All() {
		fmt.Print(strings.Repeat("  ", b.Depth()), b.Label())
		for _, weight := range b.Parents() {
			if weight != decimal.New(1, 0) {
				fmt.Print(" × ", weight)
			}
		}
		fmt.Println()
	}
}

func ExampleFromParents() {
	type place struct{ code, in, name string }
	places := []place{{"EU", "World", "Europe"}, {"FR", "EU", "France"}, {"JP", "World", "Japan"}}
	show(factory.FromParents("geo", places, func(p place) factory.Link {
		return factory.Link{ID: p.code, Parent: p.in, Label: p.name}
	}))
	// Output:
	// World
	//   Europe
	//     France
	//   Japan
}

func ExampleFromChildLinks() {
	type stake struct {
		owner, firm string
		percent     int64
	}
	stakes := []stake{{"Holding", "Mills", 60}, {"Mills", "Bakery", 100}}
	show(factory.FromChildLinks("firm", stakes, func(s stake) factory.ChildLink {
		return factory.ChildLink{ID: s.owner, Child: s.firm, Weight: new(decimal.New(s.percent, 2))}
	}))
	// Output:
	// Holding
	//   Mills × 0.6
	//     Bakery
}

func ExampleFromChildren() {
	teams := [][]string{{"Firm", "Sales", "Works"}, {"Works", "Day shift", "Night shift"}}
	show(factory.FromChildren("team", teams, func(t []string) factory.Family {
		return factory.Family{ID: t[0], Children: t[1:]}
	}))
	// Output:
	// Firm
	//   Sales
	//   Works
	//     Day shift
	//     Night shift
}

func ExampleFromLevels() {
	type city struct{ area, country, name string }
	cities := []city{{"Europe", "France", "Lyon"}, {"Europe", "Monaco", "Monaco"}, {"Asia", "", "Osaka"}}
	show(factory.FromLevels("geo", cities, func(c city) []string { return []string{c.area, c.country, c.name} }, factory.Total("World")))
	// Output:
	// World
	//   Europe
	//     France
	//       Lyon
	//     Monaco
	//   Asia
	//     Osaka
}

func ExampleFromPrefixes() {
	codes := []string{"1101", "111"}
	show(factory.FromPrefixes("sector", codes, itself, []int{2}))
	show(factory.FromPrefixes("sector", codes, itself, []int{2}, factory.Pad(4)))
	// Output:
	// sector: rows[1]: the codes "1101" and "111" differ in length, so leading zeros may be lost; pass factory.Pad(4) to restore them, or factory.Ragged()
	// Total
	//   01
	//     0111
	//   11
	//     1101
}

func ExampleFromDates() {
	dates := []time.Time{time.Date(2024, 3, 31, 0, 0, 0, 0, time.UTC), time.Date(2024, 4, 1, 0, 0, 0, 0, time.UTC)}
	period, err := factory.FromDates("period", dates, itself, []factory.Period{factory.Year, factory.Month}, factory.YearStarts(time.April))
	show(period, err)
	fmt.Println(period.Find("2024-04-15"))
	// Output:
	// Total
	//   2023/24
	//     2024-03
	//   2024/25
	//     2024-04
	// 2024-04 <nil>
}

func ExampleFacts_badRows() {
	channel, err := factory.FromLabels("channel", []string{"shop", "web"}, itself)
	if err != nil {
		log.Fatal(err)
	}
	space, err := skeleton.NewSpace(channel)
	if err != nil {
		log.Fatal(err)
	}
	visits := []string{"web", "shpo", "shop", "phone"}
	good, err := factory.Facts(space, visits, func(v string) ([]string, int) { return []string{v}, 1 }).Collect()
	fmt.Println(good)
	fmt.Println(err)
	// Output:
	// [{web 1} {shop 1}]
	// rows[1]: channel has no member "shpo"; did you mean "shop"?
	// rows[3]: channel has no member "phone"
}

func errorOf(_ *frame.Frame, err error) error { return err }

func TestErrorsNameTheRowAndTheOption(t *testing.T) {
	half := new(decimal.New(5, 1))
	parents := func(links ...factory.Link) error { return errorOf(factory.FromParents("d", links, itself)) }
	children := func(families ...factory.Family) error { return errorOf(factory.FromChildren("d", families, itself)) }
	for _, c := range []struct {
		err  error
		row  int
		want string
	}{
		{parents(factory.Link{ID: "T"}, factory.Link{ID: "a", Parent: "U"}), 1, "pass factory.ManyRoots()"},
		{parents(factory.Link{ID: "a", Parent: "T"}, factory.Link{ID: "x", Parent: "a"}, factory.Link{ID: "x", Parent: "T", Weight: half}), 2, "factory.OverlapSum() to add all paths, or factory.OverlapOnce()"},
		{parents(), -1, "no members"},
		{children(factory.Family{ID: "T", Children: []string{"a"}}, factory.Family{ID: "a", Children: []string{"b", "T"}}), 1, "cycle"},
		{children(factory.Family{ID: "T", Children: []string{"Eurpoe"}}, factory.Family{ID: "Europe"}), -1, `nor "Europe" is listed`},
		{children(factory.Family{ID: "T", Weights: []decimal.Decimal{*half}}), 0, "0 children, but 1 weights"},
		{errorOf(factory.FromLevels("d", [][]string{{"Ohio", "Lake"}, {"Indiana", "Lake"}}, itself)), 1, `both "Ohio" and "Indiana"`},
		{errorOf(factory.FromLevels("d", [][]string{{"Ohio", "Lake"}, {"Ohio", "Total"}}, itself)), 1, `"Total" is the name of the root`},
		{errorOf(factory.FromLabels("d", []string{"web", "web", "Web"}, itself)), 2, "factory.FoldCase() to merge them, or factory.KeepCase()"},
		{errorOf(factory.FromLabels("d", []string{"web", "TOTAL"}, itself)), 1, "count twice"},
		{errorOf(factory.FromLabels("d", []string{"web"}, itself, factory.ManyRoots())), -1, "ManyRoots does not apply"},
		{errorOf(factory.FromLabels("d", []string{"web"}, itself, factory.Option{})), -1, "does not apply"},
		{errorOf(factory.FromLabels("d", []string{"web"}, itself, factory.YearStarts(4))), -1, "factory.YearStarts needs a calendar"},
		{errorOf(factory.FromPrefixes("d", []string{"Totally"}, itself, []int{5})), 0, "with factory.Total"},
		{errorOf(factory.FromPaths("d", []string{"a"}, itself, "")), -1, "separator"},
		{errorOf(factory.FromLabels("d", []string{"web"}, itself, factory.Pad(4))), -1, "factory.Pad and factory.Ragged need factory.FromPrefixes"},
		{errorOf(factory.FromDates("d", []time.Time{{}}, itself, []factory.Period{factory.Year}, factory.YearStarts(13))), -1, "factory.YearStarts must be a month"},
	} {
		row := -1
		if bad, ok := errors.AsType[*factory.RowError](c.err); ok {
			row = bad.Index
		}
		if c.err == nil || row != c.row || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v; want row %d and %s", c.err, c.row, c.want)
		}
	}
}

func TestEveryValueFindsTheBoneThatItMade(t *testing.T) {
	values := map[string]string{"": "(blank)", "a : b": "A:b", "A:": "A:(blank)", "a:c": "A:c"}
	f, err := factory.FromPaths("d", slices.Collect(maps.Keys(values)), itself, ":", factory.FoldCase())
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range values {
		if got, err := f.Find(value); got.ID() != want {
			t.Errorf("%q finds %q, %v; want %q", value, got, err, want)
		}
	}
}

func TestRaggedKeepsCodesAsTheyAre(t *testing.T) {
	f, err := factory.FromPrefixes("d", []string{"1101", "111"}, itself, []int{2}, factory.Ragged())
	if got := fmt.Sprint(slices.Collect(f.All())); got != "[Total 11 111 1101]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAPaddedCodeIsNotTakenForAPrefix(t *testing.T) {
	f, err := factory.FromPrefixes("d", []string{"1101", "11"}, itself, []int{2}, factory.Pad(4))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := f.Find("11"); got.ID() != "0011" {
		t.Errorf("the value finds %q, %v", got, err)
	}
	if got, err := f.ByID("11"); got.ID() != "11" {
		t.Errorf("the id finds %q, %v", got, err)
	}
}

func TestMessagesQuoteMembersAsTheyAre(t *testing.T) {
	for _, name := range []string{"year_starts", "say roots: many", "or case: keep", "say pad: 4", "100%v"} {
		for _, err := range []error{
			errorOf(factory.FromParents("d", []factory.Link{{ID: "T"}, {ID: "a", Parent: name}}, itself)),
			errorOf(factory.FromParents("d", []factory.Link{{ID: name, Label: "a"}, {ID: name, Label: "b"}}, itself)),
			errorOf(factory.FromLabels("d", []string{name, strings.ToUpper(name)}, itself)),
		} {
			if err == nil || !strings.Contains(err.Error(), `"`+name+`"`) {
				t.Errorf("%q: got %v", name, err)
			}
		}
	}
}

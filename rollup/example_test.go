package rollup_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

// A posting is an amount on an account, in a town.
type posting struct {
	account, town string
	euros         int
}

var postings = []posting{{"Sales", "Lyon", 900}, {"Sales", "Paris", 400}, {"Rent", "Paris", 300}, {"Sales", "Paris", 100}}

// books has a profit that is sales less rent, in two towns.
func books() (*skeleton.Space, skeleton.Stream[int]) {
	account := frameOf("account", []factory.Link{
		{ID: "Sales", Parent: "Profit"},
		{ID: "Rent", Parent: "Profit", Weight: new(decimal.New(-1, 0))},
	})
	town := frameOf("town", []factory.Link{{ID: "Lyon", Parent: "France"}, {ID: "Paris", Parent: "France"}})
	space := must(skeleton.NewSpace(account, town))
	return space, factory.Facts(space, postings, func(p posting) ([]string, int) { return []string{p.account, p.town}, p.euros })
}

func Example() {
	accounts := []factory.Link{
		{ID: "Sales", Parent: "Profit"},
		{ID: "Rent", Parent: "Profit", Weight: new(decimal.New(-1, 0))},
	}
	postings := []posting{{"Sales", "Lyon", 900}, {"Sales", "Paris", 500}, {"Rent", "Paris", 300}}

	account, err := factory.FromParents("account", accounts, func(l factory.Link) factory.Link { return l })
	if err != nil {
		log.Fatal(err)
	}
	town, err := factory.FromLabels("town", postings, func(p posting) string { return p.town })
	if err != nil {
		log.Fatal(err)
	}
	space, err := skeleton.NewSpace(account, town)
	if err != nil {
		log.Fatal(err)
	}
	facts := factory.Facts(space, postings, func(p posting) ([]string, int) { return []string{p.account, p.town}, p.euros })
	totals, err := rollup.Run(context.Background(), facts, rollup.Sum[int](), rollup.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for key, euros := range totals.All() {
		fmt.Println(key, euros)
	}
	// Output:
	// Profit|Total 1100
	// Profit|Lyon 900
	// Profit|Paris 200
	// Sales|Total 1400
	// Sales|Lyon 900
	// Sales|Paris 500
	// Rent|Total 300
	// Rent|Paris 300
}

func ExampleRun_targets() {
	space, facts := books()
	wanted := []skeleton.Skeleton{must(space.Find("Profit", "Paris")), must(space.Find("Rent", "Lyon"))}
	totals := must(rollup.Run(context.Background(), facts, rollup.Sum[int](), rollup.Options{Targets: wanted}))
	for _, key := range wanted {
		euros, err := totals.Get(key)
		fmt.Println(key, euros, errors.Is(err, rollup.ErrNoFacts))
	}
	// Output:
	// Profit|Paris 200 false
	// Rent|Lyon 0 true
}

func ExampleStream() {
	_, facts := books()
	for cell, err := range rollup.Stream(context.Background(), facts, rollup.Sum[int](), rollup.Options{}) {
		if err != nil {
			log.Fatal(err)
		}
		if cell.Value < 500 {
			fmt.Println("the first small cell:", cell.Key, cell.Value)
			break
		}
	}
	// Output: the first small cell: Profit|Paris 200
}

func ExampleMerge() {
	type span struct{ least, most int }
	space, _ := books()
	facts := factory.Facts(space, postings, func(p posting) ([]string, span) {
		return []string{p.account, p.town}, span{p.euros, p.euros}
	})
	widen := rollup.Merge(func(a, b span) span { return span{min(a.least, b.least), max(a.most, b.most)} })
	spans := must(rollup.Run(context.Background(), facts, widen.IgnoreWeights(), rollup.Options{}))
	fmt.Println(spans.Get(must(space.Find("Sales", "France"))))
	// Output: {100 900} <nil>
}

func ExampleAggregator_Weigh() {
	type ledger struct{ euros, postings float64 }
	space, _ := books()
	facts := factory.Facts(space, postings, func(p posting) ([]string, ledger) {
		return []string{p.account, p.town}, ledger{float64(p.euros), 1}
	})
	add := rollup.Merge(func(a, b ledger) ledger { return ledger{a.euros + b.euros, a.postings + b.postings} })
	signed := add.Weigh(func(l ledger, weight decimal.Decimal) ledger { return ledger{l.euros * weight.Float64(), l.postings} })
	ledgers := must(rollup.Run(context.Background(), facts, signed, rollup.Options{}))
	fmt.Println(ledgers.Get(must(space.Find("Profit", "France"))))
	// Output: {1100 4} <nil>
}

func ExampleGroup() {
	space, facts := books()
	median := rollup.Group(func(euros []int, _ []decimal.Decimal) float64 {
		slices.Sort(euros)
		return float64(euros[(len(euros)-1)/2]+euros[len(euros)/2]) / 2
	})
	medians := must(rollup.Run(context.Background(), facts, median, rollup.Options{}))
	fmt.Println(medians.Get(must(space.Find("Sales", "Paris"))))
	// Output: 250 <nil>
}

func ExampleDetail() {
	space, facts := books()
	detail := must(rollup.Run(context.Background(), facts, rollup.Detail(rollup.Sum[int](), "account"), rollup.Options{}))
	for _, component := range must(detail.Get(must(space.Find("Profit", "France")))) {
		fmt.Println(component.Key, component.Value, "×", component.Weight)
	}
	// Output:
	// Sales 1400 × 1
	// Rent 300 × -1
}

func ExampleLive() {
	space, facts := books()
	cube := must(rollup.NewLive(space, rollup.Sum[int]()))
	for _, fact := range must(facts.Collect()) {
		if err := cube.Add(fact.Key, fact.Value); err != nil {
			log.Fatal(err)
		}
	}
	before := cube.Snapshot()
	if err := cube.Add(must(space.Find("Rent", "Lyon")), 250); err != nil {
		log.Fatal(err)
	}
	for cell, err := range before.Range(must(space.Find("Profit", "Lyon")), must(space.Find("Profit", "Paris"))) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(cell.Key, "was", cell.Value, "and is", must(cube.Get(cell.Key)))
	}
	// Output:
	// Profit|Lyon was 900 and is 650
	// Profit|Paris was 200 and is 200
}

func ExampleMergeInPlace() {
	space, _ := books()
	type set = map[string]bool
	facts := factory.Facts(space, postings, func(p posting) ([]string, set) { return []string{p.account, p.town}, set{p.town: true} })
	union := rollup.MergeInPlace(maps.Clone, func(into, value set) set {
		maps.Copy(into, value)
		return into
	})
	towns := must(rollup.Run(context.Background(), facts, union.IgnoreWeights(), rollup.Options{}))
	fmt.Println(towns.Get(must(space.Find("Profit", "France"))))
	// Output: map[Lyon:true Paris:true] <nil>
}

func ExampleMax() {
	space, facts := books()
	largest := must(rollup.Run(context.Background(), facts, rollup.Max[int](), rollup.Options{}))
	fmt.Println(largest.Get(must(space.Find("Profit", "Paris"))))
	// Output: 400 <nil>
}

package rollup_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

// profit has Revenue of 100, and Cost of 50 at some weight.
func profit(weight int64) (*skeleton.Space, skeleton.Stream[int]) {
	links := []factory.Link{{ID: "Revenue", Parent: "Profit"}, {ID: "Cost", Parent: "Profit", Weight: new(decimal.New(weight, 0))}}
	space := must(skeleton.NewSpace(must(factory.FromParents("account", links, func(l factory.Link) factory.Link { return l }))))
	return space, skeleton.Values([]skeleton.Keyed[int]{{Key: must(space.Find("Revenue")), Value: 100}, {Key: must(space.Find("Cost")), Value: 50}})
}

func plus(a, b int) int                       { return a + b }
func times(n int, weight decimal.Decimal) int { return n * int(weight.Float64()) }

func TestAMergeMustBeToldAboutWeights(t *testing.T) {
	space, facts := profit(-1)
	inPlace := rollup.MergeInPlace(func(n int) int { return n }, plus)
	for _, merge := range []rollup.Aggregator[int, int]{rollup.Merge(plus), inPlace, rollup.WeightedMerge(plus, nil)} {
		for name, err := range map[string]error{
			"Run":     errorOf(rollup.Run(t.Context(), facts, merge, rollup.Options{})),
			"Stream":  errorOf(rollup.Stream(t.Context(), facts, merge, rollup.Options{}).Collect()),
			"NewLive": errorOf(rollup.NewLive(space, merge)),
		} {
			if err == nil || !strings.Contains(err.Error(), "dimension account has weights") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestDetailListsWeightsWhateverTheMergeIsTold(t *testing.T) {
	space, facts := profit(-1)
	merge := rollup.Merge(plus)
	for i, merge := range []rollup.Aggregator[int, int]{merge, merge.Weigh(times), merge.IgnoreWeights()} {
		var got []string
		for _, c := range must(must(rollup.Run(t.Context(), facts, rollup.Detail(merge), rollup.Options{})).Get(must(space.Find("Profit")))) {
			got = append(got, fmt.Sprint(c.Value, " at ", c.Weight))
		}
		if want := []string{"50 at -1", "100 at 1"}; !slices.Equal(got, want) {
			t.Errorf("case %d: got %q, want %q", i, got, want)
		}
	}
}

func TestAMergeDoesAsItIsTold(t *testing.T) {
	merge := rollup.Merge(plus)
	for i, c := range []struct {
		weight int64
		merge  rollup.Aggregator[int, int]
		want   int
	}{{-1, merge.Weigh(times), 50}, {-1, merge.IgnoreWeights(), 150}, {0, merge, 100}, {0, merge.IgnoreWeights(), 100}, {1, merge, 150}} {
		space, facts := profit(c.weight)
		root, live := must(space.Find("Profit")), must(rollup.NewLive(space, c.merge))
		for _, fact := range must(facts.Collect()) {
			if err := live.Add(fact.Key, fact.Value); err != nil {
				t.Fatal(err)
			}
		}
		got := must(must(rollup.Run(t.Context(), facts, c.merge, rollup.Options{})).Get(root))
		if now := must(live.Get(root)); got != c.want || now != c.want {
			t.Errorf("case %d: got %d, and %d live; want %d", i, got, now, c.want)
		}
	}
}

func TestOnlyAMergeTakesARuleForWeights(t *testing.T) {
	_, facts := profit(-1)
	for i, aggregator := range []rollup.Aggregator[int, int]{
		rollup.Sum[int]().IgnoreWeights(), rollup.Max[int]().Weigh(times), rollup.Merge(plus).Weigh(times).IgnoreWeights(),
	} {
		if _, err := rollup.Run(t.Context(), facts, aggregator, rollup.Options{}); err == nil || !strings.Contains(err.Error(), "already") {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

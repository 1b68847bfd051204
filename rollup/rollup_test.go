package rollup_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

func frameOf(name string, links []factory.Link, options ...factory.Option) *frame.Frame {
	return must(factory.FromParents(name, links, func(l factory.Link) factory.Link { return l }, options...))
}

// copies is a space of one hierarchy, so many times: the leaves 0, 1, … under all.
func copies(dimensions, leaves int) *skeleton.Space {
	var links []factory.Link
	for leaf := range leaves {
		links = append(links, factory.Link{ID: fmt.Sprint(leaf), Parent: "all"})
	}
	var frames []*frame.Frame
	for d := range dimensions {
		frames = append(frames, frameOf(fmt.Sprint("d", d), links))
	}
	return must(skeleton.NewSpace(frames...))
}

func at[T any](key skeleton.Skeleton, values ...T) skeleton.Stream[T] {
	var facts []skeleton.Keyed[T]
	for _, value := range values {
		facts = append(facts, skeleton.Keyed[T]{Key: key, Value: value})
	}
	return skeleton.Values(facts)
}

func firstLeaf(space *skeleton.Space) skeleton.Skeleton {
	return must(space.Find(slices.Repeat([]string{"0"}, space.Len())...))
}

func total[T any](t *testing.T, aggregator rollup.Aggregator[T, T], values ...T) string {
	key := firstLeaf(copies(1, 1))
	result, err := rollup.Run(t.Context(), at(key, values...), aggregator, rollup.Options{})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(must(result.Get(key.Root())))
}

func TestSumsAreExactOrRefused(t *testing.T) {
	huge := must(decimal.Parse("9e37"))
	for _, c := range [][2]string{
		{total(t, rollup.Sum[int64](), math.MaxInt64, 1, -2), "9223372036854775806"},
		{total(t, rollup.Sum[int64](), math.MinInt64), "-9223372036854775808"},
		{total(t, rollup.Sum[int64](), math.MaxInt64, 1), "overflows int64: it is 9223372036854775808"},
		{total(t, rollup.Sum[int8](), -100, -28), "-128"},
		{total(t, rollup.Sum[int8](), -100, -29), "overflows int8"},
		{total(t, rollup.Sum[uint8](), 200, 56), "overflows uint8"},
		{total(t, rollup.Sum[uint64](), math.MaxUint64-1, 1), "18446744073709551615"},
		{total(t, rollup.Sum[uint64](), math.MaxUint64, 1), "overflows uint64"},
		{total(t, rollup.Sum[float64](), 1e100, 7, -1e100), "7"},
		{total(t, rollup.Sum[float32](), 3e38, 3e38), "overflows float32"},
		{total(t, rollup.Sum[float64](), math.NaN()), "NaN cannot be added"},
		{total(t, rollup.SumDecimal(), decimal.New(10, 2), decimal.New(2, 1)), "0.3"},
		{total(t, rollup.SumDecimal(), huge, huge), "overflows 38 digits"},
	} {
		if got, want := c[0], c[1]; got != want && (!strings.Contains(want, " ") || !strings.Contains(got, want)) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestMisuseIsAnError(t *testing.T) {
	space, sum := copies(2, 2), rollup.Sum[int]()
	key, foreign, shorter := firstLeaf(space), firstLeaf(copies(2, 2)), firstLeaf(copies(1, 2))
	run := func(facts skeleton.Stream[int], aggregator rollup.Aggregator[int, int], options rollup.Options) error {
		return errorOf(rollup.Run(t.Context(), facts, aggregator, options))
	}
	count := rollup.Group(func(values []int, _ []decimal.Decimal) int { return len(values) })
	targeted := must(rollup.Run(t.Context(), at(key, 1), sum, rollup.Options{Targets: []skeleton.Skeleton{key, must(space.Find("1", "1"))}}))
	live := must(rollup.NewLive(space, sum))
	halved := must(skeleton.NewSpace(frameOf("d", []factory.Link{{ID: "0", Parent: "all", Weight: new(decimal.New(5, 1))}})))
	wide := copies(25, 1)
	for _, c := range []struct {
		err  error
		want string
	}{
		{run(skeleton.Values([]skeleton.Keyed[int]{{Key: key}, {Key: shorter}}), sum, rollup.Options{}), "the space (d0), not (d0, d1)"},
		{run(at(key, 1), sum, rollup.Options{Targets: []skeleton.Skeleton{foreign}}), "build each frame once"},
		{run(at(key, 1), sum, rollup.Options{Targets: []skeleton.Skeleton{key, {}}}), "targets[1]: the zero Skeleton"},
		{run(at(skeleton.Skeleton{}, 1), sum, rollup.Options{}), "the zero Skeleton"},
		{run(nil, sum, rollup.Options{}), "is nil"},
		{run(at(key, 1), rollup.Aggregator[int, int]{}, rollup.Options{}), "aggregator is empty"},
		{run(at(key, 1), rollup.Merge[int](nil), rollup.Options{}), "nil function"},
		{run(at(key, 1), sum, rollup.Options{Strategy: "pull"}), "no strategy"},
		{run(at(key, 1), sum, rollup.Options{MaxCells: 3}), "limit of 3 cells"},
		{run(at(firstLeaf(halved), 1), sum, rollup.Options{}), "0.5, which is no int"},
		{errorOf(rollup.Run(t.Context(), at(key, 1), rollup.Detail(sum, "d3"), rollup.Options{})), `no dimension "d3"`},
		{errorOf(rollup.Run(t.Context(), at(key, 1), rollup.Detail(count), rollup.Options{})), "that merges"},
		{errorOf(targeted.Get(foreign)), "other frames"},
		{errorOf(targeted.Get(key.Root())), "not among the targets"},
		{errorOf(targeted.Get(must(space.Find("1", "1")))), "1|1 has no facts"},
		{errorOf(rollup.NewLive(space, count)), "that merges"},
		{errorOf(rollup.NewLive(nil, sum)), "needs a space"},
		{live.Add(foreign, 1), "other frames"},
		{must(rollup.NewLive(wide, sum)).Add(firstLeaf(wide), 1), "more than the limit"},
		{errorOf(live.Get(key)), "has no facts"},
		{errorOf(live.Snapshot().Get(shorter)), "the space (d0)"},
		{errorOf(live.Snapshot().Range(key, foreign).Collect()), "other frames"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want %s", c.err, c.want)
		}
	}
}

func TestAFactWithARepeatedLabelCountsOnceAbove(t *testing.T) {
	space := must(skeleton.NewSpace(frameOf("geo", []factory.Link{
		{ID: "s1", Parent: "US", Label: "Springfield"}, {ID: "s2", Parent: "US", Label: "Springfield"},
	}, factory.AmbiguousAll())))
	either := must(space.Find("Springfield"))
	live := must(rollup.NewLive(space, rollup.Sum[int]()))
	if err := live.Add(either, 4); err != nil {
		t.Fatal(err)
	}
	streams := []skeleton.Stream[int]{live.Snapshot().All()}
	for _, strategy := range strategies {
		streams = append(streams, rollup.Stream(t.Context(), at(either, 4), rollup.Sum[int](), rollup.Options{Strategy: strategy}))
	}
	for _, cells := range streams {
		if got := fmt.Sprint(must(cells.Collect())); got != "[{US 4} {s1 4} {s2 4}]" {
			t.Errorf("got %s", got)
		}
	}
	if _, err := live.Get(either); err == nil || errors.Is(err, rollup.ErrNoFacts) {
		t.Errorf("the label as a cell gives %v", err)
	}
}

func TestKeysWiderThanAWord(t *testing.T) {
	space := copies(12, 500)
	key := must(space.Find(slices.Repeat([]string{"499"}, 12)...))
	live := must(rollup.NewLive(space, rollup.Sum[int]()))
	if err := live.Add(key, 3); err != nil {
		t.Fatal(err)
	}
	want := append(slices.Collect(key.Ancestors()), key)
	for _, cells := range []skeleton.Stream[int]{live.Snapshot().All(), rollup.Stream(t.Context(), at(key, 3), rollup.Sum[int](), rollup.Options{})} {
		got := must(cells.Collect())
		if len(got) != 1<<12 || !slices.EqualFunc(got, want, func(cell skeleton.Keyed[int], key skeleton.Skeleton) bool { return cell.Key == key && cell.Value == 3 }) {
			t.Errorf("got %d cells, from %v", len(got), got[0])
		}
	}
}

// A bubble fails if any goroutine outlives it, and a billion cells would outlast the test.
func TestLeavingAStreamStopsTheWork(t *testing.T) {
	cells := func(ctx context.Context) skeleton.Stream[int] {
		return rollup.Stream(ctx, at(firstLeaf(copies(30, 1)), 1), rollup.Sum[int](), rollup.Options{})
	}
	synctest.Test(t, func(t *testing.T) {
		for cell, err := range cells(context.WithoutCancel(t.Context())) {
			if err != nil || cell.Key != cell.Key.Root() {
				t.Errorf("the first cell is %v, %v", cell, err)
			}
			break
		}
	})
	synctest.Test(t, func(t *testing.T) {
		defer func() {
			if got := recover(); got != "leave" {
				t.Errorf("recovered %v", got)
			}
		}()
		for _, err := range cells(context.WithoutCancel(t.Context())) {
			if err == nil {
				panic("leave")
			}
		}
	})
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var errs []error
		for _, err := range cells(ctx) {
			errs = append(errs, err)
			cancel()
		}
		if len(errs) != 2 || !errors.Is(errs[1], context.Canceled) {
			t.Errorf("got %v", errs)
		}
	})
}

func TestCancellingStopsEndlessFacts(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	fact := skeleton.Keyed[int]{Key: firstLeaf(copies(1, 1))}
	endless := func(yield func(skeleton.Keyed[int], error) bool) {
		for yield(fact, nil) {
			cancel()
		}
	}
	if _, err := rollup.Run(ctx, endless, rollup.Sum[int](), rollup.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

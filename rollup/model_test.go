package rollup_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/testkit/graphtest"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

var strategies = []rollup.Strategy{rollup.Auto, rollup.Prune, rollup.Sweep, rollup.Push}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world is random hierarchies and facts, and what lies in each cell by the path model.
type world struct {
	space   *skeleton.Space
	facts   []skeleton.Keyed[int64]
	targets []skeleton.Skeleton
	cells   map[skeleton.Skeleton][]share
}

// A share is a fact and its weight in a cell.
type share struct {
	skeleton.Keyed[int64]
	weight *big.Rat
}

func newWorld(r *rand.Rand, dimensions, members, facts int) *world {
	var frames []*frame.Frame
	var weights []map[[2]string]*big.Rat
	for d := range dimensions {
		h := graphtest.Valid(r, members)
		options := map[graph.Overlap][]factory.Option{graph.OverlapSum: {factory.OverlapSum()}, graph.OverlapOnce: {factory.OverlapOnce()}}
		link := func(l graph.Link) factory.Link {
			return factory.Link{ID: l.ID, Parent: l.Parent, Label: l.Label, Weight: l.Weight}
		}
		frames = append(frames, must(factory.FromParents(fmt.Sprint("d", d), h.Links, link, options[h.Overlap]...)))
		weights = append(weights, map[[2]string]*big.Rat{})
		for _, member := range h.IDs {
			for _, ancestor := range h.IDs {
				weights[d][[2]string{member, ancestor}] = h.Weight(member, ancestor)
			}
		}
	}
	w := &world{space: must(skeleton.NewSpace(frames...)), cells: map[skeleton.Skeleton][]share{}}
	anyCell := func() skeleton.Skeleton {
		var ids []string
		for _, f := range frames {
			ids = append(ids, f.At(r.IntN(f.Len())).ID())
		}
		return must(w.space.Find(ids...))
	}
	for range r.IntN(facts) {
		fact := skeleton.Keyed[int64]{Key: anyCell(), Value: r.Int64N(200) - 50}
		w.facts = append(w.facts, fact)
		w.spread(fact, weights, nil, big.NewRat(1, 1))
	}
	for range r.IntN(30) * (r.IntN(3) / 2) {
		w.targets = append(w.targets, anyCell())
	}
	return w
}

func (w *world) spread(fact skeleton.Keyed[int64], weights []map[[2]string]*big.Rat, ids []string, weight *big.Rat) {
	d := len(ids)
	if d == len(weights) {
		key := must(w.space.Find(ids...))
		w.cells[key] = append(w.cells[key], share{fact, weight})
		return
	}
	for ancestor := range w.space.Frames()[d].All() {
		if factor := weights[d][[2]string{fact.Key.At(d).ID(), ancestor.ID()}]; factor != nil {
			w.spread(fact, weights, append(ids, ancestor.ID()), new(big.Rat).Mul(weight, factor))
		}
	}
}

// want prints the wanted cells in order.
func (w *world) want(targets []skeleton.Skeleton, reduce func([]share) string) (rows []string) {
	keys := slices.SortedFunc(maps.Keys(w.cells), func(a, b skeleton.Skeleton) (order int) {
		for d := range w.space.Len() {
			order = cmp.Or(order, cmp.Compare(a.At(d).Position(), b.At(d).Position()))
		}
		return order
	})
	for _, key := range keys {
		if targets == nil || slices.Contains(targets, key) {
			rows = append(rows, fmt.Sprint(key, " ", reduce(w.cells[key])))
		}
	}
	return rows
}

func printed[R any](cells skeleton.Stream[R], show func(R) string) (rows []string) {
	for _, cell := range must(cells.Collect()) {
		rows = append(rows, fmt.Sprint(cell.Key, " ", show(cell.Value)))
	}
	return rows
}

// check compares every way to get the cells with the model.
func check[T, R any](t *testing.T, w *world, aggregator rollup.Aggregator[T, R], convert func(int64) T, show func(R) string, reduce func([]share) string) {
	t.Helper()
	var facts []skeleton.Keyed[T]
	for _, fact := range w.facts {
		facts = append(facts, skeleton.Keyed[T]{Key: fact.Key, Value: convert(fact.Value)})
	}
	want := w.want(w.targets, reduce)
	for i, strategy := range strategies {
		options := rollup.Options{Targets: w.targets, Strategy: strategy, Threads: 1 + (i+len(facts))%3}
		result := must(rollup.Run(t.Context(), skeleton.Values(facts), aggregator, options))
		var got []string
		for key := range result.All() {
			got = append(got, fmt.Sprint(key, " ", show(must(result.Get(key)))))
		}
		if !slices.Equal(got, want) || result.Len() != len(want) {
			t.Fatalf("%s:\ngot  %q\nwant %q", strategy, got, want)
		}
	}
	if got := printed(rollup.Stream(t.Context(), skeleton.Values(facts), aggregator, rollup.Options{Targets: w.targets}), show); !slices.Equal(got, want) {
		t.Fatalf("streamed:\ngot  %q\nwant %q", got, want)
	}
}

func sum(shares []share) string {
	total := new(big.Rat)
	for _, s := range shares {
		total.Add(total, new(big.Rat).Mul(big.NewRat(s.Value, 1), s.weight))
	}
	return total.RatString()
}

func same(n int64) int64                 { return n }
func exact(n int64) decimal.Decimal      { return decimal.New(n, 0) }
func fraction(d decimal.Decimal) string  { return d.Rat().RatString() }
func floatFraction(value float64) string { return new(big.Rat).SetFloat64(value).RatString() }

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 3))
		dimensions, members, facts := r.IntN(4), 7, 25
		if seed%60 == 7 {
			dimensions, members, facts = 3, 14, 2500
		}
		w := newWorld(r, dimensions, members, facts)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, w) })
	}
}

func TestMergesAgreeWithModel(t *testing.T) {
	// Every weight is a power of two, so floats are exact too.
	weighted := rollup.WeightedMerge(func(a, b float64) float64 { return a + b }, func(v float64, w decimal.Decimal) float64 { return v * w.Float64() })
	eachWorld(t, func(t *testing.T, w *world) {
		float := func(n int64) float64 { return float64(n) }
		check(t, w, rollup.SumDecimal(), exact, fraction, sum)
		check(t, w, rollup.Sum[float64](), float, floatFraction, sum)
		check(t, w, weighted, float, floatFraction, sum)
		check(t, w, rollup.Sum[int64](), func(n int64) int64 { return n << 20 }, func(n int64) string { return big.NewRat(n, 1<<20).RatString() }, sum)
		check(t, w, rollup.Min[int64](), same, func(n int64) string { return fmt.Sprint(n) }, func(shares []share) string {
			return fmt.Sprint(slices.MinFunc(shares, func(a, b share) int { return cmp.Compare(a.Value, b.Value) }).Value)
		})
	})
}

func TestGroupAgreesWithModel(t *testing.T) {
	list := rollup.Group(func(values []int64, weights []decimal.Decimal) (parts []string) {
		for i, value := range values {
			parts = append(parts, fmt.Sprint(value, "×", fraction(weights[i])))
		}
		clear(values) // which must not reach another cell
		return parts
	})
	eachWorld(t, func(t *testing.T, w *world) {
		check(t, w, list, same, func(parts []string) string { return fmt.Sprint(parts) }, func(shares []share) string {
			var parts []string
			for _, s := range shares {
				parts = append(parts, fmt.Sprint(s.Value, "×", s.weight.RatString()))
			}
			return fmt.Sprint(parts)
		})
	})
}

func TestDetailAgreesWithModel(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		shown := [][]string{nil, {"d0"}, {"d1"}, {"d2", "d0"}}[w.space.Len()]
		check(t, w, rollup.Detail(rollup.Sum[int64](), shown...), same, func(components []rollup.Component[int64]) string {
			totals := map[string]int64{}
			for _, c := range components {
				totals[fmt.Sprint(c.Key, "×", fraction(c.Weight))] = c.Value
			}
			inOrder := slices.IsSortedFunc(components, func(a, b rollup.Component[int64]) int {
				return cmp.Or(a.Key.Compare(b.Key), a.Weight.Cmp(b.Weight))
			})
			return fmt.Sprint(totals, len(components), inOrder)
		}, func(shares []share) string {
			totals := map[string]int64{}
			for _, s := range shares {
				totals[fmt.Sprint(must(s.Key.Keep(shown...)), "×", s.weight.RatString())] += s.Value
			}
			return fmt.Sprint(totals, len(totals), true)
		})
	})
}

func TestLiveAgreesWithModel(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		live := must(rollup.NewLive(w.space, rollup.SumDecimal()))
		var early *rollup.Snapshot[decimal.Decimal]
		var earlyRows []string
		for i, fact := range w.facts {
			if i == len(w.facts)/2 {
				early = live.Snapshot()
				earlyRows = printed(early.All(), fraction)
			}
			if err := live.Add(fact.Key, exact(fact.Value)); err != nil {
				t.Fatal(err)
			}
		}
		if early != nil && !slices.Equal(printed(early.All(), fraction), earlyRows) {
			t.Error("a snapshot changed")
		}
		snapshot, want := live.Snapshot(), w.want(nil, sum)
		if got := printed(snapshot.All(), fraction); !slices.Equal(got, want) || snapshot.Len() != len(want) {
			t.Fatalf("got  %q\nwant %q", got, want)
		}
		for key, shares := range w.cells {
			if now, then := fraction(must(live.Get(key))), fraction(must(snapshot.Get(key))); now != sum(shares) || then != now {
				t.Fatalf("%v is %s, and %s in the snapshot; want %s", key, now, then, sum(shares))
			}
		}
	})
}

func TestSkeletonsAgreeWithModel(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		for _, fact := range w.facts[:min(3, len(w.facts))] {
			for key, shares := range w.cells {
				i := slices.IndexFunc(shares, func(s share) bool { return s.Key == fact.Key })
				weight, _ := fact.Key.WeightIn(key)
				if fact.Key.Composes(key) != (i >= 0) || i >= 0 && weight.Rat().Cmp(shares[i].weight) != 0 {
					t.Fatalf("%v weighs %v in %v", fact.Key, weight, key)
				}
			}
		}
	})
}

func TestEstimateIsNear(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		got, want := must(rollup.Estimate(t.Context(), skeleton.Values(w.facts))), float64(len(w.cells))
		if got < 0.8*want || got > 1.2*want {
			t.Errorf("got %v, want about %v", got, want)
		}
	})
}

func TestReferencesAgreeWithModel(t *testing.T) {
	type bag struct {
		values []int64
		bySign map[bool][]int64
	}
	careless := rollup.Merge(func(a, b bag) bag {
		a.values = append(a.values, b.values...)
		for sign, values := range b.bySign {
			a.bySign[sign] = append(a.bySign[sign], values...)
			clear(values)
		}
		clear(b.values)
		return a
	}).IgnoreWeights()
	vector := rollup.WeightedMerge(
		func(a, b []float64) []float64 { a[0] += b[0]; return a },
		func(v []float64, weight decimal.Decimal) []float64 { v[0] *= weight.Float64(); return v })
	counting := rollup.MergeInPlace(maps.Clone, func(into, value map[int64]int) map[int64]int {
		for n, count := range value {
			into[n] += count
		}
		return into
	}).IgnoreWeights()
	pointers := rollup.MergeInPlace(
		func(r *big.Rat) *big.Rat { return new(big.Rat).Set(r) },
		func(into, r *big.Rat) *big.Rat { return into.Add(into, r) },
	).Weigh(func(r *big.Rat, weight decimal.Decimal) *big.Rat { return r.Mul(r, weight.Rat()) })
	tally := func(values []int64) map[int64]int {
		counts := map[int64]int{}
		for _, n := range values {
			counts[n]++
		}
		return counts
	}
	want := func(shares []share) string {
		var values []int64
		for _, s := range shares {
			values = append(values, s.Value)
		}
		return fmt.Sprint(tally(values))
	}
	eachWorld(t, func(t *testing.T, w *world) {
		if len(w.facts) > 100 {
			return // too slow for what it would add
		}
		roomy := func(n int64) bag { return bag{append(make([]int64, 0, 8), n), map[bool][]int64{n < 0: {n}}} }
		check(t, w, careless, roomy, func(b bag) string { return fmt.Sprint(tally(b.values)) }, want)
		check(t, w, careless, roomy, func(b bag) string { return fmt.Sprint(tally(slices.Concat(b.bySign[true], b.bySign[false]))) }, want)
		check(t, w, vector, func(n int64) []float64 { return []float64{float64(n)} }, func(v []float64) string { return floatFraction(v[0]) }, sum)
		check(t, w, pointers, func(n int64) *big.Rat { return big.NewRat(n, 1) }, (*big.Rat).RatString, sum)
		check(t, w, counting, func(n int64) map[int64]int { return map[int64]int{n: 1} }, func(m map[int64]int) string { return fmt.Sprint(m) }, want)
	})
}

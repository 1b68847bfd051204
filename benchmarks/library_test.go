package benchmarks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
	"github.com/marrow-olap/marrow/source/memory"
)

// twoLevels returns a frame whose leaves are numbered from 0, in groups of some size under one root.
func twoLevels(b *testing.B, name string, leaves, inGroup int) *frame.Frame {
	links := []factory.Link{{ID: "all"}}
	for leaf := range leaves {
		group := fmt.Sprint("group", leaf/inGroup)
		if leaf%inGroup == 0 {
			links = append(links, factory.Link{ID: group, Parent: "all"})
		}
		links = append(links, factory.Link{ID: fmt.Sprint("leaf", leaf), Parent: group})
	}
	made, err := factory.FromParents(name, links, func(l factory.Link) factory.Link { return l })
	if err != nil {
		b.Fatal(err)
	}
	return made
}

// threeAxes returns random facts that each lie in 27 cells, as leaf numbers and as a stream.
func threeAxes(b *testing.B, leaves, count int) (*skeleton.Space, [][3]int32, skeleton.Stream[int64]) {
	space, err := skeleton.NewSpace(twoLevels(b, "a", leaves, 10), twoLevels(b, "b", leaves, 10), twoLevels(b, "c", leaves, 10))
	if err != nil {
		b.Fatal(err)
	}
	names := make([]string, leaves)
	for leaf := range names {
		names[leaf] = fmt.Sprint("leaf", leaf)
	}
	random := rand.New(rand.NewPCG(1, 1))
	rows := make([][3]int32, count)
	for i := range rows {
		for axis := range rows[i] {
			rows[i][axis] = int32(random.IntN(leaves))
		}
	}
	described := make([]string, 3)
	return space, rows, factory.Facts(space, rows, func(row [3]int32) ([]string, int64) {
		for axis, leaf := range row {
			described[axis] = names[leaf]
		}
		return described, 1
	})
}

// BenchmarkLiveAdd fills a cube from one goroutine. Its peer is a Go map without locks or snapshots.
func BenchmarkLiveAdd(b *testing.B) {
	for _, leaves := range []int{20, 100, 1000} {
		space, rows, stream := threeAxes(b, leaves, 200_000)
		facts, err := stream.Collect()
		if err != nil {
			b.Fatal(err)
		}
		run := func(name string, fill func(b *testing.B)) {
			b.Run(fmt.Sprintf("leaves=%d/%s", leaves, name), func(b *testing.B) {
				for b.Loop() {
					fill(b)
				}
				b.ReportMetric(float64(b.N*len(rows))/b.Elapsed().Seconds(), "facts/s")
			})
		}
		run("integers", func(b *testing.B) { fillLive[int64](b, space, facts) })
		run("floats", func(b *testing.B) { fillLive[float64](b, space, facts) })
		run("map", func(*testing.B) { fillMap(rows) })
	}
}

func fillLive[T rollup.Number](b *testing.B, space *skeleton.Space, facts []skeleton.Keyed[int64]) {
	live, err := rollup.NewLive(space, rollup.Sum[T]())
	for i := 0; i < len(facts) && err == nil; i++ {
		err = live.Add(facts[i].Key, T(facts[i].Value))
	}
	if err != nil {
		b.Fatal(err)
	}
}

func fillMap(rows [][3]int32) {
	above := func(leaf int32) [3]int32 { return [3]int32{leaf, -2 - leaf/10, -1} }
	cells := map[[3]int32]int64{}
	for _, row := range rows {
		for _, a := range above(row[0]) {
			for _, b := range above(row[1]) {
				for _, c := range above(row[2]) {
					cells[[3]int32{a, b, c}]++
				}
			}
		}
	}
}

// BenchmarkCollect sets collecting a stream beside rolling it up.
func BenchmarkCollect(b *testing.B) {
	_, _, stream := threeAxes(b, 20, 1_000_000)
	b.Run("collect", func(b *testing.B) {
		for b.Loop() {
			if _, err := stream.Collect(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("rollup", func(b *testing.B) {
		for b.Loop() {
			if _, err := rollup.Run(b.Context(), stream, rollup.Sum[int64](), rollup.Options{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkOneCell asks a table in memory, again and again, for one cell of a dimension that has a member for each fact.
func BenchmarkOneCell(b *testing.B) {
	const members = 1_000_000
	numbers := rand.New(rand.NewPCG(1, 1)).Perm(members)
	facts := memory.New(slices.Values(numbers),
		memory.Text("item", func(n int) string { return fmt.Sprint("leaf", n) }),
		memory.Int("amount", func(n int) int64 { return int64(n % 100) }))
	for _, kind := range []string{"declared", "implied"} {
		b.Run(kind, func(b *testing.B) {
			plan := &query.Plan{
				Facts:      facts,
				Dimensions: []query.Dimension{{Name: "item"}},
				Measures:   []query.Measure{{Name: "amount", Formula: "sum(amount)"}},
				Tables:     []query.Table{{Name: "cell", By: []query.By{{Dimension: "item", Members: []string{"leaf77"}}}}},
			}
			if kind == "declared" {
				plan.Dimensions[0].Frame = twoLevels(b, "item", members, 1000)
			}
			expectOneCell(b, plan, "77")
			b.ReportAllocs()
			for b.Loop() {
				expectOneCell(b, plan, "77")
			}
		})
	}
}

func expectOneCell(b *testing.B, plan *query.Plan, want string) {
	outcome, err := query.Run(b.Context(), plan, query.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer outcome.Close()
	var got []string
	for row, err := range outcome.Tables[0].Result.Rows(b.Context()) {
		if err != nil {
			b.Fatal(err)
		}
		got = append(got, fmt.Sprint(row.Values[0]))
	}
	if !slices.Equal(got, []string{want}) {
		b.Fatalf("the cells are %v, want %s", got, want)
	}
}

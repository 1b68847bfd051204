package benchmarks

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/marrow-olap/marrow/bone"
	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/frame"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

// A gridPoint is random facts over copies of one hierarchy. Its targets are the
// cells nearest the grand total, which cover the most facts.
type gridPoint struct {
	dimensions, members, facts, targets int
	// published is the seconds that the author of the C# library
	// MultiDimensionsHierarchies gives for the point, on other hardware.
	published float64
}

var grid = []gridPoint{
	{4, 12, 10e3, 10e3, 0.676}, {4, 12, 20e3, 10e3, 0.796}, {4, 12, 10e3, 20e3, 0.940},
	{5, 12, 10e3, 10e3, 1.659}, {5, 12, 20e3, 10e3, 2.850}, {5, 12, 10e3, 20e3, 2.395},
	{6, 12, 10e3, 10e3, 2.605}, {6, 12, 20e3, 10e3, 4.616}, {6, 12, 10e3, 20e3, 3.891},
	{6, 12, 100e3, 100e3, 48.34}, {6, 12, 200e3, 100e3, 81.33}, {6, 12, 100e3, 200e3, 60.83},
	{7, 12, 10e3, 10e3, 3.223}, {8, 12, 10e3, 10e3, 4.594}, {9, 12, 10e3, 10e3, 5.931}, {10, 12, 10e3, 10e3, 7.580},
	{4, 251, 10e3, 10e3, 2.277}, {4, 251, 20e3, 10e3, 4.626}, {4, 251, 10e3, 20e3, 3.466},
	{5, 251, 10e3, 10e3, 3.689}, {5, 251, 20e3, 10e3, 6.365}, {5, 251, 10e3, 20e3, 5.260},
}

// gridTrees says, by the number of members, how many children each has, level by level.
var gridTrees = map[int][]int{
	12:  {4, 0, 3, 0, 4},
	251: {2, 4, 4, 30, 30, 30, 30, 30, 30, 30, 30},
}

func (p gridPoint) String() string {
	return fmt.Sprintf("shape=%dx%d/facts=%d/targets=%d", p.dimensions, p.members, p.facts, p.targets)
}

// strategies leaves sweep out where the array has far more cells than there are
// facts. Push is for facts that keep arriving, and has its own benchmark.
func (p gridPoint) strategies() []rollup.Strategy {
	if math.Pow(float64(p.members), float64(p.dimensions)) < 40*float64(p.facts) {
		return []rollup.Strategy{rollup.Auto, rollup.Prune, rollup.Sweep}
	}
	return []rollup.Strategy{rollup.Auto, rollup.Prune}
}

// gridLabels is a point's input as a program would have it: all texts.
type gridLabels struct {
	dimensions int
	links      []factory.Link
	facts      []labelled
	targets    [][]string
}

type labelled struct {
	labels []string
	value  int64
}

func (p gridPoint) labels(tb testing.TB) *gridLabels {
	in := &gridLabels{dimensions: p.dimensions, links: []factory.Link{{ID: "m0"}}}
	for parent, children := range gridTrees[p.members] {
		for range children {
			in.links = append(in.links, factory.Link{ID: fmt.Sprint("m", len(in.links)), Parent: in.links[parent].ID})
		}
	}
	space, err := in.space()
	if err != nil {
		tb.Fatal(err)
	}
	tree := space.Frames()[0]
	leaves, random := slices.Collect(tree.Leaves()), rand.New(rand.NewPCG(1, 1))
	for range p.facts {
		fact := labelled{value: random.Int64N(51)}
		for range p.dimensions {
			fact.labels = append(fact.labels, strings.Clone(leaves[random.IntN(len(leaves))].ID()))
		}
		in.facts = append(in.facts, fact)
	}
	bones := slices.Collect(tree.All())
	for depth := 0; len(in.targets) < p.targets; depth++ {
		in.addTargets(bones, nil, depth, p.targets)
	}
	return in
}

// addTargets adds the cells that start with some labels, and whose other depths add up to depth.
func (in *gridLabels) addTargets(bones []bone.Bone, labels []string, depth, most int) {
	if len(labels) == in.dimensions {
		if depth == 0 {
			in.targets = append(in.targets, slices.Clone(labels))
		}
		return
	}
	for _, b := range bones {
		if b.Depth() <= depth && len(in.targets) < most {
			in.addTargets(bones, append(labels, strings.Clone(b.ID())), depth-b.Depth(), most)
		}
	}
}

func (in *gridLabels) space() (*skeleton.Space, error) {
	frames := make([]*frame.Frame, in.dimensions)
	for d := range frames {
		var err error
		if frames[d], err = factory.FromParents(fmt.Sprint("d", d), in.links, func(l factory.Link) factory.Link { return l }); err != nil {
			return nil, err
		}
	}
	return skeleton.NewSpace(frames...)
}

func (in *gridLabels) stream(space *skeleton.Space) skeleton.Stream[int64] {
	return factory.Facts(space, in.facts, func(f labelled) ([]string, int64) { return f.labels, f.value })
}

// run goes all the way from labels to a result.
func (in *gridLabels) run(ctx context.Context, sum rollup.Aggregator[int64, int64], strategy rollup.Strategy) (*rollup.Result[int64], error) {
	space, err := in.space()
	if err != nil {
		return nil, err
	}
	targets := make([]skeleton.Skeleton, len(in.targets))
	for i, labels := range in.targets {
		if targets[i], err = space.Find(labels...); err != nil {
			return nil, err
		}
	}
	return rollup.Run(ctx, in.stream(space), sum, rollup.Options{Targets: targets, Strategy: strategy})
}

func (in *gridLabels) measure(b *testing.B, sum rollup.Aggregator[int64, int64], strategy rollup.Strategy) {
	var want int64
	for _, fact := range in.facts {
		want += fact.value
	}
	for b.Loop() {
		result, err := in.run(b.Context(), sum, strategy)
		if err != nil {
			b.Fatal(err)
		}
		var greatest int64
		for _, total := range result.All() {
			greatest = max(greatest, total)
		}
		if greatest != want {
			b.Fatalf("the grand total is %d, want %d", greatest, want)
		}
	}
}

// BenchmarkGrid also reports how many times as fast each point is as its published time.
func BenchmarkGrid(b *testing.B) {
	for _, point := range grid {
		b.Run(point.String(), func(b *testing.B) {
			in := point.labels(b)
			for _, strategy := range point.strategies() {
				b.Run("strategy="+string(strategy), func(b *testing.B) {
					in.measure(b, rollup.Sum[int64](), strategy)
					b.ReportMetric(point.published*float64(b.N)/b.Elapsed().Seconds(), "x-published")
				})
			}
		})
	}
}

// BenchmarkSum sets a sum that is a Go function beside the engine's own.
func BenchmarkSum(b *testing.B) {
	for _, point := range []gridPoint{grid[0], grid[9], grid[15]} {
		in := point.labels(b)
		for _, strategy := range append(point.strategies()[1:], rollup.Push) {
			if strategy == rollup.Push && point != grid[0] {
				continue
			}
			name := fmt.Sprintf("%v/strategy=%s/sum=", point, strategy)
			b.Run(name+"built-in", func(b *testing.B) { in.measure(b, rollup.Sum[int64](), strategy) })
			b.Run(name+"generic", func(b *testing.B) { in.measure(b, rollup.Merge(func(a, b int64) int64 { return a + b }), strategy) })
		}
	}
}

// BenchmarkLive adds one fact per operation, from every core.
func BenchmarkLive(b *testing.B) {
	in := grid[0].labels(b)
	space, err := in.space()
	if err != nil {
		b.Fatal(err)
	}
	facts, err := in.stream(space).Collect()
	live, liveErr := rollup.NewLive(space, rollup.Sum[int64]())
	if err := errors.Join(err, liveErr); err != nil {
		b.Fatal(err)
	}
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for i := rand.IntN(len(facts)); pb.Next(); i++ {
			if err := live.Add(facts[i%len(facts)].Key, 1); err != nil {
				b.Error(err)
			}
		}
	})
}

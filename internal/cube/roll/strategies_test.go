package roll

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/graph"
)

// A shape is random facts over copies of a tree that has so many children at each level.
type shape struct {
	axes, facts, states, targets int
	children                     []int
	leaves                       bool
}

func (s shape) spec(b *testing.B) Spec {
	links, level := []graph.Link{{ID: "all"}}, []string{"all"}
	for _, children := range s.children {
		var next []string
		for i := range children * len(level) {
			next = append(next, fmt.Sprint(len(links)))
			links = append(links, graph.Link{ID: next[i], Parent: level[i/children]})
		}
		level = next
	}
	g, err := graph.Build("tree", links, graph.Options{})
	if err != nil {
		b.Fatal(err)
	}
	r, axis := rand.New(rand.NewPCG(1, 1)), Axis{Graph: g}
	for code := 0; s.leaves && code < g.Len(); code++ {
		axis.Wanted = append(axis.Wanted, g.IsLeaf(uint32(code)))
	}
	column := func(rows int, ids func() string) (codes []uint32) {
		for range rows {
			code, _ := g.Find(ids(), false)
			codes = append(codes, code)
		}
		return codes
	}
	spec, chunk := Spec{Workers: runtime.GOMAXPROCS(0)}, cube.Chunk{Rows: make([]uint32, s.facts)}
	if s.targets > 0 {
		spec.Targets = &Targets{Len: s.targets}
	}
	for range s.axes {
		spec.Axes = append(spec.Axes, axis)
		chunk.Codes = append(chunk.Codes, column(s.facts, func() string { return level[r.IntN(len(level))] }))
		if s.targets > 0 {
			spec.Targets.Codes = append(spec.Targets.Codes, column(s.targets, func() string { return links[r.IntN(1+r.IntN(len(links)))].ID }))
		}
	}
	for range s.states {
		chunk.States = append(chunk.States, &state.Numbers{Values: decimal.Vector{Ints: []int64{1}}})
	}
	fold := fold.New(s.axes, chunk.States, 1, nil)
	if err := fold.Add(0, &chunk); err != nil {
		b.Fatal(err)
	}
	spec.Layers = []Layer{{Cells: fold}}
	return spec
}

type nowhere struct{}

func (nowhere) Add(*Block) error { return nil }
func (nowhere) Flush() error     { return nil }

// BenchmarkStrategies sets the time of each strategy beside the cost by which auto chooses.
func BenchmarkStrategies(b *testing.B) {
	shapes := []shape{{axes: 1, facts: 1e6, states: 1, children: []int{100, 100, 100}}, {axes: 2, facts: 1e5, states: 1, children: []int{2, 2, 2, 2, 2, 2, 2, 2, 2, 2}}}
	for _, facts := range []int{3e3, 3e4, 3e5, 3e6} {
		shapes = append(shapes,
			shape{axes: 2, facts: facts, states: 1, children: []int{30, 50}},
			shape{axes: 4, facts: facts, states: 1, children: []int{5, 8}},
			shape{axes: 4, facts: facts, states: 6, children: []int{5, 6}},
			shape{axes: 3, facts: facts, states: 2, children: []int{150}, leaves: true},
			shape{axes: 6, facts: facts, states: 1, children: []int{3, 3}, targets: 1e5},
			shape{axes: 4, facts: facts, states: 1, children: []int{3, 3}, targets: 1e4},
			shape{axes: 3, facts: facts, states: 1, children: []int{10, 10}, targets: 1e3},
		)
	}
	for _, s := range shapes {
		spec := s.spec(b)
		p, err := newProblem(b.Context(), spec)
		if err != nil {
			b.Fatal(err)
		}
		for _, spec.Strategy = range []Strategy{Prune, Sweep} {
			b.Run(fmt.Sprintf("shape=%v/strategy=%v", s, spec.Strategy), func(b *testing.B) {
				for b.Loop() {
					if err := Run(b.Context(), spec, func() Part { return nowhere{} }); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(map[Strategy]float64{Prune: p.pruneCost(), Sweep: p.sweepCost()}[spec.Strategy], "cost")
			})
		}
	}
}

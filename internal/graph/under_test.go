package graph_test

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/graph"
	"github.com/marrow-olap/marrow/internal/testkit/graphtest"
)

// reach maps a member and an ancestor, by code, to the resulting weight.
type reach map[[2]uint32]string

func modelReach(h graphtest.Hierarchy, g *graph.Graph) reach {
	want := reach{}
	for a := range uint32(g.Len()) {
		want[[2]uint32{a, a}] = "1"
		for c := range uint32(g.Len()) {
			if g.Hidden(a) {
				continue
			}
			ids := []string{g.ID(c)}
			if g.Hidden(c) {
				ids = bearers(h)[g.Label(c)]
			}
			if weights := weightsIn(h, ids, g.ID(a)); len(weights) > 0 {
				want[[2]uint32{c, a}] = weights[0].RatString()
			}
		}
	}
	return want
}

func bearers(h graphtest.Hierarchy) map[string][]string {
	ids := map[string][]string{}
	for _, link := range h.Links {
		ids[link.Label] = append(ids[link.Label], link.ID)
	}
	return ids
}

func weightsIn(h graphtest.Hierarchy, ids []string, ancestor string) (weights []*big.Rat) {
	for _, id := range ids {
		if weight := h.Weight(id, ancestor); weight != nil {
			weights = append(weights, weight)
		}
	}
	return weights
}

func bearersDiffer(h graphtest.Hierarchy) bool {
	for _, ids := range bearers(h) {
		for _, ancestor := range h.IDs {
			if graphtest.Differ(weightsIn(h, ids, ancestor)) {
				return true
			}
		}
	}
	return false
}

// walk gathers what Under and Over say, and fails if either does.
func walk(t *testing.T, g *graph.Graph) (under, over reach, err error) {
	under, over = reach{}, reach{}
	for c := range uint32(g.Len()) {
		spans, err := g.Under(c, nil)
		if err != nil {
			return nil, nil, err
		}
		for i, span := range spans {
			if span.From >= span.To || i > 0 && span.From < spans[i-1].To || span.Weight != span.Weight.Trim(0) {
				t.Fatalf("spans are out of order or untrimmed: %v", spans)
			}
			if span.Weight != decimal.New(1, 0) && !g.Weighted() {
				t.Fatalf("an unweighted graph gives %v", spans)
			}
			for m := span.From; m < span.To; m++ {
				under[[2]uint32{m, c}] = span.Weight.Rat().RatString()
			}
		}
		edges, err := g.Over(c, nil)
		if err != nil {
			return nil, nil, err
		}
		for _, edge := range edges {
			over[[2]uint32{c, edge.Member}] = edge.Weight.Rat().RatString()
		}
	}
	return under, over, nil
}

func TestUnderAndOverAgreeWithEveryPath(t *testing.T) {
	for seed := range uint64(1500) {
		h := graphtest.Random(rand.New(rand.NewPCG(seed, 1)), 11)
		g, err := graph.Build("d", h.Links, graph.Options{Overlap: h.Overlap})
		if (err != nil) != h.InDoubt() {
			t.Fatalf("seed %d: in doubt is %v, but the error is %v", seed, h.InDoubt(), err)
		}
		if err != nil {
			continue
		}
		graphs := []*graph.Graph{g}
		shared, err := g.WithSharedLabels()
		if (err != nil) != bearersDiffer(h) {
			t.Fatalf("seed %d: bearers differ is %v, but the error is %v", seed, bearersDiffer(h), err)
		}
		if err == nil {
			graphs = append(graphs, shared, shared.Branch(shared.Roots()[len(shared.Roots())-1]))
		}
		for _, g := range graphs {
			under, over, err := walk(t, g)
			if want := modelReach(h, g); err != nil || !maps.Equal(under, want) || !maps.Equal(over, want) {
				t.Fatalf("seed %d: %v\nunder %v\nover  %v\nwant  %v", seed, err, under, over, want)
			}
		}
	}
}

// lattice has layers of members that each lie under two of the layer above.
func lattice(depth, width int, weight *decimal.Decimal) []graph.Link {
	var links []graph.Link
	for i := range width {
		links = append(links, graph.Link{ID: fmt.Sprint(0, "/", i), Parent: "top", Weight: weight})
	}
	for layer := 1; layer < depth; layer++ {
		for i := range 2 * width {
			links = append(links, graph.Link{ID: fmt.Sprint(layer, "/", i/2), Parent: fmt.Sprint(layer-1, "/", (i/2+i%2)%width), Weight: weight})
		}
	}
	return links
}

func TestCostFollowsLinksNotPaths(t *testing.T) {
	g, err := graph.Build("d", lattice(500, 4, new(decimal.New(-1, 0))), graph.Options{Overlap: graph.OverlapOnce})
	if err != nil {
		t.Fatal(err)
	}
	bottom, _ := g.Find("499/0", false)
	over, err := g.Over(bottom, nil)
	if err != nil || over[0] != (graph.Edge{Member: 0, Weight: decimal.New(1, 0)}) {
		t.Errorf("500 negations give %v, %v", over[0], err)
	}
	g, err = graph.Build("d", lattice(500, 4, nil), graph.Options{Overlap: graph.OverlapSum})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := g.Under(0, nil); !errors.Is(err, decimal.ErrOverflow) {
		t.Errorf("the sum of 2^500 paths gives %v", err)
	}
}

func BenchmarkBuildAndUnder(b *testing.B) {
	wide := make([]graph.Link, 1_000_000)
	for i := range wide {
		wide[i] = graph.Link{ID: fmt.Sprint("m", i), Parent: fmt.Sprint("m", i/10)}
	}
	comb := make([]graph.Link, 1_000_000) // 500 deep, with one sign at the very bottom
	for i := range comb {
		comb[i] = graph.Link{ID: wide[i].ID, Parent: wide[max(0, i-1)/2000*2000].ID}
	}
	comb[len(comb)-1].Weight = new(decimal.New(-1, 0))
	for name, links := range map[string][]graph.Link{"small": wide[:12], "comb": comb, "million": wide, "lattice": lattice(500, 8, nil)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				g, err := graph.Build("d", links, graph.Options{})
				var spans []graph.Span
				for c := 0; err == nil && c < g.Len(); c++ {
					spans, err = g.Under(uint32(c), spans)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

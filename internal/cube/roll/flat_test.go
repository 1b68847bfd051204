package roll_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/fold"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
	"github.com/marrow-olap/marrow/internal/graph"
)

// The keys take two words, and nearly every fact is a cell of its own, so that the
// fold passes facts on as they are. Most agree in their first members, which makes
// the sort go on to further digits.
func TestFlatRollupAgreesWithAMap(t *testing.T) {
	const axes, members, facts, unwanted = 7, 1000, 160_000, 7
	links := []graph.Link{{ID: "all"}}
	wanted := []bool{false}
	for member := 1; member < members; member++ {
		links = append(links, graph.Link{ID: fmt.Sprint(member), Parent: "all"})
		wanted = append(wanted, member != unwanted)
	}
	g, err := graph.Build("d", links, graph.Options{})
	if err != nil {
		t.Fatal(err)
	}
	budget := cube.NewBudget(4 << 30)
	cells := fold.New(axes, []cube.State{&state.Numbers{}}, 2, budget)
	r, model := rand.New(rand.NewPCG(3, 4)), map[[axes]uint32]int64{}
	var key [axes]uint32
	for batch := range facts / 1000 {
		codes, values := make([][]uint32, axes), decimal.Vector{}
		for range 1000 {
			for axis := r.IntN(100) / 99 * axes; axis < axes; axis++ { // one in 100 repeats the last
				key[axis] = 1 + r.Uint32N(members-1)
				if axis < 3 && r.IntN(10) > 0 || axis < 6 && batch%8 == 0 && r.IntN(10) == 0 {
					key[axis] = 5
				}
			}
			for axis, code := range key {
				codes[axis] = append(codes[axis], code)
			}
			value := r.Int64N(100)
			values.Ints = append(values.Ints, value)
			if !slices.Contains(key[:], unwanted) {
				model[key] += value
			}
		}
		chunk := cube.Chunk{Codes: codes, Rows: cube.Sequence(1000), States: []cube.State{&state.Numbers{Values: values}}}
		if err := cells.Add(batch%20/19, &chunk); err != nil {
			t.Fatal(err)
		}
	}
	if err := cells.Finish(); err != nil {
		t.Fatal(err)
	}
	spec := roll.Spec{Axes: slices.Repeat([]roll.Axis{{Graph: g, Wanted: wanted}}, axes), Layers: []roll.Layer{{Cells: cells}}, Workers: 2, Budget: budget}
	keys := slices.SortedFunc(maps.Keys(model), func(a, b [axes]uint32) int { return slices.Compare(a[:], b[:]) })
	var rows []string
	if err := roll.Run(t.Context(), spec, func() roll.Part { return &printer{all: &rows} }); err != nil || len(rows) != len(keys) {
		t.Fatalf("got %d rows and %v, want %d", len(rows), err, len(keys))
	}
	for i, key := range keys {
		want := ""
		for _, code := range key {
			want += name(code)
		}
		if want += fmt.Sprint(" ", model[key]); rows[i] != want {
			t.Fatalf("row %d is %s, want %s", i, rows[i], want)
		}
	}
}

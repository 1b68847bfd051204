package cube_test

import (
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

func TestDealerPutsEachCellIntoItsSpill(t *testing.T) {
	const cells, batch, spills = 15_000, 1000, 3
	for _, load := range []int{1, 2500, 2 * cells} {
		budget := cube.NewBudget(1 << 20)
		dealer := cube.Dealer{Load: load, Place: func(places []uint32, held *cube.Chunk) {
			for i, code := range held.Codes[0] {
				places[i] = code % spills
			}
		}}
		for range spills + 1 { // the last gets none
			dealer.Spills = append(dealer.Spills, cube.NewSpill(budget, 1, cube.States{state.New(state.Sum)}))
		}
		want := make([][]uint32, len(dealer.Spills))
		for codes := range slices.Chunk(cube.Sequence(cells), batch) {
			var values decimal.Vector
			for _, code := range codes {
				values.Ints = append(values.Ints, -int64(code))
				want[code%spills] = append(want[code%spills], code)
			}
			chunk := &cube.Chunk{Codes: [][]uint32{codes}, Rows: cube.Sequence(batch), States: []cube.State{&state.Numbers{Values: values}}}
			if err := dealer.Add(chunk); err != nil {
				t.Fatal(err)
			}
		}
		if err := dealer.Deal(); err != nil {
			t.Fatal(err)
		}
		for i, spill := range dealer.Spills {
			got := cube.Chunk{Codes: make([][]uint32, 1), States: spill.Blank()}
			err := spill.Each(func(chunk *cube.Chunk) error {
				got.Append(chunk)
				return nil
			})
			isOwn := func(code uint32, value int64) bool { return value == -int64(code) }
			if err != nil || !slices.Equal(got.Codes[0], want[i]) || !slices.EqualFunc(want[i], got.States[0].(*state.Numbers).Values.Ints, isOwn) {
				t.Errorf("load %d: spill %d has other cells than its own (error: %v)", load, i, err)
			}
		}
		if err := budget.Close(); err != nil {
			t.Error(err)
		}
	}
}

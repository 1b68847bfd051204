package state_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

func TestFloatsMergeWithoutDrift(t *testing.T) {
	facts := &state.Numbers{Values: decimal.Vector{Form: decimal.Float, Floats: []float64{1e17, 1, math.NaN(), 1, -1e17}}}
	for op, want := range map[state.Op]float64{state.Sum: 2, state.Min: -1e17, state.Max: 1e17} {
		halves, whole, loaded := &state.Numbers{Op: op}, &state.Numbers{Op: op}, &state.Numbers{Op: op}
		halves.Resize(2)
		halves.Merge([]uint32{0, 0, 0, 1, 1}, facts, cube.Sequence(5), nil)
		whole.Resize(1)
		whole.Merge([]uint32{0, 0}, halves, cube.Sequence(2), nil)
		var file bytes.Buffer
		if err := whole.Store(&file); err != nil {
			t.Fatal(err)
		}
		if err := loaded.Load(&file, 1); err != nil || loaded.Vector().Floats[0] != want {
			t.Errorf("op %d: got %v, %v; want %v", op, loaded.Vector().Floats, err, want)
		}
	}
}

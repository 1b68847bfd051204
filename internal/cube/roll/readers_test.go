package roll_test

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/cube"
	"github.com/marrow-olap/marrow/internal/cube/roll"
	"github.com/marrow-olap/marrow/internal/cube/state"
)

// A hasher adds the rows of a result to a hash, in order.
type hasher struct {
	hash *maphash.Hash
	rows []byte
}

func (h *hasher) Add(block *roll.Block) error {
	for row := range block.Len {
		for _, codes := range block.Codes {
			h.rows = binary.AppendUvarint(h.rows, uint64(codes[row]))
		}
		for _, column := range block.States {
			h.rows = append(column.(*state.Numbers).Vector().Append(h.rows, row, 4), ' ')
		}
	}
	return nil
}

func (h *hasher) Flush() error {
	_, err := h.hash.Write(h.rows)
	h.rows = h.rows[:0]
	return err
}

// The model is too slow for as many cells as several readers share. So these are held
// against one worker without a budget, which the other tests hold against the model.
func TestSeveralReadersAgreeWithOne(t *testing.T) {
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 9))
		e := &example{trailing: seed == 1}
		for range 2 {
			e.spec.Axes = append(e.spec.Axes, roll.Axis{Graph: randomGraph(t, r, 400)})
		}
		for range 28 * cube.ChunkSize {
			codes := []uint32{r.Uint32N(400), r.Uint32N(400)}
			e.facts = append(e.facts, fact{codes: codes, id: r.Uint32N(idCount), value: decimal.New(r.Int64N(2000)-500, 0)})
		}
		var hash maphash.Hash
		run := func(strategy roll.Strategy, workers int, budget *cube.Budget) uint64 {
			spec := e.spec
			spec.Strategy, spec.Workers, spec.Budget = strategy, workers, budget
			e.fold(t, r, &spec)
			hash.Reset()
			if err := errors.Join(roll.Run(t.Context(), spec, func() roll.Part { return &hasher{hash: &hash} }), budget.Close()); err != nil {
				t.Fatal(err)
			}
			return hash.Sum64()
		}
		want := run(roll.Prune, 1, nil)
		if run(roll.Prune, 3, nil) != want || run(roll.Sweep, 3, nil) != want || run(roll.Prune, 3, cube.NewBudget(8<<20)) != want {
			t.Errorf("seed %d: three workers give other cells than one", seed)
		}
	}
}

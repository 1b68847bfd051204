package search

import (
	"math/rand/v2"
	"testing"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/proof"
)

func TestDecisionsHold(t *testing.T) {
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 5))
		p := randomProblem(r, 1)
		first, err := Suppress(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		p.Decided = map[int32]model.Decision{}
		for row, hidden := range first.Hidden {
			p.Costs[row] = float64(r.IntN(100))
			if !hidden {
				p.Decided[int32(row)] = model.Decision(r.IntN(3))
			}
		}
		found, err := Suppress(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		for row, decision := range p.Decided {
			if decision != model.Open && found.Hidden[row] != (decision == model.Hide) {
				t.Fatalf("seed %d: row %d goes against its decision", seed, row)
			}
		}
		if gaps, err := proof.Check(t.Context(), p, found.Hidden, found.Witnesses); err != nil || gaps != nil {
			t.Fatalf("seed %d: the proof finds %v, %v", seed, gaps, err)
		}
	}
}

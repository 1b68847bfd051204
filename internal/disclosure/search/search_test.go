package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/proof"
)

// randomProblem has sums of any atoms at all, with weights up to some size.
func randomProblem(r *rand.Rand, heaviest int64) *model.Problem {
	p := &model.Problem{}
	add := func(c model.Cell) {
		c.Row, c.Sensitive, c.Level = int32(len(p.Cells)), r.IntN(5) == 0, exact.Int(r.Int64N(60))
		p.Cells, p.Costs = append(p.Cells, c), append(p.Costs, float64(len(c.Atoms)*r.IntN(100)))
	}
	for atom := range int32(60) {
		p.Atoms = append(p.Atoms, model.Atom{Room: exact.Int(r.Int64N(1 + r.Int64N(100))), Owner: max(model.Nobody, r.Int32N(30)-20)})
		add(model.Cell{Atoms: []int32{atom}})
	}
	for range 30 {
		var c model.Cell
		for atom := range int32(len(p.Atoms)) {
			if r.IntN(8) == 0 {
				c.Atoms, c.Weights = append(c.Atoms, atom), append(c.Weights, exact.Int(1+r.Int64N(heaviest)))
			}
		}
		add(c)
	}
	return p
}

// Heavy weights make the search give up on long fractions, which must cost no safety.
func TestEveryPatternIsProvedAndPassesTheAudit(t *testing.T) {
	for seed := range uint64(16) {
		p := randomProblem(rand.New(rand.NewPCG(seed, 0)), []int64{1, 1, 3, 1_000_000}[seed%4])
		found, err := Suppress(t.Context(), p)
		if err != nil || !slices.Contains(found.Hidden, false) {
			t.Fatalf("seed %d: nothing is published, or %v", seed, err)
		}
		if gaps, err := proof.Check(t.Context(), p, found.Hidden, found.Witnesses); err != nil || gaps != nil {
			t.Fatalf("seed %d: the proof finds %v, %v", seed, gaps, err)
		}
		if gaps, _, err := Audit(t.Context(), p, found.Hidden); err != nil || gaps != nil {
			t.Fatalf("seed %d: the audit finds %v, %v", seed, gaps, err)
		}
	}
}

func TestACancelledSearchGivesNoPattern(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if found, err := Suppress(ctx, randomProblem(rand.New(rand.NewPCG(1, 1)), 1)); !errors.Is(err, context.Canceled) || found.Hidden != nil {
		t.Errorf("got %v, %v", found.Hidden, err)
	}
}

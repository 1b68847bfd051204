package search

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// entriesOf lists how each change moves each atom, as the mentions have it.
func entriesOf(b *basis) map[[2]int32]float64 {
	entries := map[[2]int32]float64{}
	for atom, mentions := range b.through {
		for _, m := range mentions {
			if b.isCurrent(m) {
				entries[[2]int32{m.change, int32(atom)}] += m.by
			}
		}
	}
	return entries
}

// changesOf returns the moves of each change by its own atom, once it has checked them against the mentions.
func changesOf(t *testing.T, b *basis) map[int32][]move {
	t.Helper()
	changes, entries := map[int32][]move{}, map[[2]int32]float64{}
	for id := range int32(len(b.changes)) {
		if slices.Contains(b.vacant, id) {
			continue
		}
		changes[b.traits[id].own.atom] = slices.Clone(b.changes[id].moves)
		for _, m := range b.changes[id].moves {
			entries[[2]int32{id, m.atom}] = m.by
		}
	}
	if !maps.Equal(entries, entriesOf(b)) {
		t.Fatal("the mentions differ from the changes")
	}
	return changes
}

func TestABasisHidesWhatIsCommittedAndForgetsWhatIsUndone(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 5))
		p := randomProblem(r, 1+int64(seed%3))
		s := newSearcher(p)
		b := newBasis(s.rooms, s.outlooks(nil), s.allAtoms())
		var published []model.Cell
		for range 12 {
			before := changesOf(t, b)
			var cells []model.Cell
			for range 1 + r.IntN(6) {
				cells = append(cells, p.Cells[len(p.Cells)-1-r.IntN(45)])
				b.publish(&cells[len(cells)-1])
			}
			if r.IntN(2) == 0 {
				b.commit()
				published = append(published, cells...)
			} else if b.undo(); !maps.EqualFunc(before, changesOf(t, b), slices.Equal) {
				t.Fatalf("seed %d: an undo leaves other changes", seed)
			}
			for _, c := range published {
				if len(b.gauge.moving(&b.pool, &c)) > 0 {
					t.Fatalf("seed %d: a change moves a published cell", seed)
				}
			}
		}
	}
}

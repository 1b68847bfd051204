package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/disclosure/proof"
)

func mustBeProved(t *testing.T, p *model.Problem, hidden []bool, witnesses []model.Witness) {
	t.Helper()
	if gaps, err := proof.Check(t.Context(), p, hidden, witnesses); err != nil || gaps != nil {
		t.Fatalf("the proof finds %v, %v", gaps, err)
	}
}

// begun returns a search that has published nothing, and its open rows.
func begun(t *testing.T, p *model.Problem) (*searcher, []int32) {
	t.Helper()
	s := newSearcher(p)
	s.ranker = newRanker(p, s.hidden)
	order := s.rank(numbers(len(s.hidden), s.isOpen))
	if gaps, err := s.begin(t.Context(), s.allAtoms(), order, endless(t.Context())); err != nil || gaps != nil {
		t.Fatal(gaps, err)
	}
	return s, order
}

func TestFloatsAgreeWithFractions(t *testing.T) {
	var seen [3]int
	for seed := range uint64(12) {
		p := randomProblem(rand.New(rand.NewPCG(seed, 2)), 1+int64(seed%3))
		s, order := begun(t, p)
		if err := s.publish(t.Context(), s.cellsOf(order[:len(order)/2])); err != nil {
			t.Fatal(err)
		}
		for id := range s.secrets {
			for d := range s.distances(&s.secrets[id]) {
				_, want := s.seeker.simplex.solve(d, endless(t.Context()))
				s.seeker.dual.start(s.gauge.moving(&s.basis.pool, d.cell), d.sign(), d.distance.Float64())
				if got := s.seeker.dual.solve(endless(t.Context())); got != want {
					t.Fatalf("seed %d, secret %d: floats give %d and fractions %d", seed, id, got, want)
				}
				seen[want]++
			}
		}
	}
	if seen[found] < 20 || seen[impossible] < 20 {
		t.Errorf("the outcomes are too one-sided: %v", seen)
	}
}

func TestGiantsStayProtectedAfterTheirOwnSearch(t *testing.T) {
	for seed := range uint64(8) {
		p := randomProblem(rand.New(rand.NewPCG(seed, 3)), 1)
		s, order := begun(t, p)
		if err := s.decide(t.Context(), order[:10]); err != nil {
			t.Fatal(err)
		}
		s.watch(0, 1<<50)
		if err := s.decideAll(t.Context(), s.rank(order)); err != nil || !s.secrets[0].giant {
			t.Fatalf("seed %d: no giant, or %v", seed, err)
		}
		mustBeProved(t, p, s.hidden, s.needed())
	}
}

func TestRowsHiddenForLackOfWorkAreCounted(t *testing.T) {
	untried := 0
	for seed := range uint64(8) {
		p := randomProblem(rand.New(rand.NewPCG(seed, 4)), 1)
		if found, err := Suppress(t.Context(), p); err != nil || found.Untried != 0 {
			t.Fatalf("seed %d: %d rows are untried, %v", seed, found.Untried, err)
		}
		s, order := begun(t, p)
		s.effort.left = 0
		if err := s.decideAll(t.Context(), order); err != nil {
			t.Fatal(err)
		}
		mustBeProved(t, p, s.hidden, s.needed())
		untried += s.untried
	}
	if untried == 0 {
		t.Error("no row is counted")
	}
}

// Each base cell is in two tables, which differ by a sensitive atom. So just one of its two rows can be published.
func TestBaseCellsAreSettledFirst(t *testing.T) {
	p := &model.Problem{Lines: [][]int32{{0}, {1}}, Cells: []model.Cell{{Row: 0}, {Row: 1}}, Costs: []float64{1e6, 1e6}}
	for range leastRows {
		kept := int32(len(p.Atoms))
		p.Atoms = append(p.Atoms, slices.Repeat([]model.Atom{{Room: exact.Int(50), Owner: model.Nobody}}, 2)...)
		for table, atoms := range [][]int32{{kept}, {kept, kept + 1}} {
			p.Cells[table].Atoms = append(p.Cells[table].Atoms, atoms...)
			p.Lines[table] = append(p.Lines[table], int32(len(p.Cells)))
			p.Cells = append(p.Cells, model.Cell{Atoms: atoms, Row: int32(len(p.Costs))})
			p.Costs = append(p.Costs, float64(len(atoms)))
		}
		p.Cells = append(p.Cells, model.Cell{Atoms: []int32{kept + 1}, Row: model.Unwritten, Sensitive: true, Level: exact.Int(5)})
	}
	found, err := Suppress(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	mustBeProved(t, p, found.Hidden, found.Witnesses)
	for row, hidden := range found.Hidden {
		if hidden != (p.Costs[row] == 1) {
			t.Fatalf("row %d of cost %v: hidden is %v", row, p.Costs[row], hidden)
		}
	}
}

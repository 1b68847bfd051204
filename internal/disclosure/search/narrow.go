package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A giant is a secret whose level is so high that it takes the room of many atoms.
// Nearly every row shows its witnesses up, and each new one is hard to find. But most
// of that room lies in a few atoms. So the giants get a search of their own, in which
// only those move. It is fast, and leaves witnesses that no further row shows up.

const (
	hardWork   = 500_000    // a witness that takes more is a hard one
	giantWork  = 10_000_000 // a secret whose hard witnesses have taken more is a giant
	giantShare = 3          // and so is any with a third of its level
	roomyAtoms = 1000
	ownAtoms   = 3 // a giant that has no more than these may move them all
)

// watch notes the work that a secret's distances have just taken.
func (s *searcher) watch(id int32, work int) {
	if secret := &s.secrets[id]; !secret.giant && work > hardWork {
		if secret.work += work; secret.work > giantWork {
			s.hard = max(s.hard, id)
		}
	}
}

// narrow settles the giants, once the work for some secret has shown it to be one.
func (s *searcher) narrow(ctx context.Context) error {
	giants := s.giants()
	if len(giants) == 0 {
		return nil
	}
	order := s.rank(numbers(len(s.hidden), s.isOpen))
	inner, err := s.innerFor(ctx, giants, order)
	if inner == nil {
		return err
	}
	if err := inner.decideAll(ctx, order); err != nil {
		return err
	}
	s.hidden, s.untried = inner.hidden, s.untried+inner.untried
	for _, w := range inner.witnesses {
		if len(w.protects) > 0 {
			w.protects = nil
			s.keep(w)
		}
	}
	return nil
}

// innerFor begins the search for some giants. Those that cannot be protected with its few
// atoms bring the atoms of their present witnesses along. It gives nil if even that fails.
func (s *searcher) innerFor(ctx context.Context, giants, order []int32) (*searcher, error) {
	atoms := s.atomsFor(giants)
	for range 2 {
		inner := s.inner(s.only(giants))
		slices.Sort(atoms)
		atoms = slices.Compact(atoms)
		gaps, err := inner.begin(ctx, atoms, order, patience{ctx, fewSteps, workPerRow})
		if err != nil {
			return nil, err
		}
		if len(gaps) == 0 {
			return inner, nil
		}
		lacking := slices.DeleteFunc(slices.Clone(giants), func(id int32) bool {
			return !slices.ContainsFunc(gaps, func(gap model.Gap) bool { return gap.Cell == s.secrets[id].cell })
		})
		for _, w := range s.fewWitnesses(lacking) {
			for _, m := range w.moves {
				atoms = append(atoms, m.atom)
			}
		}
	}
	return nil, nil
}

// giants returns the secret that has proved hard, with those of its measure that have about as high a level.
func (s *searcher) giants() (giants []int32) {
	if s.hard < 0 {
		return nil
	}
	hard := &s.secrets[s.hard]
	s.hard = -1
	for id := range s.secrets {
		if other := &s.secrets[id]; !other.giant && other.measure == hard.measure && other.level()*giantShare >= hard.level() {
			other.giant, giants = true, append(giants, int32(id))
		}
	}
	return giants
}

// atomsFor returns the atoms that some giants may move: the roomiest, and their own.
func (s *searcher) atomsFor(giants []int32) (atoms []int32) {
	for id, atom := range s.problem.Atoms {
		if atom.Measure == s.secrets[giants[0]].measure {
			atoms = append(atoms, int32(id))
		}
	}
	slices.SortStableFunc(atoms, func(a, b int32) int { return cmp.Compare(s.rooms[b], s.rooms[a]) })
	atoms = atoms[:min(len(atoms), roomyAtoms)]
	for _, id := range giants {
		if own := s.problem.Cells[s.secrets[id].cell].Atoms; len(own) <= ownAtoms {
			atoms = append(atoms, own...)
		}
	}
	return atoms
}

// fewWitnesses picks short witnesses of the pool that take some secrets their distances.
func (g *guard) fewWitnesses(secrets []int32) (picked []*witness) {
	for _, id := range secrets {
		for d := range g.distances(&g.secrets[id]) {
			if w := g.fittest(d, picked); w != nil {
				picked = append(picked, w)
			}
		}
	}
	return picked
}

// fittest returns a witness of the pool that meets a demand: one of those picked, or else the shortest.
func (g *guard) fittest(d demand, picked []*witness) (best *witness) {
	for _, t := range g.gauge.moving(&g.pool, d.cell) {
		switch w := g.witnesses[t.Index]; {
		case !g.serves(w, t.Value, &d):
		case slices.Contains(picked, w):
			return w
		case best == nil || len(w.moves) < len(best.moves):
			best = w
		}
	}
	return best
}

// only returns a guard for the distances of some secrets. What insiders can do is left to this one.
func (g *guard) only(secrets []int32) *guard {
	few := &guard{problem: g.problem, rooms: g.rooms, ownerOf: g.ownerOf, pool: newPool(len(g.rooms)), distancesOnly: true}
	for _, id := range secrets {
		few.secrets = append(few.secrets, g.secrets[id])
	}
	return few
}

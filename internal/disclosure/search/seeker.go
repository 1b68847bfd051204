package search

import (
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A seeker finds the witnesses of one secret at a time. It only reads the guard and the basis.
type seeker struct {
	*guard
	basis           *basis
	dual            *dual
	simplex         simplex
	inPool, inBasis gauge
	marks           []int32 // by change in the basis, how many atoms it moves that must be still

	// About the secret that is being protected.
	secret   *secret
	cell     *model.Cell
	patience patience
	defence  *defence
	atHand   []exact.Term // how the witnesses of the pool move it
	rates    []exact.Term // how the changes of the basis do, once that is needed
	moved    bool         // it relies on some witness
	insiders []int32      // who owns an atom in every witness that it relies on
}

// A defence is what a seeker has found for a secret.
type defence struct {
	outcome          outcome
	gap              model.Gap // what is lacking, unless all was found
	old              []int32   // the witnesses of the pool that it relies on
	made             []*witness
	work, estimating int // in all, and in floats
}

// A demand is what a witness must do.
type demand struct {
	cell     *model.Cell
	downward bool
	distance exact.Number // at 0, any distance will do
	insider  int32
	still    []int32 // the insider's atoms, which must not move
}

func (d *demand) sign() float64 {
	if d.downward {
		return -1
	}
	return 1
}

func newSeeker(g *guard, b *basis) *seeker {
	return &seeker{guard: g, basis: b, dual: newDual(b), simplex: simplex{atoms: g.problem.Atoms, basis: b}}
}

// defend looks for all the witnesses that a secret needs.
func (s *seeker) defend(id int32, p patience, into *defence) {
	*into = defence{old: into.old[:0], made: into.made[:0]}
	s.secret, s.patience, s.defence = &s.secrets[id], p, into
	s.cell = &s.problem.Cells[s.secret.cell]
	s.atHand, s.rates, s.moved = s.inPool.moving(&s.pool, s.cell), nil, false
	s.dual.work, s.simplex.work = 0, 0
	into.gap, into.outcome = s.meetAll()
	into.work, into.estimating = s.dual.work+s.simplex.work*fractionEffort, s.dual.work
}

func (s *seeker) meetAll() (model.Gap, outcome) {
	for d := range s.distances(s.secret) {
		if result := s.meet(d); result != found {
			gap := model.Gap{Cell: s.secret.cell, Kind: model.Above, Owner: model.Nobody}
			if d.downward {
				gap.Kind = model.Below
			}
			return gap, result
		}
	}
	for !s.moved || !s.distancesOnly && len(s.insiders) > 0 {
		gap := model.Gap{Cell: s.secret.cell, Kind: model.Exact, Owner: model.Nobody}
		if s.moved {
			gap.Kind, gap.Owner = model.Insider, s.insiders[0]
		}
		d := demand{cell: s.cell, insider: gap.Owner, still: s.owned[gap.Owner]}
		result := s.meet(d)
		if result == impossible { // atoms without room may leave just one way open
			d.downward = true
			result = s.meet(d)
		}
		if result != found {
			return gap, result
		}
	}
	return model.Gap{}, found
}

// meet meets a demand with a witness at hand, or else with a new one from the basis.
func (s *seeker) meet(d demand) outcome {
	for _, w := range s.defence.made {
		if s.serves(w, w.rate(d.cell), &d) {
			return found
		}
	}
	for _, t := range s.atHand {
		if w := s.witnesses[t.Index]; s.serves(w, t.Value, &d) {
			s.defence.old = append(s.defence.old, t.Index)
			s.rely(w)
			return found
		}
	}
	w, result := s.seek(d)
	if result == found {
		s.defence.made = append(s.defence.made, w)
		s.rely(w)
	}
	return result
}

func (s *seeker) rely(w *witness) {
	if s.moved {
		s.insiders = sift(s.insiders, w.owners, true)
	} else {
		s.moved, s.insiders = true, sift(append(s.insiders[:0], w.owners...), s.secret.exempt, false)
	}
}

// seek makes a witness by the fastest means that will do: one change, floats, or fractions.
func (s *seeker) seek(d demand) (*witness, outcome) {
	if s.rates == nil {
		s.rates = s.inBasis.moving(&s.basis.pool, d.cell)
	}
	if len(s.rates) == 0 {
		return nil, impossible
	}
	if w := s.simple(d); w != nil {
		return w, found
	}
	if !d.distance.IsZero() {
		// An audit reports what is impossible, so it does not take the word of floats for it.
		if w, result := s.estimate(d); w != nil || result != found && !s.patience.isEndless() {
			return w, result
		}
	}
	moves, result := s.simplex.solve(d, s.patience)
	if result != found {
		return nil, result
	}
	return s.newWitness(changeOf(moves)), found
}

// simple meets a demand with the lightest change of the basis that goes far enough.
// If each moves an atom that must be still, it cancels that with other changes. It may give nil.
func (s *seeker) simple(d demand) *witness {
	b := s.basis
	s.mark(d.still, 1)
	defer s.mark(d.still, -1)
	best, lightest, distance, sign := int32(-1), math.Inf(1), d.distance.Float64()*(1-tooClose), d.sign()
	for _, t := range s.rates {
		traits := &b.traits[t.Index]
		if burden := traits.burden + stillBurden*float64(s.marks[t.Index]); burden < lightest {
			if reach := traits.distance(sign * t.Value.Float64()); reach > 0 && reach >= distance {
				best, lightest = t.Index, burden
			}
		}
	}
	if best < 0 {
		return nil
	}
	c := b.changes[best] // the pool copies it before the basis changes
	for _, atom := range d.still {
		c = s.cancel(c, atom)
	}
	if w := s.newWitness(c); s.serves(w, w.rate(d.cell), &d) {
		return w
	}
	return nil
}

// stillBurden puts a change that moves an atom that must be still after all that do not.
const stillBurden = 1e6

// mark counts some atoms in or out of the marks.
func (s *seeker) mark(atoms []int32, by int32) {
	s.marks = extend(s.marks, len(s.basis.changes))
	for _, atom := range atoms {
		for _, m := range s.basis.through[atom] {
			if s.basis.isCurrent(m) {
				s.marks[m.change] += by
			}
		}
	}
}

// cancel stops a change from moving a marked atom, if another that moves neither the cell nor a second marked atom can.
func (s *seeker) cancel(c change, atom int32) change {
	at, moves := slices.BinarySearchFunc(c.moves, atom, func(m move, atom int32) int { return int(m.atom - atom) })
	if !moves || c.long != nil {
		return c
	}
	b, best, lightest := s.basis, mention{change: -1}, math.Inf(1)
	for _, m := range b.through[atom] {
		if b.isCurrent(m) && s.marks[m.change] == 1 && s.inBasis.tally.sums[m.change] == 0 && b.traits[m.change].burden < lightest {
			best, lightest = m, b.traits[m.change].burden
		}
	}
	x, y := best.by, -c.moves[at].by
	if best.change < 0 || b.changes[best.change].long != nil || math.Abs(x)*c.size()+math.Abs(y)*b.traits[best.change].size >= mostSize {
		return c
	}
	return change{moves: appendSum(make([]move, 0, len(c.moves)+len(b.changes[best.change].moves)), x, c.moves, y, b.changes[best.change].moves)}
}

// estimate solves a demand in floats, and checks the result exactly. If rounding
// leaves it short, it aims a little further. It gives found without a witness if that does not help.
func (s *seeker) estimate(d demand) (*witness, outcome) {
	s.dual.start(s.rates, d.sign(), d.distance.Float64())
	result := s.dual.solve(s.patience)
	if result != found {
		return nil, result
	}
	for _, share := range [...]float64{0, 1e-6, 1e-3} {
		if s.dual.further(share); s.dual.solve(s.patience) != found {
			break
		}
		c, ok := s.dual.round()
		if !ok {
			break
		}
		if w := s.newWitness(c); s.serves(w, w.rate(d.cell), &d) {
			return w, found
		}
	}
	return nil, found
}

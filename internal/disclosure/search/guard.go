package search

import (
	"context"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
)

// A guard keeps enough witnesses for every sensitive cell.
type guard struct {
	problem   *model.Problem
	secrets   []secret
	owned     map[int32][]int32 // the atoms of each owner
	pool      pool
	witnesses []witness // by their number in the pool
	simplex   simplex
	work      int // that the simplex has done for all the secrets

	// About the secret that is being protected.
	candidates []exact.Term // the witnesses that move it
	moved      bool         // it relies on some witness
	insiders   []int32      // who owns an atom in every witness that it relies on
}

// A secret is a sensitive cell.
type secret struct {
	cell     int32
	up, down exact.Number // how far it must be free to move
	work     int          // that the simplex has done for it
	exempt   []int32      // the owners from whom it need not be kept, ascending
}

// A witness holds what is known about a change in the pool.
type witness struct {
	forward, backward reach
	owners            []int32 // whose atoms it moves, ascending
	protects          []int32 // the secrets that rely on it
}

// A reach is the largest multiple of a change that the atoms have room for.
type reach struct {
	times   exact.Number
	limited bool
}

func (r *reach) limit(times exact.Number) {
	if !r.limited || times.Cmp(r.times) < 0 {
		*r = reach{times, true}
	}
}

// carries reports whether a witness that moves a cell by so much can move it a distance one way.
func (w *witness) carries(by exact.Number, downward bool, distance exact.Number) bool {
	r := &w.forward
	if by.Sign() < 0 != downward {
		r = &w.backward
	}
	return !r.limited || by.Abs().Mul(r.times).Cmp(distance) >= 0
}

func newGuard(ctx context.Context, p *model.Problem) *guard {
	g := &guard{problem: p, owned: map[int32][]int32{}, pool: newPool(len(p.Atoms)), simplex: simplex{ctx: ctx, atoms: p.Atoms}}
	for id, atom := range p.Atoms {
		if atom.Owner != model.Nobody {
			g.owned[atom.Owner] = append(g.owned[atom.Owner], int32(id))
		}
	}
	exempt := p.Exempt()
	for id := range p.Cells {
		if c := &p.Cells[id]; c.Sensitive && len(c.Atoms) > 0 {
			s := secret{cell: int32(id), exempt: exempt(c)}
			s.up, s.down = p.Needs(c)
			g.secrets = append(g.secrets, s)
		}
	}
	// A witness for a high level often serves the lower ones too.
	slices.SortStableFunc(g.secrets, func(a, b secret) int { return b.up.Cmp(a.up) })
	return g
}

// protect finds the witnesses that a secret needs. If it cannot, it says what is lacking.
func (g *guard) protect(id int32, p patience) (model.Gap, outcome) {
	s := &g.secrets[id]
	cell := &g.problem.Cells[s.cell]
	g.candidates, g.moved = g.pool.moving(cell), false
	g.simplex.work = s.work
	defer func() { g.work, s.work = g.work+g.simplex.work-s.work, g.simplex.work }()
	for i, distance := range [...]exact.Number{s.up, s.down} {
		if distance.IsZero() {
			continue
		}
		if result := g.secure(id, demand{cell: cell, downward: i == 1, distance: distance}, model.Nobody, p); result != found {
			return model.Gap{Cell: s.cell, Kind: model.Above + model.Kind(i), Owner: model.Nobody}, result
		}
	}
	for !g.moved || len(g.insiders) > 0 {
		gap := model.Gap{Cell: s.cell, Kind: model.Exact, Owner: model.Nobody}
		if g.moved {
			gap.Kind, gap.Owner = model.Insider, g.insiders[0]
		}
		d := demand{cell: cell, still: g.owned[gap.Owner]}
		result := g.secure(id, d, gap.Owner, p)
		if result == impossible { // atoms without room may leave just one way open
			d.downward = true
			result = g.secure(id, d, gap.Owner, p)
		}
		if result != found {
			return gap, result
		}
	}
	return model.Gap{}, found
}

// secure meets a demand with a witness at hand, or else with a new one from the basis.
func (g *guard) secure(id int32, d demand, insider int32, p patience) outcome {
	for _, c := range g.candidates {
		w := &g.witnesses[c.Index]
		if w.carries(c.Value, d.downward, d.distance) && (insider == model.Nobody || !holds(w.owners, insider)) {
			g.rely(id, w)
			return found
		}
	}
	moves, result := g.simplex.solve(d, p)
	if result == found {
		added := g.add(moves)
		g.rely(id, &g.witnesses[added])
		g.candidates = g.pool.moving(d.cell)
	}
	return result
}

func (g *guard) rely(id int32, w *witness) {
	if n := len(w.protects); n == 0 || w.protects[n-1] != id {
		w.protects = append(w.protects, id)
	}
	if g.moved {
		g.insiders = sift(g.insiders, w.owners, true)
	} else {
		g.moved, g.insiders = true, sift(append(g.insiders[:0], w.owners...), g.secrets[id].exempt, false)
	}
}

func holds(ascending []int32, owner int32) bool {
	_, found := slices.BinarySearch(ascending, owner)
	return found
}

// sift keeps the owners that are among the others, or those that are not.
func sift(owners, others []int32, among bool) []int32 {
	return slices.DeleteFunc(owners, func(owner int32) bool { return holds(others, owner) != among })
}

func (g *guard) add(moves model.Witness) int32 {
	id := g.pool.add(moves)
	if int(id) == len(g.witnesses) {
		g.witnesses = append(g.witnesses, witness{})
	}
	w := &g.witnesses[id]
	*w = witness{owners: w.owners[:0], protects: w.protects[:0]}
	for _, move := range moves {
		atom := &g.problem.Atoms[move.Index]
		if atom.Owner != model.Nobody {
			w.owners = append(w.owners, atom.Owner)
		}
		switch {
		case atom.Unbounded:
		case move.Value.Sign() < 0:
			w.forward.limit(atom.Room.Div(move.Value.Neg()))
		default:
			w.backward.limit(atom.Room.Div(move.Value))
		}
	}
	slices.Sort(w.owners)
	return id
}

// disturb removes the witnesses that move a cell, and appends the secrets that relied on them.
func (g *guard) disturb(c *model.Cell, secrets []int32) []int32 {
	for _, t := range g.pool.moving(c) {
		g.pool.remove(t.Index)
		secrets = append(secrets, g.witnesses[t.Index].protects...)
	}
	return secrets
}

// needed returns the witnesses that some secret relies on.
func (g *guard) needed() (needed []model.Witness) {
	for id, c := range g.pool.changes {
		if !c.removed && len(g.witnesses[id].protects) > 0 {
			needed = append(needed, c.moves)
		}
	}
	return needed
}

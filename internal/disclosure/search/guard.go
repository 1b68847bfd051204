package search

import (
	"iter"
	"math"
	"slices"

	"github.com/marrow-olap/marrow/internal/disclosure/exact"
	"github.com/marrow-olap/marrow/internal/disclosure/model"
	"github.com/marrow-olap/marrow/internal/kernel/mem"
)

// A guard keeps enough witnesses for every sensitive cell.
type guard struct {
	problem   *model.Problem
	rooms     []float64 // by atom
	ownerOf   []int32   // by atom
	secrets   []secret
	owned     map[int32][]int32 // the atoms of each owner
	pool      pool
	witnesses []*witness // by their number in the pool
	gauge     gauge
	// distancesOnly says that it does not guard against insiders.
	distancesOnly bool
}

// A secret is a sensitive cell.
type secret struct {
	cell     int32
	up, down exact.Number // how far it must be free to move
	exempt   []int32      // the owners from whom it need not be kept, ascending
	measure  int32
	work     int // that has gone into its hard distances
	giant    bool
	failed   int // when it last kept a row hidden
}

func (s *secret) level() float64 { return max(s.up.Float64(), s.down.Float64()) }

// A witness is a change that no published cell shows.
type witness struct {
	change
	reach
	owners   []int32 // whose atoms it moves, ascending
	protects []int32 // the secrets that rely on it
}

func newGuard(p *model.Problem) *guard {
	g := &guard{problem: p, rooms: make([]float64, len(p.Atoms)), owned: map[int32][]int32{}, pool: newPool(len(p.Atoms))}
	for id, atom := range p.Atoms {
		if g.rooms[id] = atom.Room.Float64(); atom.Unbounded {
			g.rooms[id] = math.Inf(1)
		}
		g.ownerOf = append(g.ownerOf, atom.Owner)
		if atom.Owner != model.Nobody {
			g.owned[atom.Owner] = append(g.owned[atom.Owner], int32(id))
		}
	}
	exempt := p.Exempt()
	for id := range p.Cells {
		if c := &p.Cells[id]; c.Sensitive && len(c.Atoms) > 0 {
			s := secret{cell: int32(id), exempt: exempt(c), measure: p.Atoms[c.Atoms[0]].Measure}
			s.up, s.down = p.Needs(c)
			g.secrets = append(g.secrets, s)
		}
	}
	// A witness for a high level often serves the lower ones too.
	slices.SortStableFunc(g.secrets, func(a, b secret) int { return b.up.Cmp(a.up) })
	return g
}

// distances yields what a secret demands, insiders aside.
func (g *guard) distances(s *secret) iter.Seq[demand] {
	return func(yield func(demand) bool) {
		for way, distance := range [...]exact.Number{s.up, s.down} {
			if !distance.IsZero() && !yield(demand{cell: &g.problem.Cells[s.cell], downward: way == 1, distance: distance, insider: model.Nobody}) {
				return
			}
		}
	}
}

func (g *guard) newWitness(c change) *witness {
	owners, count := make([]int32, len(c.moves)), 0
	for _, m := range c.moves {
		owners[count] = g.ownerOf[m.atom]
		count += mem.Bit(owners[count] != model.Nobody)
	}
	slices.Sort(owners[:count])
	return &witness{change: c, reach: c.reach(g.rooms), owners: owners[:count]}
}

// tooClose is the share within which floats are not trusted to compare two distances.
const tooClose = 1e-12

// serves reports whether a witness that moves the cell at some rate meets a demand.
func (g *guard) serves(w *witness, rate exact.Number, d *demand) bool {
	if d.distance.IsZero() {
		return !rate.IsZero() && (w.forward > 0 || w.backward > 0) && !holds(w.owners, d.insider)
	}
	if d.downward {
		rate = rate.Neg()
	}
	if share := w.distance(rate.Float64()) / d.distance.Float64(); math.Abs(share-1) > tooClose || rate.IsZero() {
		return share > 1
	}
	times := d.distance.Div(rate).Neg()
	for i, m := range w.moves {
		if atom := &g.problem.Atoms[m.atom]; !atom.Unbounded && w.by(i).Mul(times).Cmp(atom.Room) > 0 {
			return false
		}
	}
	return true
}

func holds(ascending []int32, number int32) bool {
	_, found := slices.BinarySearch(ascending, number)
	return found
}

// sift keeps the numbers that are among the others, or those that are not.
func sift(numbers, others []int32, among bool) []int32 {
	return slices.DeleteFunc(numbers, func(number int32) bool { return holds(others, number) != among })
}

// keep puts a witness into the pool, and returns its number.
func (g *guard) keep(w *witness) int32 {
	id := g.pool.add(w.change)
	g.witnesses = extend(g.witnesses, int(id)+1)
	w.change, g.witnesses[id] = g.pool.changes[id], w
	return id
}

// adopt makes a secret rely on the witnesses that were found for it.
func (g *guard) adopt(secret int32, d *defence) {
	for _, w := range d.made {
		d.old = append(d.old, g.keep(w))
	}
	for _, id := range d.old {
		if w := g.witnesses[id]; len(w.protects) == 0 || w.protects[len(w.protects)-1] != secret {
			w.protects = append(w.protects, secret)
		}
	}
}

// disturb removes the witnesses that move a cell, and appends the secrets that relied on them.
func (g *guard) disturb(c *model.Cell, secrets []int32) []int32 {
	for _, t := range g.gauge.moving(&g.pool, c) {
		g.pool.remove(t.Index)
		secrets = append(secrets, g.witnesses[t.Index].protects...)
	}
	return secrets
}

// restore brings back the removed witnesses of some secrets, which ascend, and drops the others.
func (g *guard) restore(secrets []int32) {
	g.pool.settle(func(id int32) bool {
		w := g.witnesses[id]
		w.protects = sift(w.protects, secrets, true)
		return len(w.protects) > 0
	})
}

// needed returns the witnesses that some secret relies on.
func (g *guard) needed() (needed []model.Witness) {
	for _, w := range g.witnesses {
		if len(w.protects) > 0 {
			needed = append(needed, w.terms())
		}
	}
	return needed
}
